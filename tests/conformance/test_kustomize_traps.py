"""Edits that kustomize lets pass without effect, under rayform and under kustomize."""

import json
import re
import shutil

import pytest

from rig import kustomize, rayform
from rig.kustomize import json_patch, layer, patch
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

MIRROR = {"name": "rayproject/ray", "newName": "mirror/ray"}
MIRRORED = "mirror/ray:2.58.0-py312"
SETTINGS = [{"name": "settings", "literals": ["A=1"]}]
USES_SETTINGS = template(envFrom=[{"configMapRef": {"name": "settings"}}])
WITH_JOB = template(jobs={"warm": {"entrypoint": "python a.py"}})
EXEC = as_function(config(), exec={"path": "rayform"})


def bare(directory, objects=(), **fields):
    """A kustomization that runs rayform without the Component."""
    fields["transformers"] = ["rayform.yaml", *fields.get("transformers", [])]
    return write(layer(directory, objects, **fields), {"rayform.yaml": config()})


def errors(directory, rule):
    """The messages of a check that must find only this rule. `render` must fail too."""
    findings = [finding for finding in rayform.check(directory) if finding.severity == "error"]
    assert {finding.rule for finding in findings} == {rule}
    done = rayform.run("render", directory)
    assert (done.returncode, done.stdout) == (1, "")
    return "\n".join(finding.message for finding in findings)


def fails_everywhere(directory, rule):
    """Like `errors`, and the plugin and the exec function must fail kustomize's own build."""
    messages = errors(directory, rule)
    for program in ("kustomize", "kubectl"):
        done = kustomize.run(directory, kustomize.PLUGINS, program=program)
        assert (done.returncode, done.stdout) == (1, "") and rule in done.stderr

    write(directory, {"rayform.yaml": EXEC})
    done = kustomize.run(directory, kustomize.PLUGINS, "--enable-exec", installed=False)
    assert (done.returncode, done.stdout) == (1, "") and rule in done.stderr
    write(directory, {"rayform.yaml": config()})
    return messages


def same_as_kustomize(directory):
    built = kustomize.run(directory, kustomize.PLUGINS)
    rendered = rayform.run("render", directory)
    assert (built.returncode, rendered.returncode) == (0, 0), built.stderr + rendered.stderr
    assert rendered.stdout == built.stdout
    return rayform.load(built.stdout)


def test_a_claim_template_is_counted_and_followed_under_a_prefix(tmp_path):
    request = {"name": "gpus", "exactly": {"deviceClassName": "gpu.nvidia.com", "count": 2}}
    spec = {"spec": {"devices": {"requests": [request]}}}
    claim = resource("ResourceClaimTemplate", "gpus", "resource.k8s.io/v1", spec=spec)
    claiming = template(
        pod={"resourceClaims": [{"name": "c", "resourceClaimTemplateName": "gpus"}]},
        container={"resources": {"claims": [{"name": "c"}]}},
    )
    objects = kustomize.build(
        kustomize.layer(tmp_path, [claim, claiming], wired=True, namePrefix="p-")
    )

    assert list(values(objects, "resourceClaimTemplateName")) == ["p-gpus"]
    assert list(values(objects, "num-gpus")) == ["2"]


def test_forgotten_component_loses_a_hash(tmp_path):
    bare(tmp_path, [USES_SETTINGS], configMapGenerator=SETTINGS)
    said = fails_everywhere(tmp_path, "input/stale-reference")
    assert "`settings`" in said and "Component" in said
    [finding] = rayform.check(tmp_path)
    assert finding.result["field"]["path"] == "spec.envFrom[0].configMapRef.name"


@pytest.mark.parametrize(
    ("kind", "spec"),
    [
        ("ServiceAccount", {"serviceAccountName": "own"}),
        ("Secret", {"workers": {"a": {"imagePullSecrets": ["own"]}}}),
        (
            "PersistentVolumeClaim",
            {"volumes": {"a": {"mountPath": "/a", "persistentVolumeClaim": {"claimName": "own"}}}},
        ),
    ],
)
def test_forgotten_component_loses_a_prefix(tmp_path, kind, spec):
    objects = [profile(image=IMAGE, **spec), template(extends=["standard"]), resource(kind, "own")]
    fails_everywhere(bare(tmp_path / "here", objects, namePrefix="p-"), "input/stale-reference")

    same_as_kustomize(bare(tmp_path / "base", objects))
    above = layer(tmp_path / "above", resources=["../base"], nameSuffix="-s")
    assert f"{kind} `own`" in errors(above, "input/stale-reference")


