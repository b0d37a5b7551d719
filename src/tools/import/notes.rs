//! What an import tells its user about an object that became a template.

use super::{cluster, job};
use crate::finding::{Fault, Resource};
use crate::model::kuberay::RayObject;
use crate::model::kubernetes::annotations::ENTRYPOINT;
use crate::pipeline::Masker;
use crate::tools::diff::{Change, FieldChange};
use crate::yaml::{Node, Path, visit};

const NO_EFFECT: &str = "this has no effect";

pub fn of(original: RayObject<'_>, change: Option<Change>) -> String {
    let resource = Resource::of(original.root);
    let Some(change) = change else {
        return format!("{resource}: no difference\n");
    };
    let verdict = if change.restarts() {
        "RESTARTS PODS"
    } else {
        "restarts nothing"
    };
    let mut note = format!("{resource}: {verdict} ({})\n", change.effects_in_words());
    let mut fields: Vec<_> = change
        .fields
        .iter()
        .map(|field| (reason(field, original), field.line()))
        .collect();
    fields.sort_by_key(|(reason, _)| *reason);
    for alike in fields.chunk_by(|one, other| one.0 == other.0) {
        note += &format!("  {}:\n", alike[0].0);
        note.extend(alike.iter().map(|(_, line)| format!("    {line}\n")));
    }
    note
}

/// A fault in `root`, as the reason for leaving an object alone.
pub fn describe(fault: &Fault, root: &Node) -> String {
    // A derived node has the origin of the one that it follows from, so several may be meant.
    let mut fields = Vec::new();
    visit(root, &mut |path, node| {
        if node.at == fault.at {
            fields.push(Path([&path.0[..], &fault.below.0[..]].concat()));
        }
    });

    let mut masker = Masker::new(&[]);
    let message = fields.iter().fold(fault.message.clone(), |message, field| {
        masker.mask(root, field, &message).1
    });
    format!("{message} [{}]", fault.rule.id)
}

/// Why a template differs in this field.
fn reason(field: &FieldChange, original: RayObject<'_>) -> &'static str {
    let keys: Vec<&str> = field.path.keys().collect();
    match keys[..] {
        _ if field.is_reordering() => "a template sorts by name",
        [.., "rayStartParams", "resources"] if field.new.is_none() => NO_EFFECT,
        [.., "rayStartParams", "resources"] if field.old.is_some() => {
            "the same custom resources, quoted so that KubeRay can read them"
        }
        [.., "rayStartParams", _]
        | [.., "headGroupSpec", "resources", _]
        | [.., "workerGroupSpecs", _, "resources", _] => {
            "a template states Ray's resources as start params"
        }
        [.., "minReplicas" | "maxReplicas"] => {
            "without autoscaling, a template has one count and no bounds"
        }
        [.., "workerGroupSpecs", _, "replicas"] => {
            "a template starts an autoscaled group at its minimum, and keeps any group within its bounds"
        }
        [.., "scaleStrategy", "workersToDelete", _] => "this is the autoscaler's to set",
        [.., "resources", "requests", _] if !keys.contains(&"autoscalerOptions") => {
            "a template requests as much as its limit, for all but CPU and memory"
        }
        ["apiVersion"] => {
            "a template emits the current version, which is the same object to the API server"
        }
        ["metadata", "labels", cluster::SDK_LABEL] => NO_EFFECT,
        _ if keys.contains(&"autoscalerOptions") && field.new.is_none() => NO_EFFECT,
        ["spec", "submitterPodTemplate", ..] => "a template's submitter takes after the head",
        ["spec", "entrypoint"] | ["metadata", "annotations", ENTRYPOINT] => {
            if original.job().is_some_and(job::uses_submitters_shell) {
                "the submitter's shell ran or expanded part of the command; now all of it runs on the cluster"
            } else {
                "the same command, in a form that reaches the cluster as written"
            }
        }
        _ => "a template cannot say the same",
    }
}
