//! Recorded verdicts of a real API server and KubeRay.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::support::{config, directory, run_in};

/// The groups whose errors claim that a real component refuses the object.
const REFUSING_GROUPS: [&str; 3] = ["schema/", "kuberay/", "workload/"];
/// Few enough objects for one run to show all their findings.
const BATCH: usize = 100;

/// The errors of each case, from one run with one file a case.
fn refusals(cases: &[&Value], config_spec: &str) -> HashMap<String, Vec<String>> {
    let mut texts = vec![("config.yaml".to_owned(), config(config_spec))];
    for (index, case) in cases.iter().enumerate() {
        texts.push((format!("cases/{index}.json"), case["object"].to_string()));
    }
    let files: Vec<(&str, &str)> = texts
        .iter()
        .map(|(name, text)| (name.as_str(), text.as_str()))
        .collect();
    let run = run_in(
        &directory(&files),
        &["check", "--format=json", "--config=config.yaml", "cases"],
    );
    let results: Vec<Value> =
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));

    let mut by_file: HashMap<String, Vec<String>> = HashMap::new();
    for result in results {
        let rule = result["tags"]["rule"]
            .as_str()
            .expect("every finding is shown");
        if result["severity"] == "error"
            && REFUSING_GROUPS.iter().any(|group| rule.starts_with(group))
        {
            let file = result["file"]["path"].as_str().unwrap().to_owned();
            by_file
                .entry(file)
                .or_default()
                .push(result["message"].to_string());
        }
    }
    by_file
}

fn disagreements(lines: &str, release: &str, is_refused: fn(&Value) -> bool) -> Vec<String> {
    let cases: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let mut by_config: BTreeMap<String, Vec<&Value>> = BTreeMap::new();
    for case in &cases {
        let spec = format!(
            "kuberayVersion: '{release}', featureGates: {}, rules: {{runtime: ignore, kueue: ignore, gitops: ignore}}",
            case["gates"]
        );
        by_config.entry(spec).or_default().push(case);
    }

    let mut disagreements = Vec::new();
    for (spec, cases) in by_config {
        for batch in cases.chunks(BATCH) {
            let refusals = refusals(batch, &spec);
            for (index, case) in batch.iter().enumerate() {
                let said = refusals.get(&format!("cases/{index}.json"));
                if said.is_some() != is_refused(case) {
                    disagreements.push(format!("{} {said:?}", case["id"]));
                }
            }
        }
    }
    disagreements
}

#[test]
fn we_refuse_what_the_api_server_and_operator_refuse() {
    let lines = include_str!("../corpus/kuberay-verdicts.jsonl");
    assert_eq!(lines.lines().count(), 823);
    assert_eq!(
        disagreements(lines, "1.7.0", |case| case["accepted"] == false),
        [""; 0]
    );
}

#[test]
fn we_refuse_what_fails_only_as_a_pod_service_or_job() {
    let lines = include_str!("../corpus/workload-verdicts.jsonl");
    assert_eq!(lines.lines().count(), 85);
    assert_eq!(
        disagreements(lines, "1.7.0", |case| !case["late"]
            .as_array()
            .unwrap()
            .is_empty()),
        [""; 0]
    );
}
