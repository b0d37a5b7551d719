"""Fixtures for the real components. Each starts when a test first asks for it."""

import json
from collections.abc import Iterator
from pathlib import Path

import pytest

import rig
import rig.apiserver
import rig.oracle
import rig.ray

# The release that kuberay/go.mod pins.
KUBERAY_RELEASE = "1.7.0"


@pytest.fixture(scope="session")
def upstream() -> Path:
    return rig.path_from_env("RAYFORM_UPSTREAM")


@pytest.fixture(scope="session")
def samples(upstream: Path) -> list[rig.Object]:
    """KubeRay's samples, each with its `file` and `object`."""
    with (upstream / "kuberay-samples.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@pytest.fixture(scope="session")
def apiserver(
    upstream: Path, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[rig.apiserver.ApiServer]:
    crds = upstream / "kuberay-crds" / KUBERAY_RELEASE
    with rig.apiserver.start(tmp_path_factory.mktemp("apiserver"), crds) as server:
        yield server


@pytest.fixture(scope="session")
def oracle(apiserver: rig.apiserver.ApiServer) -> Iterator[rig.oracle.Oracle]:
    with rig.oracle.start(apiserver) as running:
        yield running


@pytest.fixture(scope="session", params=rig.ray.ENVIRONMENTS)
def ray(request: pytest.FixtureRequest) -> rig.ray.Ray:
    """Each installed Ray in turn."""
    return rig.ray.Ray(request.param)
