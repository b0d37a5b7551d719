"""The shipped Application under Argo CD's own diff and sync, against a real API server.

Patches stand in for the autoscaler and for Kueue.
"""

import json
import secrets

import pytest

from rig import argocd

GROUP = "/spec/workerGroupSpecs/0"
OWN_TOLERATION = {"key": "dedicated", "operator": "Exists"}
FLAVOR_TOLERATION = {"key": "example.com/spot", "operator": "Exists"}


def pod(image, tolerations):
    spec = {"containers": [{"name": "ray", "image": image, "ports": [{"containerPort": 8080}]}]}
    return {"spec": spec | ({"tolerations": list(tolerations)} if tolerations else {})}


def cluster(*, queued=False, head="ray:1", worker="ray:1", tolerations=(), maximum=8):
    """An autoscaled group and a fixed one. As from rayform, only a queue brings `replicas`."""
    elastic = {"groupName": "elastic", "minReplicas": 1, "maxReplicas": maximum}
    fixed = {"groupName": "fixed", "replicas": 2, "minReplicas": 2, "maxReplicas": 2}
    metadata = {"name": "train"}
    if queued:
        elastic["replicas"] = 1
        metadata["labels"] = {"kueue.x-k8s.io/queue-name": "team"}
    spec = {
        "enableInTreeAutoscaling": True,
        "headGroupSpec": {"template": pod(head, tolerations)},
        "workerGroupSpecs": [
            group | {"template": pod(worker, tolerations)} for group in (elastic, fixed)
        ],
    }
    return {"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": metadata, "spec": spec}


def job(**settings):
    owned = cluster(queued=True, **settings)
    spec = {"entrypoint": "python train.py", "rayClusterSpec": owned["spec"]}
    return owned | {"kind": "RayJob", "spec": spec}


class Destination:
    """A fresh namespace, with the shipped Application pointed at it."""

    def __init__(self, apiserver):
        self.apiserver = apiserver
        self.namespace = f"sync-{secrets.token_hex(4)}"
        apiserver.kubectl("create", "namespace", self.namespace)
        app = argocd.application(namespace=self.namespace)
        # Applications of one name would prune each other's objects.
        app["metadata"]["name"] = self.namespace
        self.options = app["spec"]["syncPolicy"]["syncOptions"]
        self.argo = argocd.Controller(apiserver, app)

    def kubectl(self, *args):
        return self.apiserver.kubectl("--namespace", self.namespace, *args).stdout

    def add(self, fields, kind="RayCluster"):
        patch = [{"op": "add", "path": path, "value": value} for path, value in fields.items()]
        self.kubectl("patch", kind, "train", "--type=json", "--patch", json.dumps(patch))

    def scale_up(self):
        self.add({f"{GROUP}/replicas": 6, f"{GROUP}/scaleStrategy": {"workersToDelete": ["pod"]}})

    def admit(self, git):
        root = "/spec/rayClusterSpec" if git["kind"] == "RayJob" else "/spec"
        spec = git["spec"].get("rayClusterSpec", git["spec"])
        own = spec["headGroupSpec"]["template"]["spec"].get("tolerations", [])
        fields = {"/spec/suspend": False}
        for group in ("headGroupSpec", "workerGroupSpecs/0"):
            template = f"{root}/{group}/template"
            fields[f"{template}/metadata"] = {"annotations": {"kueue.x-k8s.io/workload": "train"}}
            fields[f"{template}/spec/nodeSelector"] = {"pool": "spot"}
            fields[f"{template}/spec/tolerations"] = [*own, FLAVOR_TOLERATION]
        self.add(fields, git["kind"])

    def spec(self):
        return json.loads(self.kubectl("get", "RayCluster", "train", "--output=json"))["spec"]

    def group(self):
        return self.spec()["workerGroupSpecs"][0]


def image(group):
    return group["template"]["spec"]["containers"][0]["image"]


@pytest.fixture
def live(apiserver):
    return Destination(apiserver)


@pytest.mark.parametrize("queued", [False, True])
def test_scaled_cluster_stays_in_sync_and_an_edit_arrives(live, queued):
    git = cluster(queued=queued)
    live.argo.sync([git])
    live.scale_up()
    assert live.argo.in_sync([git])

    edited = cluster(queued=queued, worker="ray:2")
    assert not live.argo.in_sync([edited])
    live.argo.sync([edited])
    assert image(live.group()) == "ray:2"
    # The price: the count is Git's, or the CRD's default, until the autoscaler writes again.
    assert live.group()["replicas"] == (1 if queued else 0)
    assert live.argo.in_sync([edited])


def test_commit_to_another_object_keeps_the_count(live):
    live.argo.sync([cluster()])
    live.scale_up()
    other = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "other"}}
    touched = live.argo.sync([cluster(), other])
    assert [result["kind"] for result in touched] == ["ConfigMap"]
    assert live.group()["replicas"] == 6

    live.options.remove("ApplyOutOfSyncOnly=true")
    live.argo.sync([cluster(), other])
    assert live.group()["replicas"] == 0


def test_edit_to_the_head_resets_the_count_too(live):
    live.argo.sync([cluster()])
    live.scale_up()
    live.argo.sync([cluster(head="ray:2")])
    assert live.group()["replicas"] == 0


def test_bounds_and_fixed_groups_are_still_compared(live):
    live.argo.sync([cluster()])
    assert not live.argo.in_sync([cluster(maximum=9)])
    live.add({"/spec/workerGroupSpecs/1/replicas": 5})
    assert not live.argo.in_sync([cluster()])


def test_respect_ignore_differences_loses_the_edit(live):
    live.options.append("RespectIgnoreDifferences=true")
    live.argo.sync([cluster()])
    live.scale_up()
    edited = cluster(worker="ray:2")
    live.argo.sync([edited])
    assert (live.group()["replicas"], image(live.group())) == (6, "ray:1")
    assert not live.argo.in_sync([edited])


def test_server_side_apply_alone_is_never_in_sync(live):
    live.options.append("ServerSideApply=true")
    live.argo.sync([cluster()])
    assert not live.argo.in_sync([cluster()])


@pytest.mark.parametrize(
    "git",
    [
        cluster(queued=True),
        cluster(queued=True, tolerations=[OWN_TOLERATION]),
        job(tolerations=[OWN_TOLERATION]),
    ],
    ids=["cluster", "cluster with tolerations", "job with tolerations"],
)
def test_admitted_object_stays_in_sync(live, git):
    live.argo.sync([git])
    live.admit(git)
    assert live.argo.in_sync([git])


def test_edit_to_an_admitted_cluster_drops_its_flavor_from_the_workers(live):
    git = cluster(queued=True, tolerations=[OWN_TOLERATION])
    live.argo.sync([git])
    live.admit(git)
    tolerations = [OWN_TOLERATION | {"effect": "NoSchedule"}]
    live.argo.sync([cluster(queued=True, tolerations=tolerations)])
    assert live.spec()["suspend"] is False
    worker = live.group()["template"]["spec"]
    assert worker["tolerations"] == tolerations
    assert "nodeSelector" not in worker
