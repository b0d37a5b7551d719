"""A real JSON Schema validator reads schema/rayform.json as an editor would."""

import json

import jsonschema
import pytest

from rig import REPOSITORY, rayform

EXAMPLES = REPOSITORY / "examples"


def documents():
    for path in sorted(EXAMPLES.rglob("*.yaml")):
        name = path.relative_to(EXAMPLES)
        # A chart's templates are not YAML yet.
        if name.parts[0] != "failing" and "templates" not in name.parts:
            for index, document in enumerate(rayform.load(path.read_text())):
                if isinstance(document, dict) and "rayform.dev/" in document.get("apiVersion", ""):
                    yield pytest.param(document, id=f"{name}-{index}")


def ours(kind, spec):
    metadata = {"name": "demo"}
    return {"apiVersion": "rayform.dev/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec}


@pytest.fixture(scope="module")
def validator():
    schema = json.loads((REPOSITORY / "schema/rayform.json").read_text())
    kind = jsonschema.validators.validator_for(schema, default=None)
    kind.check_schema(schema)
    return kind(schema)


@pytest.mark.parametrize("document", list(documents()))
def test_an_example_is_accepted(validator, document):
    assert [error.message for error in validator.iter_errors(document)] == []


@pytest.mark.parametrize(
    ("kind", "spec", "right", "wrong"),
    [
        ("RayClusterTemplate", {"workers": {}}, "workers", "wokers"),
        ("RayClusterTemplate", {"mode": "Job"}, "Job", "job"),
        ("RayClusterTemplate", {"workers": {"a": {"replicas": {"max": 2}}}}, "max", "most"),
        ("RayClusterTemplate", {"head": {"memory": {"limit": "1Gi"}}}, "limit", "limits"),
        ("RayClusterTemplate", {"pod": {"hostNetwork": True}}, "hostNetwork", "hostnetwork"),
        ("RayClusterTemplate", {"env": {"A": {"fieldRef": {"fieldPath": "a"}}}}, "Ref", "ref"),
        ("RayClusterTemplate", {"jobs": {"a": {"entrypoint": "a"}}}, "entrypoint", "entryPoint"),
        ("RayClusterTemplate", {"head": {"rayStartParams": {"a": None}}}, "Params", "Param"),
        ("RayProfile", {"presets": {"a": {"gpu": 1}}}, "gpu", "gpus"),
        ("RayformConfig", {"policy": {"requireQueue": True}}, "requireQueue", "requiredQueue"),
    ],
)
def test_a_misspelling_is_refused(validator, kind, spec, right, wrong):
    assert validator.is_valid(ours(kind, spec))
    assert not validator.is_valid(ours(kind, json.loads(json.dumps(spec).replace(right, wrong))))
