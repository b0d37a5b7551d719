//! Recorded verdicts of a real API server and KubeRay.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{ROOT, config, directory, run_in};

/// The groups whose errors claim that a real component refuses the object.
const REFUSING_GROUPS: [&str; 3] = ["schema/", "kuberay/", "workload/"];
/// Few enough objects for one run to show all their findings.
const BATCH: usize = 100;

/// The errors of each case, from one run with one file a case.
fn refusals(cases: &[Case], config_spec: &str) -> HashMap<String, Vec<String>> {
    let mut texts = vec![("config.yaml".to_owned(), config(config_spec))];
    for (index, case) in cases.iter().enumerate() {
        texts.push((format!("cases/{index}.json"), case.object.to_string()));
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

/// An object, and whether the real components refused it.
struct Case {
    name: String,
    object: Value,
    is_refused: bool,
}

/// The cases on which rayform says otherwise, for one operator.
fn disagreements(cases: &[Case], release: &str, gates: &str) -> Vec<String> {
    let others_off = "rules: {runtime: ignore, kueue: ignore, gitops: ignore}";
    let spec = format!("kuberayVersion: '{release}', featureGates: {gates}, {others_off}");

    let mut disagreements = Vec::new();
    for batch in cases.chunks(BATCH) {
        let refusals = refusals(batch, &spec);
        for (index, case) in batch.iter().enumerate() {
            let said = refusals.get(&format!("cases/{index}.json"));
            if said.is_some() != case.is_refused {
                disagreements.push(format!("{} {said:?}", case.name));
            }
        }
    }
    disagreements
}

fn read_lines(file: &Path) -> Vec<Value> {
    let text = std::fs::read_to_string(file).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn corpus(name: &str) -> PathBuf {
    Path::new(ROOT).join("tests/corpus").join(name)
}

/// For the files in which each line has its own gates.
fn disagreements_with_1_7(lines: &[Value], is_refused: fn(&Value) -> bool) -> Vec<String> {
    let mut by_gates: BTreeMap<String, Vec<Case>> = BTreeMap::new();
    for line in lines {
        by_gates
            .entry(line["gates"].to_string())
            .or_default()
            .push(Case {
                name: line["id"].to_string(),
                object: line["object"].clone(),
                is_refused: is_refused(line),
            });
    }

    by_gates
        .iter()
        .flat_map(|(gates, cases)| disagreements(cases, "1.7.0", gates))
        .collect()
}

#[test]
fn we_refuse_what_the_api_server_and_operator_refuse() {
    let lines = read_lines(&corpus("kuberay-verdicts.jsonl"));
    assert_eq!(lines.len(), 823);

    assert_eq!(
        disagreements_with_1_7(&lines, |line| line["accepted"] == false),
        [""; 0]
    );
}

#[test]
fn we_refuse_what_fails_only_as_a_pod_service_or_job() {
    let lines = read_lines(&corpus("workload-verdicts.jsonl"));
    assert_eq!(lines.len(), 85);

    let fails_late = |line: &Value| !line["late"].as_array().unwrap().is_empty();
    assert_eq!(disagreements_with_1_7(&lines, fails_late), [""; 0]);
}

#[test]
fn mutations_get_the_verdicts_of_the_real_components() {
    let mut count = 0;
    for entry in std::fs::read_dir(corpus("mutations")).unwrap() {
        let file = entry.unwrap().path();
        let lines = read_lines(&file);
        let operator = &lines[0];

        let mut cases = Vec::new();
        for (index, line) in lines.iter().enumerate().skip(1) {
            cases.push(Case {
                name: format!("{}:{}", file.display(), index + 1),
                object: line["object"].clone(),
                is_refused: line["works"] == false,
            });
        }
        count += cases.len();

        let release = operator["release"].as_str().unwrap();
        assert_eq!(
            disagreements(&cases, release, &operator["gates"].to_string()),
            [""; 0]
        );
    }
    assert!(count >= 4400, "only {count} verdicts");
}
