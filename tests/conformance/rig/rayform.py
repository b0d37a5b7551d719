"""Runs the binary under test."""

import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import yaml

from . import Object, path_from_env

Source = Object | list[Object] | str | Path
"""Objects or YAML text, which go to stdin, or a path."""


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
