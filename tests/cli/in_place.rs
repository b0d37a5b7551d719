//! Rendering in place: what is replaced, what is removed, and what is the user's.

use crate::support::{IMAGE, LIST_HEADER, run, strings_at, yaml};

const JOB: &str = "jobs: {warm: {entrypoint: x}}";

/// A list with a template in `t.yaml`, with more annotations if any.
fn package(annotations: &str) -> String {
    format!(
        "{LIST_HEADER}- apiVersion: rayform.dev/v1alpha1\n  kind: RayClusterTemplate\n  metadata: {{name: train, annotations: \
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

/// What the function makes of a list.
struct Rendered {
    /// The names of the items. The template and its cluster are both `train`.
    names: Vec<String>,
    /// The rule of each result, or its severity if it has no rule.
    results: Vec<String>,
}

fn render(list: &str) -> Rendered {
    let answer = yaml(&run(&[], list).stdout);

    let mut results = Vec::new();
    for result in answer["results"].as_array().unwrap_or(&Vec::new()) {
        let label = result["tags"].get("rule").unwrap_or(&result["severity"]);
        results.push(label.as_str().unwrap().to_owned());
    }

    let names = strings_at("/metadata/name", answer["items"].as_array().unwrap());
    Rendered { names, results }
}

#[test]
fn a_removal_is_reported_and_fails_no_run() {
    let list = rendered_package().replace(JOB, "")
        + "functionConfig: {apiVersion: v1, kind: ConfigMap, data: {failOn: warning}}";

    let rendered = render(&list);
    assert_eq!(rendered.names, ["train", "train"]);
    assert_eq!(rendered.results, ["info"]);

    let result = &yaml(&run(&[], &list).stdout)["results"][0];
    assert_eq!(result["resourceRef"]["name"], "train-warm");
    assert_eq!(result["file"]["path"], "rayjob_train-warm.yaml");
}

#[test]
fn a_failed_run_reports_no_removal() {
    let list = rendered_package().replace(JOB, "oops: 1");

    let rendered = render(&list);
    assert_eq!(rendered.names, ["train", "train", "train-warm"]);
    assert_eq!(rendered.results, ["template/unknown-field"]);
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

            let rendered = render(&format!("{list}{copy}"));
            assert_eq!(
                rendered.names,
                ["train", "train", "train-warm", name],
                "{file}"
            );
            assert_eq!(rendered.results, ["template/orphan"], "{file}");
        }
    }
}

#[test]
fn without_seals_listed_outputs_are_replaced_and_others_stay() {
    let list = without_seals(&rendered_package());
    assert_eq!(run(&[], &list).stdout, rendered_package());

    let rendered = render(&list.replace(JOB, ""));
    assert_eq!(rendered.names, ["train", "train", "train-warm"]);
    assert_eq!(rendered.results, ["template/orphan"]);
}

#[test]
fn under_selectors_a_gap_in_the_numbers_may_hide_an_output() {
    let with_resource_id = |number: usize| {
        render(&package(&format!(
            "internal.config.k8s.io/kpt-resource-id: '{number}'"
        )))
    };

    let rendered = with_resource_id(1);
    assert_eq!(rendered.names, ["train", "train", "train-warm"]);
    assert!(rendered.results.is_empty());

    let rendered = with_resource_id(3);
    assert_eq!(rendered.names, ["train"]);
    assert_eq!(
        rendered.results,
        ["template/hidden-output", "template/hidden-output"]
    );
}
