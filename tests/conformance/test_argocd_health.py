"""The shipped health checks, installed by their Component and run by Argo CD's evaluator."""

import os
import subprocess

import pytest

from rig import argocd, rayform, tool


def condition(name, status=True, reason="Reason", message=""):
    return {"type": name, "status": str(status), "reason": reason, "message": message}


def conditions(*listed, **others):
    return {"conditions": list(listed), **others}


def applications(cluster, **states):
    statuses = {name: {"status": state, "message": "why"} for name, state in states.items()}
    return {"rayClusterName": cluster, "applicationStatuses": statuses}


HEAD_READY = condition("HeadPodReady")
PROVISIONED = condition("RayClusterProvisioned")
SERVING = condition("Ready", reason="NonZeroServeEndpoints")
UPGRADING = condition("UpgradeInProgress")
SUSPEND = {"suspend": True}

# Name: (spec, status, health, part of the message).
CLUSTERS = {
    "invalid or new": ({}, None, "Progressing", "invalid cluster"),
    "no head yet": (
        {},
        conditions(condition("HeadPodReady", False, "HeadPodNotFound", "Head Pod not found")),
        "Progressing",
        "not found",
    ),
    "workers starting": (
        {},
        conditions(HEAD_READY, condition("RayClusterProvisioned", False), desiredWorkerReplicas=2),
        "Progressing",
        "0 of 2",
    ),
    "ready": ({}, conditions(HEAD_READY, PROVISIONED, state="ready"), "Healthy", "0 of 0"),
    "scaling up": (
        {},
        conditions(HEAD_READY, PROVISIONED, readyWorkerReplicas=1, desiredWorkerReplicas=6),
        "Healthy",
        "1 of 6",
    ),
    "old observedGeneration": (
        {},
        conditions(HEAD_READY, PROVISIONED, observedGeneration=1),
        "Healthy",
        "",
    ),
    "ready without conditions": ({}, {"state": "ready"}, "Healthy", ""),
    "failed without conditions": ({}, {"state": "failed", "reason": "why"}, "Degraded", "why"),
    "head crashing": (
        {},
        conditions(
            condition("HeadPodReady", False, "CrashLoopBackOff"), PROVISIONED, state="ready"
        ),
        "Degraded",
        "CrashLoopBackOff",
    ),
    "pods refused": (
        {},
        conditions(HEAD_READY, PROVISIONED, condition("ReplicaFailure", message="exceeded quota")),
        "Degraded",
        "exceeded quota",
    ),
    "queued": (SUSPEND, None, "Suspended", "queue"),
    "suspended": (SUSPEND, conditions(condition("RayClusterSuspended")), "Suspended", ""),
    "resuming": ({}, conditions(condition("RayClusterSuspended")), "Progressing", "resuming"),
}


def phase(name, **others):
    return {"jobDeploymentStatus": name, **others}


JOBS = {
    "new": ({}, None, "Progressing", "No status"),
    **{
        name.lower(): ({}, phase(name), "Progressing", name)
        for name in ("Initializing", "Waiting", "Running", "Retrying")
    },
    "succeeded": ({}, phase("Complete", jobStatus="SUCCEEDED"), "Healthy", ""),
    "suspended after success": (SUSPEND, phase("Complete", jobStatus="SUCCEEDED"), "Healthy", ""),
    "stopped": ({}, phase("Complete", jobStatus="STOPPED"), "Degraded", "stopped"),
    "failed": ({}, phase("Failed", reason="AppFailed", message="exit 1"), "Degraded", "exit 1"),
    "timed out": ({}, phase("Failed", reason="DeadlineExceeded"), "Degraded", "Deadline"),
    "invalid": (SUSPEND, phase("ValidationFailed", message="why"), "Degraded", "why"),
    "queued": (SUSPEND, phase("Suspended"), "Suspended", "queue"),
    "resuming": ({}, phase("Suspended"), "Progressing", "resuming"),
}

