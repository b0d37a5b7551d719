//! A RayJob's name. A job with a new name runs again, so any change here reruns people's jobs.

use super::files::short_hash;
use crate::finding::Faults;
use crate::model::kuberay::Cluster;
use crate::model::kubernetes::names::Syntax;
use crate::rules::template::FILES;
use crate::template::resolve::Resolved;
use crate::template::{DEFAULT_JOB_KEY, EmittedKind, Library};
use crate::yaml::Node;

/// `<template>-<key>`, at the origin of the part that could be at fault.
pub fn base_name(template_name: &Node, key: &str, job: &Node) -> Node {
    if key == DEFAULT_JOB_KEY {
        return template_name.clone();
    }

    let name = format!("{}-{key}", template_name.text());
    if Syntax::ServiceName.allows(template_name.text()) {
        job.derive(name)
    } else {
        template_name.derive(name)
    }
}

/// What `rerunOnChange` adds to the name: a hash of the job's code and environment.
pub fn fingerprint(
    job: &Node,
    cluster: Cluster<'_>,
    resolved: &Resolved<'_>,
    config_maps: &Library,
    out: &mut Faults,
) -> String {
    let files = file_contents(job, resolved.template, config_maps, out);
    let hashed = [
        ("entrypoint", job.derive(job["entrypoint"].text().trim())),
        ("env", cluster.head().container()["env"].clone()),
        ("files", files.unless_empty()),
        ("image", resolved.head.values["image"].clone()),
        ("runtimeEnv", job["runtimeEnv"].clone().unless_empty()),
    ];
    short_hash(&Node::map(job.at, hashed))
}

/// The job's files by name, from the `filesFrom` ConfigMap or the job itself.
fn file_contents(job: &Node, template: &Node, config_maps: &Library, out: &mut Faults) -> Node {
    let Some(name) = job["filesFrom"].as_str() else {
        return job["files"].clone();
    };

    match config_maps.find(EmittedKind::CONFIG_MAP.name, name, template, None) {
        Ok(config_map) => {
            let files = config_map["data"]
                .fields()
                .chain(config_map["binaryData"].fields());
            Node::map(job.at, files.map(|(key, file)| (key, file.clone())))
        }
        Err(cause) => {
            let message = format!("`rerunOnChange` needs the files' contents, but {cause}");
            let help = "Include exactly one ConfigMap of that name in the build, in the template's namespace or in none. Or remove `rerunOnChange`.";
            out.add_with_help(&FILES, &job["filesFrom"], message, help);
            job["files"].clone()
        }
    }
}
