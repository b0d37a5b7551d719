"""Builds and runs images with buildah and podman, with no daemon, registry or network."""

import contextlib
import json
import secrets
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from . import Object, cache, tool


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
