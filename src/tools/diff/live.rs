//! Takes out of a live object what its author did not write.

use crate::model::kubernetes::annotations;
use crate::yaml::Node;

/// What the API server adds to `metadata`.
const SERVER_METADATA: [&str; 8] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "managedFields",
    "selfLink",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];

/// The annotations that kubectl, Argo CD and rayform add.
const TOOL_ANNOTATIONS: [&str; 3] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "argocd.argoproj.io/tracking-id",
    annotations::TEMPLATE,
];

const KUBERAY_FINALIZER_PREFIX: &str = "ray.io/";

/// An object without its status and whatever else comes from having been in a cluster.
pub fn as_written(root: &Node) -> Node {
    let mut root = annotations::without(root, |key| TOOL_ANNOTATIONS.contains(&key));
    root.remove("status");

    let mut metadata = root["metadata"].filter(|key, _| !SERVER_METADATA.contains(&key));
    let own_finalizers = metadata["finalizers"]
        .items()
        .iter()
        .filter(|name| !name.text().starts_with(KUBERAY_FINALIZER_PREFIX));
    let finalizers = Node::list(metadata.at, own_finalizers.cloned());
    metadata.set("finalizers", finalizers.unless_empty());

    root.set("metadata", metadata);
    root
}
