"""The KubeRay releases that kuberay/go.mod and kuberay/releases pin."""

from pathlib import Path

from . import cache

RELEASES = ("1.7.0", "1.7.3", "1.8.0")
NEWEST = RELEASES[-1]


def home(release: str) -> Path:
    """Holds the release's `operator` and `oracle`."""
    directory = cache() / "kuberay" / release
    if not directory.is_dir():
        raise RuntimeError(
            f"KubeRay {release} is not installed: run tests/conformance/run --install"
        )
    return directory


def crds(release: str) -> Path:
    """The CRDs, generated from the release's API types."""
    return home(release) / "crds"
