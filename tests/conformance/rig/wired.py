"""Random kustomizations that wire rayform: a base, perhaps two siblings over it, and a top."""

import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import Object, kustomize
from .kustomize import json_patch, patch
from .layout import IMAGE, as_function, config, profile, resource, template, write

TRAPS = {
    "no component": "input/stale-reference",
    "image of a group": "input/missed-image",
    "early patch": "input/missed-patch",
    "late patch": "input/missed-patch",
    "null": "input/swallowed-null",
    "late template": "input/unexpanded",
}
"""The faults that a case can be given, and the rule that must find each."""
ABOVE_THE_WIRING = ("late patch", "late template")
"""The faults that the function cannot see."""

FORMS = ["file", "inline", "directory", "component", "exec", "config map"]
COMPONENT = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
EXEC = {"exec": {"path": "rayform"}}
GROUP_IMAGE = {"kind": "RayClusterTemplate", "path": "spec/workers/cpu/image"}
BASE, MIDDLE, TOP = range(3)


@dataclass
class Layer:
    directory: Path
    level: int
    fields: dict[str, Any] = field(default_factory=dict)
    files: dict[str, Any] = field(default_factory=dict)

    def add(self, name: str, *entries: Any) -> None:
        self.fields.setdefault(name, []).extend(entries)

    def add_file(self, name: str, file: str, content: Any) -> None:
        self.files[file] = content
        self.add(name, file)


