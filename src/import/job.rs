//! The draft of a job.

use super::cluster::take;
use crate::expand::entrypoint;
use crate::kuberay::{CLUSTER_LABEL, Job};
use crate::kubernetes::annotations;
use crate::rules::embedded_yaml;
use crate::shell;
use crate::yaml::Node;

/// The key that gives a job the template's own name.
pub const KEY: &str = "default";

pub fn draft(job: Job<'_>, metadata: &mut Node, spec: &mut Node) -> Result<(), String> {
    if job.mode() == "InteractiveMode" || job.spec["entrypoint"].is_empty() {
        return Err("a template's job needs an entrypoint, and has no InteractiveMode".to_owned());
    }
    let copied = ["submissionMode", "ttlSecondsAfterFinished", "activeDeadlineSeconds", "backoffLimit"];
    let mut settings = job.spec.filter(|key, _| copied.contains(&key));
    settings.set("entrypoint", entrypoint(job)?);
    settings.set("runtimeEnv", embedded_yaml(&job.spec["runtimeEnvYAML"])?.unless_empty());
    settings.set("clusterName", job.spec["clusterSelector"][CLUSTER_LABEL].clone());
    take(metadata, "annotations", annotations::ENTRYPOINT);

    let submitter = &job.spec["submitterPodTemplate"];
    if job.mode() == "K8sJobMode" && !submitter.is_null() {
        let image = submitter["spec"]["containers"][0]["image"].clone();
        let parts = [
            ("podLabels", submitter["metadata"]["labels"].clone()),
            ("podAnnotations", submitter["metadata"]["annotations"].clone()),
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

/// A template runs its whole entrypoint on the cluster, so one that relies on the submitter's shell stays out.
fn entrypoint(job: Job<'_>) -> Result<Node, String> {
    let field = &job.spec["entrypoint"];
    if job.mode() == "HTTPMode" {
        return Ok(field.clone());
    }
    let (text, reading) = (field.text().trim(), shell::read(field.text().trim()));
    match entrypoint::unwrap(text) {
        Some(inner) => Ok(field.derive(inner)),
        None if reading.expands || reading.operator.is_some() => Err(
            "the submitter's shell runs or expands part of its entrypoint, which a template would run on the cluster"
                .to_owned(),
        ),
        None => Ok(field.derive(text)),
    }
}
