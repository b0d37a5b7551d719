//! The history server's collector.

use crate::finding::{Faults, listing, rules};
use crate::model::kuberay::{Cluster, Gate, Release, Target, pod};
use crate::yaml::Node;

rules! {
    group: Kuberay;

    COLLECTOR = Error "kuberay/history-server",
        "The history collector lacks its image or its backend's variables, or sets what KubeRay manages.",
        "Give `collectorOptions` an image, a literal `STORAGE_BACKEND` and the variables of that backend.";
}

const RESERVED: [&str; 8] = [
    "POD_IP",
    "FQ_RAY_IP",
    "RAY_CLUSTER_NAME",
    "RAY_CLUSTER_NAMESPACE",
    "RAY_ROLE",
    "OWNER_KIND",
    "OWNER_NAME",
    "EVENTS_PORT",
];

pub fn check(cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    let Some(options) = cluster.spec.get("historyServerOptions") else {
        return;
    };
    super::gated(Some(options), &Gate::HISTORY_SERVER, target, out);
    let Some(collector) = options.get("collectorOptions") else {
        return out.require(&COLLECTOR, options, "collectorOptions");
    };
    // From 1.8 on, the operator has an image of its own.
    if target.release < Release::V1_8 {
        out.require(&COLLECTOR, collector, "image");
    }
    super::reserved_env(&COLLECTOR, collector, &RESERVED, "on the collector", out);
    backend(collector, out);
    for group in cluster.groups() {
        let container = group.pod()["containers"]
            .find("name", pod::COLLECTOR)
            .map(|container| &container["name"]);
        out.forbid(
            &COLLECTOR,
            container,
            "KubeRay adds its own container with this name",
        );
    }
}

fn backend(collector: &Node, out: &mut Faults) {
    let variable = |name: &str| {
        collector["env"]
            .items()
            .iter()
            .rfind(|variable| variable["name"].text() == name)
    };
    let literal = |name: &str| variable(name).map_or("", |variable| variable["value"].text());
    let is_set = |name: &&str| {
        !literal(name).is_empty()
            || variable(name).is_some_and(|variable| variable.has("valueFrom"))
    };
    // Each entry is a choice of variables, of which one must be set.
    let needed: &[&[&str]] = match literal("STORAGE_BACKEND").to_uppercase().as_str() {
        "" => {
            return out.missing(
                &COLLECTOR,
                collector,
                "env",
                "`STORAGE_BACKEND` needs a literal value",
            );
        }
        "GCS" => &[&["GCS_BUCKET"]],
        "S3" => &[&["S3_REGION"]],
        "ALIYUNOSS" => &[&["OSS_BUCKET"], &["OSS_ENDPOINT"], &["OSS_REGION"]],
        "AZUREBLOB" => match literal("AZURE_STORAGE_AUTH_MODE")
            .trim()
            .to_lowercase()
            .as_str()
        {
            "connection_string" => &[&["AZURE_STORAGE_CONNECTION_STRING"]],
            "workload_identity" | "default" => &[&["AZURE_STORAGE_ACCOUNT_URL"]],
            _ => &[&[
                "AZURE_STORAGE_CONNECTION_STRING",
                "AZURE_STORAGE_ACCOUNT_URL",
            ]],
        },
        _ => &[],
    };
    for choice in needed.iter().filter(|choice| !choice.iter().any(is_set)) {
        let quantifier = if choice.len() > 1 { "one of " } else { "" };
        out.add(
            &COLLECTOR,
            &collector["env"],
            format!(
                "this backend needs {quantifier}{}",
                listing(choice.iter().copied())
            ),
        );
    }
}
