"""The same settings give the same objects as the CodeFlare SDK, but for the listed differences.

Each difference rewrites the SDK's object, from the template alone; ours is never touched.
"""

import base64
import copy
import json
import re
import shlex
from collections import Counter

import pytest
import yaml

from rig import rayform, sdk, sdk_cases
from rig.layout import by_value

RAY_NAMES = {
    "aws.amazon.com/neuroncore": "neuron_cores",
    "google.com/tpu": "TPU",
    "habana.ai/gaudi": "HPU",
    "huawei.com/Ascend910": "NPU",
    "huawei.com/Ascend310": "NPU",
}
DIFFERENCES = []


def difference(rewrite):
    DIFFERENCES.append(rewrite)
    return rewrite


def clusters(obj):
    spec = obj["spec"] if obj["kind"] == "RayCluster" else obj["spec"].get("rayClusterSpec")
    return [spec] if spec else []


def workers(obj):
    return [group for spec in clusters(obj) for group in spec["workerGroupSpecs"]]


def groups(obj):
    return [spec["headGroupSpec"] for spec in clusters(obj)] + workers(obj)


def pod(group):
    return group["template"]["spec"]


def container(group):
    return pod(group)["containers"][0]


def job(template):
    return template["spec"].get("jobs", {}).get("default", {})


def put(holder, key, value):
    holder.pop(key, None)
    if value:
        holder[key] = value


def is_ca(entry):
    return entry["name"].startswith("odh-")


@difference
def extra_groups_count_accelerators_like_the_first(obj, _):
    for group in workers(obj)[1:]:
        amounts = Counter()
        for name, amount in container(group)["resources"]["limits"].items():
            if "/" in name:
                amounts[RAY_NAMES.get(name, "GPU")] += amount
        group["rayStartParams"]["num-gpus"] = str(amounts.pop("GPU", 0))
        group["rayStartParams"]["resources"] = json.dumps(json.dumps(amounts))


@difference
def resources_are_single_quoted_and_left_out_when_empty(obj, _):
    for params in (group["rayStartParams"] for group in groups(obj)):
        resources = json.loads(json.loads(params["resources"]))
        text = json.dumps(resources, sort_keys=True, separators=(",", ":"))
        put(params, "resources", resources and f"'{text}'")


@difference
def the_first_group_has_the_users_name(obj, _):
    for group in workers(obj)[:1]:
        group["groupName"] = "main"


@difference
def the_ray_version_comes_from_the_image(obj, template):
    for spec in clusters(obj):
        tag = re.search(r"/ray:(2\.\d+\.\d+)", template["spec"]["image"])
        put(spec, "rayVersion", tag and tag[1])


@difference
def jobs_keep_fault_tolerance(obj, template):
    settings = dict(template["spec"].get("gcsFaultTolerance", {}))
    if secret := settings.pop("redisPasswordSecret", None):
        settings["redisPassword"] = {"valueFrom": {"secretKeyRef": secret}}
    if settings and obj["kind"] == "RayJob":
        obj["spec"]["rayClusterSpec"]["gcsFaultToleranceOptions"] = settings


@difference
def bare_head_memory_is_gigabytes(obj, _):
    for head in groups(obj)[:1]:
        for amounts in container(head)["resources"].values():
            amounts["memory"] += "G" if amounts["memory"].isdecimal() else ""


@difference
def the_users_volume_replaces_the_built_in_one(obj, _):
    for group in groups(obj):
        first = {}
        for volume in pod(group)["volumes"]:
            first.setdefault(volume["name"], volume)
        pod(group)["volumes"] = list(first.values())


@difference
def labels_and_annotations_go_to_the_object_and_not_to_pods(obj, template):
    for field in ("labels", "annotations"):
        own = template["metadata"].get(field, {})
        if obj["kind"] == "RayJob":
            put(obj["metadata"], field, own | obj["metadata"].get(field, {}))
        for group in groups(obj):
            metadata = group["template"].get("metadata", {})
            put(metadata, field, {k: v for k, v in metadata.get(field, {}).items() if k not in own})
            put(group["template"], "metadata", metadata)


@difference
def fields_without_effect_are_left_out(obj, _):
    obj["metadata"].get("labels", {}).pop("controller-tools.k8s.io", None)
    for field in ("ttlSecondsAfterFinished", "shutdownAfterJobFinishes"):
        put(obj["spec"], field, obj["spec"].get(field))
    for spec in clusters(obj):
        if not spec["enableInTreeAutoscaling"]:
            del spec["autoscalerOptions"]


@difference
def an_autoscaled_cluster_states_no_replicas(obj, _):
    if obj["spec"].get("enableInTreeAutoscaling"):
        for group in workers(obj):
            del group["replicas"]


