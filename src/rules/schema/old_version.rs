//! How the CRDs' `v1alpha1` differs from `v1`. Everything else is checked as in `v1`.

use super::types::{MISSING, UNKNOWN};
use crate::finding::{Faults, rules};
use crate::model::kuberay::{self, Cluster, Kind, types};
use crate::model::schema::Type;
use crate::rules::Subject;
use crate::yaml::Node;

rules! {
    group: Schema;

    OLD_VERSION = Warning "schema/deprecated-version",
        "An object uses `ray.io/v1alpha1`, which KubeRay has deprecated.",
        "Change `apiVersion` to `ray.io/v1`.";
}

// KubeRay no longer adds to this version, so the lists name what it has, not what it lacks.
const CLUSTER: &[&str] = &[
    "autoscalerOptions",
    "enableInTreeAutoscaling",
    "headGroupSpec",
    "headServiceAnnotations",
    "rayVersion",
    "suspend",
    "workerGroupSpecs",
];
const AUTOSCALER: &[&str] = &[
    "env",
    "envFrom",
    "idleTimeoutSeconds",
    "image",
    "imagePullPolicy",
    "resources",
    "securityContext",
    "upscalingMode",
    "volumeMounts",
];
const HEAD: &[&str] = &[
    "enableIngress",
    "headService",
    "rayStartParams",
    "serviceType",
    "template",
];
const WORKER: &[&str] = &[
    "groupName",
    "maxReplicas",
    "minReplicas",
    "rayStartParams",
    "replicas",
    "scaleStrategy",
    "template",
];
const SCALE_STRATEGY: &[&str] = &["workersToDelete"];
const JOB: &[&str] = &[
    "clusterSelector",
    "entrypoint",
    "entrypointNumCpus",
    "entrypointNumGpus",
    "entrypointResources",
    "jobId",
    "metadata",
    "rayClusterSpec",
    "runtimeEnvYAML",
    "shutdownAfterJobFinishes",
    "submitterPodTemplate",
    "suspend",
    "ttlSecondsAfterFinished",
];
const SERVICE: &[&str] = &[
    "deploymentUnhealthySecondThreshold",
    "rayClusterConfig",
    "serveConfigV2",
    "serveService",
    "serviceUnhealthySecondThreshold",
];

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let object = subject.object;
    let version = &object.root["apiVersion"];
    if version.text() != kuberay::OLD_API_VERSION {
        return;
    }
    out.add(&OLD_VERSION, version, "`ray.io/v1alpha1` is deprecated");

    let spec = object.spec();
    let spec_type = *object.ty().child("spec");
    match object.kind {
        Kind::Job => {
            report_newer_fields(spec, &spec_type, JOB, out);
            check_required(spec, "entrypoint", out);
        }
        Kind::Service => report_newer_fields(spec, &spec_type, SERVICE, out),
        Kind::Cluster | Kind::CronJob => {}
    }

    if let Some(cluster) = object.cluster() {
        check_cluster(cluster, out);
    }
}

fn check_cluster(cluster: Cluster<'_>, out: &mut Faults) {
    let cluster_type = Type::Object(&types::CLUSTER_SPEC);
    let autoscaler_type = cluster_type.child("autoscalerOptions");
    let head_type = Type::Object(&types::HEAD_GROUP);
    let worker_type = Type::Object(&types::WORKER_GROUP);
    let strategy_type = worker_type.child("scaleStrategy");

    report_newer_fields(cluster.spec, &cluster_type, CLUSTER, out);
    report_newer_fields(cluster.autoscaler(), autoscaler_type, AUTOSCALER, out);
    report_newer_fields(cluster.head().spec, &head_type, HEAD, out);
    for group in cluster.workers() {
        let strategy = &group.spec["scaleStrategy"];
        report_newer_fields(group.spec, &worker_type, WORKER, out);
        report_newer_fields(strategy, strategy_type, SCALE_STRATEGY, out);
    }

    for group in cluster.groups() {
        check_required(group.spec, "rayStartParams", out);
    }
}

/// Reports the fields that came with `v1`. The type check reports those that no version has.
fn report_newer_fields(node: &Node, type_in_v1: &Type, old_fields: &[&str], out: &mut Faults) {
    for (key, value) in node.entries() {
        let is_in_v1 = !matches!(type_in_v1.child(key), Type::Any);
        if is_in_v1 && !old_fields.contains(&key.as_str()) {
            let message = format!("`{key}` needs `apiVersion: ray.io/v1`");
            out.add_with_help(&UNKNOWN, value, message, OLD_VERSION.fix);
        }
    }
}

fn check_required(node: &Node, field: &'static str, out: &mut Faults) {
    if !node.has(field) {
        let message = format!("`ray.io/v1alpha1` requires `{field}`");
        let help = "Add the field, or change `apiVersion` to `ray.io/v1`.";
        out.with_help(help, |out| out.missing(&MISSING, node, field, message));
    }
}