def test_overlay_renames_what_a_wired_base_refers_to(tmp_path):
    bare(tmp_path / "files", [template(jobs={"a": {"entrypoint": "true", "files": {"a": "b"}}})])
    errors(layer(tmp_path / "a", resources=["../files"], namePrefix="p-"), "input/stale-reference")

    bare(tmp_path / "base", [USES_SETTINGS])
    top = layer(tmp_path / "b", resources=["../base"], configMapGenerator=SETTINGS)
    errors(top, "input/stale-reference")
    component = kustomize.component(top)
    layer(top, resources=["../base"], configMapGenerator=SETTINGS, components=component)
    same_as_kustomize(top)


def test_component_may_be_listed_above_the_layer_that_runs_rayform(tmp_path):
    bare(tmp_path / "base", [USES_SETTINGS], configMapGenerator=SETTINGS)
    top = layer(tmp_path / "top", resources=["../base"])
    assert "input/stale-reference" in kustomize.run(top, kustomize.PLUGINS).stderr

    built = same_as_kustomize(
        layer(top, resources=["../base"], components=kustomize.component(top))
    )
    assert set(references(built)) >= {f"ConfigMap/{one(built, 'ConfigMap')['metadata']['name']}"}


def test_forgotten_component_is_found_in_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(bare(tmp_path, [USES_SETTINGS], configMapGenerator=SETTINGS))
    # The flag takes the directory's place, so that kustomize is given none.
    assert "input/stale-reference" in kustomize.run(kustomize.PLUGINS).stderr


def test_component_is_not_needed_where_no_reference_is_renamed(tmp_path):
    unhashed = [SETTINGS[0] | {"options": {"disableNameSuffixHash": True}}]
    same_as_kustomize(bare(tmp_path / "a", [USES_SETTINGS], configMapGenerator=unhashed))
    same_as_kustomize(bare(tmp_path / "b", [USES_SETTINGS], namePrefix="p-"))
    other = [{"name": "settings", "namespace": "other", "literals": ["A=1"]}]
    same_as_kustomize(bare(tmp_path / "c", [USES_SETTINGS], configMapGenerator=other))


def test_images_entry_in_a_base_without_the_component(tmp_path):
    layer(tmp_path / "base", [template()], images=[MIRROR])
    top = layer(tmp_path / "top", resources=["../base"], wired=True)
    assert "Component" in fails_everywhere(top, "input/missed-image")

    component = kustomize.component(tmp_path / "base")
    layer(tmp_path / "base", [template()], images=[MIRROR], components=component)
    assert images(same_as_kustomize(top)) == {MIRRORED}


@pytest.mark.parametrize(
    "spec",
    [
        {"workers": {"g": {"image": IMAGE}}},
        {"presets": {"p": {"image": IMAGE}}, "workers": {"g": {"use": ["p"]}}},
        {"jobs": {"j": {"entrypoint": "true", "submitter": {"container": {"image": IMAGE}}}}},
    ],
    ids=["group", "preset", "submitter"],
)
def test_images_entry_misses_a_named_field_until_the_advice_is_followed(tmp_path, spec):
    layer(tmp_path, [template(**spec)], wired=True, images=[MIRROR])
    [advice] = re.findall(r"`(images: .*?)`", fails_everywhere(tmp_path, "input/missed-image"))

    layer(tmp_path, [template(**spec)], wired=True, images=[MIRROR], configurations=["more.yaml"])
    assert images(same_as_kustomize(write(tmp_path, {"more.yaml": advice}))) == {MIRRORED}


