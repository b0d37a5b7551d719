"""KubeRay's own samples, which an error or a noisy rule would make look broken."""

import pytest

from rig import rayform
from rig.specimens import ALL_GATES

# Its service account is a placeholder for `envsubst`.
BROKEN = {"vllm/ray-service.vllm-tpu-v6e-singlehost.yaml": {"workload/pod-spec"}}
# The samples are written for `kubectl create`, and these matter only under a GitOps tool.
WARNINGS = {"gitops/autoscaled-replicas", "gitops/generated-name", "gitops/self-deletion"}


@pytest.fixture(scope="module")
def findings(samples):
    assert len(samples) == 89
    return rayform.check_each([sample["object"] for sample in samples], ALL_GATES)


def test_only_the_broken_samples_have_errors(samples, findings):
    errors = {}
    for sample, found in zip(samples, findings, strict=True):
        for finding in found:
            if finding.severity == "error":
                errors.setdefault(sample["file"], set()).add(finding.rule)
    assert errors == BROKEN


def test_the_real_components_refuse_the_same_samples(samples, oracle):
    refused = {s["file"] for s in samples if not oracle.verdict(s["object"], ALL_GATES).works}
    assert refused == set(BROKEN)


def test_warnings_are_about_gitops_alone(findings):
    warned = {f.rule for found in findings for f in found if f.severity == "warning"}
    assert warned == WARNINGS
