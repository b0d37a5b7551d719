"""`check` builds a kustomization whose objects and templates have placeholders."""

import json
import os
import subprocess
from pathlib import Path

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
