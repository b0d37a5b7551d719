//! The metadata of emitted objects.

use crate::model::kuberay::{CLUSTER_LABEL, PRIORITY_LABEL, QUEUE_LABEL};
use crate::model::kubernetes::annotations;
use crate::template::Resolved;
use crate::yaml::Node;

/// The template's own metadata, under a name, for an object that owns no cluster.
pub fn of_dependant(resolved: &Resolved<'_>, name: &Node) -> Node {
    copy(resolved, name, |key| !key.contains("kueue.x-k8s.io/"))
}

/// The metadata of the object that owns the cluster, which is the one that Kueue admits.
pub fn of_owner(resolved: &Resolved<'_>, name: &Node) -> Node {
    let mut metadata = copy(resolved, name, |_| true);
    let kueue = &resolved.cluster["kueue"];
    let elastic = Some(&kueue["elastic"])
        .filter(|elastic| elastic.is_true())
        .map(|elastic| elastic.derive("true"));
    let labels = [
        (QUEUE_LABEL, kueue["queue"].clone()),
        (PRIORITY_LABEL, kueue["priorityClass"].clone()),
    ];
    extend(&mut metadata, "labels", &Node::map(kueue.at, labels));
    extend(
        &mut metadata,
        "annotations",
        &Node::map(
            kueue.at,
            [(annotations::ELASTIC, elastic.unwrap_or_default())],
        ),
    );
    metadata
}

pub fn of_cluster(resolved: &Resolved<'_>) -> Node {
    let name = &resolved.template["metadata"]["name"];
    let mut metadata = of_owner(resolved, name);
    if resolved.conventions.enabled && !metadata["labels"].has(CLUSTER_LABEL) {
        extend(
            &mut metadata,
            "labels",
            &Node::map(name.at, [(CLUSTER_LABEL, name.clone())]),
        );
    }
    metadata
}

/// Puts labels or annotations over those that are there. A null removes one.
pub fn extend(metadata: &mut Node, field: &str, entries: &Node) {
    if !entries.is_empty() {
        let mut all = metadata.remove(field);
        entries
            .entries()
            .iter()
            .for_each(|(key, value)| all.set(key, value.clone()));
        metadata.set(field, all.unless_empty());
    }
}

/// The metadata of a pod, from `podLabels` and `podAnnotations`.
pub fn of_pod(settings: &Node) -> Node {
    let part = |field: &str| settings[field].clone().unless_empty();
    Node::map(
        settings.at,
        [
            ("annotations", part("podAnnotations")),
            ("labels", part("podLabels")),
        ],
    )
    .unless_empty()
}

fn copy(resolved: &Resolved<'_>, name: &Node, is_wanted: impl Fn(&str) -> bool) -> Node {
    let own = &resolved.template["metadata"];
    let is_copied = |key: &str, value: &Node| {
        !value.is_null()
            && is_wanted(key)
            && !annotations::is_bookkeeping(key)
            && key != annotations::TEMPLATE
    };
    Node::map(
        own.at,
        [
            (
                "annotations",
                own["annotations"].filter(is_copied).unless_empty(),
            ),
            ("finalizers", own["finalizers"].clone()),
            ("labels", own["labels"].filter(is_copied).unless_empty()),
            ("name", name.clone()),
            ("namespace", own["namespace"].clone().unless_empty()),
        ],
    )
}
