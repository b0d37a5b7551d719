"""The `kueue` rules against a running Kueue, in both directions."""

import json
from random import Random

import pytest

from rig import kueue, rayform
from rig.client import ApiError, has_condition
from rig.process import wait_for
from rig.specimens import CLUSTER_KEYS, at, graft, minimal

PREFIX = "kueue.x-k8s.io/"
QUEUE = PREFIX + "queue-name"
LABELS = {
    "queue-name": ["team", "team", "team", "Team", "", "a_b"],
    "max-exec-time-seconds": ["60", "0", "1h", "3000000000", "99999999999999999999", ""],
    "prebuilt-workload-name": ["ready", "Not_a_name"],
}
ANNOTATIONS = {
    "elastic-job": ["true", "true", "false"],
    "admission-gated-by": [
        "example.com/a",
        "a.io/b, a.io/c",
        "a.io/b,a.io/b",
        "gate",
        "a.io/",
        " ",
    ],
}
LAYERS = [
    [{"topology": "rack", "size": 4}, {"topology": "host", "size": 2}],
    [{"topology": "rack", "size": 4}, {"topology": "host", "size": 3}],
    [{"topology": "rack", "size": 1}, {"topology": "rack", "size": 1}],
    [{"topology": "rack", "size": 1}],
    [{"topology": "a b", "size": 1}],
    [{"topology": "rack"}],
    [],
]
SLICE = "podset-slice-required-topology"
TOPOLOGIES = [
    *({f"podset-{kind}-topology": label} for kind in ("required", "preferred") for label in "rh"),
    {"podset-required-topology": "a b"},
    *({"podset-unconstrained-topology": value} for value in ("true", "F", "yes")),
    *({SLICE: "rack", "podset-slice-size": size} for size in ("1", "2", "4", "5", "0", "two")),
    {SLICE: "rack"},
    {"podset-slice-size": "1"},
    *({f"{SLICE}-constraints": json.dumps(layers)} for layers in LAYERS),
    {"podset-group-name": "pair"},
]


def queued(kind="RayCluster", **labels):
    obj = minimal(kind)
    obj["metadata"]["labels"] = {QUEUE: "team"} | {PREFIX + k: v for k, v in labels.items()}
    cluster = at(obj, CLUSTER_KEYS[kind])
    for group in groups(cluster):
        group["rayStartParams"] = {}
    cluster["workerGroupSpecs"][0]["replicas"] = 1
    if kind == "RayJob":
        obj["spec"]["shutdownAfterJobFinishes"] = True
    return obj


def groups(cluster):
    return [cluster["headGroupSpec"], *cluster["workerGroupSpecs"]]


def annotate(group, annotations):
    found = group["template"].setdefault("metadata", {}).setdefault("annotations", {})
    found |= {PREFIX + key: value for key, value in annotations.items()}


def specimen(random):
    """An object whose only faults, if it has any, are in Kueue's eyes."""
    obj = queued(random.choice(["RayCluster", "RayJob", "RayService"]))
    cluster = at(obj, CLUSTER_KEYS[obj["kind"]])
    worker = cluster["workerGroupSpecs"][0]
    worker |= {"replicas": random.choice([0, 1, 2, 4]), "numOfHosts": random.choice([1, 1, 2])}
    if random.random() < 0.25:
        del obj["metadata"]["labels"][QUEUE]

    for _ in range(random.randint(1, 2)):
        match random.choice(["label", "annotation", "pod", "pod", "pod", "pair", "spec", "spec"]):
            case "label":
                key = random.choice(list(LABELS))
                obj["metadata"]["labels"][PREFIX + key] = random.choice(LABELS[key])
            case "annotation":
                key = random.choice(list(ANNOTATIONS))
                obj["metadata"]["annotations"] = {PREFIX + key: random.choice(ANNOTATIONS[key])}
            case "pod":
                annotate(random.choice([worker, *groups(cluster)]), random.choice(TOPOLOGIES))
            case "pair":
                name = random.choice(["pair", "pair", "7"])
                for group in groups(cluster):
                    topology = random.choice(TOPOLOGIES[:1] * 6 + TOPOLOGIES[:4])
                    annotate(group, topology | {"podset-group-name": name})
            case "spec":
                change_spec(obj, cluster, random)
    return obj


