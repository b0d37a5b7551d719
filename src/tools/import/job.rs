//! The draft of a job.

use super::cluster::take;
use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::{CLUSTER_LABEL, Job};
use crate::model::kubernetes::annotations;
use crate::model::shell;
use crate::template::expand::entrypoint;
use crate::template::types::SHARED_WITH_RAY_JOB;
use crate::yaml::Node;
use crate::yaml::embedded_yaml;

/// The key that gives a job the template's own name.
pub const KEY: &str = "default";

pub fn draft(job: Job<'_>, metadata: &mut Node, spec: &mut Node) -> Result<(), String> {
    if job.mode() == SubmissionMode::Interactive || job.spec["entrypoint"].is_empty() {
        return Err("a template's job needs an entrypoint, and has no InteractiveMode".to_owned());
    }
    let mut settings = job.spec.filter(|key, _| SHARED_WITH_RAY_JOB.contains(&key));
    settings.set("entrypoint", entrypoint(job)?);
    settings.set(
        "runtimeEnv",
        embedded_yaml(&job.spec["runtimeEnvYAML"])?.unless_empty(),
    );
    settings.set(
        "clusterName",
        job.spec["clusterSelector"][CLUSTER_LABEL].clone(),
    );
    take(metadata, "annotations", annotations::ENTRYPOINT);

    let submitter = &job.spec["submitterPodTemplate"];
    if job.mode() == SubmissionMode::K8sJob && !submitter.is_null() {
        let image = submitter["spec"]["containers"][0]["image"].clone();
        let parts = [
            ("podLabels", submitter["metadata"]["labels"].clone()),
            (
                "podAnnotations",
                submitter["metadata"]["annotations"].clone(),
            ),
        ];
        settings.set("submitter", Node::map(submitter.at, parts).unless_empty());
        if job.selects_cluster() {
            spec.set("image", image);
            spec.set("odh", Node::built_in(false));
        }
    }
    spec.set("mode", Node::built_in("Job"));
    spec.child_mut("jobs").set(KEY, settings);
    Ok(())
}

/// Whether the submitter's shell runs or expands part of the entrypoint before Ray gets it.
pub fn uses_submitters_shell(job: Job<'_>) -> bool {
    let reading = shell::read(job.spec["entrypoint"].text().trim());
    job.is_submitted_by_script() && (reading.expands || reading.operator.is_some())
}

/// A template runs its whole entrypoint on the cluster, so one that may need the submitter's variables stays out.
fn entrypoint(job: Job<'_>) -> Result<Node, String> {
    let (field, submitter) = (
        &job.spec["entrypoint"],
        &job.spec["submitterPodTemplate"]["spec"]["containers"][0],
    );
    if job.mode() == SubmissionMode::Http {
        return Ok(field.clone());
    }
    let text = field.text().trim();
    if let Some(inner) = entrypoint::unwrap(text) {
        return Ok(field.derive(inner));
    }
    let reading = shell::read(text);
    if reading.expands && (submitter.has("env") || submitter.has("envFrom")) {
        return Err(
            "its entrypoint may use the submitter's variables, which the cluster lacks".to_owned(),
        );
    }
    // Line continuations and needless quotes would only make the template wrap it.
    let is_plain = |word: &String| !word.is_empty() && word.chars().all(shell::is_plain);
    let is_words = reading.operator.is_none() && reading.words.iter().all(is_plain);
    Ok(if is_words {
        field.derive(reading.words.join(" "))
    } else {
        field.derive(text)
    })
}
