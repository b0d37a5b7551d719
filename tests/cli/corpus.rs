//! Verdicts of a real API server and KubeRay 1.7.0 on 908 objects.

use rayform::finding::{Faults, Severity};
use rayform::model::kuberay::{Release, Target};
use rayform::rules::Context;
use serde_json::Value;

fn disagreements(lines: &str, is_refused: fn(&Value) -> bool) -> Vec<String> {
    let judge = |line: &str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let gates = case["gates"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(name, on)| (name.clone(), on == true))
            .collect();
        let target = Target::new(Some(Release::V1_7), gates);
        let context = Context {
            target,
            settings: &Default::default(),
            claims: &Default::default(),
        };
        let root = rayform::yaml::parse(&case["object"].to_string(), 0)
            .unwrap()
            .root;
        let mut faults = Faults::default();
        rayform::rules::check(&root, root.weight(), &context, &mut faults);
        let mut errors = faults.take();
        errors.retain(|fault| {
            fault.rule.severity == Severity::Error
                && matches!(fault.rule.group(), "schema" | "kuberay" | "workload")
        });
        let said: Vec<String> = errors
            .iter()
            .map(|fault| format!("{}: {}", fault.rule.id, fault.message))
            .collect();
        (errors.is_empty() == is_refused(&case)).then(|| format!("{} {said:?}", case["id"]))
    };
    lines.lines().filter_map(judge).collect()
}

#[test]
fn we_refuse_what_the_api_server_and_operator_refuse() {
    let lines = include_str!("../corpus/kuberay-verdicts.jsonl");
    assert_eq!(lines.lines().count(), 823);
    assert_eq!(
        disagreements(lines, |case| case["accepted"] == false),
        [""; 0]
    );
}

#[test]
fn we_refuse_what_fails_only_as_a_pod_service_or_job() {
    let lines = include_str!("../corpus/workload-verdicts.jsonl");
    assert_eq!(lines.lines().count(), 85);
    assert_eq!(
        disagreements(lines, |case| !case["late"].as_array().unwrap().is_empty()),
        [""; 0]
    );
}
