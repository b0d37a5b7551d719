"""Mutations of valid objects get the same verdict from rayform and from the real components.

With UPDATE_EXPECTED=1, the verdicts are written to tests/corpus, where `cargo test` holds them.
"""

import json
import os
from random import Random

import pytest

from rig import REPOSITORY, rayform
from rig.specimens import CLUSTER_KEYS, Mutator, Schema, all_gates

GATES_ON_BY_DEFAULT = (
    "RayJobDeletionPolicy",
    "RayMultiHostIndexing",
    "RayServiceIncrementalUpgrade",
)
COUNTS = {
    ("1.8.0", "all gates"): 1600,
    ("1.8.0", "default gates"): 200,
    ("1.8.0", "no gates"): 200,
    ("1.7.3", "all gates"): 400,
    ("1.7.0", "all gates"): 1600,
    ("1.7.0", "default gates"): 200,
    ("1.7.0", "no gates"): 200,
}


def freeze(release, setting, gates, objects, verdicts):
    lines = [{"release": release, "gates": gates}]
    for obj, verdict in zip(objects, verdicts, strict=True):
        lines.append({"works": verdict.works, "object": obj})
    file = REPOSITORY / "tests/corpus/mutations" / f"{release}-{setting.replace(' ', '-')}.jsonl"
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))


@pytest.mark.parametrize(("release", "setting"), COUNTS)
def test_verdicts_agree(judges_of, release, setting):
    oracle, count = judges_of(release).oracle, COUNTS[release, setting]
    gates = {
        "all gates": all_gates(release),
        "default gates": {},
        "no gates": dict.fromkeys(GATES_ON_BY_DEFAULT, False),
    }[setting]
    mutator = Mutator(Schema("--kuberay", release), Random(f"{release} {setting}"))
    objects, places = zip(*(mutator.specimen(release) for _ in range(count)), strict=True)
    assert {obj["kind"] for obj in objects} == set(CLUSTER_KEYS)

    verdicts = [oracle.verdict(obj, gates) for obj in objects]
    if os.environ.get("UPDATE_EXPECTED"):
        freeze(release, setting, gates, objects, verdicts)

    disagreements, working, late = [], 0, 0
    findings = rayform.check_each(objects, gates, release)
    for obj, place, verdict, found in zip(objects, places, verdicts, findings, strict=True):
        refusals = [finding.message for finding in found if finding.is_refusal]
        if verdict.works == bool(refusals):
            disagreements.append(f"{place}: {refusals or verdict}\n{json.dumps(obj)}")
        working += verdict.works
        late += bool(verdict.late)
    assert not disagreements, "\n\n".join(disagreements)
    # Agreement would mean little if one verdict were rare.
    assert min(working, late, count - working - late) > count / 8
