//! The checks that every Ray object goes through, emitted or hand-written. Each file declares its
//! rules beside the code that raises them.

pub mod gitops;
mod kuberay;
mod kueue;
mod policy;
pub mod runtime;
mod schema;
mod workload;

use crate::finding::{Faults, Rule};
use crate::kuberay::RayObject;
use crate::settings::Settings;
use crate::yaml::{self, Node, ProblemKind};

/// The rules of this module, in the order of their groups.
pub fn catalogue() -> impl Iterator<Item = &'static Rule> {
    let lists = [
        &[schema::RULES],
        kuberay::CATALOGUE,
        workload::CATALOGUE,
        runtime::CATALOGUE,
        &[kueue::RULES, gitops::RULES, policy::RULES],
    ]
    .concat();
    lists.into_iter().flatten().copied()
}

/// Runs every check that needs only the object itself: one of KubeRay's group, or an emitted ConfigMap.
pub fn check(root: &Node, weight: usize, settings: &Settings, out: &mut Faults) {
    schema::check_size(root, weight, out);
    gitops::check_size(root, weight, out);
    match RayObject::of(root) {
        Some(object) => check_ray_object(object, settings, out),
        None if root["apiVersion"].text() == "v1" => schema::check_metadata(root, out),
        None => schema::check_unknown(root, out),
    }
}

fn check_ray_object(object: RayObject<'_>, settings: &Settings, out: &mut Faults) {
    let target = settings.target();
    schema::check(object, target, out);
    kuberay::check(object, target, out);
    workload::check(object, target, out);
    runtime::check(object, target, out);
    kueue::check(object, out);
    gitops::check(object, out);
    for policy in settings.policies() {
        policy::check(object, policy, out);
    }
}

/// The map that a string holds as YAML, null for an empty one, or why it is neither.
pub fn embedded_yaml(holder: &Node) -> Result<Node, String> {
    let text = holder.text();
    if text.is_empty() {
        return Ok(Node::NULL);
    }
    let parsed = yaml::parse(text, 0).map_err(|error| {
        let line = text.bytes().take(error.at.offset()).filter(|byte| *byte == b'\n').count() + 1;
        format!("line {line} of the string is not valid YAML: {}", error.message)
    })?;
    if !parsed.root.is_map() && !parsed.root.is_null() {
        return Err(format!("the string holds {} instead of a YAML map", parsed.root.type_name()));
    }
    match parsed
        .problems
        .iter()
        .any(|problem| !matches!(problem.kind, ProblemKind::RepeatedKey | ProblemKind::KeyBeforeMerge))
    {
        true => Err("the string holds YAML that JSON cannot express".to_owned()),
        false => Ok(parsed.root),
    }
}
