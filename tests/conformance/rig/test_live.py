"""The control plane on its own: each part must have its say, or a pass on it would mean little."""

import psutil
import pytest

from rig import live, rayform
from rig.client import ApiError, has_condition
from rig.layout import resource, template
from rig.process import wait_for

ROOM = {"cpu": "64", "memory": "256Gi"}


def pod(**spec):
    container = {"name": "a", "image": "a", "resources": {"requests": {"cpu": "1"}}}
    return resource("Pod", "a", spec={"containers": [container], **spec})


def test_pod_security_is_enforced(plane):
    with plane.namespace({"pod-security.kubernetes.io/enforce": "baseline"}) as namespace:
        namespace.create(pod(), dry_run=True)
        with pytest.raises(ApiError, match="violates PodSecurity"):
            namespace.create(pod(hostNetwork=True), dry_run=True)


def test_quotas_are_counted(plane):
    with plane.namespace() as namespace:
        quota = namespace.create(resource("ResourceQuota", "q", spec={"hard": {"cpu": "500m"}}))
        wait_for(lambda: namespace.read(quota)["status"].get("used"), "the quota controller")
        with pytest.raises(ApiError, match="exceeded quota"):
            namespace.create(pod())


def test_a_cluster_runs_once_a_node_fits_it(plane):
    with plane.namespace() as namespace:
        [cluster] = rayform.render(template(nodeSelector={"pool": namespace.name}))
        namespace.create(cluster)

        def unschedulable():
            pods = namespace.list("Pod")
            conditions = pods[0]["status"].get("conditions", []) if pods else []
            return any(condition.get("reason") == "Unschedulable" for condition in conditions)

        wait_for(unschedulable, "the scheduler to find no node")
        with plane.having([live.node(ROOM, {"pool": namespace.name})]):
            wait_for(lambda: has_condition(namespace.read(cluster), "HeadPodReady"), "the head")


def test_everything_listens_on_loopback(plane):
    pids = {process.pid for process in [psutil.Process(), *psutil.Process().children(True)]}
    addresses = {
        connection.laddr.ip
        for connection in psutil.net_connections("tcp")
        if connection.pid in pids and connection.status == psutil.CONN_LISTEN
    }
    assert addresses
    assert all("127." in address or address == "::1" for address in addresses), addresses
