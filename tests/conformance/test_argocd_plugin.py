"""plugin.yaml under Argo CD's own plugin server, called as the repo server calls it."""

import json
import os
import re
import shutil
import subprocess

import pytest

from rig import REPOSITORY, argocd, kustomize, rayform
from rig.kustomize import layer
from rig.layout import (
    IMAGE,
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

UNUSED = template(presets={"unused": {"cpu": 1}})
"""Draws a warning."""
PRIVATE = resource("Secret", "private", stringData={"password": "hunter2"})


@pytest.fixture
def repository(tmp_path):
    return tmp_path / "repository"


def generate(repository, *, path="app", platform=None, **parameters):
    entries = [
        {"name": name, "array" if isinstance(value, list) else "string": value}
        for name, value in parameters.items()
    ]
    env = {}
    if platform:
        write(repository.parent, {"platform.yaml": platform})
        env["RAYFORM_CONFIG"] = str(repository.parent / "platform.yaml")
    app = argocd.application(path=path, namespace="team", plugin={"parameters": entries})
    return argocd.Sidecar(env=env).generate(repository, app)


def generate_without_argocd(directory, source_path):
    return subprocess.run(
        [rayform.binary(), "argocd", "generate"],
        cwd=directory,
        env=os.environ | {"ARGOCD_APP_SOURCE_PATH": source_path},
        capture_output=True,
        encoding="utf-8",
    )


def objects(generated):
    assert not generated.error
    return generated.objects


def failure(generated):
    assert generated.error and not generated.objects
    return generated.error


def test_example(tmp_path):
    example = REPOSITORY / "examples/argocd"
    shutil.copytree(example, tmp_path / "examples/argocd")
    [app] = rayform.load((example / "application.yaml").read_text(encoding="utf-8"))
    built = objects(argocd.Sidecar().generate(tmp_path, app))
    assert built == rayform.render(example / "app", example / "profiles")
    assert names(built) == ["RayCluster/shared"]


@pytest.mark.parametrize("path", ["app", ".", "./app/"])
def test_plain_directory(repository, path):
    files = {
        "app/ray.yaml": [profile(image=IMAGE), template(extends=["standard"]), config()],
        "app/more/account.json": json.dumps(resource("ServiceAccount", "runner")),
        "app/README.md": "Not a manifest.",
    }
    built = objects(generate(write(repository, files), path=path))
    assert names(built) == ["RayCluster/train", "ServiceAccount/runner"]


def test_wired_kustomization_is_built_as_wired(repository):
    layer(repository / "base", [template(jobs={"a": {"entrypoint": "true"}})])
    shutil.copytree(kustomize.COMPONENT, repository / "component")
    wiring = {"components": ["../component"], "transformers": [json.dumps(config())]}
    layer(repository / "wired", resources=["../base"], **wiring)
    app = layer(repository / "app", resources=["../wired"], nameSuffix="-v2")
    assert objects(generate(repository)) == kustomize.build(app)


def test_only_the_manifest_generate_paths_are_sent(repository):
    # Argo CD sends the directory that holds those paths, and still names the whole path.
    layer(repository / "base", [template()])
    layer(repository / "prod", resources=["../base"])
    done = generate_without_argocd(repository / "prod", "apps/team-a/prod")
    assert names(rayform.load(done.stdout)) == ["RayCluster/train"], done.stderr


def test_kustomization_with_a_generated_secret_and_images(repository):
    source = template(envFrom=[{"secretRef": {"name": "login"}}], workers={"a": {"image": IMAGE}})
    layer(repository / "base", [source])
    layer(
        repository / "app",
        resources=["../base"],
        secretGenerator=[{"name": "login", "literals": ["password=hunter2"]}],
        images=[{"name": "rayproject/ray", "newName": "mirror/ray"}],
    )
    built = objects(generate(repository))
    name = one(built, "Secret")["metadata"]["name"]
    assert name.startswith("login-") and list(values(built, "secretRef")) == [{"name": name}] * 2
    assert images(built) == {"mirror/ray:2.58.0-py312"}


@pytest.mark.parametrize("is_kustomized", [False, True])
@pytest.mark.parametrize("shared", ["../profiles", "/profiles/*.yaml"])
def test_paths_bring_shared_profiles(repository, shared, is_kustomized):
    source = template(extends=["standard"])
    write(repository, {"profiles/a.yaml": profile(image=IMAGE), "app/objects.yaml": source})
    if is_kustomized:
        layer(repository / "app", [source], namespace="team")
    assert names(objects(generate(repository, paths=[shared]))) == ["RayCluster/train"]


def test_kustomization_in_paths_keeps_its_profiles_to_itself(repository):
    layer(repository / "profiles", [profile(image=IMAGE)])
    write(repository, {"app/a.yaml": template(extends=["standard"])})
    assert "no RayProfile `standard`" in failure(generate(repository, paths=["/profiles"]))
    assert objects(generate(repository, paths=["/profiles/objects.yaml"]))


def test_destination_namespace_picks_profiles_and_finds_clashes(repository):
    def within(namespace, obj):
        return obj | {"metadata": obj["metadata"] | {"namespace": namespace}}

    profiles = [within(n, profile(image=IMAGE, serviceAccountName=n)) for n in ("team", "other")]
    write(repository, {"app/a.yaml": [*profiles, template(extends=["standard"])]})
    assert list(values(objects(generate(repository)), "serviceAccountName")) == ["team"]
    write(repository, {"app/b.yaml": within("team", template())})
    assert "gitops/duplicate" in failure(generate(repository))


def test_config_parameter(repository):
    write(repository, {"app/a.yaml": template(), "c.yaml": config(policy={"requireQueue": True})})
    assert "error[policy/" in failure(generate(repository, config="/c.yaml"))


def test_warning_reaches_the_user_only_with_fail_on(repository):
    generated = generate(write(repository, {"app/a.yaml": UNUSED}))
    assert objects(generated) and "warning[template/" in generated.log
    assert "warning[template/" in failure(generate(repository, failOn="warning"))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"failon": "warning"}, "did you mean `failOn`"),
        ({"failOn": "never"}, "`error` or `warning`"),
        ({"paths": ["../missing"]}, "cannot read ../missing"),
    ],
)
def test_wrong_parameter_fails(repository, parameters, message):
    write(repository, {"app/a.yaml": template()})
    assert message in failure(generate(repository, **parameters))


