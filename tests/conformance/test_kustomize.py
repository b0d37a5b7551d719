"""rayform as a transformer under the real kustomize and kubectl."""

import functools
import json
import shutil

import pytest

from rig import REPOSITORY, kustomize, rayform
from rig.kustomize import json_patch, patch
from rig.layout import (
    IMAGE,
    as_function,
    config,
    images,
    names,
    one,
    profile,
    references,
    resource,
    template,
    values,
    write,
)

EXAMPLES = REPOSITORY / "examples"
WORKING = sorted(path.parents[1] for path in EXAMPLES.glob("**/.expected/output.yaml"))
KUSTOMIZED = [path for path in WORKING if (path / "kustomization.yaml").exists()]
PLAIN = [path for path in WORKING if path not in KUSTOMIZED]
EXEC = {"exec": {"path": "rayform"}}
FORMS = ["exec", "plugin", "kubectl"]

layer = functools.partial(kustomize.layer, wired=True)


def example_name(path):
    return path.relative_to(EXAMPLES).as_posix()


def expected(example):
    return rayform.load((example / ".expected/output.yaml").read_text(encoding="utf-8"))


def run_as(form, directory):
    """Builds a kustomization whose config is rayform.yaml."""
    if form != "exec":
        program = "kubectl" if form == "kubectl" else "kustomize"
        return kustomize.run(directory, kustomize.PLUGINS, program=program)
    [wiring] = rayform.load((directory / "rayform.yaml").read_text(encoding="utf-8"))
    write(directory, {"rayform.yaml": as_function(wiring, **EXEC)})
    return kustomize.run(directory, kustomize.PLUGINS, "--enable-exec", installed=False)


def build_as(form, directory):
    done = run_as(form, directory)
    assert done.returncode == 0, done.stderr
    return rayform.load(done.stdout)


def groups(obj):
    [found] = values(obj, "workerGroupSpecs")
    return {group["groupName"]: group for group in found}


def manifests(example):
    files = (path for path in sorted(example.rglob("*.yaml")) if ".expected" not in path.parts)
    objects = (obj for path in files for obj in rayform.load(path.read_text(encoding="utf-8")))
    return [obj for obj in objects if obj["kind"] != "Application"]


@pytest.fixture(params=["exec", "plugin"])
def form(request):
    """The two protocols: a ResourceList, and a stream of documents."""
    return request.param


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("example", KUSTOMIZED, ids=example_name)
def test_kustomized_example_gives_its_expected_output(tmp_path, example, form):
    for folder in ("examples", "functions"):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    assert build_as(form, tmp_path / example.relative_to(REPOSITORY)) == expected(example)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("example", PLAIN, ids=example_name)
def test_plain_example_takes_a_namespace_a_prefix_and_a_patch(tmp_path, example, form):
    objects = manifests(example)
    target = next(obj for obj in objects if obj["kind"] == "RayClusterTemplate")
    group = min(target["spec"]["workers"])
    change = {"workers": {group: {"podLabels": {"patched": "yes"}}}}
    layer(tmp_path, objects, namespace="moved", namePrefix="p-", patches=[patch(target, **change)])
    built = build_as(form, tmp_path)

    # The same edits by hand.
    target["spec"]["workers"][group].setdefault("podLabels", {})["patched"] = "yes"
    for obj in objects:
        obj["metadata"]["namespace"] = "moved"
        if obj["kind"] != "RayProfile":
            obj["metadata"]["name"] = "p-" + obj["metadata"]["name"]
    by_hand = rayform.render(objects)
    assert names(built) == names(by_hand)
    assert all(obj in by_hand for obj in built)
    assert list(values(built, "patched"))


@pytest.mark.parametrize("form", FORMS)
def test_failing_example_says_why(tmp_path, form):
    done = run_as(form, layer(tmp_path, manifests(EXAMPLES / "failing")))
    findings = (EXAMPLES / "failing/.expected/findings.txt").read_text(encoding="utf-8")
    errors = [line for line in findings.splitlines() if line.startswith("error[")]
    assert (done.returncode, done.stdout) == (1, "")
    assert errors and all(error in done.stderr for error in errors)


