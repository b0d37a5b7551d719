"""Overlays that share a kustomize process get the findings of each alone, at the right line."""

import json
import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import rayform, tool
from rig.kustomize import json_patch, layer
from rig.layout import IMAGE, resource, template, write
from rig.wired import Case

SEED = int(os.environ.get("SEED", "0"))


class Checker:
    """Runs `check` in a directory, with a kustomize that counts its calls."""

    def __init__(self, tmp_path):
        self.root = tmp_path / "repository"
        self.log = tmp_path / "calls"
        self.temporary = tmp_path / "tmp"
        self.temporary.mkdir()

        script = f'#!/bin/sh\necho >> "{self.log}"\nexec "{tool("kustomize")}" "$@"\n'
        programs = write(tmp_path / "bin", {"kustomize": script})
        (programs / "kustomize").chmod(0o755)
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        self.env = os.environ | {"PATH": path, "TMPDIR": str(self.temporary)}

    def run(self, *paths):
        command = [rayform.binary(), "check", "--format=json", *paths]
        done = subprocess.run(command, cwd=self.root, env=self.env, capture_output=True, text=True)
        assert done.returncode in (0, 1), done.stderr
        return done.returncode, json.loads(done.stdout)

    def compare(self, together, overlays):
        """Gives the rules that were found, and how many processes the overlays took together."""
        code, results = self.run(*together)
        calls = len(self.log.read_text())

        with ThreadPoolExecutor(2) as pool:
            alone = list(pool.map(self.run, overlays))
        assert said(results) == set().union(*(said(own) for _, own in alone))
        assert code == max(own for own, _ in alone)
        assert not list(self.temporary.iterdir())
        return {result["tags"]["rule"] for result in results}, calls


def said(results):
    return {
        (r["tags"]["rule"], r["severity"], place(r), r.get("field", {}).get("path"), r["message"])
        for r in results
    }


def place(result):
    return result["file"]["path"], result["tags"].get("line"), result["tags"].get("column")


@pytest.fixture
def checker(tmp_path):
    return Checker(tmp_path)


def test_random_wired_overlays(checker):
    cases = [Case(checker.root / f"case-{index}", SEED * 100 + index) for index in range(8)]
    tops = [case.top.relative_to(checker.root) for case in cases]

    rules, calls = checker.compare(tops, tops)
    assert rules
    assert calls < len(cases)


def role_binding(**subject):
    subjects = [{"kind": "ServiceAccount", "name": "runner", **subject}]
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "reader"}
    version = "rbac.authorization.k8s.io/v1"
    return resource("RoleBinding", "read", version, subjects=subjects, roleRef=role)


def in_namespace(name, obj):
    return obj | {"metadata": obj["metadata"] | {"namespace": name}}


def test_overlays_of_one_base_with_every_reason_to_stand_alone(checker):
    settings = [{"configMapRef": {"name": "settings"}}]
    objects = [template(envFrom=settings, head={"cpu": 1}), resource("ServiceAccount", "runner")]
    generators = [{"name": "settings", "literals": ["A=b"]}]
    layer(checker.root / "base", objects, configMapGenerator=generators)

    variable = {"name": "A", "objref": {"apiVersion": "v1", "kind": "Service", "name": "absent"}}
    # A reference that is a map without a name fails only when kustomize mends references.
    odd_pod = resource("Pod", "odd", spec={"serviceAccountName": {"no": "name"}})
    variants = {
        "same-1": {},
        "same-2": {},
        "same-3": {"namespace": "team"},
        "same-4": {"namespace": "team", "objects": [resource("Namespace", "team")]},
        "same-5": {"namespace": "team", "objects": [resource("Namespace", "team")]},
        "prefix": {"namePrefix": "p-", "images": [{"name": "rayproject/ray", "newName": "a/b"}]},
        "bound": {"namespace": "b", "objects": [role_binding(namespace="default")]},
        "mixed": {"objects": [in_namespace("default", resource("Secret", "login"))]},
        "wired": {"wired": True},
        "wired-too": {"wired": True, "nameSuffix": "-s"},
        "broken": {"patches": [json_patch("/no/such/path", 1, kind="ServiceAccount")]},
        "broken-at-end": {"objects": [odd_pod]},
        "vars": {"vars": [variable]},
        "sorted": {"sortOptions": {"order": "sideways"}},
        "metadata": {"buildMetadata": ["originAnnotations"]},
    }
    names = list(variants)
    random.Random(SEED).shuffle(names)

    overlays = [f"{index:02}-{name}" for index, name in enumerate(names)]
    for overlay, name in zip(overlays, names, strict=True):
        # Each has a fault of its own, so that one that is lost or mixed up shows.
        fields = dict(variants[name])
        fault = json_patch("/spec/head/cpu", f"x{overlay}", kind="RayClusterTemplate")
        fields["patches"] = fields.get("patches") or ([] if "end" in name else [fault])
        if name in ("vars", "sorted"):
            del fields["patches"]
        layer(checker.root / overlay, resources=["../base"], **fields)

    rules, _ = checker.compare(["."], overlays)
    assert "input/kustomize" in rules
    assert len(rules) > 1


