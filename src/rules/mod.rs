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
mod subject;
pub mod template;
mod workload;

use std::collections::HashSet;

pub use policy::{Policy, refuse_hidden_objects};
pub use subject::{Context, Subject};

use crate::finding::{Fault, Faults, Rule};
use crate::model::kuberay::{RayObject, Release, Target};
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

/// Runs every check on one object: one of KubeRay's group, or an emitted ConfigMap.
pub fn check(root: &Node, weight: usize, context: &Context<'_>, out: &mut Faults) {
    schema::check_size(root, weight, out);
    gitops::check_size(root, weight, out);
    match RayObject::of(root) {
        Some(object) => check_ray_object(object, context, out),
        None if root["apiVersion"].text() == "v1" => schema::check_metadata(root, out),
        None => {
            schema::check_unknown(root, out);
            if !context.policies.is_empty() {
                policy::refuse_unknown(root, out);
            }
        }
    }
}

/// The form of every check of a Ray object.
type Check = fn(&Subject<'_>, &mut Faults);

fn check_ray_object(object: RayObject<'_>, context: &Context<'_>, out: &mut Faults) {
    let subject = Subject::new(object, context.target.for_object(object), context);

    for check in [
        schema::check,
        kuberay::check,
        workload::check,
        runtime::check,
    ] {
        naming_the_release(check, &subject, context, out);
    }
    kueue::check(&subject, out);
    gitops::check(&subject, out);
    policy::check(&subject, out);
}

/// Runs a check, and names the release in each fault that another release would not draw.
/// Trying the others costs time only where there are faults, and no rule can forget to do it.
fn naming_the_release(
    check: Check,
    subject: &Subject<'_>,
    context: &Context<'_>,
    out: &mut Faults,
) {
    let target = &subject.target;
    let found = out.raised_by(|out| check(subject, out));
    if found.is_empty() {
        return;
    }

    let identity = |fault: &Fault| (fault.rule.id, fault.at, fault.message.clone());
    let mut in_every_release: HashSet<_> = found.iter().map(identity).collect();
    for release in Release::MILESTONES {
        let mut elsewhere = Faults::default();
        let other_target = Target {
            release,
            ..target.clone()
        };
        check(
            &Subject::new(subject.object, other_target, context),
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
