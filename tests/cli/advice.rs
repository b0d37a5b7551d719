//! A finding's advice fits its message, also where the rule's general advice would not.

use crate::support::{directory, findings, results_with, run, run_in, template};

/// The message and advice of a template's only finding.
#[track_caller]
fn said_about(spec: &str) -> String {
    let results = results_with(&template(spec), "");
    assert_eq!(results.len(), 1, "{results:?}");
    results[0]["message"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_advice(spec: &str, fitting: &str, beside_the_point: &str) {
    let said = said_about(spec);
    assert!(said.contains(fitting), "{said}");
    assert!(!said.contains(beside_the_point), "{said}");
}

#[test]
fn a_pods_fault_gets_advice_about_its_own_field() {
    assert_advice(
        "pod: {securityContext: {fsGroup: -1}}",
        "group id",
        "privileged",
    );
    assert_advice(
        "head: {cpu: {request: 8, limit: 4}}",
        "Lower the request",
        "1Gi",
    );
    assert_advice(
        "volumes: {data: {mountPath: /data, nfs: {server: a, path: data}}}",
        "`/`",
        "octal",
    );
}

#[test]
fn a_value_of_the_wrong_type_is_not_sent_to_the_next_error() {
    assert_advice("auth: true", "`token`", "add quotes");
    assert_advice("rayStartParams: {num-cpus: '1.5'}", "whole number", "bytes");
    assert_advice("rayStartParams: {memory: 2G}", "bytes", "digits only");
}

#[test]
fn what_is_spelt_right_gets_no_advice_about_spelling() {
    assert_advice("memory: 4Gi", "Move", "spelling");
    assert_advice(
        "head: {rayStartParams: {dashboard-grpc-port: 1}}",
        "Remove the param",
        "Spell",
    );

    let deployment = "{name: a, max_concurrent_queries: 1}";
    let serve = format!(
        "mode: Service, serve: {{config: {{applications: [{{import_path: 'a:b', deployments: [{deployment}]}}]}}}}"
    );
    assert_advice(&serve, "Remove the key", "snake case");
}

#[test]
fn mistyped_jobs_draw_no_advice_to_remove_the_image() {
    let text = template("mode: Job, jobs: [{entrypoint: a}]");
    assert_eq!(findings(&text), ["template/invalid-value spec.jobs"]);
}

#[test]
fn a_rules_name_without_its_group_leads_to_its_id() {
    let run = run(&["rules", "stale-reference"], "");
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("did you mean `input/stale-reference`?"));
}

#[test]
fn a_kustomization_that_cannot_be_read_is_explained() {
    let cases = [
        ("", "this kustomization is empty"),
        ("# Nothing yet.\n", "this kustomization is empty"),
        (
            "resources: []\nnamePrefix:\u{a0}p-\nnamespace: a\n",
            "no-break",
        ),
    ];
    for (text, cause) in cases {
        let run = run_in(
            &directory(&[("kustomization.yaml", text)]),
            &["render", "."],
        );
        assert_eq!(run.code, 1);
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}
