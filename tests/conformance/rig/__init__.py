"""Drives rayform and the real components that it is tested against."""

import os
import shutil
from pathlib import Path
from typing import Any

Object = dict[str, Any]

REPOSITORY = Path(__file__).resolve().parents[3]


def path_from_env(variable: str) -> Path:
    """One of the paths that the entry script exports."""
    if not os.environ.get(variable):
        raise RuntimeError(f"{variable} is not set: start the tests with tests/conformance/run")
    return Path(os.environ[variable])


def cache() -> Path:
    """The directory that the install scripts fill."""
    return path_from_env("RAYFORM_CONFORMANCE_CACHE")


def tool(name: str) -> str:
    """A pinned program. Another copy on PATH would test the wrong version, so none is taken."""
    found = shutil.which(name, path=cache() / "bin")
    if found is None:
        raise RuntimeError(f"{name} is not installed: run tests/conformance/run --install")
    return found