def test_plugin_fails_without_the_flag_or_the_installation(tmp_path):
    layer(tmp_path, [template()])
    assert "external plugins disabled" in kustomize.run(tmp_path).stderr
    done = kustomize.run(tmp_path, kustomize.PLUGINS, installed=False)
    assert (done.returncode, done.stdout) == (1, "")


def test_only_the_guard_fails_a_build_that_skips_the_exec_function(tmp_path):
    function = as_function(config(), **EXEC)
    write(layer(tmp_path, [template()]), {"rayform.yaml": function})
    assert names(kustomize.build(tmp_path)) == ["RayClusterTemplate/train"]

    write(tmp_path, {"rayform.yaml": [function, kustomize.GUARD]})
    for program in ("kustomize", "kubectl"):
        done = kustomize.run(tmp_path, kustomize.PLUGINS, program=program)
        assert (done.returncode, done.stdout) == (1, "") and "enable-exec" in done.stderr


def test_config_reaches_the_function(tmp_path, form):
    write(layer(tmp_path, [template()]), {"rayform.yaml": config(policy={"requireQueue": True})})
    done = run_as(form, tmp_path)
    assert done.returncode == 1 and "error[policy/" in done.stderr


def test_template_as_a_generator_is_shown_the_transformer_form(tmp_path, form):
    files = {"kustomization.yaml": {"generators": ["rayform.yaml"]}, "rayform.yaml": template()}
    done = run_as(form, write(tmp_path, files))
    assert (done.returncode, done.stdout) == (1, "")
    assert "input/template-as-config" in done.stderr and "transformers:" in done.stderr


def test_patch_of_an_expanded_template_fails(tmp_path):
    layer(tmp_path / "base", [template()])
    late = [patch(template(), serviceAccountName="late")]
    done = kustomize.run(
        layer(tmp_path / "top", resources=["../base"], wired=False, patches=late), kustomize.PLUGINS
    )
    assert done.returncode == 1 and "no matches for Id RayClusterTemplate" in done.stderr


def referring(mode):
    """A base in which a template names one object of each kind."""
    jobs = {
        "inline": {"entrypoint": "python a.py", "files": {"a.py": "print(1)"}},
        "mounted": {"entrypoint": "python b.py", "filesFrom": "code"},
    }
    serve = {"config": {"applications": [{"name": "app", "import_path": "app:main"}]}}
    spec = {
        "mode": mode,
        "serviceAccountName": "runner",
        "imagePullSecrets": ["login"],
        "env": {
            "A": {"secretKeyRef": {"name": "login", "key": "password"}},
            "B": {"configMapKeyRef": {"name": "code", "key": "b.py"}},
        },
        "envFrom": [{"configMapRef": {"name": "code"}}, {"secretRef": {"name": "login"}}],
        "volumes": {
            "a": {"mountPath": "/a", "persistentVolumeClaim": {"claimName": "data"}},
            "b": {"mountPath": "/b", "secret": {"secretName": "login"}},
            "c": {"mountPath": "/c", "configMap": {"name": "code"}},
            "d": {"mountPath": "/d", "projected": {"sources": [{"secret": {"name": "login"}}]}},
        },
        "gcsFaultTolerance": {
            "redisAddress": "redis:6379",
            "redisPasswordSecret": {"name": "login", "key": "password"},
        },
        "odh": {"trustedCA": False},
        "workers": {"cpu": {}},
    }
    return {
        "objects": [
            template(**spec, **({"serve": serve} if mode == "Service" else {"jobs": jobs})),
            resource("ServiceAccount", "runner"),
            resource("PersistentVolumeClaim", "data"),
        ],
        "configMapGenerator": [{"name": "code", "literals": ["b.py=print(2)"]}],
        "secretGenerator": [{"name": "login", "literals": ["password=hunter2"]}],
    }