def test_parameters_are_announced(repository):
    write(repository, {"app/a.yaml": template()})
    announced = argocd.Sidecar().announce(repository, argocd.application(path="app"))
    assert [entry["name"] for entry in announced] == ["paths", "config", "failOn"]


@pytest.mark.parametrize("is_kustomized", [False, True])
def test_repository_cannot_loosen_the_platforms_config(repository, is_kustomized):
    source = template(workers={"old": {"image": "rayproject/ray:2.46.0-py312"}})
    rule = "runtime/image-version-mismatch"
    source["metadata"]["annotations"] = {"rayform.dev/ignore": f"{rule}, policy"}
    lax = config(rules={rule: "ignore"}, policy={"allowedImages": ["*"]})
    write(repository, {"app/objects.yaml": source, "lax.yaml": lax})
    if is_kustomized:
        write(layer(repository / "app", [source], transformers=["lax.yaml"]), {"lax.yaml": lax})
    parameters = {} if is_kustomized else {"config": "/lax.yaml"}
    assert objects(generate(repository, **parameters))

    platform = config(rules={rule: "error"}, policy={"allowedImages": ["mirror/*"]})
    said = failure(generate(repository, platform=platform, **parameters))
    assert f"error[{rule}]" in said and "error[policy/" in said


def test_application_cannot_lower_the_platforms_threshold(repository):
    write(repository, {"app/a.yaml": UNUSED})
    said = failure(generate(repository, platform=config(failOn="warning"), failOn="error"))
    assert "warning[template/" in said


