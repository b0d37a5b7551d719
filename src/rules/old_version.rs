//! How the CRDs' `v1alpha1` differs from `v1`. Everything else is checked as in `v1`.

use super::schema::{MISSING, OLD_VERSION, UNKNOWN};
use crate::finding::Faults;
use crate::model::kuberay::{Kind, RayObject, types};
use crate::model::schema::Type;
use crate::yaml::Node;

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

pub(super) fn check(object: RayObject<'_>, out: &mut Faults) {
    out.add(
        &OLD_VERSION,
        &object.root["apiVersion"],
        "`ray.io/v1alpha1` is deprecated",
    );

    let spec = object.spec();
    let spec_type = *object.ty().child("spec");
    match object.kind {
        Kind::Job => {
            only(JOB, spec, &spec_type, out);
            required(spec, "entrypoint", out);
        }
        Kind::Service => only(SERVICE, spec, &spec_type, out),
        Kind::Cluster | Kind::CronJob => {}
    }

    let Some(cluster) = object.cluster() else {
        return;
    };
    let cluster_type = Type::Object(&types::CLUSTER_SPEC);
    only(CLUSTER, cluster.spec, &cluster_type, out);
    only(
        AUTOSCALER,
        cluster.autoscaler(),
        cluster_type.child("autoscalerOptions"),
        out,
    );
    only(
        HEAD,
        cluster.head().spec,
        &Type::Object(&types::HEAD_GROUP),
        out,
    );

    let worker_type = Type::Object(&types::WORKER_GROUP);
    for group in cluster.workers() {
        only(WORKER, group.spec, &worker_type, out);
        only(
            SCALE_STRATEGY,
            &group.spec["scaleStrategy"],
            worker_type.child("scaleStrategy"),
            out,
        );
    }
    for group in cluster.groups() {
        required(group.spec, "rayStartParams", out);
    }
}

/// Reports the fields that came with `v1`. The type check reports those that no version has.
fn only(fields: &[&str], node: &Node, type_in_v1: &Type, out: &mut Faults) {
    for (key, value) in node.entries() {
        let is_in_v1 = !matches!(type_in_v1.child(key), Type::Any);
        if is_in_v1 && !fields.contains(&key.as_str()) {
            out.add(
                &UNKNOWN,
                value,
                format!("`{key}` needs `apiVersion: ray.io/v1`"),
            );
        }
    }
}

fn required(node: &Node, field: &'static str, out: &mut Faults) {
    if !node.has(field) {
        out.missing(
            &MISSING,
            node,
            field,
            format!("`ray.io/v1alpha1` requires `{field}`"),
        );
    }
}
