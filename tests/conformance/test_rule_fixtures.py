"""The rules' fixtures that need kustomize. `cargo test` runs the others."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from rig import REPOSITORY, rayform, tool

FIXTURES = REPOSITORY / "fixtures"
RULES = sorted(
    path.parents[1].relative_to(FIXTURES).as_posix()
    for path in FIXTURES.glob("*/*/bad/kustomization.yaml")
)

# `check` leaves out what these rules refuse.
COMMANDS = {"input/foreign-function": "render"}


def run(command, rule, twin):
    env = os.environ | {"PATH": str(Path(tool("kustomize")).parent)}
    return subprocess.run(
        [rayform.binary(), command, twin],
        cwd=FIXTURES / rule,
        env=env,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


def test_there_are_fixtures_to_run():
    assert "input/kustomize" in RULES


@pytest.mark.parametrize("rule", RULES)
def test_bad_kustomization_draws_its_rule_as_the_snapshot_shows(rule):
    command = COMMANDS.get(rule, "check")
    done = run(command, rule, "bad")
    # `check` has only its closing line on standard error.
    findings = (done.stdout if command == "check" else done.stderr).rstrip()
    drawn = set(re.findall(r"^(?:error|warning)\[(.+?)\]", findings, re.MULTILINE))
    assert drawn == {rule}, findings

    actual = f"$ rayform {command} bad\n{findings}\n"
    snapshot = FIXTURES / rule / "finding.txt"
    if "UPDATE_EXPECTED" in os.environ:
        snapshot.write_text(actual, encoding="utf-8")
    assert snapshot.read_text(encoding="utf-8") == actual, "see fixtures/README.md"


@pytest.mark.parametrize("rule", RULES)
def test_good_kustomization_draws_nothing(rule):
    done = run("check", rule, "good")
    assert (done.returncode, done.stdout) == (0, "")