SERVICES = {
    "new": ({}, None, "Progressing", "No status"),
    "initializing": ({}, conditions(condition("Ready", False, "Initializing")), "Progressing", ""),
    "serving": (
        {},
        conditions(
            SERVING, activeServiceStatus=applications("old", a="RUNNING"), pendingServiceStatus={}
        ),
        "Healthy",
        "",
    ),
    "deploying in place": (
        {},
        conditions(SERVING, activeServiceStatus=applications("old", a="RUNNING", b="DEPLOYING")),
        "Progressing",
        "b is DEPLOYING",
    ),
    "applications broken": (
        {},
        conditions(
            SERVING, activeServiceStatus=applications("old", b="UNHEALTHY", a="DEPLOY_FAILED")
        ),
        "Degraded",
        "a is DEPLOY_FAILED: why; b is UNHEALTHY: why",
    ),
    "upgrade replaces a broken application": (
        {},
        conditions(
            SERVING,
            UPGRADING,
            activeServiceStatus=applications("old", a="UNHEALTHY"),
            pendingServiceStatus=applications("new", a="DEPLOYING"),
        ),
        "Progressing",
        "new cluster",
    ),
    "upgrade failed": (
        {},
        conditions(
            SERVING,
            UPGRADING,
            activeServiceStatus=applications("old", a="RUNNING"),
            pendingServiceStatus=applications("new", a="DEPLOY_FAILED"),
        ),
        "Degraded",
        "DEPLOY_FAILED",
    ),
    "rolling back": (
        {},
        conditions(SERVING, UPGRADING, condition("RollbackInProgress")),
        "Progressing",
        "rolling back",
    ),
    **{
        reason: ({}, conditions(condition("Ready", False, reason, "why")), "Degraded", "why")
        for reason in ("ValidationFailed", "InitializingTimeout", "ZeroServeEndpoints")
    },
    "suspended": (SUSPEND, conditions(condition("Suspended")), "Suspended", ""),
    "resuming": (
        {},
        conditions(condition("Ready", False), condition("Suspended")),
        "Progressing",
        "resuming",
    ),
}

CRON_JOBS = {
    "before the first run": ({}, None, "Healthy", "Not scheduled"),
    "scheduled": ({}, {"lastScheduleTime": "2026-01-01T00:00:00Z"}, "Healthy", "2026-01-01"),
    "suspended": (SUSPEND, None, "Suspended", ""),
}

KINDS = {"RayCluster": CLUSTERS, "RayJob": JOBS, "RayService": SERVICES, "RayCronJob": CRON_JOBS}
CASES = [(kind, name) for kind, cases in KINDS.items() for name in cases]


def ray_object(kind, name):
    spec, status, *_ = KINDS[kind][name]
    obj = {"apiVersion": "ray.io/v1", "kind": kind, "spec": spec}
    obj["metadata"] = {"name": "test", "generation": 2}
    return obj if status is None else obj | {"status": status}


@pytest.fixture(scope="module")
def argocd_cm(tmp_path_factory):
    directory = tmp_path_factory.mktemp("argocd")
    installed = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "argocd-cm", "labels": {"app.kubernetes.io/part-of": "argocd"}},
        "data": {"admin.enabled": "false"},
    }
    kustomization = {
        "namespace": "argocd",
        "resources": ["install.yaml"],
        "components": [os.path.relpath(argocd.SHIPPED / "health", directory)],
    }
    (directory / "install.yaml").write_text(rayform.dump([installed]))
    (directory / "kustomization.yaml").write_text(rayform.dump([kustomization]))
    [built] = rayform.load(
        subprocess.check_output([tool("kustomize"), "build", directory], text=True)
    )
    return built


@pytest.fixture(scope="module")
def assessed(argocd_cm):
    objects = [ray_object(*case) for case in CASES]
    return dict(zip(CASES, argocd.health(argocd_cm["data"], objects), strict=True))


def test_component_keeps_the_rest_of_argocd_cm(argocd_cm):
    assert argocd_cm["metadata"]["name"] == "argocd-cm"
    assert argocd_cm["metadata"]["labels"] == {"app.kubernetes.io/part-of": "argocd"}
    assert argocd_cm["data"]["admin.enabled"] == "false"


def test_argocd_has_no_checks_of_its_own():
    objects = [ray_object(kind, next(iter(cases))) for kind, cases in KINDS.items()]
    assert argocd.health({}, objects) == [None] * len(KINDS)


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_health(assessed, kind, name):
    *_, status, message = KINDS[kind][name]
    assert assessed[kind, name].status == status
    assert message in assessed[kind, name].message
