"""Seeded random settings, each given to the real SDK and written as a template."""

import contextlib
import copy
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Literal

from kubernetes import client

from . import Object, sdk

SEEDS = range(200)
IMAGES = ["quay.io/modh/ray:2.58.0-py312-cu128", "rayproject/ray:2.58.0", "example.com/own:v3"]
CPUS = [(1, 1), (2, 4), ("250m", "500m"), ("500m", "2500m"), ("1.5", "1.5"), (1, "16")]
MEMORY = [(4, 4), (8, 16), ("8", "12"), ("512Mi", "2Gi"), ("1.5Gi", "10G")]
DEFAULT_SIZES = {
    "head": {"cpu": (1, 2), "memory": (5, 8)},
    "worker": {"cpu": (1, 1), "memory": (3, 6)},
}
MAPPING = {"example.com/fpga": "FPGA", "example.com/card": "GPU", "example.com/slot": "CPU"}
ACCELERATORS = [
    "nvidia.com/gpu",
    "intel.com/gpu",
    "amd.com/gpu",
    "aws.amazon.com/neuroncore",
    "google.com/tpu",
    "habana.ai/gaudi",
    "huawei.com/Ascend910",
    "huawei.com/Ascend310",
]
VARIABLES = {"ZONE": "on", "A": "1.0", "lower": "a b: c", "EMPTY": "", "TEXT": "é\n'x'"}
LABELS = {"team": "vision", "example.com/tier": "1"}
ANNOTATIONS = {"note": "a: b", "argocd.argoproj.io/sync-wave": "2"}
TOLERATIONS = [
    {"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"},
    {"key": "pool", "operator": "Equal", "value": "spot"},
]
VOLUMES = {
    "scratch": ({"emptyDir": {}}, {"mountPath": "/scratch"}),
    "data": ({"persistentVolumeClaim": {"claimName": "d"}}, {"mountPath": "/d", "readOnly": True}),
    "conf": ({"configMap": {"name": "c"}}, {"mountPath": "/etc/c.ini", "subPath": "c.ini"}),
    "unmounted": ({"secret": {"secretName": "s"}}, {}),
    "odh-ca-cert": ({"configMap": {"name": "own-ca"}}, {}),
}
ENTRYPOINTS = ["python -m train --epochs=3", 'python -c "print(1)"', "cd /tmp && echo $HOME"]
RUNTIME_ENV = {
    "env_vars": {"DEBUG": "yes"},
    "pip": ["numpy==2.1.0", "torch>=2"],
    "working_dir": "s3://bucket/code.zip",
    "py_modules": ["s3://bucket/module.zip"],
}
SCRIPT = "print('hello')\n"


@dataclass(frozen=True)
class Case:
    template: Object
    made: Object
    """What the SDK makes of the same settings."""


def case(seed: int) -> Case:
    """Half are clusters; most of the others are jobs with a cluster of their own."""
    draw, name = _Draw(seed), f"case-{seed}"
    metadata: Object = {"name": name, "namespace": "team-a"}
    if seed % 2 == 0:
        config, spec = draw.cluster(metadata)
        made = sdk.cluster(config)
    else:
        made, spec = draw.job(metadata, owns_cluster=seed % 8 != 1)
    identity = {"apiVersion": "rayform.dev/v1alpha1", "kind": "RayClusterTemplate"}
    return Case(copy.deepcopy(identity | {"metadata": metadata, "spec": _filled(spec)}), made)


def _filled(fields: Object) -> Object:
    return {key: value for key, value in fields.items() if value not in (None, {}, [])}


def _model(kind: type, fields: Object) -> Any:
    """An object of the Kubernetes client, which is what the SDK takes."""
    names = {wire: name for name, wire in kind.attribute_map.items()}
    return kind(**{names[wire]: value for wire, value in fields.items()})


