//! Takes out of a draft's `metadata` what its `spec` says instead.

use crate::yaml::Node;

/// A label that the CodeFlare SDK sets and nothing reads.
pub const SDK_LABEL: &str = "controller-tools.k8s.io";

/// Removes a label, and gives its value or null.
pub fn take_label(metadata: &mut Node, key: &str) -> Node {
    take(metadata, "labels", key)
}

/// Removes an annotation, and gives its value or null.
pub fn take_annotation(metadata: &mut Node, key: &str) -> Node {
    take(metadata, "annotations", key)
}

fn take(metadata: &mut Node, field: &str, key: &str) -> Node {
    let mut entries = metadata.remove(field);
    let taken = entries.remove(key);
    metadata.set(field, entries.unless_empty());
    taken
}
