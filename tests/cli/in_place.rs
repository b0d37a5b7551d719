//! Rendering in place: what is replaced, what is removed, and what is the user's.

use serde_json::{Value, json};

use crate::support::{IMAGE, run, yaml};

const HEAD: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n";
const JOB: &str = "jobs: {warm: {entrypoint: x}}";

/// A list with a template in `t.yaml`, with more annotations if any.
fn package(annotations: &str) -> String {
    format!(
        "{HEAD}- apiVersion: rayform.dev/v1alpha1\n  kind: RayClusterTemplate\n  metadata: {{name: train, annotations: \
         {{internal.config.kubernetes.io/path: t.yaml, {annotations}}}}}\n  spec: {{image: {IMAGE}, {JOB}}}\n"
    )
}

fn rendered_package() -> String {
    run(&[], &package("")).stdout
}

fn without_seals(list: &str) -> String {
    list.lines()
        .map(|line| format!("{}\n", line.split(" [seal ").next().unwrap()))
        .collect()
}

/// The names of the items, and the rule or else the severity of each result.
fn render(list: &str) -> Value {
    let answer = yaml(&run(&[], list).stdout);
    let all = |key: &str| answer[key].as_array().cloned().unwrap_or_default();
    let names: Vec<Value> = all("items")
        .iter()
        .map(|item| item["metadata"]["name"].clone())
        .collect();
    let kind = |result: &Value| {
        result["tags"]
            .get("rule")
            .unwrap_or(&result["severity"])
            .clone()
    };
    json!([names, all("results").iter().map(kind).collect::<Vec<_>>()])
}

#[test]
fn a_removal_is_reported_and_fails_no_run() {
    let list = rendered_package().replace(JOB, "")
        + "functionConfig: {apiVersion: v1, kind: ConfigMap, data: {failOn: warning}}";
    assert_eq!(render(&list), json!([["train", "train"], ["info"]]));
    let result = &yaml(&run(&[], &list).stdout)["results"][0];
    assert_eq!(result["resourceRef"]["name"], "train-warm");
    assert_eq!(result["file"]["path"], "rayjob_train-warm.yaml");
}

#[test]
fn a_failed_run_reports_no_removal() {
    let list = rendered_package().replace(JOB, "oops: 1");
    assert_eq!(
        render(&list),
        json!([["train", "train", "train-warm"], ["template/unknown-field"]])
    );
}

#[test]
fn a_copy_of_an_output_stays_with_a_warning() {
    for list in [rendered_package(), without_seals(&rendered_package())] {
        let job = &list[list.rfind("- # Generated").unwrap()..];
        for (name, file) in [
            ("train-manual", "rayjob_train-manual.yaml"),
            ("train-manual", "rayjob_train-warm_2.yaml"),
            ("train-manual", "rayjob_train-warm.yaml"),
            ("train-warm-20240101", "rayjob_train-warm-20240101.yaml"),
        ] {
            let copy = job
                .replace("rayjob_train-warm.yaml", file)
                .replace("name: train-warm", &format!("name: {name}"));
            let expected = json!([["train", "train", "train-warm", name], ["template/orphan"]]);
            assert_eq!(render(&format!("{list}{copy}")), expected, "{file}");
        }
    }
}

#[test]
fn without_seals_listed_outputs_are_replaced_and_others_stay() {
    let list = without_seals(&rendered_package());
    assert_eq!(run(&[], &list).stdout, rendered_package());
    assert_eq!(
        render(&list.replace(JOB, "")),
        json!([["train", "train", "train-warm"], ["template/orphan"]])
    );
}

#[test]
fn under_selectors_a_gap_in_the_numbers_may_hide_an_output() {
    let numbered = |number: usize| {
        render(&package(&format!(
            "internal.config.k8s.io/kpt-resource-id: '{number}'"
        )))
    };
    assert_eq!(numbered(1), json!([["train", "train", "train-warm"], []]));
    assert_eq!(
        numbered(3),
        json!([
            ["train"],
            ["template/hidden-output", "template/hidden-output"]
        ])
    );
}
