"""Builds and runs images with buildah and podman, with no daemon, registry or network."""

import contextlib
import json
import re
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from . import Object, cache, tool
from .layout import write


def podman(*args: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [tool("podman"), *args], input=stdin, capture_output=True, encoding="utf-8", timeout=300
    )


@contextlib.contextmanager
def build(
    context: Path,
    *,
    dockerfile: Path | None = None,
    target: str | None = None,
    args: Mapping[str, str] | None = None,
) -> Iterator[str]:
    """An image's name, for the length of the block. Base images must have been built here too."""
    # kpt takes a name without a registry for one of its catalog.
    image = f"localhost/conformance-{secrets.token_hex(4)}:test"
    command = [
        tool("buildah"),
        "build",
        "--network=none",
        "--pull=never",
        f"--signature-policy={cache() / 'podman/etc/containers/policy.json'}",
        f"--file={dockerfile or context / 'Dockerfile'}",
        f"--tag={image}",
        *([f"--target={target}"] if target else []),
        *(f"--build-arg={name}={value}" for name, value in (args or {}).items()),
        context,
    ]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=1800)
    assert done.returncode == 0, f"the build failed:\n{done.stdout}{done.stderr}"
    try:
        yield image
    finally:
        podman("rmi", "--force", image)


def libraries(*programs: Path) -> set[str]:
    """The files that these programs load; none for a static one."""
    listed = subprocess.run(["ldd", *programs], capture_output=True, encoding="utf-8").stdout
    return set(re.findall(r"(/\S+) \(0x", listed))


@contextlib.contextmanager
def stand_in(scripts: Mapping[str, str], files: Mapping[str, Path]) -> Iterator[str]:
    """A base image with this machine's shell, `install`, these programs and these files."""
    programs = {f"/bin/{name}": Path(shutil.which(name) or name) for name in ("sh", "install")}
    linked = {path: Path(path) for path in libraries(*programs.values())}
    with tempfile.TemporaryDirectory() as directory:
        root = write(Path(directory), {"Dockerfile": "FROM scratch\nCOPY root /\n"}) / "root"
        for name, script in scripts.items():
            write(root, {f"bin/{name}": f"#!/bin/sh -e\n{script}\n"})
            (root / "bin" / name).chmod(0o755)
        for place, source in {**programs, **linked, **files}.items():
            copy = root / place.lstrip("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, copy)
        with build(root.parent) as image:
            yield image


def run(
    image: str, *args: str, stdin: str = "", options: Sequence[str] = ()
) -> subprocess.CompletedProcess[str]:
    """Runs the image as its own user. `options` go to podman, `args` to the entrypoint."""
    return podman(
        "run", "--rm", "--interactive", "--network=none", *options, image, *args, stdin=stdin
    )


def inspect(image: str) -> Object:
    """The image's description, with `Config` and `Size`."""
    done = podman("image", "inspect", image)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)[0]
