"""`check` builds a kustomization whose objects and templates have placeholders."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from rig import rayform, tool

TEMPLATES = """\
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: train-${STAGE}
spec:
  image: ${REPOSITORY}:2.58.0
  head: {memory: "${MEMORY}"}
  workers:
    gpu:
      gpu: "{{ gpus }}"
      replicas: {min: 2, max: $MOST}
  jobs:
    report: {entrypoint: python $HOME/report.py}
---
apiVersion: rayform.dev/v1alpha1
kind: RayClusterTemplate
metadata:
  name: heir
spec:
  extends: [$BASE]
"""

CLUSTER = """\
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: plain
spec:
  headGroupSpec:
    rayStartParams: {}
    template:
      spec:
        containers:
        - name: head
          image: $IMAGE
          resources:
            limits:
              cpu: ${CPU}
              memory: 512m
"""


def test_each_file_draws_one_warning_and_the_rest_is_checked(tmp_path):
    (tmp_path / "templates.yaml").write_text(TEMPLATES)
    (tmp_path / "cluster.yaml").write_text(CLUSTER)
    (tmp_path / "kustomization.yaml").write_text(
        "namePrefix: dev-\nresources: [templates.yaml, cluster.yaml]\n"
    )

    done = subprocess.run(
        [rayform.binary(), "check", "--format=json", "."],
        cwd=tmp_path,
        env=os.environ | {"PATH": str(Path(tool("kustomize")).parent)},
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )

    found = [
        (result["file"]["path"], int(result["tags"]["line"]), result["tags"]["rule"])
        for result in json.loads(done.stdout)
    ]
    assert sorted(found) == [
        ("cluster.yaml", 12, "input/placeholder"),
        ("cluster.yaml", 16, "runtime/memory-unit"),
        ("templates.yaml", 4, "input/placeholder"),
    ]
    assert done.returncode == 1


PLAIN = CLUSTER.replace("$IMAGE", "rayproject/ray:2.58.0").replace("${CPU}", "1")
LISTING = "resources: [c.yaml]\n"
UNIT = "runtime/memory-unit"
CPU = "/spec/headGroupSpec/template/spec/containers/0/resources/limits/cpu"


def run(directory, files, *arguments):
    for name, text in files.items():
        (directory / name).write_text(text)
    return subprocess.run(
        [rayform.binary(), *arguments, "."],
        cwd=directory,
        env=os.environ | {"PATH": str(Path(tool("kustomize")).parent)},
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )


def check(directory, files):
    return json.loads(run(directory, files, "check", "--format=json").stdout)


def rules(results):
    return sorted(result["tags"]["rule"] for result in results)


@pytest.mark.parametrize(
    "files",
    [
        {"c.yaml": PLAIN.replace("name: plain", "name: {{ .Id }}")},
        {"c.yaml": PLAIN.replace("cpu: 1", "cpu: {{ n | default('2') }}")},
        {"c.yaml": PLAIN.replace("cpu: 1", "cpu: <%= n %>").replace("\n", "\r\n")},
        {"kustomization.yaml": LISTING + "namespace: {{ ns }}\n"},
        {"kustomization.yaml": LISTING + "labels: [{pairs: {a: ${A}}}]\n"},
        {
            "kustomization.yaml": LISTING
            + "replicas: [{name: web, count: ${N}}]\n"
            + "patches:\n- target: {kind: RayCluster}\n  patch: |-\n"
            + "    - {op: replace, path: "
            + CPU
            + ", value: {{ n }}}\n"
        },
        {
            "kustomization.yaml": LISTING + "patches: [{path: p.yaml, target: {kind: RayCluster}}]",
            "p.yaml": "- op: replace\n  path: " + CPU + "\n  value: {{ n }}\n",
        },
    ],
)
def test_a_fault_is_found_beside_an_unquoted_placeholder(tmp_path, files):
    files = {"kustomization.yaml": LISTING, "c.yaml": PLAIN} | files
    assert rules(check(tmp_path, files)) == ["input/placeholder", UNIT]


def test_a_line_is_shown_as_it_was_written(tmp_path):
    line = "            limits: {cpu: {{ n }}, memory: 512m}"
    cluster = PLAIN[: PLAIN.index("            limits:")] + line + "\n"

    done = run(tmp_path, {"kustomization.yaml": LISTING, "c.yaml": cluster}, "check")

    assert f"c.yaml:14:{line.index('memory') + 1}" in done.stdout
    assert line.strip() in done.stdout


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"kustomization.yaml": LISTING + "{% if x %}\nnamespace: a\n{% endif %}\n"},
            ["input/unchecked", UNIT],
        ),
        (
            {
                "kustomization.yaml": "resources: [c.yaml, t.yaml]\n",
                "t.yaml": "{% if x %}\n" + PLAIN + "{% endif %}\n",
            },
            ["input/unchecked", UNIT],
        ),
        ({"kustomization.yaml": LISTING + "images: {{ images }}\n"}, ["input/unchecked"]),
    ],
)
def test_what_kustomize_cannot_carry_is_unchecked(tmp_path, files, expected):
    assert rules(check(tmp_path, {"c.yaml": PLAIN} | files)) == expected


def test_a_shells_variable_excuses_no_broken_kustomization(tmp_path):
    files = {
        "kustomization.yaml": LISTING + "images: 3\n",
        "c.yaml": PLAIN + "          args: [echo $HOME]\n",
    }
    assert rules(check(tmp_path, files)) == ["input/kustomize"]


def test_render_refuses_an_unquoted_placeholder(tmp_path):
    files = {
        "kustomization.yaml": LISTING + "namespace: {{ ns }}\n",
        "c.yaml": PLAIN.replace("512m", "4Gi"),
    }
    done = run(tmp_path, files, "render")
    assert (done.returncode, done.stdout) == (1, "")
