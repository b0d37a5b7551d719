"""Runs the real Helm in a private home, and writes small charts."""

import io
import os
import subprocess
import tarfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import Object


def environment(home: Path) -> dict[str, str]:
    inherited = {name: text for name, text in os.environ.items() if not name.startswith("HELM_")}
    names = ("HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "KUBECONFIG")
    return inherited | {name: str(home / name) for name in names}


def run(home: Path, *args: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["helm", *args], env=environment(home), capture_output=True, encoding="utf-8", timeout=120
    )


def metadata(name: str, **fields: Any) -> Object:
    """A Chart.yaml."""
    return {"apiVersion": "v2", "name": name, "version": "1.0.0", **fields}


def pack(archive: Path, files: Mapping[str, str]) -> None:
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:gz") as tar:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            tar.addfile(entry, io.BytesIO(text.encode()))