def test_many_overlays_take_few_processes(checker):
    generators = [{"name": "settings", "literals": ["A=b"]}]
    layer(checker.root / "base", [template()], configMapGenerator=generators)
    for index in range(12):
        layer(checker.root / f"overlay-{index}", resources=["../base"], namespace="same")

    checker.env["RAYON_NUM_THREADS"] = "2"
    assert checker.run(".") == (0, [])
    assert len(checker.log.read_text()) == 2


CLUSTER = f"""\
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: train
spec:
  headGroupSpec:
    template:
      spec:
        containers:
        - name: ray
          image: {IMAGE}
          resources: {{limits: {{cpu: 2, memory: 8Gi}}}}
          env:
          - {{name: A, value: a}}
          - {{name: B, value: b}}
"""
CONTAINER = "/spec/headGroupSpec/template/spec/containers/0"
TEMPLATE = f"""\
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: train
spec:
  image: {IMAGE}
  workers:
    cpu: {{replicas: 1, cpu: 4, memory: 16Gi}}
"""
MERGE = "apiVersion: rayform.dev/v1alpha1\nkind: RayClusterTemplate\nmetadata: {name: %s}\nspec:\n"
CPU = "/spec/workers/cpu/cpu"
BANANA = f"- {{op: replace, path: {CPU}, »value: banana}}"


def inline(*texts, target="{kind: 'RayCluster.*'}"):
    """The `patches` of a kustomization, each as a block."""
    entries = ""
    for text in texts:
        block = "".join(f"    {line}\n" for line in text.splitlines())
        entries += f"- patch: |-\n{block}" + (f"  target: {target}\n" if target else "")
    return f"patches:\n{entries}"


def merge(cpu, name="train"):
    return MERGE % name + f"  workers:\n    cpu:\n      {cpu}\n"


def merged_by_name(**properties):
    keyed = {"x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge"}
    return {"type": "array", "items": {"properties": properties}, **keyed}


def openapi():
    schema = merged_by_name(env=merged_by_name())
    for key in ("containers", "spec", "template", "headGroupSpec", "spec"):
        schema = {"type": "object", "properties": {key: schema}}
    kinds = [{"group": "ray.io", "version": "v1", "kind": "RayCluster"}]
    return json.dumps({"definitions": {"a": schema | {"x-kubernetes-group-version-kind": kinds}}})


def container_patch(container):
    spec = f"{{headGroupSpec: {{template: {{spec: {{containers: [{container}]}}}}}}}}"
    return f"apiVersion: ray.io/v1\nkind: RayCluster\nmetadata: {{name: train}}\nspec: {spec}"


COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
TRANSFORMER = (
    "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\n"
    f"target: {{kind: RayClusterTemplate}}\npatch: |\n  {BANANA}\n"
)
REPLACEMENT = """\
- source: {kind: RayClusterTemplate, fieldPath: metadata.name}
  targets:
  - select: {kind: RayClusterTemplate}
    fieldPaths: [»spec.workers.cpu.memory]
"""
BAD_ENV = CLUSTER.replace("value: b", "»value: 1")

