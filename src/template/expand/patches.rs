//! The `container`, `pod` and `kuberay` patches.

use crate::finding::Faults;
use crate::model::kubernetes::patch;
use crate::model::kubernetes::types as kubernetes;
use crate::model::schema::Type;
use crate::rules::template as rules;
use crate::yaml::{Node, Path, Step};

/// Fields that a patch may not hold, by dotted path, each with the template's field for it.
pub type TypedFields = &'static [(&'static str, &'static str)];

/// Those of the cluster's spec.
pub const CLUSTER: TypedFields = &[
    ("headGroupSpec", "head"),
    ("workerGroupSpecs", "workers"),
    ("rayVersion", "rayVersion"),
    ("enableInTreeAutoscaling", "autoscaler.enabled"),
    ("autoscalerOptions", "autoscaler"),
    (
        "gcsFaultToleranceOptions.redisAddress",
        "gcsFaultTolerance.redisAddress",
    ),
    (
        "gcsFaultToleranceOptions.externalStorageNamespace",
        "gcsFaultTolerance.externalStorageNamespace",
    ),
];
/// Those of a group's spec.
pub const GROUP: TypedFields = &[
    ("template", "pod"),
    ("groupName", "workers.<name>"),
    ("replicas", "replicas"),
    ("minReplicas", "replicas.min"),
    ("maxReplicas", "replicas.max"),
    ("resources", "rayResources"),
];
/// Those of a RayJob's spec.
pub const JOB: TypedFields = &[
    ("rayClusterSpec", "spec.kuberay"),
    ("clusterSelector", "clusterName"),
    ("submitterPodTemplate", "submitter"),
    ("entrypoint", "entrypoint"),
    ("runtimeEnvYAML", "runtimeEnv"),
    ("submissionMode", "submissionMode"),
    ("ttlSecondsAfterFinished", "ttlSecondsAfterFinished"),
    ("activeDeadlineSeconds", "activeDeadlineSeconds"),
    ("backoffLimit", "backoffLimit"),
];
/// Those of a RayService's spec.
pub const SERVICE: TypedFields = &[
    ("rayClusterConfig", "spec.kuberay"),
    ("serveConfigV2", "serve.config"),
];
/// Those of the Ray container.
pub const CONTAINER: TypedFields = &[
    ("image", "image"),
    ("imagePullPolicy", "imagePullPolicy"),
    ("env", "env"),
    ("envFrom", "envFrom"),
    ("resources.limits", "cpu`, `memory`, `gpu` or `resources"),
    ("resources.requests", "cpu`, `memory`, `gpu` or `resources"),
];
/// Those of a group's pod.
pub const POD: TypedFields = &[
    ("serviceAccountName", "serviceAccountName"),
    ("serviceAccount", "serviceAccountName"),
    ("nodeSelector", "nodeSelector"),
    ("tolerations", "tolerations"),
    ("imagePullSecrets", "imagePullSecrets"),
    ("volumes", "volumes"),
];

/// The type that a `container` patch applies to.
pub const CONTAINER_TYPE: Type = Type::Object(&kubernetes::CONTAINER);
/// The type that a `pod` patch applies to.
pub const POD_TYPE: Type = Type::Object(&kubernetes::POD_SPEC);

/// The patch without the fields that it may not hold.
pub fn without_typed(patch: &Node, typed: TypedFields) -> Node {
    let mut patch = patch.clone();
    for (path, _) in typed {
        match path.split_once('.') {
            Some((outer, inner)) if patch[outer].entry(inner).is_some() => {
                patch.child_mut(outer).remove(inner);
                patch.set(outer, patch[outer].clone().unless_empty());
            }
            Some(_) => {}
            None => _ = patch.remove(path),
        }
    }
    patch
}

fn refuse(patch: &Node, typed: TypedFields, out: &mut Faults) {
    for (path, field) in typed {
        let path = Path(path.split('.').map(|key| Step::Key(key.into())).collect());
        let (depth, node) = path.follow(patch);
        let wipes_parent = depth > 0 && (node.is_null() || node.has(patch::DIRECTIVE));
        if depth == path.0.len() || wipes_parent {
            out.add(
                &rules::TYPED_FIELD,
                node,
                format!("a patch cannot set this; use `{field}`"),
            );
        }
    }
}

/// Applies `kuberay` patches to a spec.
pub(super) fn kuberay<'a>(
    spec: Node,
    patches: impl IntoIterator<Item = &'a Node>,
    typed: TypedFields,
    out: &mut Faults,
) -> Node {
    patches
        .into_iter()
        .filter(|patch| patch.is_map())
        .fold(spec, |spec, patch| {
            refuse(patch, typed, out);
            patch::merge(&spec, &without_typed(patch, typed))
        })
}

/// Reports what a group's `container` and `pod` patches may not hold.
pub(super) fn refuse_typed_pod_fields(pod: &Node, patches: &[(&str, Node)], out: &mut Faults) {
    let mut name = &pod["containers"][0]["name"];
    for (kind, patch) in patches {
        if *kind == "container" {
            refuse(patch, CONTAINER, out);
            name = patch["name"].or(name);
        } else if *kind == "pod" {
            refuse(patch, POD, out);
            patch["containers"]
                .find("name", name.text())
                .into_iter()
                .for_each(|container| refuse(container, CONTAINER, out));
        }
    }
}

/// Applies `container` and `pod` patches in order. The main container stays first.
pub(super) fn pod(mut pod: Node, patches: &[(&str, Node)], out: &mut Faults) -> Node {
    for (kind, patch) in patches
        .iter()
        .filter(|(kind, patch)| *kind != "kuberay" && patch.is_map())
    {
        let main = pod["containers"][0].clone();
        if let Some(directive) = patch.get(patch::DIRECTIVE) {
            out.add(
                &rules::INVALID,
                directive,
                format!("a patch cannot replace or delete the whole {kind}"),
            );
        } else if *kind == "container" {
            pod.child_mut("containers").items_mut()[0] =
                patch::strategic(&main, patch, &CONTAINER_TYPE);
        } else {
            pod = patch::strategic(&pod, patch, &POD_TYPE);
            let containers = pod.child_mut("containers").items_mut();
            match containers
                .iter()
                .position(|container| container["name"] == main["name"])
            {
                Some(index) => containers[..=index].rotate_right(1),
                None => {
                    out.add(
                        &rules::INVALID,
                        patch.entry("containers").unwrap_or(patch),
                        "a patch cannot remove the main container",
                    );
                    containers.insert(0, main);
                }
            }
        }
    }
    pod
}
