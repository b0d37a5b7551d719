"""rayform, installed outside the checkout, renders an example under kustomize."""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
# Both installs build in one directory, so the dependencies are built once.
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))


def cargo(*arguments, cwd):
    subprocess.run(["cargo", *arguments], cwd=cwd, check=True, stdin=subprocess.DEVNULL)


def from_git(_scratch):
    return ["--git", ROOT.as_uri(), "rayform"]


def from_crate(scratch):
    options = ["--locked", "--no-verify", "--allow-dirty", "--target-dir", scratch]
    cargo("package", *options, cwd=ROOT)
    with tarfile.open(next((scratch / "package").glob("*.crate"))) as crate:
        crate.extractall(scratch / "crate", filter="data")
    return ["--path", next((scratch / "crate").iterdir())]


@pytest.mark.parametrize("source", [from_git, from_crate])
def test_an_installed_binary_renders_an_example_under_kustomize(source, tmp_path):
    options = ["--locked", "--debug", "--root", tmp_path, "--target-dir", TARGET / "install"]
    cargo("install", *source(tmp_path), *options, cwd=tmp_path)
    for folder in ("examples/overlays", "functions/kustomize"):
        shutil.copytree(ROOT / folder, tmp_path / folder)

    environment = {**os.environ, "KUSTOMIZE_PLUGIN_HOME": str(tmp_path / "plugins")}
    subprocess.run([tmp_path / "bin/rayform", "install-plugin"], env=environment, check=True)
    overlay = tmp_path / "examples/overlays/prod"
    built = subprocess.check_output(
        ["kustomize", "build", "--enable-alpha-plugins", overlay], env=environment, text=True
    )

    expected = (overlay / ".expected/output.yaml").read_text()
    assert list(yaml.safe_load_all(built)) == list(yaml.safe_load_all(expected))