# The base's object, the overlay's kustomization, and its other files. » marks what must be blamed.
BLAMES = {
    "inline": (TEMPLATE, inline(BANANA)),
    "crlf": (TEMPLATE, "\ufeff" + inline(BANANA).replace("\n", "\r\n")),
    "quoted": (
        TEMPLATE,
        'patches:\n- target: {name: train}\n  patch: "[{\\"op\\": \\"add\\",\\n'
        f' \\"path\\": \\"{CPU}\\", \\»"value\\": \\"banana\\"}}]"\n',
    ),
    "file": (TEMPLATE, "patches: [{path: p.yaml, target: {name: train}}]", {"p.yaml": BANANA}),
    "deep": (
        TEMPLATE,
        inline("- op: add\n  path: /spec/workers/gpu\n  value:\n    replicas: 1\n    »cpu: banana"),
    ),
    "copy": (TEMPLATE, inline(f"- »{{op: copy, from: /metadata/name, path: {CPU}}}")),
    "append": (
        CLUSTER,
        inline(f"- {{op: add, path: {CONTAINER}/env/-, value: {{name: C, »value: 1}}}}"),
    ),
    "remove": (CLUSTER, inline(f"- »{{op: remove, path: {CONTAINER}/name}}")),
    "shifted": (BAD_ENV, inline(f"- {{op: add, path: {CONTAINER}/env/1, value: {{name: C}}}}")),
    "merge": (TEMPLATE, inline(merge("»cpu: banana"), target=None)),
    "dummy-name": (TEMPLATE, inline(merge("»cpu: banana", name="any"))),
    "overwritten": (TEMPLATE, inline(merge("cpu: banana"), BANANA, merge("replicas: 2"))),
    "not-selected": (
        TEMPLATE.replace("cpu: 4", "»cpu: banana"),
        inline(merge("cpu: banana"), target="{labelSelector: absent}"),
    ),
    "names-an-entry": (
        BAD_ENV,
        "openapi: {path: schema.json}\n"
        + inline(container_patch("{name: ray, env: [{name: C, value: c}, {name: B}]}")),
        {"schema.json": openapi()},
    ),
    "component": (
        TEMPLATE,
        "components: [c]",
        {"c/kustomization.yaml": COMPONENT + inline(BANANA)},
    ),
    "transformer": (TEMPLATE, "transformers: [t.yaml]", {"t.yaml": TRANSFORMER}),
    "replacement": (TEMPLATE, f"replacements:\n{REPLACEMENT}"),
    "replacement-file": (TEMPLATE, "replacements: [{path: r.yaml}]", {"r.yaml": REPLACEMENT}),
    "image": (TEMPLATE, "images: [»{name: rayproject/ray, newName: ' ray'}]"),
    "image-of-base": (
        TEMPLATE.replace(f"image: {IMAGE}", f"»image: '{IMAGE} '"),
        "images: [{name: 'rayproject/ray.*', newName: mirror/ray}]",
    ),
    "namespace": (TEMPLATE, "»namespace: Team_A"),
    "prefix": (TEMPLATE, "»namePrefix: A_\nnameSuffix: -a"),
    "suffix": (CLUSTER, f"namePrefix: a-\n»nameSuffix: -{'a' * 60}"),
    "name-of-base": (CLUSTER.replace("name: train", "»name: Train_1"), "namePrefix: a-"),
    "label": (TEMPLATE, "labels: [{pairs: {a: b, »team: no spaces}}]"),
}


def write_marked(directory, files):
    """Writes the files without their mark, and gives its place."""
    write(directory, {name: text.replace("»", "") for name, text in files.items()})
    [(name, text)] = [(name, text) for name, text in files.items() if "»" in text]
    lines = text.partition("»")[0].split("\n")
    return f"{directory.name}/{name}", str(len(lines)), str(len(lines[-1]) + 1)


def test_the_last_writer_is_blamed(checker):
    expected = {}
    for name, (base, kustomization, *others) in BLAMES.items():
        files = {
            "base/kustomization.yaml": "resources: [ray.yaml]",
            "base/ray.yaml": base,
            "kustomization.yaml": f"{kustomization}\nresources: [base]\n",
        }
        expected[name] = {write_marked(checker.root / name, files | dict(*others))}

    _, results = checker.run(*BLAMES)
    found = {}
    for result in results:
        if result["severity"] == "error":
            found.setdefault(place(result)[0].partition("/")[0], set()).add(place(result))
    assert found == expected


def test_a_patch_on_what_rayform_has_emitted_is_blamed(checker):
    layer(checker.root / "top/base", [template()], wired=True)
    operation = f"- {{op: add, path: {CONTAINER}/ports/-, value: {{»containerPort: banana}}}}"
    text = "resources: [base]\nnamePrefix: a-\n" + inline(operation, target="{kind: RayCluster}")
    expected = write_marked(checker.root / "top", {"kustomization.yaml": text})

    _, results = checker.run("top")
    assert {place(result) for result in results} == {expected}


def test_overlays_say_the_same_about_a_line_that_they_share(checker):
    base = BAD_ENV.replace("»", "").replace("name: train", "name: Train_1")
    write(checker.root, {"base/ray.yaml": base, "base/kustomization.yaml": "resources: [ray.yaml]"})
    layer(checker.root / "a", resources=["../base"], namePrefix="a-", namespace="a")
    shift = json_patch(f"{CONTAINER}/env/0", {"name": "C"}, kind="RayCluster")
    layer(checker.root / "b", resources=["../base"], nameSuffix="-b", patches=[shift])

    one, other = (said(checker.run(overlay)[1]) for overlay in "ab")
    assert one == other
    assert len(one) == 2


def test_a_blamed_patch_shows_no_secret(tmp_path):
    line = "  head: {cpu: banana, env: {TOKEN: hunter2}}\n"
    operation = "- {op: add, path: /spec/head, value: {cpu: banana, env: {TOKEN: hunter2}}}"
    for name, text in {"merge": MERGE % "train" + line, "json": operation}.items():
        files = {"kustomization.yaml": f"resources: [t.yaml]\n{inline(text)}", "t.yaml": TEMPLATE}
        write(tmp_path / name, files)

    done = rayform.run("check", tmp_path)
    shown = done.stdout + done.stderr
    assert "      head: {cpu: banana, env: {TOKEN: " in shown
    assert "json/kustomization.yaml:4" in shown
    assert "hunter2" not in shown
