"""What a release rendered is still what rayform renders, under the real hosts."""

import shutil

import pytest

from rig import REPOSITORY, kpt, kustomize, rayform
from rig.layout import by_value

RELEASE = REPOSITORY / "tests" / "released" / "6273716"
KUSTOMIZATIONS = ["job-with-code", "overlays/dev", "overlays/prod", "platform"]


@pytest.mark.parametrize("example", KUSTOMIZATIONS)
def test_a_kustomization_gives_the_same_objects(example):
    directory = RELEASE / "examples" / example
    stored = rayform.load((directory / ".expected" / "output.yaml").read_text(encoding="utf-8"))

    assert by_value(kustomize.build(directory)) == by_value(stored)
    assert by_value(rayform.render(directory)) == by_value(stored)


def test_a_kpt_package_keeps_its_files_and_objects(tmp_path):
    package = shutil.copytree(RELEASE / "package", tmp_path / "package")

    def contents():
        files = kpt.snapshot(package)
        return {name: by_value(rayform.load(text.decode())) for name, text in files.items()}

    stored = contents()
    outcome = kpt.render(package)

    assert (outcome.returncode, outcome.results) == (0, []), outcome.stderr
    assert contents() == stored
