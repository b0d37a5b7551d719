"""Runs kpt on packages on disk."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from . import Object, tool
from .rayform import load


@dataclass(frozen=True)
class Outcome:
    returncode: int
    stdout: str
    stderr: str
    functions: list[Object]
    """What `--results-dir` records of each function: `exitCode`, `stderr`, `results`."""

    @property
    def results(self) -> list[Object]:
        return [result for function in self.functions for result in function.get("results", [])]


def run(*args: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    # Through the docker shim, kpt would refuse podman's version number as too old a Docker.
    # The variable has a new name in later releases.
    env = os.environ | {"KPT_FN_RUNTIME": "podman", "KRM_FN_RUNTIME": "podman"}
    return subprocess.run(
        [tool("kpt"), *args],
        input=stdin,
        env=env,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def init(
    package: Path, *, mutators: Sequence[Object] = (), validators: Sequence[Object] = ()
) -> None:
    """Makes a directory a package with this pipeline."""
    kptfile = {
        "apiVersion": "kpt.dev/v1",
        "kind": "Kptfile",
        "metadata": {
            "name": package.name,
            "annotations": {"config.kubernetes.io/local-config": "true"},
        },
        "pipeline": {"mutators": list(mutators), "validators": list(validators)},
    }
    package.mkdir(parents=True, exist_ok=True)
    (package / "Kptfile").write_text(yaml.safe_dump(kptfile, sort_keys=False), encoding="utf-8")


def render(package: Path, *args: str | Path) -> Outcome:
    """`kpt fn render`, in place unless `args` name an output."""
    return _run_functions("render", package, "--allow-exec", *args)


def evaluate(package: Path, *args: str | Path) -> Outcome:
    """`kpt fn eval`; `args` hold `--exec` or `--image`."""
    return _run_functions("eval", package, *args)


def snapshot(package: Path) -> dict[str, bytes]:
    """Every file by its relative path, to compare before and after."""
    files = (path for path in sorted(package.rglob("*")) if path.is_file())
    return {path.relative_to(package).as_posix(): path.read_bytes() for path in files}


def _run_functions(verb: str, *args: str | Path) -> Outcome:
    with tempfile.TemporaryDirectory() as directory:
        done = run("fn", verb, "--image-pull-policy=never", "--results-dir", directory, *args)
        report = Path(directory, "results.yaml")
        # kpt writes none if it fails before the first function.
        recorded = load(report.read_text(encoding="utf-8"))[0] if report.exists() else {}
    return Outcome(done.returncode, done.stdout, done.stderr, recorded.get("items", []))
