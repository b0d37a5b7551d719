"""rayform reads the unusual texts that the real kubectl reads, and gives it the same objects."""

import json
import subprocess

import pytest

from rig import REPOSITORY, rayform, tool

FIXTURE = REPOSITORY / "tests/cli/fixtures/kubectl-forms.yaml"
[FORMS] = rayform.load(FIXTURE.read_text(encoding="utf-8"))


def with_objects(form):
    for name in "ab":
        obj = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}
        block = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n"
        form = form.replace(f"JSON({name})", json.dumps(obj)).replace(f"YAML({name})", block)
    return form


def read_by_kubectl(text):
    command = [tool("kubectl"), "label", "--local", "-f-", "read=yes", "-ojsonpath={@}{'\\n'}"]
    done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_render_gives_what_kubectl_reads(form):
    text = with_objects(form)
    expected = read_by_kubectl(text)
    assert [obj["metadata"]["name"] for obj in expected] == ["a", "b"]
    assert read_by_kubectl(rayform.run_on("render", text).stdout) == expected
