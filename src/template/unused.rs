//! Fields of the template itself that change nothing.

use std::collections::HashSet;

use super::{Mode, Resolved, types};
use crate::finding::{Faults, code};
use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::{Job, PRIORITY_LABEL, QUEUE_LABEL};
use crate::model::kubernetes::devices::NVIDIA_GPU;
use crate::rules::template::{INHERITED_IMAGE, NO_EFFECT};
use crate::yaml::Node;

pub fn check(resolved: &Resolved<'_>, used_presets: &HashSet<&str>, out: &mut Faults) {
    let spec = resolved.spec();
    let metadata = &resolved.template["metadata"];
    out.forbid(
        &NO_EFFECT,
        metadata["ownerReferences"].filled(),
        "owners are not copied to what a template emits",
    );
    if !resolved.has_cluster() {
        return cluster_settings_without_a_cluster(resolved, out);
    }
    for (field, label) in [("queue", QUEUE_LABEL), ("priorityClass", PRIORITY_LABEL)] {
        let is_beaten = |own: &&Node| {
            resolved.cluster["kueue"]
                .get(field)
                .is_some_and(|value| value != *own)
        };
        out.forbid(
            &NO_EFFECT,
            metadata["labels"].get(label).filter(is_beaten),
            "the value under `kueue` replaces this",
        );
    }
    for (name, preset) in spec["presets"].fields() {
        out.forbid(
            &NO_EFFECT,
            Some(preset).filter(|_| !used_presets.contains(name)),
            "no group uses this preset",
        );
    }
    for (name, mapping) in spec["resourceMapping"].fields() {
        let is_used = resolved.groups().any(|group| {
            group.values["resources"].has(name) || (name == NVIDIA_GPU && group.values.has("gpu"))
        });
        out.forbid(
            &NO_EFFECT,
            Some(mapping).filter(|_| !is_used),
            "no group has this resource",
        );
    }
    if !resolved.autoscaling().is_true() {
        let options = spec["autoscaler"]
            .fields()
            .filter(|(key, _)| *key != "enabled")
            .map(|(_, option)| option);
        let bounds = spec["workers"]
            .fields()
            .map(|(_, group)| &group["replicas"])
            .filter(|replicas| replicas["min"] != replicas["max"]);
        for field in options.chain(bounds.filter_map(|replicas| replicas.get("max"))) {
            out.add(
                &NO_EFFECT,
                field,
                "the autoscaler is off, so this is not used",
            );
        }
    }
    if !resolved.cluster["kueue"].has("queue") && !has_queue_label(resolved) {
        for field in [
            spec["kueue"].get("priorityClass"),
            spec["kueue"].get("elastic"),
        ] {
            out.forbid(
                &NO_EFFECT,
                field,
                "there is no queue, so this counts only if the namespace has a default one",
            );
        }
    }
    overridden_settings(resolved, out);
}

/// Jobs on other clusters use only what their submitters inherit from the head.
fn cluster_settings_without_a_cluster(resolved: &Resolved<'_>, out: &mut Faults) {
    const INHERITED: [&str; 11] = [
        "auth",
        "image",
        "imagePullPolicy",
        "imagePullSecrets",
        "serviceAccountName",
        "nodeSelector",
        "tolerations",
        "container",
        "pod",
        "use",
        "presets",
    ];
    let spec = resolved.spec();
    let has_submitter = spec["jobs"].fields().any(|(_, job)| {
        let has_image =
            resolved.head.values.has("image") || job["submitter"]["container"].has("image");
        has_image && Job { spec: job }.mode() == SubmissionMode::K8sJob
    });
    for (field, value) in spec
        .fields()
        .chain(spec["head"].fields())
        .filter(|_| spec.has("jobs"))
    {
        let message = match field {
            "mode" | "extends" | "odh" | "jobs" | "head" => continue,
            _ if !INHERITED.contains(&field) => {
                "every job runs on another cluster, so this is not used"
            }
            _ if has_submitter => continue,
            _ => "only a submitter would use this, and that needs an `image` and K8sJobMode",
        };
        out.add(&NO_EFFECT, value, message);
    }
}

fn has_queue_label(resolved: &Resolved<'_>) -> bool {
    let on_a_job = || {
        resolved.spec()["jobs"]
            .fields()
            .any(|(_, job)| job["labels"].has(QUEUE_LABEL))
    };
    resolved.template["metadata"]["labels"].has(QUEUE_LABEL)
        || (resolved.mode == Mode::Job && on_a_job())
}

fn overridden_settings(resolved: &Resolved<'_>, out: &mut Faults) {
    let spec = resolved.spec();
    let has_inherited_image = inherited_images(resolved, out);
    let is_kept = |own: &Node, find: &dyn Fn(&Node) -> &Node| {
        resolved
            .groups()
            .any(|group| find(&group.values).at == own.at)
    };
    for (key, own) in types::POD_SETTINGS
        .iter()
        .filter_map(|field| Some((field.name, spec.get(field.name)?)))
    {
        if own.as_str().is_some()
            && !is_kept(own, &|values| &values[key])
            && !(key == "image" && has_inherited_image)
        {
            out.add(&NO_EFFECT, own, "every group replaces this");
        }
        for (name, entry) in own.fields().filter(|_| !matches!(key, "container" | "pod")) {
            out.forbid(
                &NO_EFFECT,
                Some(entry).filter(|_| !is_kept(entry, &|values| &values[key][name])),
                "every group replaces or removes this",
            );
        }
    }
}

fn inherited_images(resolved: &Resolved<'_>, out: &mut Faults) -> bool {
    let spec = resolved.spec();
    let Some(own) = spec.get("image") else {
        return false;
    };
    let mut others = resolved
        .groups()
        .map(|group| &group.values["image"])
        .filter(|image| !image.is_null() && *image != own)
        .peekable();
    if others.peek().is_none() {
        return false;
    }
    let layers = spec["workers"]
        .fields()
        .chain(spec["presets"].fields())
        .map(|(_, layer)| layer)
        .chain([&spec["head"]]);
    let written: HashSet<_> = layers.map(|layer| layer["image"].at).collect();
    let inherited: Vec<&Node> = others
        .filter(|image| !written.contains(&image.at))
        .collect();
    for image in &inherited {
        out.add(
            &INHERITED_IMAGE,
            own,
            format!(
                "an inherited group or preset runs {} instead",
                code(image.text())
            ),
        );
    }
    !inherited.is_empty()
}
