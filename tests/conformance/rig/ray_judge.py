"""Runs inside a Ray's environment, and passes documents through that Ray's own validation.

Nothing here starts a cluster or uses the network. It replaces the parts of Ray that would read the
user's files and code, so call it only through `Ray.judge`.
"""

import contextlib
import copy
import json
import logging
import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock
from urllib.parse import urlparse

import click
import ray
from ray._private.runtime_env import dependency_utils, validation
from ray.dashboard.modules.job.job_manager import JobManager
from ray.job_submission import JobSubmissionClient
from ray.runtime_env import RuntimeEnv, RuntimeEnvConfig
from ray.scripts import scripts
from ray.serve import config as serve_config
from ray.serve import schema
from ray.serve._private.application_state import override_deployment_info
from ray.serve._private.config import DeploymentConfig, ReplicaConfig
from ray.serve._private.deployment_info import DeploymentInfo

Object = dict[str, Any]

# The models that go on without a key that they lack, by the key that holds them.
LENIENT_MODELS = {
    "": "ServeDeploySchema",
    "http_options": "HTTPOptionsSchema",
    "grpc_options": "gRPCOptionsSchema",
    "applications": "ServeApplicationSchema",
    "deployments": "DeploymentSchema",
    "ray_actor_options": "RayActorOptionsSchema",
    "autoscaling_config": "AutoscalingConfig",
    "policy": "AutoscalingPolicy",
    "autoscaling_policy": "AutoscalingPolicy",
    "request_router_config": "RequestRouterConfig",
    "gang_scheduling_config": "GangSchedulingConfig",
    "deployment_actors": "DeploymentActorConfig",
}
STRICT_MODELS = ("LoggingConfig", "TracingConfig", "BackpressureConfig", "ControllerOptions")

warnings.simplefilter("ignore")
logging.disable()
validation._handle_local_deps_requirement_file = lambda path: ["numpy"]
serve_config.import_module_and_attr = lambda path: (json, None)


class Replica:
    """Stands for the user's deployment."""


def judge(cases: list[Object]) -> list[Object]:
    """For each `route` and `document`: the `refusal` or None, and the `ignored` keys."""
    routes: dict[str, Callable[[Object], None]] = {
        "Serve": deploy,
        "K8sJobMode": submit,
        "HTTPMode": run_job,
    }
    verdicts = []
    for case in cases:
        document = case["document"]
        try:
            routes[case["route"]](copy.deepcopy(document))
        except Exception as error:
            verdicts.append({"refusal": f"{type(error).__name__}: {error}"[:300], "ignored": []})
        else:
            holder = "" if case["route"] == "Serve" else "runtime_env"
            verdicts.append({"refusal": None, "ignored": sorted(ignored(document, holder))})
    return verdicts


def deploy(document: Object) -> None:
    """The dashboard's `put_all_applications`, then the controller's work on each application."""
    config = schema.ServeDeploySchema.parse_obj(document)
    serve_config.HTTPOptions(**config.http_options.dict())
    serve_config.gRPCOptions(**config.grpc_options.dict())

    for application in config.applications:
        start_actor(runtime_env=application.runtime_env)
        if getattr(application, "autoscaling_policy", None) is not None:
            serve_config.AutoscalingPolicy(**application.autoscaling_policy)

        # The config is only to blame if the code's own settings could not make up for it.
        try:
            override(application, {})
        except ValueError:
            plenty = dict.fromkeys(["CPU", "GPU", "TPU", "disk", "no_such_key"], 10**6)
            override(application, {"placement_group_bundles": [plenty]})


def override(application: Any, settings: Object) -> None:
    def info() -> DeploymentInfo:
        replica = ReplicaConfig.create(Replica, ray_actor_options={"num_cpus": 0}, **settings)
        # This many replicas can be split into gangs of any size that the tests use.
        deployment = DeploymentConfig(num_replicas=2**20 * 3**5 * 5**3 * 101 * 503)
        return DeploymentInfo(deployment, replica, start_time_ms=0, deployer_job_id="1")

    infos = {deployment.name: info() for deployment in application.deployments}
    for overridden in override_deployment_info(infos, application).values():
        start_actor(**overridden.replica_config.ray_actor_options)


def submit(environment: Object) -> None:
    """`ray job submit`, in a folder that has every local path, then the job server."""

    def existing(location: Any) -> Any:
        is_path = isinstance(location, str) and not (
            urlparse(location).scheme and "://" in location
        )
        return "code" if is_path else location

    Path("code").mkdir(exist_ok=True)
    if "working_dir" in environment:
        environment["working_dir"] = existing(environment["working_dir"])
    if isinstance(environment.get("py_modules"), list):
        environment["py_modules"] = [existing(module) for module in environment["py_modules"]]

    client = object.__new__(JobSubmissionClient)
    client._default_metadata = {}
    client._upload_package_if_needed = mock.Mock()
    accepted = SimpleNamespace(status_code=200, json=lambda: {"job_id": "", "submission_id": ""})
    client._do_request = mock.Mock(return_value=accepted)
    client.submit_job(entrypoint="true", runtime_env=environment)

    run_job(client._do_request.call_args.kwargs["json_data"].get("runtime_env", {}))


def run_job(environment: Object) -> None:
    """What `JobManager.submit_job` does to start the job's supervisor."""
    manager = object.__new__(JobManager)
    start_actor(runtime_env=manager._get_supervisor_runtime_env(environment, "job"))


def start_actor(**options: Any) -> None:
    """All that Ray does with an actor's options before it needs a cluster."""
    ray.remote(Replica).options(**options)

    environment = RuntimeEnv(**options.get("runtime_env") or {})
    for installer in ("pip", "uv"):
        if installer in RuntimeEnv.known_fields and environment.get(installer):
            dependency_utils.gen_requirements_txt(os.devnull, environment[installer]["packages"])


def keys_of(holder: str) -> set[str] | None:
    """The keys that Ray reads in a map, if it is one where Ray ignores the others."""
    if holder == "runtime_env":
        # `RuntimeEnv` renames these two.
        return {*RuntimeEnv.known_fields, "nsight", "rocprof_sys"}
    if holder == "config":
        return set(RuntimeEnvConfig.known_fields)
    return fields(LENIENT_MODELS[holder]) if holder in LENIENT_MODELS else None


def fields(name: str) -> set[str]:
    model = getattr(schema, name, None) or getattr(serve_config, name, None)
    return set(model.__fields__) if model else set()


def ignored(value: Any, holder: str) -> Iterator[str]:
    known = keys_of(holder)
    if known is None:
        return
    for entry in value if isinstance(value, list) else [value]:
        for key, inner in entry.items() if isinstance(entry, dict) else []:
            if key in known:
                yield from ignored(inner, key)
            else:
                yield key


def all_keys() -> list[str]:
    """Every key of every model."""
    groups = [keys_of(holder) or set() for holder in [*LENIENT_MODELS, "runtime_env", "config"]]
    return sorted(set().union(*groups, *map(fields, STRICT_MODELS)))


def start_flags() -> list[str]:
    names = [name for option in scripts.start.params for name in option.opts]
    return [name.removeprefix("--") for name in names if name.startswith("--")]


def start_refuses(arguments: list[str]) -> list[bool]:
    """For each argument, whether `ray start` refuses to parse it. The command is not run."""

    def refuses(argument: str) -> bool:
        with contextlib.suppress(click.UsageError):
            scripts.start.make_context("start", [argument])
            return False
        return True

    return [refuses(argument) for argument in arguments]
