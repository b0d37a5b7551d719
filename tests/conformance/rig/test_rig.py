"""The rig on its own: a yardstick that is wrong would pass or fail rayform for nothing."""

import copy
import ipaddress
from decimal import Decimal

import psutil
import pytest

from rig import kubelet, rayform, sdk
from rig.oracle import OracleError

WORKER = "workerGroupSpecs.0"
IMAGE = "template.spec.containers.0.image"


def group(**fields):
    resources = {"limits": {"cpu": "1500m", "memory": "2Gi"}}
    container = {"name": "ray", "image": "example.com/ray:1", "resources": resources}
    return {"rayStartParams": {}, "template": {"spec": {"containers": [container]}}, **fields}


def ray_object(kind="RayCluster", **spec):
    cluster = {
        "headGroupSpec": group(),
        "workerGroupSpecs": [group(groupName="small", replicas=2, minReplicas=1, maxReplicas=4)],
    }
    base = {
        "RayCluster": cluster,
        "RayJob": {"entrypoint": "true", "rayClusterSpec": cluster},
        "RayService": {"serveConfigV2": "applications: []", "rayClusterConfig": cluster},
    }[kind]
    metadata = {"name": "demo"}
    return {"apiVersion": "ray.io/v1", "kind": kind, "metadata": metadata, "spec": base | spec}


def edit(obj, path, value):
    result = copy.deepcopy(obj)
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
    node = result["spec"]
    for key in parents:
        node = node[key]
    node[last] = value
    return result


CLUSTER, JOB, SERVICE = (ray_object(kind) for kind in ("RayCluster", "RayJob", "RayService"))
RECREATE = ray_object(upgradeStrategy={"type": "Recreate"})
AUTOSCALED = ray_object(enableInTreeAutoscaling=True)
QUEUED = ray_object("RayJob", shutdownAfterJobFinishes=True)
TWO_GROUPS = [*CLUSTER["spec"]["workerGroupSpecs"], group(groupName="more", replicas=1)]


@pytest.mark.parametrize(
    ("obj", "by", "late"),
    [
        (CLUSTER, None, []),
        (edit(CLUSTER, "typo", 1), "apiserver", []),
        (edit(CLUSTER, f"{WORKER}.minReplicas", 9), "operator", []),
        (edit(CLUSTER, "workerGroupSpecs", [group(groupName="a")] * 2), "apiserver", []),
        (edit(CLUSTER, f"{WORKER}.groupName", "a_b"), None, ["worker-pod"]),
        (edit(CLUSTER, "headGroupSpec.serviceType", "None"), None, ["head-service"]),
        (edit(JOB, "submitterConfig", {"backoffLimit": -1}), None, ["submitter-job"]),
        (edit(JOB, "submitterPodTemplate", {"spec": {"containers": []}}), None, ["submitter"]),
    ],
)
def test_verdict_names_who_refuses(oracle, obj, by, late):
    verdict = oracle.verdict(obj)
    assert (verdict.by, [refusal["by"] for refusal in verdict.late]) == (by, late)


def test_the_webhook_has_a_say(judges_of):
    repeated = edit(CLUSTER, "workerGroupSpecs", [group(groupName="a")] * 2)
    assert judges_of("1.7.0").oracle.verdict(repeated).by == "webhook"


def test_gates_last_for_one_question(oracle):
    suspended = edit(CLUSTER, f"{WORKER}.suspend", True)
    assert not oracle.verdict(suspended, {"RayJobDeletionPolicy": False}).accepted
    assert oracle.verdict(suspended).accepted
    with pytest.raises(OracleError, match="unknown feature gate"):
        oracle.verdict(CLUSTER, {"Typo": True})


@pytest.mark.parametrize(("obj", "services"), [(CLUSTER, 1), (JOB, 2), (SERVICE, 3)])
def test_builds_are_complete_and_repeatable(oracle, obj, services):
    built = oracle.build(obj)
    assert built.head and list(built.workers) == ["small"]
    assert len(built.services) == services
    assert (built.submitter is not None) == (obj is JOB)
    assert built == oracle.build(obj)


def test_totals(oracle):
    totals = oracle.totals(edit(CLUSTER, f"{WORKER}.replicas", 0))
    assert totals.replicas == {"min": 1, "desired": 1, "max": 4}
    cpus = {scale: amounts["cpu"] for scale, amounts in totals.resources.items()}
    assert cpus == {"min": 3, "desired": Decimal("1.5"), "clamped": 3, "max": Decimal("7.5")}
    assert totals.fqdn == "demo-head-svc.default.svc.cluster.local"


def test_merge_goes_by_key(oracle):
    base = {"name": "ray", "env": [{"name": "A", "value": "1"}, {"name": "B", "value": "2"}]}
    merged = oracle.merge("Container", base, {"env": [{"name": "B", "value": "3"}]})
    assert merged["env"] == [{"name": "A", "value": "1"}, {"name": "B", "value": "3"}]


