"""Our `container` and `pod` patches against Kubernetes' own strategic merge."""

import copy
from random import Random

import pytest

from rig import rayform
from rig.layout import by_value
from rig.specimens import FRAGMENTS, TYPED, at, walk

CASES = 150
REPLACED_WHOLE = {"livenessProbe", "readinessProbe", "startupProbe", "postStart", "preStop"}
# rayform refuses a `$patch` directive where the keys are the user's own.
FREE_MAPS = {"limits", "requests", "overhead"}
KEYED_LISTS = {
    "ports": lambda n, v: {"containerPort": 9000 + n, "hostIP": f"10.0.0.{v}"},
    "volumeMounts": lambda n, v: {"mountPath": f"/m{n}", "name": f"v{v}"},
    "volumeDevices": lambda n, v: {"devicePath": f"/dev/d{n}", "name": f"v{v}"},
    "env": lambda n, v: {"name": f"V{n}", "value": str(v)},
    "hostAliases": lambda n, v: {"ip": f"10.0.0.{n}", "hostnames": [f"h{v}"]},
    "schedulingGates": lambda n, v: {"name": f"g{n}"},
    "resourceClaims": lambda n, v: {"name": f"c{n}", "resourceClaimName": f"c{v}"},
    "topologySpreadConstraints": lambda n, v: {"topologyKey": f"k{n}", "maxSkew": v},
}
CONTAINER_LISTS, POD_LISTS = list(KEYED_LISTS)[:4], list(KEYED_LISTS)[4:]


def some(random, fragments, lists, typed):
    """A few fragments, and keyed lists whose keys are few enough to meet those of another call."""
    value = {}
    for fragment in random.sample(fragments, 6):
        value |= copy.deepcopy(fragment)
    for name in random.sample(lists, 3):
        keys = random.sample(range(6), random.randint(1, 4))
        value[name] = [KEYED_LISTS[name](key, random.randint(1, 9)) for key in keys]
    return {key: child for key, child in value.items() if key not in typed}


def container(random, typed=TYPED):
    return some(random, FRAGMENTS["container"], CONTAINER_LISTS, typed)


def pod(random):
    def sidecars(prefix):
        names = random.sample([f"{prefix}{n}" for n in range(4)], random.randint(1, 3))
        return [{"name": name} | container(random, typed=()) for name in names]

    containers = sidecars("side")
    if random.random() < 0.5:
        main = {"name": "ray-head"} | container(random)
        containers.insert(random.randint(0, len(containers)), main)
    value = some(random, FRAGMENTS["pod"], POD_LISTS, TYPED)
    return value | {"containers": containers, "initContainers": sidecars("init")}


def add_removals(random, patch, base):
    """Adds nulls and `$patch` directives, aimed at what the base has."""
    for key in [key for key in patch if key in base and key != "name"]:
        roll, change = random.random(), patch[key]
        if roll < 0.1 and key != "containers":
            patch[key] = None
        elif isinstance(change, dict) and key not in REPLACED_WHOLE:
            if roll < 0.3 and key not in FREE_MAPS:
                change["$patch"] = random.choice(["replace", "delete"])
            else:
                add_removals(random, change, base[key])
        elif key in KEYED_LISTS and roll < 0.2:
            change.append({"$patch": "replace"})
        elif key in (*KEYED_LISTS, "initContainers") and roll < 0.5:
            name = merge_key(key)
            entry = random.choice(base[key])
            change[:] = [other for other in change if other[name] != entry[name]]
            change.insert(random.randint(0, len(change)), {name: entry[name], "$patch": "delete"})


def merge_key(name):
    return next(iter(KEYED_LISTS[name](0, 0))) if name in KEYED_LISTS else "name"


def with_our_exceptions(oracle, kind, base, patch):
    """Kubernetes' merge, but probes and hooks are replaced whole and Ray's container is first."""
    patch = copy.deepcopy(patch)
    for keys, value in list(walk(patch)):
        if keys[-1] in REPLACED_WHOLE and value and has(base, patch, keys):
            value["$patch"] = "replace"
    merged = oracle.merge(kind, base, patch)
    merged.get("containers", []).sort(key=lambda entry: entry["name"] != "ray-head")
    return merged


def has(base, patch, keys):
    """Whether the base has this part of the patch. Kubernetes leaves other directives in place."""
    for depth, key in enumerate(keys):
        if isinstance(key, int):
            name = at(patch, keys[: depth + 1])["name"]
            base = next((entry for entry in base if entry["name"] == name), None)
        else:
            base = base.get(key)
        if base is None or "$patch" in at(patch, keys[:depth]):
            return False
    return True


def heads(field, layers):
    """The head's pod for each pair of patches. The cases are not valid pods, so rules are off."""
    templates = [
        {
            "apiVersion": "rayform.dev/v1alpha1",
            "kind": "RayClusterTemplate",
            "metadata": {"name": f"t{index:03}"},
            "spec": {"image": "example.com/ray:1", field: lower, "head": {field: upper}},
        }
        for index, (lower, upper) in enumerate(layers)
    ]
    ignored = dict.fromkeys(("schema", "kuberay", "workload", "runtime"), "ignore")
    with rayform.configured(rules=ignored) as config:
        clusters = rayform.render(templates, config)
    return [cluster["spec"]["headGroupSpec"]["template"]["spec"] for cluster in clusters]


@pytest.mark.parametrize(
    ("field", "kind", "make", "keys"),
    [("container", "Container", container, ("containers", 0)), ("pod", "PodSpec", pod, ())],
)
def test_a_patch_merges_as_in_kubernetes(oracle, field, kind, make, keys):
    random = Random(field)
    lowers = [make(random) for _ in range(CASES)]
    bases = [at(spec, keys) for spec in heads(field, [(lower, {}) for lower in lowers])]
    patches = [make(random) for _ in range(CASES)]
    for patch, base in zip(patches, bases, strict=True):
        add_removals(random, patch, base)
    results = heads(field, list(zip(lowers, patches, strict=True)))
    for base, patch, result in zip(bases, patches, results, strict=True):
        expected = with_our_exceptions(oracle, kind, base, patch)
        assert by_value(at(result, keys)) == by_value(expected), patch
