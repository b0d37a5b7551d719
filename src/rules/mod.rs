//! The checks that every Ray object goes through, emitted or hand-written. Each file declares its
//! rules beside the code that raises them.

pub mod claims;
mod gitops;
mod kuberay;
mod kueue;
mod policy;
pub mod runtime;
mod schema;
mod workload;

use crate::finding::{Faults, Rule};
use crate::kuberay::RayObject;
use crate::settings::Settings;
use crate::yaml::Node;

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
