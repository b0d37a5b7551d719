"""Runs the binary under test."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from . import Object, path_from_env
from .kuberay import NEWEST

Source = Object | list[Object] | str | Path
"""Objects or YAML text, which go to stdin, or a path."""

# A run shows no more findings than this, so many objects are checked in batches.
MOST_FINDINGS = 1000
BATCH = 100


class _Loader(yaml.CSafeLoader):
    """Leaves dates as strings, as Kubernetes does."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", yaml.CSafeLoader.construct_yaml_str)


def load(text: str) -> list[Object]:
    return [document for document in yaml.load_all(text, _Loader) if document is not None]


def dump(objects: Iterable[Object]) -> str:
    """As JSON documents: PyYAML leaves `y` and `1e3` unquoted, which Kubernetes reads otherwise."""
    return "".join(f"---\n{json.dumps(obj, ensure_ascii=False, indent=1)}\n" for obj in objects)


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    message: str
    result: Object
    """The whole KRM result, with `resourceRef`, `field` and `file`."""

    @property
    def group(self) -> str:
        return self.rule.partition("/")[0]

    @property
    def is_refusal(self) -> bool:
        """Whether it claims that the API server or KubeRay would refuse something."""
        return self.severity == "error" and self.group in ("schema", "kuberay", "workload")


def binary() -> Path:
    return path_from_env("RAYFORM")


def run(*args: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [binary(), *args], input=stdin, capture_output=True, encoding="utf-8", timeout=300
    )


def run_on(command: str, source: Source, *args: str | Path) -> subprocess.CompletedProcess[str]:
    if isinstance(source, Path):
        return run(command, *args, source)
    if not isinstance(source, str):
        source = dump(source if isinstance(source, list) else [source])
    return run(command, *args, "-", stdin=source)


def render(source: Source, *args: str | Path) -> list[Object]:
    """The rendered objects. A failure fails the test."""
    done = run_on("render", source, *args)
    assert done.returncode == 0, f"render exited with {done.returncode}:\n{done.stderr}"
    return load(done.stdout)


def check(source: Source, *args: str | Path) -> list[Finding]:
    """The findings. A crash or wrong usage fails the test."""
    done = run_on("check", source, "--format", "json", *args)
    assert done.returncode in (0, 1), f"check exited with {done.returncode}:\n{done.stderr}"
    return [
        Finding(result["tags"]["rule"], result["severity"], result["message"], result)
        for result in json.loads(done.stdout)
    ]


def check_each(
    objects: Sequence[Object], gates: Mapping[str, bool], release: str = NEWEST
) -> list[list[Finding]]:
    """The findings of each object, which is put in a namespace of its own."""
    cases = [
        [obj | {"metadata": obj["metadata"] | {"namespace": f"n{index}"}}]
        for index, obj in enumerate(objects)
    ]
    return check_apart(cases, gates, release)


def check_apart(
    cases: Sequence[list[Object]], gates: Mapping[str, bool], release: str = NEWEST
) -> list[list[Finding]]:
    """The findings of each case, whose objects share a namespace that no other case has."""
    found: dict[str, list[Finding]] = {case[0]["metadata"]["namespace"]: [] for case in cases}
    with configured(kuberayVersion=release, featureGates=dict(gates)) as config:
        for start in range(0, len(cases), BATCH):
            findings = check([obj for case in cases[start : start + BATCH] for obj in case], config)
            assert len(findings) < MOST_FINDINGS, "some findings were not shown"
            for finding in findings:
                found[finding.result["resourceRef"]["namespace"]].append(finding)
    return list(found.values())


@contextlib.contextmanager
def configured(**spec: object) -> Iterator[str]:
    """The argument for a config with this spec."""
    config = {
        "apiVersion": "rayform.dev/v1alpha1",
        "kind": "RayformConfig",
        "metadata": {"name": "rayform"},
        "spec": spec,
    }
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        print(dump([config]), file=file, flush=True)
        yield f"--config={file.name}"
