"""Mutations of valid objects get the same verdict from rayform and from the real components."""

import json
from random import Random

import pytest

from rig import rayform
from rig.specimens import ALL_GATES, CLUSTER_KEYS, Mutator, Schema

GATES_ON_BY_DEFAULT = (
    "RayJobDeletionPolicy",
    "RayMultiHostIndexing",
    "RayServiceIncrementalUpgrade",
)
SETTINGS = {
    "all gates": (ALL_GATES, 1600),
    "default gates": ({}, 200),
    "no gates": (dict.fromkeys(GATES_ON_BY_DEFAULT, False), 200),
}


@pytest.mark.parametrize("setting", SETTINGS)
def test_verdicts_agree(oracle, setting):
    gates, count = SETTINGS[setting]
    mutator = Mutator(Schema("--kuberay", "1.7"), Random(setting))
    objects, places = zip(*(mutator.specimen() for _ in range(count)), strict=True)
    assert {obj["kind"] for obj in objects} == set(CLUSTER_KEYS)

    disagreements, working, late = [], 0, 0
    for obj, place, found in zip(objects, places, rayform.check_each(objects, gates), strict=True):
        verdict = oracle.verdict(obj, gates)
        refusals = [finding.message for finding in found if finding.is_refusal]
        if verdict.works == bool(refusals):
            disagreements.append(f"{place}: {refusals or verdict}\n{json.dumps(obj)}")
        working += verdict.works
        late += bool(verdict.late)
    assert not disagreements, "\n\n".join(disagreements)
    # Agreement would mean little if one verdict were rare.
    assert min(working, late, count - working - late) > count / 8
