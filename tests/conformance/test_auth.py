"""Ray 2.61 wants a token. Each choice of `auth`, and none at all, with the real `ray start`."""

import secrets
import urllib.error

import pytest

import rig.ray
from rig import rayform
from rig.layout import template, values

RAY = rig.ray.Ray("python-new-ray")
IMAGE = "rayproject/ray:2.61.0-py312"


def objects(auth):
    return rayform.render(template(image=IMAGE, auth=auth, jobs={"a": {"entrypoint": "echo ran"}}))


def without_variables(obj):
    for container in (each for found in values(obj, "containers") for each in found):
        container.pop("env", None)
    return obj


def test_the_ray_is_the_one_that_the_image_names():
    assert f":{RAY.version()}-" in IMAGE


@pytest.mark.parametrize("release", ["1.7.3", "1.8.0"])
def test_with_a_token_jobs_run_and_strangers_are_refused(judges_of, release):
    oracle = judges_of(release).oracle
    cluster, job = objects("token")
    token = {"RAY_AUTH_TOKEN": secrets.token_hex(16)}

    with RAY.head(oracle.build(cluster).head, token, defaults={}) as head:
        assert head.submit(oracle.build(job, cluster=cluster).submitter).status == "SUCCEEDED"
        with pytest.raises(urllib.error.HTTPError, match="401"):
            head.get("/api/jobs/", with_token=False)


def test_without_authentication_jobs_run_under_an_operator_that_sets_nothing(judges_of):
    oracle = judges_of("1.7.3").oracle
    cluster, job = objects("none")

    with RAY.head(oracle.build(cluster).head, defaults={}) as head:
        assert head.submit(oracle.build(job, cluster=cluster).submitter).status == "SUCCEEDED"

        # Ray's clients want a token too, unless they have the variable themselves.
        untold = head.submit(oracle.build(without_variables(job), cluster=cluster).submitter)
        assert untold.status is None
        assert "token" in untold.submitter.stderr
        # This is the autoscaler's first step.
        assert head.run("health-check", env=rig.ray.NO_AUTH).returncode == 0
        assert head.run("health-check", env={}).returncode != 0


def test_without_a_choice_the_head_aborts_before_kuberay_1_8(judges_of):
    undecided = without_variables(objects("none")[0])

    def errors(release):
        with rayform.configured(kuberayVersion=release) as config:
            return [finding.rule for finding in rayform.check(undecided, config)]

    assert errors("1.7.3") == ["runtime/auth"]
    pod = judges_of("1.7.3").oracle.build(undecided).head
    with pytest.raises(RuntimeError, match="no authentication token"), RAY.head(pod, defaults={}):
        pass

    assert errors("1.8.0") == []
    with RAY.head(judges_of("1.8.0").oracle.build(undecided).head, defaults={}) as head:
        assert head.get("/api/jobs/") == []