def test_images_entry_misses_the_autoscaler_of_a_wired_base(tmp_path):
    bare(tmp_path / "base", [template(autoscaler={"enabled": True, "image": IMAGE})])
    top = layer(tmp_path / "top", resources=["../base"], images=[MIRROR])
    assert "autoscalerOptions.image" in errors(top, "input/missed-image")


def test_images_entry_that_something_later_overrules_is_no_miss(tmp_path):
    layer(tmp_path / "base", [template()], images=[{"name": "rayproject/ray", "newTag": "2.50.0"}])
    retag = [{"name": "rayproject/ray", "newTag": "2.58.0"}]
    same_as_kustomize(layer(tmp_path / "a", resources=["../base"], wired=True, images=retag))
    pin = [patch(template(), image="rayproject/ray:2.57.0")]
    same_as_kustomize(layer(tmp_path / "b", resources=["../base"], wired=True, patches=pin))


def test_wired_base_is_expanded_where_it_is_wired(tmp_path):
    bare(tmp_path / "base", [WITH_JOB])
    top = layer(tmp_path / "top", resources=["../base"], nameSuffix="-v2")
    assert names(same_as_kustomize(top)) == ["RayCluster/train-v2", "RayJob/train-warm-v2"]
    assert [finding.rule for finding in rayform.check(top)] == ["input/renamed-object"]

    suspend = [json_patch("/spec/suspend", True, name="train")]
    by_name = layer(tmp_path / "byname", resources=["../base"], patches=suspend)
    assert one(same_as_kustomize(by_name), "RayCluster")["spec"]["suspend"] is True


def test_overlay_labels_the_pods_of_a_wired_base(tmp_path):
    bare(tmp_path / "base", [WITH_JOB])
    pods = {"kind": "RayCluster", "path": "spec/headGroupSpec/template/metadata/labels"}
    top = layer(
        tmp_path / "top", resources=["../base"], commonLabels={"team": "a"}, configurations=["c"]
    )
    built = same_as_kustomize(write(top, {"c": {"commonLabels": [pods | {"create": True}]}}))
    assert list(values(one(built, "RayCluster")["spec"], "team")) == ["a"]


def test_patch_of_an_output_in_the_layer_that_runs_rayform(tmp_path):
    early = [json_patch("/spec/suspend", True, kind="RayCluster")]
    fails_everywhere(layer(tmp_path, [template()], wired=True, patches=early), "input/missed-patch")


def test_patch_of_a_template_above_the_layer_that_runs_rayform(tmp_path):
    layer(tmp_path / "base", [template()], wired=True)
    layer(tmp_path / "middle", resources=["../base"], namePrefix="p-")
    late = [json_patch("/spec/mode", "Job", kind="RayClusterTemplate", name="p-train")]
    errors(layer(tmp_path / "top", resources=["../middle"], patches=late), "input/missed-patch")


def test_patch_of_no_template_is_a_warning(tmp_path):
    typo = [json_patch("/spec/mode", "Job", kind="RayClusterTemplate", name="trian")]
    [finding] = rayform.check(layer(tmp_path, [template()], wired=True, patches=typo))
    assert (finding.rule, finding.severity) == ("input/unused-patch", "warning")


TARGETS = [
    *({"kind": kind} for kind in ["Ray(Job|Cluster)", "RayJ", "RayService", "Ray.ob"]),
    *({"kind": "RayJob", "name": name} for name in ["train-warm", "p-train-warm", "p-.*", "warm"]),
    *({"kind": "RayJob", "namespace": namespace} for namespace in ["default", "team", "other"]),
    *({"group": "ray.io", "version": version} for version in ["v1", "v2"]),
    *({"kind": "RayJob", "annotationSelector": text} for text in ["note=a", "note!=a"]),
    *(
        {"kind": "RayJob", "labelSelector": text}
        for text in [
            *["tier", "!tier", "tier=1", "tier==2", "tier != 1", "absent!=1", "tier>0", "tier<1"],
            *["tier in (1, 2)", "tier notin (1,2)", "absent notin (1)", "tier in (1,2),!tier"],
        ]
    ),
]


