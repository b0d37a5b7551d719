"""`rayform render` and `check` on kustomizations and repositories, with the real kustomize."""

import http.server
import json
import os
import threading

import pytest

from rig import REPOSITORY, kustomize, rayform
from rig.kustomize import json_patch, layer, patch
from rig.layout import (
    IMAGE,
    as_function,
    config,
    images,
    names,
    one,
    profile,
    resource,
    template,
    values,
    write,
)
from rig.process import LOOPBACK

MIRROR = {"name": "rayproject/ray", "newName": "mirror/ray"}
MIRRORED = "mirror/ray:2.58.0-py312"
GROUP_IMAGE = {"kind": "RayClusterTemplate", "path": "spec/workers/cpu/image"}
JOB = {"entrypoint": "python a.py"}


def refusal(directory, *more):
    """What a render that must fail says."""
    done = rayform.run("render", directory, *more)
    assert (done.returncode, done.stdout) == (1, ""), done.stderr
    return done.stderr


def builtin(kind, **fields):
    return resource(kind, "builtin", "builtin", **fields)


def places(findings, root):
    return [
        (finding.rule, os.path.relpath(finding.result["file"]["path"], root))
        for finding in findings
    ]


@pytest.mark.parametrize(
    "example",
    sorted(
        path.parents[1]
        for path in REPOSITORY.glob("examples/**/.expected/output.yaml")
        if (path.parents[1] / "kustomization.yaml").exists()
    ),
    ids=lambda path: path.name,
)
def test_example_gives_its_expected_output(example):
    done = rayform.run("render", example)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == (example / ".expected/output.yaml").read_text(encoding="utf-8")


WIRINGS = {
    "plugin": ("transformers", config()),
    "exec": ("transformers", as_function(config(), exec={"path": "./bin/rayform"})),
    "container": ("transformers", as_function(config(), container={"image": "a.example/b:1"})),
    "config map": (
        "transformers",
        as_function(resource("ConfigMap", "fn"), container={"image": "a.example/rayform:1"}),
    ),
}


def overlay(root, top=None):
    source = template(
        envFrom=[{"secretRef": {"name": "login"}}],
        workers={"cpu": {"image": IMAGE}},
        jobs={"a": JOB | {"rerunOnChange": True, "files": {"a.py": "print(1)"}}},
    )
    generator = [{"name": "login", "literals": ["password=hunter2"]}]
    layer(root / "base", [source], secretGenerator=generator)
    edits = {"namespace": "team", "namePrefix": "p-", "nameSuffix": "-s", "images": [MIRROR]}
    changes = [patch(source, workers={"cpu": {"replicas": 3}})]
    return layer(root / "top", resources=["../base"], patches=changes, **edits, **(top or {}))


@pytest.fixture(scope="module")
def unwired(tmp_path_factory):
    return rayform.render(overlay(tmp_path_factory.mktemp("unwired")))


def test_hashed_names_reach_the_outputs_without_any_wiring(unwired):
    name = one(unwired, "Secret")["metadata"]["name"]
    assert name.startswith("p-login-s-")
    assert list(values(unwired, "secretRef")) == [{"name": name}] * 2
    assert "config.kubernetes.io" not in json.dumps(unwired)


@pytest.mark.parametrize("wiring", WIRINGS)
def test_any_form_of_wiring_gives_the_same_objects(tmp_path, unwired, wiring):
    field, function = WIRINGS[wiring]
    write(tmp_path / "top", {"fn.yaml": function, "images.yaml": {"images": [GROUP_IMAGE]}})
    component = kustomize.component(tmp_path / "top")
    top = {field: ["fn.yaml"], "components": component, "configurations": ["images.yaml"]}
    assert rayform.render(overlay(tmp_path, top=top)) == unwired


@pytest.mark.parametrize("field", ["validators", "generators"])
def test_wiring_that_cannot_expand_is_refused(tmp_path, field):
    write(layer(tmp_path, [template()], **{field: ["fn.yaml"]}), {"fn.yaml": config()})
    assert "under `transformers" in refusal(tmp_path)


