"""Runs kustomize, alone or inside kubectl."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import REPOSITORY, Object, rayform, tool
from .layout import config, resource, write

COMPONENT = REPOSITORY / "functions" / "kustomize"
PLUGINS = "--enable-alpha-plugins"
GUARD = resource(
    "PatchTransformer",
    "rayform-has-run",
    "builtin",
    target={"kind": "RayClusterTemplate"},
    patch="- {op: remove, path: /rayform-was-skipped--build-with--enable-exec}",
)
"""Follows an exec function, and fails the build if kustomize has skipped it."""


def run(
    directory: Path, *flags: str, program: str = "kustomize", installed: bool = True
) -> subprocess.CompletedProcess[str]:
    """Builds as a new user who has, or has not, run `rayform install-plugin`."""
    verb = {"kustomize": "build", "kubectl": "kustomize"}[program]
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | {"XDG_CONFIG_HOME": home}
        env.pop("KUSTOMIZE_PLUGIN_HOME", None)
        if installed:
            install = [rayform.binary(), "install-plugin"]
            subprocess.run(install, env=env, check=True, capture_output=True)
        command = [tool(program), verb, *flags, directory]
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=300)


def build(
    directory: Path, *flags: str, program: str = "kustomize", installed: bool = True
) -> list[Object]:
    """The objects, with plugins enabled. A failure fails the test."""
    done = run(directory, PLUGINS, *flags, program=program, installed=installed)
    assert done.returncode == 0, done.stderr
    return rayform.load(done.stdout)


def component(directory: Path, shipped: Path = COMPONENT) -> list[str]:
    """`components` for a kustomization in this directory; kustomize takes no absolute path."""
    return [os.path.relpath(shipped, directory)]


def layer(
    directory: Path,
    objects: Sequence[Object] = (),
    *,
    resources: Sequence[str] = (),
    wired: bool = False,
    **fields: Any,
) -> Path:
    """Writes a kustomization. A wired one has the Component, and runs rayform.yaml."""
    files: dict[str, Any] = {"kustomization.yaml": fields}
    fields["resources"] = list(resources)
    if objects:
        files["objects.yaml"] = list(objects)
        fields["resources"].append("objects.yaml")
    if wired:
        files["rayform.yaml"] = config()
        fields["components"] = component(directory)
        fields["transformers"] = ["rayform.yaml", *fields.get("transformers", [])]
    return write(directory, files)


def patch(obj: Object, **spec: Any) -> Object:
    """An entry of `patches` that merges these fields into the object's spec."""
    return {"patch": json.dumps(obj | {"spec": spec})}


def json_patch(path: str, value: Any, **target: str) -> Object:
    """An entry of `patches` that sets one field of its targets."""
    return {"target": target, "patch": json.dumps([{"op": "add", "path": path, "value": value}])}


def read_with_kubectl(manifests: str) -> list[Object]:
    """The objects as kubectl would send them. No server is asked."""
    command = [tool("kubectl"), "patch", "--local", "--filename=-", "--type=merge", "--patch={}"]
    printed = subprocess.check_output([*command, "--output=json"], input=manifests.encode())
    return json.loads(b"[%s]" % printed.replace(b"\n}\n{", b"},{"))