@pytest.mark.parametrize("mode", ["Cluster", "Job", "Service"])
def test_every_reference_follows_its_prefix_and_hash(tmp_path, mode, form):
    built = build_as(form, layer(tmp_path, **referring(mode), namePrefix="p-", namespace="team"))
    assert one(built, "Secret")["metadata"]["name"].startswith("p-login-")
    assert set(references(built)) == {
        name for name in names(built) if not name.startswith(("RayJob/", "RayService/"))
    }


@pytest.mark.parametrize("wired", ["base", "sibling", "top"])
@pytest.mark.parametrize("field", ["namePrefix", "nameSuffix", "namespace"])
def test_sibling_overlays_keep_to_their_own_objects(tmp_path, wired, field):
    layer(tmp_path / "base", **referring("Cluster"), wired=wired == "base")
    siblings = ["left", "right"]
    for name in siblings:
        layer(tmp_path / name, resources=["../base"], wired=wired == "sibling", **{field: name})
    top = layer(tmp_path / "top", resources=[f"../{s}" for s in siblings], wired=wired == "top")
    built = kustomize.build(top)
    for name in siblings:
        own = [obj for obj in built if name in json.dumps(obj["metadata"])]
        assert len(own) == len(built) / 2
        assert set(references(own)) == {n for n in names(own) if not n.startswith("RayJob/")}


def test_overlay_patches_an_output_by_its_original_name(tmp_path):
    layer(tmp_path / "base", [template(jobs={"a": {"entrypoint": "true"}})], namePrefix="p-")
    late = [patch(resource("RayJob", "train-a", "ray.io/v1"), activeDeadlineSeconds=60)]
    built = kustomize.build(
        layer(tmp_path / "top", resources=["../base"], wired=False, patches=late)
    )
    assert one(built, "RayJob", "p-train-a")["spec"]["activeDeadlineSeconds"] == 60


def test_images_reach_templates_and_profiles(tmp_path, form):
    objects = [
        profile(image=IMAGE, head={"image": IMAGE}),
        template("a", extends=["standard"], workers={"w": {}}, jobs={"j": {"entrypoint": "true"}}),
        template("b", head={"image": IMAGE}, workers={"w": {}}),
    ]
    layer(tmp_path, objects, images=[{"name": "rayproject/ray", "newName": "mirror/ray"}])
    assert images(build_as(form, tmp_path)) == {"mirror/ray:2.58.0-py312"}


@pytest.mark.parametrize("field", ["namePrefix", "nameSuffix", "namespace"])
def test_each_sibling_extends_its_own_profile(tmp_path, form, field):
    objects = [
        profile("root", image=IMAGE),
        profile(extends=["root"]),
        template(extends=["standard"]),
    ]
    layer(tmp_path / "base", objects, wired=False)
    for name in ("left", "right"):
        own = [patch(profile("root"), serviceAccountName=name)]
        layer(tmp_path / name, resources=["../base"], wired=False, patches=own, **{field: name})
    top = layer(tmp_path / "top", resources=["../left", "../right"], namePrefix="all-")
    built = build_as(form, top)
    assert len(built) == 2
    for cluster in built:
        [account] = values(cluster, "serviceAccountName")
        assert account in json.dumps(cluster["metadata"])


def test_profile_from_a_base_with_a_prefix_of_its_own(tmp_path, form):
    layer(tmp_path / "platform", [profile(image=IMAGE)], wired=False, namePrefix="platform-")
    layer(tmp_path / "team", [template(extends=["standard"])], wired=False, namePrefix="team-")
    built = build_as(form, layer(tmp_path / "top", resources=["../platform", "../team"]))
    assert names(built) == ["RayCluster/team-train"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "change",
    [
        patch(template(), serviceAccountName="runner"),
        patch(template(), env={"OTHER": "1"}),
        json_patch("/spec/serviceAccountName", "runner", kind="RayClusterTemplate"),
    ],
    ids=["merge beside", "merge into", "json"],
)
def test_null_outlasts_a_patch(tmp_path, form, change):
    inherited = profile(image=IMAGE, env={"DEBUG": "1"}, workers={"spare": {}})
    layer(tmp_path, [inherited], resources=["template.yaml"], patches=[change])
    text = """\
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata: {name: train}
spec:
  extends: [standard]
  env:
    DEBUG: null
  workers:
    spare: null
"""
    [cluster] = build_as(form, write(tmp_path, {"template.yaml": text}))
    assert groups(cluster) == {} and "DEBUG" not in json.dumps(cluster)


