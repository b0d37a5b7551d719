"""Our types against each release's CRDs, field by field and in both directions."""

import ast

import pytest

from rig import kuberay
from rig.apiserver import read_objects
from rig.specimens import Schema

KNOWN = (
    # Our tables have no 64-bit integer with a minimum. Only an embedded Service's status has one.
    "status.conditions.[].observedGeneration: minimum is None, not 0",
    # The rule `kuberay/duplicate-group` reports this, for every release.
    "workerGroupSpecs: keys is None, not ['groupName']",
)


def choices(schema):
    """The CRDs write some enums as CEL."""
    for check in schema.get("x-kubernetes-validations", []):
        if check["rule"].startswith("self in "):
            return ast.literal_eval(check["rule"].removeprefix("self in "))
    return schema.get("enum", [])


def traits(schema):
    """What a schema demands of one value, in a form that both dialects share."""
    either = schema.get("x-kubernetes-int-or-string")
    fields = schema.get("properties", {})
    return {
        "type": ["integer", "string"] if either else schema["type"],
        "width": schema.get("format") if schema.get("type") == "integer" else None,
        "quantity": "pattern" in schema and schema.get("type") != "string",
        "enum": sorted(choices(schema)),
        "minimum": schema.get("minimum"),
        "keys": schema.get("x-kubernetes-list-map-keys"),
        "set": schema.get("uniqueItems") or schema.get("x-kubernetes-list-type") == "set",
        "required": {name for name in schema.get("required", []) if "default" not in fields[name]},
    }


def children(schema):
    inner = {"[]": schema.get("items"), "*": schema.get("additionalProperties")}
    return schema.get("properties", {}) | {key: child for key, child in inner.items() if child}


def differences(types, ours, theirs, path):
    """Yields a list, empty if they agree, for each field."""
    ours = types.resolve(ours)
    our_fields, their_fields = children(ours), children(theirs)
    # The CRD leaves an object's own metadata to the API server.
    if path[1:] == ("metadata",):
        return
    found = [f"only one has `{name}`" for name in our_fields.keys() ^ their_fields.keys()]
    # The API server ignores the values in an object's status.
    if path[1:2] != ("status",):
        expected = traits(theirs)
        found += [
            f"{trait} is {value}, not {expected[trait]}"
            for trait, value in traits(ours).items()
            if value != expected[trait]
        ]
        if "default" in ours and ours["default"] != theirs.get("default"):
            found.append(f"the default is {ours['default']!r}, not {theirs.get('default')!r}")
    yield [f"{'.'.join(path)}: {difference}" for difference in found]
    for name in our_fields.keys() & their_fields.keys():
        yield from differences(types, our_fields[name], their_fields[name], (*path, name))


@pytest.mark.parametrize("release", kuberay.TYPES_ONLY + kuberay.RELEASES)
def test_our_types_are_the_crds(release):
    types = Schema("--kuberay", release)
    kinds, fields = set(), []
    for crd in read_objects(kuberay.crds(release)):
        kind = crd["spec"]["names"]["kind"]
        [version] = (version for version in crd["spec"]["versions"] if version["name"] == "v1")
        theirs = version["schema"]["openAPIV3Schema"]
        fields += differences(types, types.definitions[kind], theirs, (kind,))
        kinds.add(kind)
    assert kinds == set(types.kinds)
    assert len(fields) > 5000
    assert not sorted(line for field in fields for line in field if not line.endswith(KNOWN))


@pytest.mark.upstream
@pytest.mark.parametrize("release", [*kuberay.TYPES_ONLY, "1.7.0"])
def test_the_generator_gives_the_published_crds(upstream, release):
    generated = read_objects(kuberay.crds(release))
    published = read_objects(upstream / "kuberay-crds" / release)
    assert len(generated) >= 3
    assert [crd["spec"] for crd in generated] == [crd["spec"] for crd in published]