class Case:
    """One kustomization. Without a `trap`, it is sound: every edit reaches what it is meant for."""

    def __init__(self, root: Path, seed: int) -> None:
        self.random = random.Random(seed)
        self.root = root
        self.top = root / "top"
        self.trap = self.random.choice(list(TRAPS)) if self.chance(0.3) else None
        self.mode = self.random.choice(["Cluster", "Cluster", "Job", "Service"])
        self.form = self.random.choice(FORMS)
        self.lists_component_last = self.chance(0.3)
        is_late = self.trap in ABOVE_THE_WIRING
        self.level = self.random.choice([BASE, MIDDLE] if is_late else [BASE, MIDDLE, TOP, TOP])
        if self.form == "component" and self.trap:
            # A Component runs before its kustomization's own edits, so the base needs an overlay.
            self.form = "file"

        siblings = ["left", "right"] if self.chance(0.35) else ["middle"]
        self.layers = [
            Layer(root / "base", BASE),
            *(Layer(root / name, MIDDLE, {"resources": ["../base"]}) for name in siblings),
            Layer(self.top, TOP, {"resources": [f"../{name}" for name in siblings]}),
        ]
        self.fill_base(self.layers[0])
        for layer in self.layers:
            self.rename(layer, must=layer.directory.name in ("left", "right"))
            self.edit(layer)
            if layer.level == self.level:
                self.wire(layer)
        self.set_trap()
        self.finish(self.layers[-1])

        for layer in self.layers:
            write(layer.directory, layer.files | {"kustomization.yaml": layer.fields})

    @property
    def flags(self) -> list[str]:
        """What kustomize needs to run rayform."""
        is_exec = self.form in ("exec", "config map")
        return [kustomize.PLUGINS, *(["--enable-exec"] if is_exec else [])]

    @property
    def kind(self) -> str:
        return f"Ray{self.mode}"

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def sees_templates(self, layer: Layer) -> bool:
        """Whether the layer's own edits run before rayform."""
        return layer.level < self.level or (layer.level == self.level and self.form != "component")

    def fill_base(self, base: Layer) -> None:
        job = {"entrypoint": "python a.py", "rerunOnChange": self.chance(0.5)}
        job |= self.random.choice([{}, {"files": {"a.py": "print(1)\n\n"}}, {"filesFrom": "code"}])
        serve = {"config": {"applications": [{"name": "app", "import_path": "app:main"}]}}
        spec: Object = {
            "mode": self.mode,
            "extends": ["standard"],
            "odh": {"trustedCA": False},
            "serviceAccountName": "runner",
            "env": {"LEVEL": "on", "OWN": "0755"},
            "envFrom": [{"configMapRef": {"name": "code"}}, {"secretRef": {"name": "login"}}],
            "workers": {"cpu": {"replicas": self.random.choice([1, {"min": 0, "max": 2}])}},
            **({"serve": serve} if self.mode == "Service" else {"jobs": {"a": job}}),
        }
        if self.chance(0.5):
            spec["image"] = IMAGE

        if self.trap == "image of a group" or self.chance(0.3):
            spec["workers"]["cpu"]["image"] = IMAGE
            if self.trap != "image of a group":
                base.add_file("configurations", "images.yaml", {"images": [GROUP_IMAGE]})

        shared = profile(image=IMAGE, env={"SHARED": "1"}, workers={"spare": {"replicas": 1}})
        base.add_file("resources", "ray.yaml", [template(**spec), shared])
        base.add_file("resources", "account.yaml", resource("ServiceAccount", "runner"))
        base.add("configMapGenerator", {"name": "code", "literals": ["a.py=print(2)"]})
        base.add("secretGenerator", {"name": "login", "literals": ["password=hunter2"]})
        if self.trap != "no component":
            # An `images` entry needs the Component at or below its own layer.
            holder = self.layers[-1] if self.lists_component_last else base
            holder.add("components", *kustomize.component(holder.directory))

    def rename(self, layer: Layer, must: bool) -> None:
        name = layer.directory.name
        if must:
            # Siblings must differ alike, or kustomize cannot tell whose objects are whose.
            way = random.Random(self.level + len(self.form)).choice(["namePrefix", "nameSuffix"])
            layer.fields[way] = f"{name[0]}-" if way == "namePrefix" else f"-{name[0]}"
        elif self.chance(0.5):
            layer.fields |= self.random.choice([{"namePrefix": "p-"}, {"nameSuffix": "-s"}])

        if self.chance(0.4):
            layer.fields["namespace"] = name
        if self.chance(0.3):
            layer.add("labels", {"pairs": {"layer": name}, "includeSelectors": self.chance(0.5)})
        if self.chance(0.2):
            layer.fields["commonAnnotations"] = {"note": name}

    def edit(self, layer: Layer) -> None:
        name = layer.directory.name
        has_component = layer.level == TOP or not self.lists_component_last
        wants_images = self.trap not in ("no component", "image of a group")
        if has_component and wants_images and self.chance(0.3):
            change = self.random.choice([{"newName": "mirror/ray"}, {"newTag": "2.58.0-py311"}])
            layer.add("images", {"name": "rayproject/ray", **change})
        if self.chance(0.2) and layer.level == MIDDLE and name == "middle":
            merged = {"name": "code", "behavior": "merge", "literals": ["b.py=print(3)"]}
            layer.add("configMapGenerator", merged)

        if self.sees_templates(layer):
            target, path = "RayClusterTemplate", "spec.podAnnotations.account"
            merge = patch(template(), head={"cpu": 2}, env={"LAYER": name})
            patches = [
                merge | {"target": {"kind": target}},
                json_patch("/spec/workers/spare", None, kind=target, name="tr.*"),
                json_patch("/spec/env/FROM", name, kind="RayProfile"),
                json_patch("/spec/env/BY_GROUP", name, group="rayform.dev", name="train"),
            ]
        else:
            target, path = self.kind, "metadata.annotations.account"
            patches = [
                json_patch("/metadata/finalizers", [f"example.com/{name}"], kind=target),
                json_patch("/metadata/finalizers", [], group="ray.io", labelSelector="!absent"),
            ]
        for entry in self.random.sample(patches, self.random.randint(0, 2)):
            layer.add("patches", entry)

        if self.chance(0.2) and layer.level < TOP:
            source = {"kind": "ServiceAccount", "fieldPath": "metadata.name"}
            into = {"select": {"kind": target}, "fieldPaths": [path], "options": {"create": True}}
            layer.add("replacements", {"source": source, "targets": [into]})

    def wire(self, layer: Layer) -> None:
        wiring = config(**self.random.choice([{}, {"kuberayVersion": "1.7"}]))
        if self.form == "inline":
            layer.add("transformers", json.dumps(wiring))
        elif self.form == "directory":
            kustomize.layer(self.root / "functions", [wiring])
            layer.add("transformers", "../functions")
        elif self.form == "component":
            kustomize.layer(self.root / "wiring", transformers=[json.dumps(wiring)], **COMPONENT)
            layer.add("components", "../wiring")
        else:
            as_map = as_function(resource("ConfigMap", "rayform"), **EXEC)
            as_exec = [as_function(wiring, **EXEC), kustomize.GUARD]
            content = {"file": wiring, "exec": as_exec, "config map": as_map}[self.form]
            layer.add_file("transformers", "rayform.yaml", content)

    def set_trap(self) -> None:
        early = self.random.choice(
            [layer for layer in self.layers if self.sees_templates(layer)] or [None]
        )
        top = self.layers[-1]
        if self.trap == "image of a group":
            early.add("images", {"name": "rayproject/ray", "newName": "mirror/ray"})
        elif self.trap == "early patch":
            early.add("patches", json_patch("/metadata/finalizers", [], kind=self.kind))
        elif self.trap == "null":
            null = patch(template(), env={"SHARED": None})
            early.add("patches", null | {"target": {"kind": "RayClusterTemplate"}})
        elif self.trap == "late patch":
            kind = self.random.choice(["RayClusterTemplate", "RayProfile"])
            top.add("patches", json_patch("/spec/env/LATE", "1", kind=kind))
        elif self.trap == "late template":
            top.add_file("resources", "late.yaml", template("late"))

    def finish(self, top: Layer) -> None:
        options = ["originAnnotations", "transformerAnnotations", "managedByLabel"]
        if self.chance(0.3):
            top.fields["buildMetadata"] = self.random.sample(options, self.random.randint(1, 3))
        if self.chance(0.2):
            top.fields["sortOptions"] = {"order": "fifo"}
