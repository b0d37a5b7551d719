"""Repositories on disk, and the small objects that tests of the hosts put in them."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from kubernetes.utils import parse_quantity

from . import Object
from .rayform import dump

IMAGE = "rayproject/ray:2.58.0-py312"
API_VERSION = "rayform.dev/v1alpha1"

Files = Mapping[str, Object | list[Object] | str]


def write(root: Path, files: Files) -> Path:
    """Writes texts as they are, and objects as documents."""
    for name, content in files.items():
        if not isinstance(content, str):
            content = dump(content if isinstance(content, list) else [content])
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")
    return root


def resource(kind: str, name: str, api_version: str = "v1", **fields: Any) -> Object:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def template(name: str = "train", **spec: Any) -> Object:
    """Has an image unless it extends a profile."""
    image = {} if "extends" in spec else {"image": IMAGE}
    return resource("RayClusterTemplate", name, API_VERSION, spec=image | spec)


def profile(name: str = "standard", **spec: Any) -> Object:
    return resource("RayProfile", name, API_VERSION, spec=spec)


def config(**spec: Any) -> Object:
    return resource("RayformConfig", "rayform", API_VERSION, spec=spec)


def as_function(obj: Object, **runtime: Object) -> Object:
    """The object as the config of a function; `runtime` is `exec` or `container`."""
    declaration = {"config.kubernetes.io/function": dump([runtime]).removeprefix("---\n")}
    return obj | {"metadata": obj["metadata"] | {"annotations": declaration}}


def one(objects: Iterable[Object], kind: str, name: str | None = None) -> Object:
    [found] = (o for o in objects if o["kind"] == kind and name in (None, o["metadata"]["name"]))
    return found


def names(objects: Iterable[Object]) -> list[str]:
    return sorted(f"{obj['kind']}/{obj['metadata']['name']}" for obj in objects)


def values(tree: Any, key: str) -> Iterator[Any]:
    """What stands under this key, at any depth."""
    if isinstance(tree, dict):
        if key in tree:
            yield tree[key]
        tree = list(tree.values())
    for child in tree if isinstance(tree, list) else ():
        yield from values(child, key)


def images(objects: Iterable[Object]) -> set[str]:
    return set(values(list(objects), "image"))


def references(tree: Any) -> Iterator[str]:
    """What Ray objects refer to, in the form of `names`."""
    for key in ("configMap", "configMapRef", "configMapKeyRef"):
        yield from (f"ConfigMap/{ref['name']}" for ref in values(tree, key))
    for key in ("secret", "secretRef", "secretKeyRef"):
        yield from (f"Secret/{ref.get('name') or ref['secretName']}" for ref in values(tree, key))
    yield from (f"Secret/{r['name']}" for refs in values(tree, "imagePullSecrets") for r in refs)
    yield from (f"ServiceAccount/{name}" for name in values(tree, "serviceAccountName"))
    yield from (f"PersistentVolumeClaim/{name}" for name in values(tree, "claimName"))
    yield from (f"RayCluster/{name}" for name in values(tree, "ray.io/cluster"))


def by_value(tree: Any, key: str | None = None) -> Any:
    """The tree with each quantity as a number."""
    if key in ("requests", "limits") and isinstance(tree, dict):
        return {name: parse_quantity(amount) for name, amount in tree.items()}
    if key in ("sizeLimit", "divisor"):
        return parse_quantity(tree)
    if isinstance(tree, dict):
        return {name: by_value(child, name) for name, child in tree.items()}
    if isinstance(tree, list):
        return [by_value(child) for child in tree]
    return tree
