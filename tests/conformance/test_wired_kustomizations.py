"""`rayform render` beside `kustomize build`, on random kustomizations that wire rayform."""

import os

import pytest

from rig import kustomize, rayform
from rig.layout import names, references
from rig.wired import ABOVE_THE_WIRING, TRAPS, Case

SEEDS = range(int(os.environ.get("RAYFORM_KUSTOMIZATIONS", "210")))


@pytest.mark.parametrize("seed", SEEDS)
def test_render_prints_what_kustomize_prints_or_names_the_trap(tmp_path, seed):
    case = Case(tmp_path, seed)
    rendered = rayform.run("render", case.top)
    built = kustomize.run(case.top, *case.flags)
    if case.trap:
        error = f"error[{TRAPS[case.trap]}]"
        assert (rendered.returncode, rendered.stdout) == (1, ""), case.trap
        assert error in rendered.stderr
        if case.trap not in ABOVE_THE_WIRING:
            assert built.returncode == 1 and error in built.stderr
        return

    assert built.returncode == 0, built.stderr
    assert rendered.returncode == 0, rendered.stderr
    assert rendered.stdout == built.stdout

    objects = rayform.load(built.stdout)
    assert set(references([obj["spec"] for obj in objects if "spec" in obj])) <= set(names(objects))


def test_cases_are_varied_and_mostly_sound(tmp_path):
    cases = [Case(tmp_path / str(seed), seed) for seed in SEEDS]
    sound = [case for case in cases if not case.trap]
    assert len(sound) > len(cases) * 0.6
    assert {case.trap for case in cases} == {None, *TRAPS}
    assert len({(case.form, case.level) for case in sound}) == 18
