"""What the real CodeFlare SDK would send to a cluster."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any
from unittest import mock

from codeflare_sdk import ClusterConfiguration, RayJob
from codeflare_sdk.ray.cluster.build_ray_cluster import build_ray_cluster
from codeflare_sdk.ray.cluster.config import WorkerGroup
from kubernetes import client

from . import Object

__all__ = ["ClusterConfiguration", "WorkerGroup", "cluster", "job"]

_CALLERS = ("ray.cluster.build_ray_cluster", "ray.rayjobs.rayjob", "common.kueue.kueue")


def cluster(config: ClusterConfiguration) -> Object:
    """The RayCluster for `config`, which needs a name and a namespace."""
    with _offline(config.local_queue):
        return _plain(build_ray_cluster(mock.Mock(config=config)))


def job(**arguments: Any) -> Object:
    """The RayJob for the arguments of the SDK's `RayJob`, which must include `namespace`."""
    with _offline(arguments.get("local_queue")):
        return _plain(RayJob(**arguments)._build_rayjob_cr())


@contextlib.contextmanager
def _offline(queue: str | None) -> Iterator[None]:
    """A cluster where `queue` exists and no queue is the default."""
    with contextlib.ExitStack() as stack:
        for module in _CALLERS:
            stack.enter_context(mock.patch(f"codeflare_sdk.{module}.config_check"))
            stack.enter_context(
                mock.patch(f"codeflare_sdk.{module}.get_api_client", client.ApiClient)
            )
        stack.enter_context(
            mock.patch.object(client.ApiClient, "call_api", side_effect=AssertionError("unmocked"))
        )
        # These would load the developer's kubeconfig.
        for name in ("RayjobApi", "RayClusterApi"):
            stack.enter_context(mock.patch(f"codeflare_sdk.ray.rayjobs.rayjob.{name}"))
        api = stack.enter_context(mock.patch.object(client, "CustomObjectsApi"))
        queues = [{"metadata": {"name": queue}}] if queue else []
        api.return_value.list_namespaced_custom_object.return_value = {"items": queues}
        yield


def _plain(obj: Any) -> Object:
    return json.loads(json.dumps(client.ApiClient().sanitize_for_serialization(obj)))
