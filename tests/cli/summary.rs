//! `rayform summary`.

use serde_json::{Value, json};

use crate::support::{run, template};

const UNBOUNDED: &str = "
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: open}
spec:
  headGroupSpec: {template: {spec: {containers: [{name: ray, image: ray, resources: {limits: {cpu: 1, memory: 1Gi}}}]}}}
  workerGroupSpecs:
  - {groupName: GROUP, template: {spec: {containers: [{name: ray, image: ray, resources: {limits: {cpu: 2}}}]}}}
";

fn summary(text: &str, options: &[&str]) -> Value {
    let run = run(
        &[&["summary", "--format=json", "-"], options].concat(),
        text,
    );
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
}

#[test]
fn text_and_markdown() {
    for format in ["text", "markdown"] {
        let run = run(
            &[
                "summary",
                "--format",
                format,
                "examples/gpu-autoscaling",
                "examples/queued-job",
            ],
            "",
        );
        assert_eq!((run.code, run.stderr.as_str()), (0, ""));
        insta::assert_snapshot!(format, run.stdout);
    }
}

#[test]
fn mixed_units_are_rounded_for_people_and_exact_for_programs() {
    let text = template("head: {memory: 5G}, workers: {a: {replicas: 4, memory: 64Gi}}");
    assert_eq!(
        summary(&text, &[])["total"]["resources"]["memory"]["max"],
        "279877906944"
    );
    assert!(run(&["summary", "-"], &text).stdout.contains("~260.7Gi"));
}

#[test]
fn only_what_an_open_group_uses_is_unbounded() {
    let total = &summary(UNBOUNDED, &[])["total"];
    assert_eq!(total["pods"], json!({"min": 1, "desired": 1, "max": null}));
    assert_eq!(total["resources"]["cpu"]["max"], Value::Null);
    assert_eq!(total["resources"]["memory"]["max"], "1Gi");
}

#[test]
fn addresses_follow_the_cluster_domain() {
    let summary = summary(&template(""), &["--cluster-domain=corp.example"]);
    assert_eq!(
        summary["clusters"][0]["headService"]["client"],
        "ray://t-head-svc.default.svc.corp.example:10001"
    );
}

#[test]
fn names_stay_text_in_markdown() {
    let hostile = UNBOUNDED
        .replace("GROUP", r#""a|`b`\n# @team""#)
        .replace("open", r#""<b>[x](y)""#);
    let page = run(&["summary", "--format=markdown", "-"], &hostile).stdout;
    assert!(page.starts_with("### `RayCluster <b>[x](y)`\n"), "{page}");
    assert!(page.contains(r"| `` a\|`b`\n# @team `` |"), "{page}");
}

#[test]
fn a_template_that_fails_gives_no_partial_totals() {
    let run = run(
        &["summary", "-"],
        &format!("{UNBOUNDED}---\n{}", template("wokers: {}")),
    );
    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
}
