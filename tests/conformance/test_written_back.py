"""Controllers write objects back from KubeRay's Go types. That must look like no change."""

import secrets

import pytest

from rig import argocd, rayform
from rig.layout import resource, template, values

NUMBERS = ["0", "1", "3", "8", "10", "16", "1000", "1024", "2000", "01", "1.", "0.5", ".25", "1.5"]
NUMBERS += ["1.125", "1.250", "1.500", "2.000", "0.001", "1.953125", "+3", "123456789", "12.345678"]
UNITS = ["", "", "m", "u", "k", "M", "G", "Ki", "Mi", "Gi", "Ti", "e3", "E3", "e0", "e-3", "e2"]


def with_quantity(amount):
    """A service with the amount in each kind of place that holds a quantity."""
    sidecar = {"name": "side", "image": "a", "resources": {"limits": {"cpu": amount}}}
    return template(
        mode="Service",
        serve={"config": {"applications": [{"import_path": "app:app"}]}},
        rayStartParams={"num-cpus": 1},
        workers={"w": {"cpu": amount, "replicas": {"max": 2}}},
        env={"CPUS": {"resourceFieldRef": {"resource": "limits.cpu", "divisor": 1}}},
        volumes={"scratch": {"emptyDir": {"sizeLimit": amount}}},
        autoscaler={"resources": {"limits": {"cpu": amount}}},
        pod={"containers": [sidecar]},
    )


def quantities(obj):
    amounts = [amounts["cpu"] for amounts in values(obj, "limits")]
    return [*amounts, *values(obj, "sizeLimit"), *values(obj, "divisor")]


def replaced(tree, old, new):
    if isinstance(tree, dict):
        return {key: replaced(child, old, new) for key, child in tree.items()}
    if isinstance(tree, list):
        return [replaced(child, old, new) for child in tree]
    return new if tree == old else tree


def test_quantities_are_emitted_as_written_back_and_keep_their_hash(oracle):
    amounts = [1, 16, 1000, *sorted({number + unit for number in NUMBERS for unit in UNITS})]
    templates = [
        with_quantity(amount) | {"metadata": {"name": f"s{index}"}}
        for index, amount in enumerate([*amounts, "777m"])
    ]
    *services, marked = rayform.render(templates)

    unstable = []
    for amount, service in zip(amounts, services, strict=True):
        stored = oracle.stored(service)
        if quantities(stored.written) != quantities(service):
            unstable.append(amount)

        # The same object in the user's own spelling, which is what was emitted before.
        as_typed = replaced(marked, "777m", amount)
        assert oracle.stored(as_typed).hash == stored.hash, amount

    # Go writes the first as `2000` and that as `2k`, and caps the second. They stay as typed.
    assert unstable == ["1.953125Ki", "123456789Ti"]


@pytest.mark.upstream
def test_with_the_component_kuberays_samples_stay_in_sync(samples, apiserver, oracle):
    namespace = f"samples-{secrets.token_hex(4)}"
    apiserver.api.create(resource("Namespace", namespace))
    git = [
        sample["object"] | {"metadata": {"name": f"s{index}", "namespace": namespace}}
        for index, sample in enumerate(samples)
        if sample["object"]["kind"] != "RayCronJob"
    ]
    app = argocd.application(namespace=namespace)
    app["metadata"]["name"] = namespace
    argo = argocd.Controller(apiserver, app, argocd.settings())
    argo.sync(git)

    for obj in git:
        written = oracle.stored(obj | {"metadata": {"name": "dry-run"}}).written["spec"]
        apiserver.api.patch(obj, [{"op": "replace", "path": "/spec", "value": written}])

    assert argo.in_sync(git)
    assert not argocd.Controller(apiserver, app).in_sync(git), "the Component made no difference"
