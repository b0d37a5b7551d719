//! The checks that every Ray object goes through, emitted or hand-written. Each file declares its
//! rules beside the code that raises them.

pub mod catalogue;
pub mod claims;
mod gitops;
pub mod input;
mod kuberay;
mod kueue;
mod old_version;
mod policy;
pub mod runtime;
mod schema;
pub mod shape;
pub mod template;
mod workload;

use std::collections::HashSet;

pub use policy::refuse_hidden_objects;

use crate::config::settings::Settings;
use crate::finding::{Fault, Faults, Rule};
use crate::model::kuberay::{RayObject, Release, Target};
use crate::model::kubernetes::devices::Claims;
use crate::yaml::Node;

/// The rules of this module, in the order of their groups.
pub fn catalogue() -> impl Iterator<Item = &'static Rule> {
    let lists = [
        &[schema::RULES],
        kuberay::CATALOGUE,
        workload::CATALOGUE,
        runtime::CATALOGUE,
        kueue::CATALOGUE,
        &[gitops::RULES, policy::RULES],
    ]
    .concat();
    lists.into_iter().flatten().copied()
}

/// What objects are checked against.
pub struct Context<'a> {
    /// The operator.
    pub target: Target,
    /// The configs, with their policies.
    pub settings: &'a Settings,
    /// The resource claims among the inputs.
    pub claims: &'a Claims,
}

/// Runs every check on one object: one of KubeRay's group, or an emitted ConfigMap.
pub fn check(root: &Node, weight: usize, context: &Context<'_>, out: &mut Faults) {
    schema::check_size(root, weight, out);
    gitops::check_size(root, weight, out);
    match RayObject::of(root) {
        Some(object) => check_ray_object(object, context, out),
        None if root["apiVersion"].text() == "v1" => schema::check_metadata(root, out),
        None => {
            schema::check_unknown(root, out);
            if context.settings.has_policy() {
                policy::refuse_unknown(root, out);
            }
        }
    }
}

fn check_ray_object(object: RayObject<'_>, context: &Context<'_>, out: &mut Faults) {
    let target = context.target.for_object(object);
    naming_the_release(&target, out, |target, out| {
        schema::check(object, target, out)
    });
    naming_the_release(&target, out, |target, out| {
        kuberay::check(object, target, out)
    });
    naming_the_release(&target, out, |target, out| {
        workload::check(object, target, out)
    });
    naming_the_release(&target, out, |target, out| {
        runtime::check(object, target, context.claims, out)
    });
    kueue::check(object, out);
    gitops::check(object, out);
    for policy in context.settings.policies() {
        policy::check(object, policy, context.claims, out);
    }
}

/// Runs checks, and names the release in each fault that another release would not draw.
/// Trying the others costs time only where there are faults, and no rule can forget to do it.
fn naming_the_release(target: &Target, out: &mut Faults, checks: impl Fn(&Target, &mut Faults)) {
    let found = out.raised_by(|out| checks(target, out));
    if found.is_empty() {
        return;
    }

    let identity = |fault: &Fault| (fault.rule.id, fault.at, fault.message.clone());
    let mut in_every_release: HashSet<_> = found.iter().map(identity).collect();
    for release in Release::MILESTONES {
        let mut elsewhere = Faults::default();
        checks(
            &Target {
                release,
                ..target.clone()
            },
            &mut elsewhere,
        );
        let also_there: HashSet<_> = elsewhere.take().iter().map(identity).collect();
        in_every_release.retain(|fault| also_there.contains(fault));
    }

    for fault in found {
        if !in_every_release.contains(&identity(fault)) {
            fault.message = format!("with {target}, {}", fault.message);
        }
    }
}
