//! `rayform import`. The conformance suite runs it on KubeRay's samples and the SDK's objects.

use serde_json::{Value, json};

use crate::support::{IMAGE, Run, directory, documents, run, run_in, strings_at, template, yaml};

fn import(text: &str) -> Run {
    let run = run(&["import", "-"], text);
    assert_eq!(run.code, 0, "{}", run.stderr);
    run
}

fn spec(text: &str) -> Value {
    yaml(&import(text).stdout)["spec"].clone()
}

/// A cluster spec with a lone head. `container` is the inside of a flow map.
fn cluster(container: &str) -> String {
    format!(
        "headGroupSpec: {{template: {{spec: {{containers: [{{name: ray-head, image: '{IMAGE}', {container}}}]}}}}}}"
    )
}

fn object(kind: &str, spec: &str) -> String {
    format!("apiVersion: ray.io/v1\nkind: {kind}\nmetadata: {{name: t}}\nspec: {{{spec}}}\n")
}

fn job(fields: &str) -> String {
    object(
        "RayJob",
        &format!("rayClusterSpec: {{{}}}, {fields}", cluster("")),
    )
}

fn service(container: &str) -> String {
    let config = "serveConfigV2: 'applications: [{name: a, import_path: m:app}]'";
    object(
        "RayService",
        &format!("{config}, rayClusterConfig: {{{}}}", cluster(container)),
    )
}

#[test]
fn a_hand_written_cluster() {
    let run = run(&["import", "tests/samples/cluster.yaml"], "");
    insta::assert_snapshot!(run.stderr + &run.stdout);
}

#[test]
fn what_rayform_rendered_comes_back_without_a_difference() {
    for example in [
        "small-cluster",
        "gpu-autoscaling",
        "fault-tolerance",
        "log-sidecar",
        "serve",
        "tpu-multi-host",
    ] {
        let rendered = run(&["render", &format!("examples/{example}")], "").stdout;
        let imported = import(&rendered);
        for note in imported.stderr.lines() {
            assert!(note.ends_with(": no difference"), "{note}");
        }

        let files = directory(&[("old.yaml", &rendered), ("new.yaml", &imported.stdout)]);
        assert_eq!(
            run_in(&files, &["diff", "old.yaml", "new.yaml"]).stdout,
            "No changes.\n"
        );
    }
}

#[test]
fn other_documents_and_what_cannot_be_expressed_pass_through() {
    let other = "# A comment.\nkind: ConfigMap\napiVersion: v1\nmetadata: {name:   c}\n";
    let inexpressible = [
        job("submissionMode: InteractiveMode"),
        job("entrypoint: a").replace("{name: t}", "{generateName: t-}"),
        job(
            "entrypoint: echo $A, submitterPodTemplate: {spec: {containers: [{name: s, env: [{name: A}]}]}}",
        ),
        object("RayCluster", &format!("{}, typo: 1", cluster(""))),
    ];
    for text in inexpressible {
        let run = import(&format!("{other}---\n{text}"));
        assert_eq!(documents(&run.stdout), [yaml(other), yaml(&text)]);
        assert!(
            run.stdout.starts_with(other) && run.stderr.contains("left unchanged"),
            "{run:?}"
        );
    }
}

#[test]
fn a_start_param_is_removed_only_where_it_would_change_ray() {
    let params = |container: &str| {
        spec(&object("RayCluster", &cluster(container)))["head"]["rayStartParams"].clone()
    };
    assert_eq!(
        params("resources: {limits: {cpu: 2, nvidia.com/gpu: 1}}"),
        Value::Null
    );
    assert_eq!(
        params("resources: {limits: {cpu: 2500m}}"),
        json!({"num-cpus": null})
    );
    assert_eq!(
        params("env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]"),
        json!({"num-gpus": null})
    );
}

#[test]
fn a_service_keeps_its_cluster_or_the_note_says_so() {
    assert_eq!(
        import(&service("resources: {limits: {cpu: 2}}")).stderr,
        "RayService t: no difference\n"
    );
    let note = import(&service("env: [{name: B, value: b}, {name: A, value: a}]")).stderr;
    assert!(
        note.starts_with("RayService t: RESTARTS PODS (service cluster replaced)\n"),
        "{note}"
    );
}

#[test]
fn entrypoints_are_as_a_person_would_write_them() {
    for (original, written) in [
        (r#""python a.py \\\n  --n '1'\n""#, "python a.py --n 1"),
        (r#""bash -c 'a && b'""#, "a && b"),
        (r#"'python -c "print(1)"'"#, r#"python -c "print(1)""#),
    ] {
        assert_eq!(
            spec(&job(&format!("entrypoint: {original}")))["jobs"]["default"]["entrypoint"],
            written
        );
    }
    assert!(
        import(&job("entrypoint: a && b"))
            .stderr
            .contains("now all of it runs on the cluster")
    );
}

#[test]
fn notes_show_no_secret() {
    let text = job("entrypoint: login 'hunter 2', runtimeEnvYAML: 'env_vars: {A: hunter2}'")
        .replace(
            "image:",
            "env: [{name: B, value: hunter2}, {name: A, value: hunter2}], image:",
        );
    let notes = import(&text).stderr;
    assert!(
        notes.contains("(hidden)") && !notes.contains("hunter"),
        "{notes}"
    );
}

#[test]
fn no_two_templates_get_one_name() {
    let rendered = run(
        &["render", "-"],
        &template("jobs: {default: {entrypoint: x}}"),
    )
    .stdout;

    let imported = documents(&run(&["import", "-"], &rendered).stdout);
    assert_eq!(
        strings_at("/kind", &imported),
        ["RayClusterTemplate", "RayJob"]
    );
}