@difference
def autoscaled_pods_do_not_restart(obj, _):
    if obj["spec"].get("enableInTreeAutoscaling"):
        for group in groups(obj):
            pod(group)["restartPolicy"] = "Never"


@difference
def an_entrypoint_with_shell_syntax_is_wrapped(obj, _):
    text = obj["spec"].get("entrypoint", "")
    if "$" in text:
        encoded = base64.b64encode(text.encode()).decode()
        obj["spec"]["entrypoint"] = f"bash -c 'source <(echo {encoded} | base64 -d)'"
        obj["metadata"].setdefault("annotations", {})["rayform.dev/entrypoint"] = text
    elif '"' in text:
        obj["spec"]["entrypoint"] = f"bash -c {shlex.quote(text)}"


@difference
def every_runtime_env_key_is_kept(obj, template):
    if modules := job(template).get("runtimeEnv", {}).get("py_modules"):
        obj["spec"].setdefault("runtimeEnvYAML", {})["py_modules"] = modules


@difference
def files_are_in_a_config_map(obj, template):
    if "files" in job(template):
        submitter = obj["spec"]["submitterPodTemplate"]["spec"]
        volume = submitter["volumes"][0]
        volume["configMap"] = {"name": volume.pop("secret")["secretName"] + "-HASH"}
        submitter["containers"][0]["workingDir"] = obj["spec"]["runtimeEnvYAML"]["working_dir"]
        obj["spec"]["runtimeEnvYAML"]["excludes"] = ["/..*"]


@difference
def lists_are_sorted_by_name(obj, template):
    def order(entry):
        return (True, "") if is_ca(entry) else (False, entry["name"])

    own = template["spec"].get("volumes", {})
    for spec in clusters(obj):
        spec["workerGroupSpecs"].sort(key=lambda group: group["groupName"])
    for group in groups(obj):
        container(group)["env"].sort(key=order)
        container(group)["volumeMounts"].sort(key=order)
        pod(group)["volumes"].sort(key=lambda v: (0, v["name"]) if v["name"] in own else (1, ""))


@difference
def the_submitter_inherits_from_the_head(obj, template):
    if obj["kind"] != "RayJob" or "image" not in template["spec"]:
        return
    # Without a cluster of its own, a job still has the conventions' CA bundles.
    bare = sdk.cluster(sdk.ClusterConfiguration(name="a", namespace="a", image="a"))
    head = (groups(obj) or groups(bare))[0]
    default = {"restartPolicy": "Never", "containers": [{"name": "ray-job-submitter"}]}
    spec = obj["spec"].setdefault("submitterPodTemplate", {"spec": default})["spec"]
    main = spec["containers"][0]
    main |= {"image": template["spec"]["image"], "imagePullPolicy": "Always"}
    main["resources"] = {
        "requests": {"cpu": "500m", "memory": "200Mi"},
        "limits": {"cpu": 1, "memory": "1Gi"},
    }
    main.setdefault("volumeMounts", []).extend(filter(is_ca, container(head)["volumeMounts"]))
    spec.setdefault("volumes", []).extend(filter(is_ca, pod(head)["volumes"]))
    for field in ("imagePullSecrets", "tolerations"):
        put(spec, field, pod(head).get(field))


def readable(obj):
    """With embedded YAML as data, and without the hash in the name of a job's files."""
    obj = json.loads(re.sub(r"-files-[0-9a-f]{8}", "-files-HASH", json.dumps(obj)))
    if "runtimeEnvYAML" in obj.get("spec", {}):
        obj["spec"]["runtimeEnvYAML"] = yaml.safe_load(obj["spec"]["runtimeEnvYAML"])
    return obj


@pytest.fixture(scope="module")
def cases():
    return [sdk_cases.case(seed) for seed in sdk_cases.SEEDS]


@pytest.fixture(scope="module")
def rendered(cases):
    objects = map(readable, rayform.render([case.template for case in cases]))
    return {obj["metadata"]["name"]: obj for obj in objects}


@pytest.mark.parametrize("seed", sdk_cases.SEEDS)
def test_objects_equal_the_sdks(cases, rendered, seed):
    template, expected = cases[seed].template, readable(cases[seed].made)
    for rewrite in DIFFERENCES:
        rewrite(expected, template)
    name = template["metadata"]["name"]
    assert by_value(rendered[name]) == by_value(expected)
    assert rendered.get(f"{name}-files-HASH", {}).get("data") == job(template).get("files")


def test_every_listed_difference_occurs(cases):
    unseen = set(DIFFERENCES)
    for case in cases:
        obj = readable(case.made)
        for rewrite in DIFFERENCES:
            before = copy.deepcopy(obj)
            rewrite(obj, case.template)
            unseen -= {rewrite} if obj != before else set()
    assert not unseen