@pytest.mark.parametrize("target", TARGETS, ids=json.dumps)
def test_early_patch_is_an_error_exactly_if_it_would_hit_when_late(tmp_path, target):
    edits = {"namePrefix": "p-", "namespace": "team", "commonAnnotations": {"note": "a"}}
    edits["labels"] = [{"pairs": {"tier": "1"}}]
    marks = [json_patch("/metadata/finalizers", ["example.com/hit"], **target)]

    layer(tmp_path / "wired", [WITH_JOB], wired=True, **edits)
    late = kustomize.build(layer(tmp_path / "late", resources=["../wired"], patches=marks))
    layer(tmp_path / "plain", [WITH_JOB], **edits)
    early = layer(tmp_path / "early", resources=["../plain"], wired=True, patches=marks)

    rules = {finding.rule for finding in rayform.check(early)}
    assert rules == ({"input/missed-patch"} if list(values(late, "finalizers")) else set())


GPUS = {"gpu": 8, "cpu": 8, "memory": "64Gi", "replicas": 4}
INHERITED = profile(image=IMAGE, env={"DEBUG": "1"}, workers={"gpu": GPUS})
NULLS = {
    "group": ({}, {"workers": {"gpu": None}}),
    "overridden group": ({"workers": {"gpu": {"replicas": 1}}}, {"workers": {"gpu": None}}),
    "directive": ({"workers": {"cpu": {}}}, {"workers": {"gpu": {"$patch": "delete"}}}),
    "variable": ({"env": {"OWN": "1"}}, {"env": {"DEBUG": None}}),
    "setting": ({"workers": {"gpu": {"cpu": 2}}}, {"workers": {"gpu": {"gpu": None}}}),
}


@pytest.mark.parametrize("case", NULLS)
def test_swallowed_null_shows_a_spelling_that_works(tmp_path, case):
    own, removal = NULLS[case]
    objects = [INHERITED, template(extends=["standard"], **own)]
    changes = [patch(template(), **removal)]
    errors(layer(tmp_path / "wrapped", objects, patches=changes), "input/swallowed-null")
    wired = layer(tmp_path / "wired", objects, wired=True, patches=changes)
    said = fails_everywhere(wired, "input/swallowed-null")

    [(target, operation)] = re.findall(r"`target: (.*?)` and `(.*?)`", said)
    advice = {"target": rayform.load(target)[0], "patch": operation}
    built = same_as_kustomize(layer(wired, objects, wired=True, patches=[*changes, advice]))
    assert ("DEBUG" if case == "variable" else 'nvidia.com/gpu": ') not in json.dumps(built)


def test_null_that_does_its_work_is_no_error(tmp_path):
    own = {"env": {"OWN": "1"}, "workers": {"cpu": {}, "gpu": {"replicas": 1}}}
    removal = {
        "env": {"OWN": None, "NONE": None},
        "workers": {"cpu": None, "gpu": {"replicas": None}},
    }
    objects = [INHERITED, template(extends=["standard"], **own)]
    built = same_as_kustomize(
        layer(tmp_path, objects, wired=True, patches=[patch(template(), **removal)])
    )
    assert list(values(built, "replicas")) == [4] and "OWN" not in json.dumps(built)


def test_null_in_a_runtime_environment_has_nothing_to_remove(tmp_path):
    source = template(jobs={"a": {"entrypoint": "true", "runtimeEnv": {"env_vars": {"A": "1"}}}})
    removal = patch(template(), jobs={"a": {"runtimeEnv": {"config": None}}})
    same_as_kustomize(layer(tmp_path, [source], wired=True, patches=[removal]))


def test_merge_patch_drops_an_empty_value_of_the_template(tmp_path):
    text = """\
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata: {name: train}
spec:
  extends: [standard]
  workers:
    gpu:
"""
    write(tmp_path, {"train.yaml": text})
    same_as_kustomize(layer(tmp_path, [INHERITED], resources=["train.yaml"], wired=True))
    other = [patch(template(), env={"A": "1"})]
    layer(tmp_path, [INHERITED], resources=["train.yaml"], wired=True, patches=other)
    assert "write out `null`" in fails_everywhere(tmp_path, "input/swallowed-null")


