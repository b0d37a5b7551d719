"""Writes the benchmark's clusters with the CodeFlare SDK, whose Kubernetes calls are mocked."""

import sys

import yaml
from rig import sdk

IMAGE = "rayproject/ray:2.58.0-py312"


def configuration(index: int) -> sdk.ClusterConfiguration:
    size = {
        "cpu_requests": 8,
        "cpu_limits": 8,
        "memory_requests": "32Gi",
        "memory_limits": "32Gi",
    }
    gpu = sdk.WorkerGroup(
        group_name="gpu", replicas=1, gpu_type="nvidia.com/gpu", gpu_count=1, **size
    )
    return sdk.ClusterConfiguration(
        name=f"train-{index}",
        namespace="team-a",
        image=IMAGE,
        envs={"EPOCHS": "3"},
        head_cpu_requests=4,
        head_cpu_limits=4,
        head_memory_requests="16Gi",
        head_memory_limits="16Gi",
        num_workers=2,
        additional_worker_groups=[gpu],
        **{f"worker_{key}": value for key, value in size.items()},
    )


def main() -> None:
    # The mocks are set up once, so that their cost is not counted as the SDK's.
    with sdk._offline(None):
        for index in range(int(sys.argv[1])):
            owner = type("Cluster", (), {"config": configuration(index)})
            print("---")
            yaml.dump(sdk.build_ray_cluster(owner), sys.stdout)


if __name__ == "__main__":
    main()
