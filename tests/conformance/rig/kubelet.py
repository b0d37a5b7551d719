"""The little of the kubelet that it takes to run a container's command on this machine."""

import base64
import re
from collections.abc import Mapping
from pathlib import Path

from . import Object


def expand(text: str, env: Mapping[str, str]) -> str:
    """Kubernetes' own substitution: `$(NAME)` if NAME is defined, and `$$` for `$`."""
    return re.sub(
        r"\$\$|\$\(([^)]*)\)",
        lambda match: "$" if match[1] is None else env.get(match[1], match[0]),
        text,
    )


def environment(container: Object, provided: Mapping[str, str]) -> dict[str, str]:
    """The container's variables. Those with a `valueFrom` come from `provided` or stay unset."""
    env: dict[str, str] = {}
    for variable in container.get("env", []):
        name = variable["name"]
        if "valueFrom" not in variable:
            env[name] = expand(variable.get("value", ""), env)
        elif name in provided:
            env[name] = provided[name]
    return env


def command(container: Object, env: Mapping[str, str]) -> list[str]:
    return [expand(word, env) for word in container["command"] + container.get("args", [])]


def project(config_map: Object, volume: Object, directory: Path) -> None:
    """Lays a ConfigMap out as a volume: the files in a hidden directory, behind symbolic links."""
    data = {key: text.encode() for key, text in config_map.get("data", {}).items()}
    data |= {key: base64.b64decode(text) for key, text in config_map.get("binaryData", {}).items()}
    hidden = directory / "..2000_01_01_00_00_00.0000000000"
    hidden.mkdir(parents=True)
    for item in volume.get("items") or [{"key": key, "path": key} for key in data]:
        file = hidden / item["path"]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data[item["key"]])
        file.chmod(item.get("mode", volume.get("defaultMode", 0o644)))
    (directory / "..data").symlink_to(hidden.name)
    for entry in hidden.iterdir():
        (directory / entry.name).symlink_to(Path("..data", entry.name))