class _Draw(Random):
    def chance(self, probability: float = 0.4) -> bool:
        return self.random() < probability

    def some(self, pool: Any, most: int = 3) -> Any:
        """Nothing half of the time, else a few entries in any order."""
        count = self.randint(1, min(most, len(pool))) if self.chance(0.5) else 0
        chosen = self.sample(list(pool), count)
        return {key: pool[key] for key in chosen} if isinstance(pool, dict) else chosen

    def group(self, role: Literal["head", "worker"], offered: list[str]) -> tuple[Object, Object]:
        """The SDK's arguments without their prefix, and the group's settings."""
        resources = {name: self.randint(1, 4) for name in self.some(offered)}
        tolerations = self.some(TOLERATIONS)
        arguments = {
            "extended_resource_requests": dict(resources),
            "tolerations": [_model(client.V1Toleration, entry) for entry in tolerations],
        }
        settings = {"tolerations": tolerations}
        for field, choices in {"cpu": CPUS, "memory": MEMORY}.items():
            # A template must state the sizes of a group with an accelerator.
            if resources or self.chance(0.6):
                request, limit = self.choice([*choices, DEFAULT_SIZES[role][field]])
                arguments |= {f"{field}_requests": request, f"{field}_limits": limit}
                settings[field] = limit if request == limit else dict(request=request, limit=limit)
        settings |= {"gpu": resources.pop("nvidia.com/gpu", None), "resources": resources}
        return arguments, _filled(settings)

    def replicas(self, is_range: bool) -> tuple[int, int, Any]:
        low = self.randint(0, 3)
        high = low + self.randint(1, 8) if is_range else low
        return low, high, {"min": low, "max": high} if is_range else low

    def extra_group(self, name: str, is_autoscaled: bool) -> tuple[sdk.WorkerGroup, Object]:
        arguments, settings = self.group("worker", ACCELERATORS)
        if arguments["extended_resource_requests"] and self.chance(0.8):
            kind, count = arguments["extended_resource_requests"].popitem()
            arguments |= {"gpu_type": kind, "gpu_count": count}
        low, high, replicas = self.replicas(is_autoscaled and self.chance(0.7))
        image = self.choice([None, *IMAGES])
        env, labels = self.some({"A": "2", "OWN": "x"}), self.some({"pool": name})
        arguments |= {"replicas": low, "min_replicas": low, "max_replicas": high}
        settings |= {"replicas": replicas, "image": image, "env": env, "podLabels": labels}
        group = sdk.WorkerGroup(name, image=image, envs=env, labels=labels, **arguments)
        return group, _filled(settings)

    def groups(self, mapping: Object, is_autoscaled: bool) -> tuple[Object, Object]:
        head_arguments, head = self.group("head", [*ACCELERATORS, *mapping])
        worker_arguments, worker = self.group("worker", [*ACCELERATORS, *mapping])
        arguments = {f"head_{key}": value for key, value in head_arguments.items()}
        arguments |= {f"worker_{key}": value for key, value in worker_arguments.items()}
        low, high, worker["replicas"] = self.replicas(is_autoscaled)
        scaling = {"enable_autoscaling": True, "min_workers": low, "max_workers": high}
        arguments |= scaling if is_autoscaled else {"num_workers": low}
        extra = {name: self.extra_group(name, is_autoscaled) for name in self.some(["tpu", "big"])}
        arguments["additional_worker_groups"] = [group for group, _ in extra.values()]
        workers = {"main": worker} | {name: settings for name, (_, settings) in extra.items()}
        return arguments, {"head": head, "workers": workers}

    def storage(self) -> tuple[Object, Object]:
        volumes = self.some(VOLUMES)
        arguments = {
            "volumes": [
                _model(client.V1Volume, {"name": name} | source)
                for name, (source, _) in volumes.items()
            ],
            "volume_mounts": [
                _model(client.V1VolumeMount, {"name": name} | mount)
                for name, (_, mount) in volumes.items()
                if mount
            ],
        }
        return arguments, {name: source | mount for name, (source, mount) in volumes.items()}

    def fault_tolerance(self) -> tuple[Object, Object]:
        if not self.chance():
            return {}, {}
        secret = self.choice([None, {"name": "redis", "key": "password"}])
        prefix = self.choice([None, f"store-{self.getrandbits(32)}"])
        arguments = {"redis_password_secret": secret, "external_storage_namespace": prefix}
        settings = {"redisPasswordSecret": secret, "externalStorageNamespace": prefix}
        return (
            arguments | {"enable_gcs_ft": True, "redis_address": "redis:6379"},
            _filled(settings | {"redisAddress": "redis:6379"}),
        )

    def cluster(self, metadata: Object) -> tuple[sdk.ClusterConfiguration, Object]:
        """Adds labels and annotations to `metadata`."""
        is_autoscaled, has_statistics = self.chance(), self.chance(0.2)
        queue = None if is_autoscaled else self.choice([None, "gpus"])
        mapping, env, secrets = self.some(MAPPING), self.some(VARIABLES), self.some(["r2", "r1"])
        metadata |= _filled({"labels": self.some(LABELS), "annotations": self.some(ANNOTATIONS)})
        groups, spec = self.groups(mapping, is_autoscaled)
        storage, spec["volumes"] = self.storage()
        tolerance, spec["gcsFaultTolerance"] = self.fault_tolerance()
        spec |= {
            "image": self.choice(IMAGES),
            "env": env | ({"RAY_USAGE_STATS_ENABLED": "1"} if has_statistics else {}),
            "imagePullSecrets": secrets,
            "resourceMapping": mapping,
            "kueue": _filled({"queue": queue}),
        }
        config = sdk.ClusterConfiguration(
            image=spec["image"],
            envs=dict(env),
            enable_usage_stats=has_statistics,
            image_pull_secrets=secrets,
            extended_resource_mapping=mapping,
            local_queue=queue,
            **metadata,
            **groups,
            **storage,
            **tolerance,
        )
        return config, spec

    def job(self, metadata: Object, owns_cluster: bool) -> tuple[Object, Object]:
        environment, deadline = self.some(RUNTIME_ENV), self.choice([None, 3600])
        has_files = "working_dir" not in environment and self.chance()
        entrypoint = "python main.py" if has_files else self.choice(ENTRYPOINTS)
        job = {"entrypoint": entrypoint, "runtimeEnv": environment}
        job |= {
            "activeDeadlineSeconds": deadline,
            "files": {"main.py": SCRIPT} if has_files else {},
        }
        arguments = {"job_name": metadata["name"], "namespace": metadata["namespace"]}
        arguments |= {"runtime_env": copy.deepcopy(environment) or None}
        if owns_cluster:
            config, spec = self.cluster(metadata)
            ttl = job["ttlSecondsAfterFinished"] = self.choice([0, 600])
            arguments |= {"cluster_config": config, "ttl_seconds_after_finished": ttl}
            if config.local_queue:
                priority = self.choice([None, "high"])
                arguments |= {"local_queue": config.local_queue, "priority_class": priority}
                spec["kueue"] |= _filled({"priorityClass": priority})
        else:
            spec = {"image": IMAGES[0] if has_files else None}
            arguments["cluster_name"] = job["clusterName"] = "standing"
        # The SDK looks for the entrypoint's script in the current directory.
        with tempfile.TemporaryDirectory() as directory, contextlib.chdir(directory):
            Path("main.py").write_text(SCRIPT)
            made = sdk.job(entrypoint=entrypoint, active_deadline_seconds=deadline, **arguments)
        return made, spec | {"mode": "Job", "jobs": {"default": _filled(job)}}