def test_failure_reaches_the_caller_with_its_place(repository):
    text = (REPOSITORY / "examples/failing/template.yaml").read_text(encoding="utf-8")
    said = failure(generate(write(repository, {"app/ray.yaml": text})))
    assert "did you mean `tolerations`" in said and "ray.yaml:8:3" in said


def test_directory_without_objects_fails_instead_of_pruning(repository):
    assert "found no Kubernetes object" in failure(generate(write(repository, {"app/a.yaml": ""})))


@pytest.fixture
def outside(tmp_path):
    """A directory that the sidecar can read and the repository does not hold."""
    return layer(tmp_path / "outside", [PRIVATE])


@pytest.mark.parametrize(
    ("name", "ending"), [("paths", ""), ("paths", "/*.yaml"), ("config", "/objects.yaml")]
)
def test_no_parameter_leaves_the_repository(repository, outside, name, ending):
    write(repository, {"app/a.yaml": template()})
    said = failure(generate(repository, **{name: f"{'../' * 20}{outside}{ending}"}))
    assert "lies outside the repository" in said and "hunter2" not in said


def test_no_kustomization_leaves_the_repository(repository, outside):
    layer(repository / "app", resources=[f"{'../' * 20}{outside}", str(outside / "objects.yaml")])
    assert failure(generate(repository)).count("lies outside the repository") >= 2


LINKS = {
    "file": ("app/link.yaml", "objects.yaml", None),
    "directory": ("app/link", ".", None),
    "base": ("app/link", ".", {"resources": ["link"]}),
    "generator": (
        "app/link",
        "objects.yaml",
        {"configMapGenerator": [{"name": "a", "files": ["link"]}]},
    ),
    "kustomization": ("app/kustomization.yaml", "objects.yaml", None),
}


@pytest.mark.parametrize("case", LINKS)
def test_no_link_leaves_the_repository(repository, outside, case):
    link, target, kustomization = LINKS[case]
    write(repository, {"app/objects.yaml": template()})
    if kustomization:
        layer(repository / "app", [template()], **kustomization)
    (repository / link).symlink_to(outside / target)
    # Argo CD refuses such a link itself unless told otherwise, so the command is run directly.
    done = generate_without_argocd(repository / "app", "app")
    assert done.returncode != 0 and done.stdout == ""
    assert re.search("outside the repository|leads out", done.stderr)
    assert "hunter2" not in done.stderr


def test_link_within_the_repository_is_followed(repository):
    files = {"app/a.yaml": template(extends=["standard"]), "common/a.yaml": profile(image=IMAGE)}
    (write(repository, files) / "app/profiles").symlink_to("../common")
    assert names(objects(generate(repository))) == ["RayCluster/train"]


def test_other_applications_are_not_captured(repository):
    write(repository, {"plain/a.yaml": template()})
    layer(repository / "kustomized", [template()])
    for path, tool in {"plain": "Directory", "kustomized": "Kustomize"}.items():
        app = argocd.application(path=path)
        del app["spec"]["source"]["plugin"]
        assert argocd.Sidecar().discover(repository, app) == tool


def test_component_adds_the_sidecar_to_the_repo_server(tmp_path):
    components = kustomize.component(tmp_path, argocd.SHIPPED / "sidecar")
    own = [{"name": "rayform-argocd", "newName": "registry.example.com/sidecar", "newTag": "1"}]
    layer(tmp_path, argocd.installation(), components=components, images=own, namespace="argocd")
    built = kustomize.build(tmp_path)
    pod = one(built, "Deployment")["spec"]["template"]["spec"]
    server, sidecar = pod["containers"]
    assert (
        server
        == one(argocd.installation(), "Deployment")["spec"]["template"]["spec"]["containers"][0]
    )
    assert sidecar["image"] == "registry.example.com/sidecar:1"
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    assert {mount["name"] for mount in sidecar["volumeMounts"]} <= volumes.keys()

    platform = one(built, "ConfigMap", volumes["rayform-platform"]["configMap"]["name"])
    write(tmp_path, {"repository/app/a.yaml": template()})
    assert objects(generate(tmp_path / "repository", platform=platform["data"]["config.yaml"]))