@pytest.mark.parametrize(
    ("old", "path", "value", "effects"),
    [
        (CLUSTER, f"{WORKER}.replicas", 3, ["scaled"]),
        (AUTOSCALED, f"{WORKER}.replicas", 1, []),
        (CLUSTER, f"{WORKER}.{IMAGE}", "example.com/ray:2", ["new-pods-only"]),
        (RECREATE, f"{WORKER}.{IMAGE}", "example.com/ray:2", ["pods-restarted"]),
        (CLUSTER, "workerGroupSpecs", [], ["pods-orphaned"]),
        (CLUSTER, "suspend", True, ["suspended"]),
        (ray_object(suspend=True), "suspend", False, ["resumed"]),
        (CLUSTER, f"{WORKER}.minReplicas", 9, ["refused"]),
        (JOB, "entrypoint", "false", ["job-not-rerun"]),
        (QUEUED, "suspend", True, ["suspended"]),
        (SERVICE, f"rayClusterConfig.{WORKER}.{IMAGE}", "example.com/ray:2", ["cluster-replaced"]),
        (SERVICE, f"rayClusterConfig.{WORKER}.replicas", 3, []),
        (SERVICE, "rayClusterConfig.workerGroupSpecs", TWO_GROUPS, ["scaled"]),
        (SERVICE, "serveConfigV2", "applications: [{name: a}]", ["serve-config-updated"]),
    ],
)
def test_effect(oracle, old, path, value, effects):
    assert oracle.effect(old, edit(old, path, value)).effects == effects


@pytest.mark.parametrize("mode", ["K8sJobMode", "HTTPMode", "SidecarMode"])
def test_a_finished_job_is_not_rerun(oracle, mode):
    old = edit(QUEUED, "submissionMode", mode)
    effect = oracle.effect(old, edit(old, "entrypoint", "false"), finished=True)
    assert effect.effects == ["job-not-rerun"]


def test_the_sdk_runs_offline(oracle):
    config = sdk.ClusterConfiguration(name="demo", namespace="a", local_queue="gpus")
    cluster = sdk.cluster(config)
    assert cluster["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] == "gpus"
    job = {"job_name": "demo", "namespace": "a", "entrypoint": "true"}
    jobs = [sdk.job(**job, cluster_config=config), sdk.job(**job, cluster_name="demo")]
    assert all(oracle.verdict(obj).works for obj in [cluster, *jobs])


def test_objects_survive_dump_and_load():
    objects = [{"a": ["y", "1e3", "2020-01-01", "é\n😀", 1, None]}, {"b": {}}]
    assert rayform.load(rayform.dump(objects)) == objects


def test_kubelet_expansion():
    assert kubelet.expand("$(A) $(B) $$(A) $$ $A", {"A": "1"}) == "1 $(B) $(A) $ $A"


def test_the_autoscaler_reads_a_cluster(ray, apiserver):
    node_types = ray.autoscaler_node_types(apiserver.defaulted(AUTOSCALED))
    assert node_types["small"]["resources"]["CPU"] == 2


def test_ray_runs_what_kuberay_builds(ray, oracle):
    params = {"num-gpus": "2", "resources": """'{"TPU": 4, "disk": 3}'"""}
    pod = oracle.build(edit(CLUSTER, "headGroupSpec.rayStartParams", params)).head
    submitter = {
        "name": "submitter",
        "image": "example.com/ray:1",
        "workingDir": "/files",
        "volumeMounts": [{"name": "files", "mountPath": "/files"}],
    }
    volumes = [{"name": "files", "configMap": {"name": "code"}}]
    job = ray_object(
        "RayJob",
        entrypoint="python main.py",
        runtimeEnvYAML="working_dir: /files",
        submitterPodTemplate={
            "spec": {"restartPolicy": "Never", "containers": [submitter], "volumes": volumes}
        },
    )
    code = {"metadata": {"name": "code"}, "data": {"main.py": "print('answer', 6 * 7)"}}

    with ray.head(pod) as head:
        assert head.resources().items() >= {"CPU": 2, "GPU": 2, "TPU": 4, "disk": 3}.items()
        run = head.submit(oracle.build(job).submitter, [code])
        assert run.status == "SUCCEEDED", run
        assert "answer 42" in run.logs
        family = head.server.family()
        assert not [address for address in listeners(family) if not address.is_loopback]
    _, alive = psutil.wait_procs(family, timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def listeners(processes):
    pids = {process.pid for process in processes}
    for connection in psutil.net_connections("tcp"):
        if connection.pid in pids and connection.status == psutil.CONN_LISTEN:
            address = ipaddress.ip_address(connection.laddr.ip)
            yield getattr(address, "ipv4_mapped", None) or address