@pytest.mark.parametrize("fields", [{}, {"namePrefix": "p-", "namespace": "team"}])
def test_piped_build_with_a_lost_hash_is_refused(tmp_path, fields):
    layer(tmp_path, [USES_SETTINGS], configMapGenerator=SETTINGS, **fields)
    done = rayform.run("render", "-", stdin=kustomize.run(tmp_path).stdout)
    assert (done.returncode, done.stdout) == (1, "") and "input/stale-reference" in done.stderr

    built = rayform.render(tmp_path)
    assert (
        next(values(built, "configMapRef"))["name"] == one(built, "ConfigMap")["metadata"]["name"]
    )


def test_exec_function_without_the_guard_is_a_warning(tmp_path):
    write(layer(tmp_path, [template()], wired=True), {"rayform.yaml": EXEC})
    [finding] = rayform.check(tmp_path)
    assert (finding.rule, finding.severity) == ("input/skippable-function", "warning")
    assert rayform.check(write(tmp_path, {"rayform.yaml": [EXEC, kustomize.GUARD]})) == []


@pytest.mark.parametrize("added", [template("late"), profile()], ids=["template", "profile"])
def test_object_added_above_the_wiring_is_refused(tmp_path, added):
    layer(tmp_path / "base", [template()], wired=True)
    errors(layer(tmp_path / "top", [added], resources=["../base"]), "input/unexpanded")


def test_function_annotation_that_names_no_program_is_refused(tmp_path):
    write(layer(tmp_path, [template()], wired=True), {"rayform.yaml": as_function(config())})
    assert names(kustomize.build(tmp_path)) == ["RayClusterTemplate/train"]
    errors(tmp_path, "input/kustomize")


def test_each_wired_base_is_judged_by_its_own_config(tmp_path):
    strict = config(policy={"allowedImages": ["mirror/*"]})
    layer(tmp_path / "a", [template("a", image=MIRRORED)], wired=True)
    write(tmp_path / "a", {"rayform.yaml": strict})
    write(
        layer(tmp_path / "b", [template("b")], wired=True), {"rayform.yaml": config(failOn="error")}
    )
    same_as_kustomize(layer(tmp_path / "top", resources=["../a", "../b"], namePrefix="p-"))

    back = [{"name": "mirror/ray", "newName": "other/ray"}]
    top = layer(tmp_path / "top", resources=["../a", "../b"], namePrefix="p-", images=back)
    found = {(f.group, f.result["resourceRef"]["name"]) for f in rayform.check(top)}
    assert found == {("policy", "p-a")}


def test_other_objects_keep_kustomizes_bytes(tmp_path):
    texts = ["a\n\n\n", "a\n---\nb\n", "on", "é" + " long" * 60]
    others = [resource("Other", f"o{n}", "example.com/v1", z=text) for n, text in enumerate(texts)]
    same_as_kustomize(layer(tmp_path, [template(), *others], wired=True))


def test_build_metadata_of_a_wrapped_kustomization_is_kustomizes(tmp_path):
    options = ["originAnnotations", "transformerAnnotations"]
    objects = [template(), resource("ServiceAccount", "runner")]
    old = layer(tmp_path / "old", objects, namespace="a", buildMetadata=options)
    new = shutil.copytree(old, tmp_path / "deeper/new")
    assert rayform.run("render", old).stdout == rayform.run("render", new).stdout

    plain, rendered = kustomize.build(old), rayform.render(old)
    assert one(rendered, "ServiceAccount") == one(plain, "ServiceAccount")
    annotations = one(plain, "RayClusterTemplate")["metadata"]["annotations"]
    assert len(annotations) == 2
    assert one(rendered, "RayCluster")["metadata"]["annotations"].items() >= annotations.items()


def test_diff_shows_the_change_that_mends_a_trap(tmp_path):
    old = bare(tmp_path / "old", [USES_SETTINGS], configMapGenerator=SETTINGS)
    new = layer(tmp_path / "new", [USES_SETTINGS], configMapGenerator=SETTINGS, wired=True)
    done = rayform.run("diff", old, new)
    assert done.returncode == 0 and "RayCluster" in done.stdout
