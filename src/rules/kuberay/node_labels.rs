//! `labelRefs`, which copies a Kubernetes node's labels to the Ray node. Mirrors `validateLabelRefs`.

use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{Cluster, Gate, Group, RayObject, RayVersion, Release, Target};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Kuberay;

    NODE_LABELS = Error "kuberay/node-labels",
        "A group's `labelRefs` are malformed or repeated, or the group does not start Ray with KubeRay's own command.",
        "Write each source as `metadata.labels['<key>']`, set each label once, and leave the start command and its labels to KubeRay.";
}

const OVERWRITES_COMMAND: &str = "ray.io/overwrite-container-cmd";

pub fn check(object: RayObject<'_>, cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    if target.release < Release::V1_8 {
        return;
    }
    for group in cluster.workers() {
        let Some(references) = group.spec["labelRefs"].filled() else {
            continue;
        };
        super::gated(Some(references), &Gate::NODE_LABELS, target, out);
        super::needs_ray(&NODE_LABELS, references, cluster, RayVersion(2, 45, 0), out);
        start_command(object, group, out);

        let named = references
            .items()
            .iter()
            .filter_map(|reference| Some((ray_label(reference, out)?, reference)));
        let named: Vec<(&str, &Node)> = named.collect();
        for (name, reference) in &named {
            if group.spec["labels"].has(name) {
                out.add(
                    &NODE_LABELS,
                    reference,
                    format!("the group's `labels` set {} too", code(name)),
                );
            }
        }
        out.unique(&NODE_LABELS, named, |name, _| {
            format!("the label {} is set twice", code(name))
        });
    }
}

/// The labels arrive through the command that KubeRay writes, so nothing may replace it or its labels.
fn start_command(object: RayObject<'_>, group: Group<'_>, out: &mut Faults) {
    const MESSAGE: &str = "this cannot be combined with `labelRefs`";

    let on_pod = &group.spec["template"]["metadata"]["annotations"][OVERWRITES_COMMAND];
    for annotation in [object.annotation(OVERWRITES_COMMAND), on_pod] {
        if annotation.text().eq_ignore_ascii_case("true") {
            out.add(&NODE_LABELS, annotation, MESSAGE);
        }
    }

    let container = group.container();
    let words = container["command"]
        .items()
        .iter()
        .chain(container["args"].items());
    if words
        .map(Node::text)
        .collect::<Vec<_>>()
        .join(" ")
        .contains("ray start")
    {
        out.add(
            &NODE_LABELS,
            container["args"].or(&container["command"]),
            MESSAGE,
        );
    }
    out.forbid(&NODE_LABELS, group.env("RAY_NODE_LABELS_JSON"), MESSAGE);
    out.forbid(&NODE_LABELS, group.params().get("labels-file"), MESSAGE);
}

/// The label's name in Ray, which by default is its name on the node.
fn ray_label<'a>(reference: &'a Node, out: &mut Faults) -> Option<&'a str> {
    let path = &reference["valueFrom"]["nodeRef"]["fieldPath"];
    let key = path
        .as_str()?
        .strip_prefix("metadata.labels['")
        .and_then(|rest| rest.strip_suffix("']"));
    let Some(key) = key else {
        out.add(
            &NODE_LABELS,
            path,
            "this must have the form `metadata.labels['<key>']`",
        );
        return None;
    };
    out.text_syntax(&NODE_LABELS, path, key, Syntax::LabelKey);
    out.syntax(&NODE_LABELS, &reference["name"], Syntax::LabelKey);
    Some(reference["name"].filled().map_or(key, Node::text))
}