def change_spec(obj, cluster, random):
    worker = cluster["workerGroupSpecs"][0]
    match random.choice(["params", "autoscale", "elastic", "head", "many", "shutdown"]):
        case "params":
            random.choice(groups(cluster)).pop("rayStartParams", None)
        case "autoscale":
            cluster["enableInTreeAutoscaling"] = True
        case "elastic":
            cluster["enableInTreeAutoscaling"] = True
            obj["metadata"]["annotations"] = {PREFIX + "elastic-job": "true"}
        case "head":
            worker["groupName"] = "head"
        case "many":
            count = random.choice([16, 18])
            copies = [graft(worker, {"groupName": f"g{index}"}) for index in range(count)]
            cluster["workerGroupSpecs"] = json.loads(json.dumps(copies))
        case "shutdown":
            obj["spec"].pop("shutdownAfterJobFinishes", None)


def refusal(namespace, obj):
    try:
        namespace.create(obj, dry_run=True)
    except ApiError as error:
        return str(error)
    return None


def kueue_findings(findings, severity):
    return [f.rule for f in findings if f.group == "kueue" and f.severity == severity]


@pytest.fixture
def namespace(plane):
    """Has the queue `team`, with room for anything."""
    with plane.namespace() as created:
        name = created.name
        queue = kueue.cluster_queue(name, name, {"cpu": "1k", "memory": "1P"})
        with plane.having([kueue.flavor(name, {}), queue]):
            created.create(kueue.local_queue("team", name))
            yield created


def test_the_webhooks_refuse_the_same_objects(namespace):
    random = Random(1)
    objects = [specimen(random) for _ in range(600)]

    disagreements, refused = [], 0
    for obj, findings in zip(objects, rayform.check_each(objects, {}), strict=True):
        errors, answer = kueue_findings(findings, "error"), refusal(namespace, obj)
        if bool(errors) != bool(answer):
            disagreements.append(f"{errors or answer}\n{json.dumps(obj)}")
        refused += bool(answer)
    assert not disagreements, "\n\n".join(disagreements)
    assert 150 < refused < 450


def test_a_time_past_32_bits_is_admitted_without_a_limit(namespace):
    obj = queued(**{"max-exec-time-seconds": "3000000000"})
    namespace.create(obj)

    [workload] = wait_for(lambda: namespace.list("Workload"), "a Workload")
    wait_for(lambda: has_condition(namespace.read(workload), "Admitted"), "admission")
    assert "maximumExecutionTimeSeconds" not in workload["spec"]
    assert [(f.rule, f.severity) for f in rayform.check(obj)] == [
        ("kueue/execution-time", "warning")
    ]


def test_no_priority_class_can_have_an_invalid_name(plane):
    for name, is_valid in [("high", True), ("High_Priority", False)]:
        errors = kueue_findings(rayform.check(queued(**{"priority-class": name})), "error")
        try:
            plane.apiserver.api.create(kueue.priority_class(name), dry_run=True)
        except ApiError:
            assert (is_valid, errors) == (False, ["kueue/label"])
        else:
            assert (is_valid, errors) == (True, [])


def test_autoscaling_under_multikueue_depends_on_the_patch_release(namespace):
    obj = queued()
    obj["metadata"]["annotations"] = {PREFIX + "elastic-job": "true"}
    obj["spec"] |= {"enableInTreeAutoscaling": True, "managedBy": PREFIX + "multikueue"}

    assert "MultiKueue-managed" in refusal(namespace, obj)
    findings = rayform.check(obj)
    assert kueue_findings(findings, "error") == []
    assert kueue_findings(findings, "warning") == ["kueue/multikueue-autoscaling"]


def test_a_scheduled_job_takes_its_queue_from_the_job_template(namespace):
    job = queued("RayJob")
    job_template = {"metadata": {"labels": job["metadata"]["labels"]}, "spec": job["spec"]}
    spec = {"schedule": "@every 1s", "jobTemplate": job_template}
    obj = minimal("RayCronJob") | {"spec": spec}
    namespace.create(obj)

    workloads = wait_for(lambda: namespace.list("Workload"), "a Workload")
    assert workloads[0]["spec"]["queueName"] == "team"
    with rayform.configured(featureGates={"RayCronJob": True}, policy={"requireQueue": True}) as c:
        assert rayform.check(obj, c) == []