def test_only_a_json_patch_turns_a_count_into_a_range(tmp_path):
    base, bounds = template(workers={"cpu": {"replicas": 1}}), {"min": 0, "max": 4}
    layer(tmp_path, [base], patches=[patch(base, workers={"cpu": {"replicas": bounds}})])
    assert "wrong node kind" in kustomize.run(tmp_path, kustomize.PLUGINS).stderr
    assert "op: replace" in rayform.run("render", tmp_path).stderr

    operation = {"op": "replace", "path": "/spec/workers/cpu/replicas", "value": bounds}
    change = {"target": {"kind": base["kind"]}, "patch": json.dumps([operation])}
    [cluster] = kustomize.build(layer(tmp_path, [base], patches=[change]))
    assert groups(cluster)["cpu"]["maxReplicas"] == 4


@pytest.mark.parametrize("form", FORMS)
def test_rerun_name_is_the_same_as_from_render(tmp_path, form):
    def job_names(code):
        rerun = {"entrypoint": "python a.py", "rerunOnChange": True}
        jobs = {
            "inline": rerun | {"files": {"a.py": code}, "runtimeEnv": {"pip": ["z", "a"]}},
            "mounted": rerun | {"filesFrom": "code"},
        }
        source = template(jobs=jobs, env={"Z": "on", "A": "1.0"})
        layer(tmp_path, [source], configMapGenerator=[{"name": "code", "files": ["a.py"]}])
        built = build_as(form, write(tmp_path, {"a.py": code}))
        plain = rayform.render([source, resource("ConfigMap", "code", data={"a.py": code})])
        found = [
            {name for name in names(objects) if name.startswith("RayJob/")}
            for objects in (built, plain, rayform.render(tmp_path))
        ]
        assert found[0] == found[1] == found[2]
        return found[0]

    assert len(job_names("print('é')\n") | job_names("print(2)  \n\n")) == 4


AWKWARD = [
    *["on", "No", "y", "~", "null", "true", "", "=", "<<", "-", "? a", "- a", "a: b", "a #b"],
    *["0755", "0o7", "0x1F", "0b1", "1_000", "1e3", "1.0", "+1", ".5", ".inf", "1:30", "08"],
    *["2024-01-01", "2024-01-01T00:00:00Z", "*a", "&a", "!a", "%a", "@a", "`a", "{a}", "[a]"],
    *[" a", "a ", "a\n", "a\n\n", "\na", " a\nb", "a \nb", "a\r\nb", "\ta", "a\n\tb", "'", '"'],
    *["\\", "---", "a\n---\nb", "a\n...\n", "é😀", "\u00a0", "\x1b[0m", "long " * 60],
]


@pytest.mark.parametrize("form", FORMS)
def test_awkward_strings_read_back_the_same(tmp_path, form):
    texts = {f"V{index:02}": text for index, text in enumerate(AWKWARD)}
    job = {"entrypoint": "true", "files": texts}
    source = template(env=texts, podAnnotations=texts, jobs={"a": job})
    built = kustomize.read_with_kubectl(run_as(form, layer(tmp_path, [source])).stdout)
    pod = one(built, "RayCluster")["spec"]["headGroupSpec"]["template"]
    env = {entry["name"]: entry.get("value", "") for entry in pod["spec"]["containers"][0]["env"]}
    assert env.items() >= texts.items()
    assert pod["metadata"]["annotations"] == texts
    assert one(built, "ConfigMap")["data"] == texts


def test_kubectl_reads_rendered_strings_back_the_same():
    texts = {f"V{index:02}": text for index, text in enumerate(AWKWARD)}
    rendered = rayform.run_on("render", template(podAnnotations=texts)).stdout
    assert texts in values(kustomize.read_with_kubectl(rendered), "annotations")