def test_wired_config_counts_unless_another_is_named(tmp_path):
    layer(tmp_path, [template()], wired=True)
    write(tmp_path, {"rayform.yaml": config(policy={"requireQueue": True}), "lax.yaml": config()})
    assert "error[policy/" in refusal(tmp_path)
    assert rayform.render(tmp_path, "--config", tmp_path / "lax.yaml")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Programs on PATH that leave the file `ran` beside them."""
    directory = tmp_path / "bin"
    for name in ("docker", "git", "helm", "other", "rayform-other"):
        write(directory, {name: f"#!/bin/sh\ntouch '{directory}/ran'\ncat\n"})
        (directory / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{directory}{os.pathsep}{os.environ['PATH']}")
    return directory


OTHER = resource("Other", "other", "example.com/v1")
FOREIGN = {
    "`other`": as_function(OTHER, exec={"path": "other"}),
    "`a.example/other:1`": as_function(OTHER, container={"image": "a.example/other:1"}),
    "Other other": OTHER,
    "`a.example/hidden:1`": as_function(
        builtin("PrefixTransformer"), container={"image": "a.example/hidden:1"}
    ),
}


# kustomize reads its field names in any case.
@pytest.mark.parametrize("field", ["transformers", "generators", "validators", "Transformers"])
@pytest.mark.parametrize("name", FOREIGN)
def test_another_function_is_refused_by_name(tmp_path, programs, name, field):
    write(layer(tmp_path / "base", [template()], **{field: ["f.yaml"]}), {"f.yaml": FOREIGN[name]})
    said = refusal(layer(tmp_path / "top", resources=["../base"]))
    assert "input/foreign-function" in said and name in said
    assert not (programs / "ran").exists()


@pytest.mark.parametrize(
    "runtime", [{"exec": {"path": "rayform-other"}}, {"container": {"image": "a.example/b:1"}}]
)
def test_program_behind_our_own_config_is_not_run(tmp_path, programs, runtime):
    write(
        layer(tmp_path, [template()], wired=True),
        {"rayform.yaml": as_function(config(), **runtime)},
    )
    assert names(rayform.render(tmp_path)) == ["RayCluster/train"]
    assert not (programs / "ran").exists()


def test_directory_whose_name_reads_as_a_config_is_refused(tmp_path):
    (tmp_path / "link").symlink_to(layer(tmp_path / "a: b\nkind: Other", [config()]))
    assert "reads as YAML" in refusal(layer(tmp_path, [template()], transformers=["link"]))


def test_helm_is_not_run(tmp_path, programs):
    assert "helm" in refusal(layer(tmp_path, [template()], helmCharts=[{"name": "chart"}]))
    assert not (programs / "ran").exists()


@pytest.mark.parametrize(
    "fields",
    [
        lambda url: {"resources": [url]},
        lambda url: {"components": [url]},
        lambda url: {"transformers": [url]},
        lambda url: {"patches": [{"path": url}]},
        lambda url: {"configurations": [url]},
        lambda url: {"configMapGenerator": [{"name": "a", "files": [f"key={url}"]}]},
        lambda url: {"secretGenerator": [{"name": "a", "envs": [url]}]},
        lambda url: {"transformers": [json.dumps(builtin("PatchTransformer", path=url))]},
    ],
)
def test_nothing_remote_is_fetched(tmp_path, fields):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer((LOOPBACK, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://user:hunter2@{LOOPBACK}:{server.server_port}/a.yaml"
        said = refusal(layer(tmp_path, [template()], **fields(url)))
        server.shutdown()
    assert "is remote" in said and "hunter2" not in said
    assert not requests


def test_address_in_a_value_is_not_taken_for_a_file(tmp_path):
    url = "https://docs.example.com/a"
    generator = [{"name": "a", "literals": [f"path={url}"]}]
    layer(tmp_path, [template()], commonAnnotations={"path": url}, configMapGenerator=generator)
    assert list(values(rayform.render(tmp_path), "path")).count(url) == 3


def with_every_container():
    sidecar = [{"name": "sidecar", "image": IMAGE}]
    return [
        profile(presets={"shared": {"image": IMAGE}}, image=IMAGE),
        template(
            extends=["standard"],
            head={"image": IMAGE, "pod": {"containers": sidecar}},
            autoscaler={"image": IMAGE},
            workers={
                "plain": {"replicas": {"min": 0, "max": 1}},
                "own": {"image": IMAGE, "pod": {"initContainers": sidecar}},
                "preset": {"use": ["shared"]},
            },
            jobs={"a": JOB, "b": JOB | {"submitter": {"container": {"image": IMAGE}}}},
        ),
    ]


@pytest.mark.parametrize("wired", [False, True])
@pytest.mark.parametrize(
    "fields",
    [
        {"images": [MIRROR]},
        {"Images": [MIRROR]},
        {"transformers": [json.dumps(builtin("ImageTagTransformer", imageTag=MIRROR))]},
    ],
    ids=["images", "capital", "transformer"],
)
def test_images_entry_reaches_every_container(tmp_path, fields, wired):
    layer(tmp_path / "base", with_every_container(), wired=wired)
    added = [] if wired else [patch(template(), workers={"patched": {"image": IMAGE}})]
    top = layer(tmp_path / "top", resources=["../base"], patches=added, **fields)
    if wired and "transformers" in fields:
        # A builtin transformer does not read the Component's paths.
        assert "autoscalerOptions.image" in refusal(top)
    else:
        assert images(rayform.render(top)) == {MIRRORED}


@pytest.mark.parametrize("as_transformer", [False, True])
def test_tag_suffix_is_added_once(tmp_path, as_transformer):
    entry = {"name": "rayproject/ray", "tagSuffix": "-gpu"}
    own_paths = [{"kind": "RayClusterTemplate", "path": "spec/image"}]
    transformer = builtin("ImageTagTransformer", imageTag=entry, fieldSpecs=own_paths)
    fields = {"transformers": [json.dumps(transformer)]} if as_transformer else {"images": [entry]}
    layer(tmp_path, [template(workers={"own": {"image": IMAGE}})], **fields)
    assert images(rayform.render(tmp_path)) == {f"{IMAGE}-gpu"}


def test_images_entry_leaves_a_sibling_alone(tmp_path):
    layer(tmp_path / "left", [template("left")], images=[MIRROR])
    built = rayform.render(layer(tmp_path, [template("right")], resources=["left"]))
    assert [images([obj]) for obj in built] == [{MIRRORED}, {IMAGE}]


@pytest.mark.parametrize("profile_in", ["outer layer", "another argument"])
def test_images_entry_that_cannot_reach_a_profile_fails(tmp_path, profile_in):
    def arguments(entry):
        team = layer(tmp_path / "team", [template(extends=["standard"])], images=[entry])
        layer(tmp_path, [profile(image=IMAGE)], resources=["team"])
        return [tmp_path] if profile_in == "outer layer" else [team, tmp_path / "objects.yaml"]

    said = refusal(*arguments(MIRROR))
    assert "team/kustomization.yaml" in said and "RayProfile standard" in said
    for harmless in ({"name": "rayproject/ra"}, {"newName": "", "newTag": "2.58.0-py312"}):
        assert images(rayform.render(*arguments(MIRROR | harmless))) == {IMAGE}


SUSPEND = json_patch("/spec/suspend", True, kind="RayCluster")
REPLACEMENT = {
    "source": {"kind": "ServiceAccount", "fieldPath": "metadata.name"},
    "targets": [{"select": {"kind": "RayCluster"}, "fieldPaths": ["spec.rayVersion"]}],
}
POD_LABELS = {
    "kind": "RayCluster",
    "path": "spec/headGroupSpec/template/metadata/labels",
    "create": True,
}
AIMED = {
    "merge": {"patches": [patch(resource("RayCluster", "train", "ray.io/v1"), suspend=True)]},
    "kind": {"patches": [SUSPEND]},
    "capital": {"Patches": [{"Target": {"Kind": "RayCluster"}, "Patch": SUSPEND["patch"]}]},
    "group": {"patches": [json_patch("/spec/suspend", True, group="ray.io", name="train")]},
    "name": {"patches": [json_patch("/spec/activeDeadlineSeconds", 9, name="train-a")]},
    "label": {"patches": [json_patch("/spec/suspend", True, labelSelector="ray.io/cluster")]},
    "set": {
        "patches": [json_patch("/spec/suspend", True, labelSelector="ray.io/cluster in (a,train)")]
    },
    "files": {"patches": [json_patch("/immutable", True, kind="ConfigMap")]},
    "json6902": {
        "patchesJson6902": [json_patch("/spec/suspend", True, kind="RayCluster", name="train")]
    },
    "transformer": {"transformers": ["patch.yaml"]},
    "replacement": {"replacements": [REPLACEMENT]},
    "replacement file": {"replacements": [{"path": "replacement.yaml"}]},
    "label fields": {"labels": [{"pairs": {"team": "a"}, "fields": [POD_LABELS]}]},
}


def aimed_overlay(root, fields, wired):
    source = template(jobs={"a": JOB | {"files": {"a.py": "print(1)"}}})
    layer(root / "base", [source, resource("ServiceAccount", "2.58.0-0")], wired=wired)
    files = {"patch.yaml": builtin("PatchTransformer", **SUSPEND), "replacement.yaml": REPLACEMENT}
    return write(layer(root / "top", resources=["../base"], **fields), files)


@pytest.mark.parametrize("aim", AIMED)
def test_patch_aimed_at_an_output_fails_before_the_expansion(tmp_path, aim):
    said = refusal(aimed_overlay(tmp_path, AIMED[aim], wired=False))
    assert ("runs: RayCluster train" if aim == "merge" else "input/missed-patch") in said


@pytest.mark.parametrize("aim", AIMED)
def test_patch_aimed_at_an_output_reaches_it_after_the_expansion(tmp_path, aim):
    top = aimed_overlay(tmp_path, AIMED[aim], wired=True)
    assert rayform.render(top) == kustomize.build(top) != kustomize.build(tmp_path / "base")


@pytest.mark.parametrize(
    "late",
    [
        json_patch("/spec/serviceAccountName", "late", kind="RayClusterTemplate"),
        json_patch("/spec/serviceAccountName", "late", kind="RayProfile"),
        patch(profile(), serviceAccountName="late"),
    ],
    ids=["template", "profile", "merge into profile"],
)
def test_patch_of_a_template_is_not_lost_beside_one_of_its_output(tmp_path, late):
    layer(tmp_path / "base", [profile(image=IMAGE), template(extends=["standard"])], wired=True)
    top = layer(tmp_path / "top", resources=["../base"], patches=[SUSPEND, late])
    assert "input/missed-patch" in refusal(top)


def test_patch_of_a_handwritten_cluster_is_no_false_alarm(tmp_path):
    layer(tmp_path / "own", rayform.render(template("own")), patches=[SUSPEND])
    layer(tmp_path / "base", [template()])
    late = json_patch("/spec/serviceAccountName", "late", kind="RayClusterTemplate")
    built = rayform.render(layer(tmp_path, resources=["own", "base"], patches=[late]))
    assert one(built, "RayCluster", "own")["spec"]["suspend"] is True
    assert list(values(built, "serviceAccountName")) == ["late"]


def test_output_is_checked_again_after_a_patch(tmp_path):
    typo = json_patch("/spec/suspnd", True, kind="RayCluster")
    assert "error[schema/" in refusal(aimed_overlay(tmp_path, {"patches": [typo]}, wired=True))


HEADER = "apiVersion: rayform.dev/v1alpha1\nkind: RayClusterTemplate\nmetadata: {name: train}\n"
FAULTY = f"# A comment\n{HEADER}spec:\n  image: {IMAGE}\n  head:\n    memory: 512m\n"


def test_findings_have_the_users_file_and_line(tmp_path):
    write(layer(tmp_path / "base", resources=["train.yaml"]), {"train.yaml": FAULTY})
    top = layer(
        tmp_path / "top", resources=["../base"], namePrefix="p-", patches=[{"path": "more.yaml"}]
    )
    write(top, {"more.yaml": f"{HEADER}spec:\n  tolerrations: []\n"})
    for said in (refusal(top), rayform.run("check", top).stdout):
        assert "base/train.yaml:8:5" in said and "8 |     memory: 512m" in said
        assert "top/more.yaml:5:3" in said


def test_check_takes_each_outermost_kustomization_as_a_unit(tmp_path):
    # The base is incomplete alone, and the overlays would clash with each other.
    incomplete = template()
    del incomplete["spec"]["image"]
    layer(tmp_path / "base", [incomplete])
    for name in ("dev", "prod"):
        layer(tmp_path / name, resources=["../base"], patches=[patch(incomplete, image=IMAGE)])
    layer(tmp_path / "unrelated", resources=["https://git.example.com/a/b"])
    others = {
        "chart/Chart.yaml": "name: chart\n",
        "chart/templates/web.yaml": "apiVersion: apps/v1\n{{ if .Values.a }}\n",
        "compose.yaml": "services: {}\n",
        "package.json": "{}",
    }
    assert rayform.check(write(tmp_path, others)) == []

    layer(tmp_path / "forgot", resources=["../base"])
    findings = rayform.check(write(tmp_path, {"loose/train.yaml": FAULTY}))
    assert sorted(path for _, path in places(findings, tmp_path)) == [
        "base/objects.yaml",
        "loose/train.yaml",
    ]


def test_kustomizations_that_include_each_other_fail(tmp_path):
    layer(tmp_path / "a", [template()], resources=["../b"])
    layer(tmp_path / "b", resources=["../a"])
    assert "cycle" in refusal(tmp_path / "a")
    assert "input/kustomize" in {finding.rule for finding in rayform.check(tmp_path)}


def test_kustomize_failure_names_its_file_and_reason(tmp_path):
    said = refusal(write(layer(tmp_path, resources=["a.yaml"]), {"a.yaml": "a: [\n"}))
    assert "not valid YAML" in said and "a.yaml" in said


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"namePrefx": "p-"}, "did you mean `namePrefix`"),
        ({"patches": [{"path": "gone.yaml"}]}, "base/gone.yaml"),
        ({"patches": [patch(template("other"))]}, "RayClusterTemplate other"),
        ({"patches": [json_patch("/a/b", 1, kind="RayClusterTemplate")]}, "path that its target"),
        ({"resources": ["objects.yaml"]}, "same kind, namespace and name"),
    ],
)
def test_kustomize_failure_is_explained(tmp_path, fields, expected):
    layer(tmp_path / "base", [template()], **fields)
    said = refusal(layer(tmp_path / "top", resources=["../base"]))
    assert expected in said and "base/" in said


def test_render_refuses_a_kustomization_further_down(tmp_path):
    layer(tmp_path / "inner", [template()])
    done = rayform.run("render", tmp_path)
    assert (done.returncode, done.stdout) == (2, "") and "inner/kustomization.yaml" in done.stderr


SECRET = resource("Secret", "login", stringData={"password": "hunter2"})
SECRET_TEXT = "apiVersion: v1\nkind: Secret\nmetadata: {name: other}\n"
PASSWORD = {"kind": "Secret", "fieldPath": "stringData.password"}
LEAKS = {
    "literal": ({"secretGenerator": [{"name": "a", "literals": ["hunter2"]}]}, ""),
    "repeated key": ({"secretGenerator": [{"name": "a", "literals": ["a=hunter2"] * 2}]}, ""),
    "literal as a file": ({"secretGenerator": [{"name": "a", "files": ["a=b=hunter2"]}]}, ""),
    "literal as a map": ({"secretGenerator": [{"name": "a", "literals": [{"a": "hunter2"}]}]}, ""),
    "same name": ({"secretGenerator": [{"name": "login", "literals": ["a=hunter2"]}]}, ""),
    "syntax": ({"resources": ["file"]}, f"{SECRET_TEXT}stringData: {{a: hunter2"),
    "alias": ({"resources": ["file"]}, f"{SECRET_TEXT}stringData: {{a: *hunter2}}"),
    "tag": ({"resources": ["file"]}, f"{SECRET_TEXT}stringData: {{a: !!int hunter2}}"),
    "no name": ({"resources": ["file"]}, "apiVersion: v1\nkind: Secret\ndata: {a: hunter2}"),
    "no object": ({"resources": ["file"]}, "hunter2"),
    "twice": ({"resources": ["file"]}, json.dumps(SECRET)),
    "no target": ({"patches": [{"patch": json_patch("/a", "hunter2")["patch"]}]}, ""),
    "no match": ({"patches": [{"path": "file"}]}, f"{SECRET_TEXT}stringData: {{a: hunter2}}"),
    "no patch": ({"patches": [{"patch": "password: hunter2"}]}, ""),
    "no path": ({"patches": [json_patch("/a/b", "hunter2", kind="Secret")]}, ""),
    "unknown field": ({"secretGenerator": [{"name": "a", "hunter2": ""}]}, ""),
    "missing file": ({"secretGenerator": [{"name": "a", "files": ["a=hunter2"]}]}, ""),
    "repeated map key": ({"resources": ["file"]}, f"{SECRET_TEXT}data: {{hunter2: a, hunter2: b}}"),
    "secret path": ({"patches": [json_patch("/data/hunter2/a", "", kind="Secret")]}, ""),
    "selector": ({"patches": [json_patch("/a", "", labelSelector="a=(hunter2")]}, ""),
    "env file": ({"secretGenerator": [{"name": "a", "envs": ["file"]}]}, "hunter2\nhunter2\n"),
    "index": (
        {
            "replacements": [
                {
                    "source": PASSWORD | {"options": {"delimiter": ":", "index": 3}},
                    "targets": [{"select": {"kind": "Secret"}}],
                }
            ]
        },
        "",
    ),
}


@pytest.mark.parametrize("case", LEAKS)
def test_kustomize_failure_shows_no_secret(tmp_path, case):
    fields, text = LEAKS[case]
    said = refusal(write(layer(tmp_path, [template(), SECRET], **fields), {"file": text}))
    assert "input/kustomize" in said
    assert "hunter2" not in said and "aHVudGVyMg" not in said
    assert "/copy/" not in said
