//! What patches may not set, because a template has a field of its own for it.
//!
//! Other values are derived from those fields, and a patch would leave them behind.

use crate::finding::Faults;
use crate::model::kubernetes::patch::DIRECTIVE;
use crate::rules::template::TYPED_FIELD;
use crate::yaml::Node;

/// A field that a patch may not hold.
pub struct TypedField {
    /// A key of the patch, or two keys with a dot between them.
    path: &'static str,
    /// What to use in its place, in the words of the message.
    instead: &'static str,
}

/// The fields that one kind of patch may not hold.
pub type TypedFields = &'static [TypedField];

const fn typed(path: &'static str, instead: &'static str) -> TypedField {
    TypedField { path, instead }
}

/// Those of the cluster's spec.
pub const CLUSTER: TypedFields = &[
    typed("headGroupSpec", "`head`"),
    typed("workerGroupSpecs", "`workers`"),
    typed("rayVersion", "`rayVersion`"),
    typed("enableInTreeAutoscaling", "`autoscaler.enabled`"),
    typed("autoscalerOptions", "`autoscaler`"),
    typed(
        "gcsFaultToleranceOptions.redisAddress",
        "`gcsFaultTolerance.redisAddress`",
    ),
    typed(
        "gcsFaultToleranceOptions.externalStorageNamespace",
        "`gcsFaultTolerance.externalStorageNamespace`",
    ),
];

/// Those of a group's spec.
pub const GROUP: TypedFields = &[
    typed("template", "`pod`"),
    typed("groupName", "`workers.<name>`"),
    typed("replicas", "`replicas`"),
    typed("minReplicas", "`replicas.min`"),
    typed("maxReplicas", "`replicas.max`"),
    typed("resources", "`rayResources`"),
];

/// Those of a RayJob's spec.
pub const JOB: TypedFields = &[
    typed("rayClusterSpec", "`spec.kuberay`"),
    typed("clusterSelector", "`clusterName`"),
    typed("submitterPodTemplate", "`submitter`"),
    typed("entrypoint", "`entrypoint`"),
    typed("runtimeEnvYAML", "`runtimeEnv`"),
    typed("submissionMode", "`submissionMode`"),
    typed("ttlSecondsAfterFinished", "`ttlSecondsAfterFinished`"),
    typed("activeDeadlineSeconds", "`activeDeadlineSeconds`"),
    typed("backoffLimit", "`backoffLimit`"),
];

/// Those of a RayService's spec.
pub const SERVICE: TypedFields = &[
    typed("rayClusterConfig", "`spec.kuberay`"),
    typed("serveConfigV2", "`serve.config`"),
];

/// Those of the Ray container.
pub const CONTAINER: TypedFields = &[
    typed("image", "`image`"),
    typed("imagePullPolicy", "`imagePullPolicy`"),
    typed("env", "`env`"),
    typed("envFrom", "`envFrom`"),
    typed("resources.limits", "`cpu`, `memory`, `gpu` or `resources`"),
    typed(
        "resources.requests",
        "`cpu`, `memory`, `gpu` or `resources`",
    ),
];

/// Those of a group's pod.
pub const POD: TypedFields = &[
    typed("serviceAccountName", "`serviceAccountName`"),
    typed("serviceAccount", "`serviceAccountName`"),
    typed("nodeSelector", "`nodeSelector`"),
    typed("tolerations", "`tolerations`"),
    typed("imagePullSecrets", "`imagePullSecrets`"),
    typed("volumes", "`volumes`"),
];

impl TypedField {
    /// The part of a patch that would change this field.
    fn changed_by<'a>(&self, patch: &'a Node) -> Option<&'a Node> {
        let Some((parent_key, key)) = self.path.split_once('.') else {
            return patch.entry(self.path);
        };

        let parent = patch.entry(parent_key)?;
        if let Some(value) = parent.entry(key) {
            return Some(value);
        }

        // Deleting or replacing the parent takes the field along.
        if parent.is_null() || parent.has(DIRECTIVE) {
            return Some(parent);
        }
        None
    }

    fn remove_from(&self, patch: &mut Node) {
        let Some((parent_key, key)) = self.path.split_once('.') else {
            patch.remove(self.path);
            return;
        };

        if patch[parent_key].entry(key).is_some() {
            let mut parent = patch.remove(parent_key);
            parent.remove(key);
            patch.set(parent_key, parent.unless_empty());
        }
    }
}

/// Reports the fields that a patch may not hold.
pub fn refuse(patch: &Node, fields: TypedFields, out: &mut Faults) {
    for field in fields {
        if let Some(value) = field.changed_by(patch) {
            let message = format!("a patch cannot set this; use {}", field.instead);
            out.add(&TYPED_FIELD, value, message);
        }
    }
}

/// The patch without the fields that it may not hold.
pub fn without_typed(patch: &Node, fields: TypedFields) -> Node {
    let mut patch = patch.clone();
    for field in fields {
        field.remove_from(&mut patch);
    }
    patch
}
