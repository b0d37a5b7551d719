"""The KubeRay releases that the modules in kuberay/ pin."""

from pathlib import Path

from . import cache

TYPES_ONLY = ("1.4.2", "1.5.2", "1.6.2")
"""These have CRDs, but no operator or oracle."""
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
