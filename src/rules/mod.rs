//! The checks that every Ray object goes through, emitted or hand-written.
//!
//! Each group of rules has a folder, and each topic a file in it. To add a rule:
//!
//! 1. Declare it in the `rules!` block of the file for its topic.
//! 2. Raise it from that file's `check`, which gets a [`Subject`] and a [`Faults`] to add to.
//! 3. If the file is new, name it twice in its folder's `mod.rs`: its `RULES` in `CATALOGUE`, and
//!    its `check` in `check`.

pub mod catalogue;
pub mod claims;
mod context;
mod fields;
pub mod gitops;
pub mod input;
mod kuberay;
mod kueue;
mod object_meta;
mod older_operators;
mod policy;
pub mod runtime;
mod schema;
pub mod shape;
mod subject;
pub mod template;
mod workload;

use std::collections::HashSet;

pub use context::{Context, Policy, ResourceLimit};
pub use policy::refuse_hidden_objects;
pub use subject::Subject;

use crate::finding::{Fault, Faults, Rule, Severity};
use crate::model::kuberay::{RayObject, Release, Target};
use crate::yaml::{Node, Origin};

/// The rules about objects, in the order in which `rayform rules` lists them.
pub fn catalogue() -> impl Iterator<Item = &'static Rule> {
    let topics = [
        schema::CATALOGUE,
        kuberay::CATALOGUE,
        workload::CATALOGUE,
        runtime::CATALOGUE,
        kueue::CATALOGUE,
        &[gitops::RULES],
        policy::CATALOGUE,
    ]
    .concat();
    topics.into_iter().flatten().copied()
}

/// Runs every check on one object: one of KubeRay's group, or an emitted ConfigMap.
pub fn check(root: &Node, json_size: usize, context: &Context<'_>, out: &mut Faults) {
    schema::check_size(root, json_size, out);
    gitops::check_size(root, json_size, out);

    if let Some(object) = RayObject::of(root) {
        check_ray_object(object, context, out);
        return;
    }

    let is_config_map = root["apiVersion"].text() == "v1";
    if is_config_map {
        schema::check_metadata(root, out);
        return;
    }

    schema::report_unknown_kind(root, out);
    if !context.policies.is_empty() {
        policy::refuse_unknown_kind(root, out);
    }
}

/// The form of every check of a Ray object.
type Check = fn(&Subject<'_>, &mut Faults);

/// The groups whose verdict depends on KubeRay's release.
const RELEASE_DEPENDENT: [Check; 4] = [
    schema::check,
    kuberay::check,
    workload::check,
    runtime::check,
];

fn check_ray_object(object: RayObject<'_>, context: &Context<'_>, out: &mut Faults) {
    let subject = Subject::new(object, context.target.for_object(object), context);

    for check in RELEASE_DEPENDENT {
        let faults = out.raised_by(|out| check(&subject, out));
        if !faults.is_empty() {
            name_the_release(faults, check, &subject, context);
        }
    }

    kueue::check(&subject, out);
    gitops::check(&subject, out);
    policy::check(&subject, out);
}

/// What makes the faults of two runs the same one.
#[derive(PartialEq, Eq, Hash)]
struct FaultKey {
    rule: &'static str,
    at: Origin,
    message: String,
}

impl FaultKey {
    fn of(fault: &Fault) -> FaultKey {
        FaultKey {
            rule: fault.rule.id,
            at: fault.at,
            message: fault.message.clone(),
        }
    }
}

/// Names the target in each of a check's faults that another release would not draw.
/// Trying the others costs time only where there are faults, and no rule can forget to do it.
fn name_the_release(
    faults: &mut [Fault],
    check: Check,
    subject: &Subject<'_>,
    context: &Context<'_>,
) {
    let target = &subject.target;

    let mut in_every_release: HashSet<FaultKey> = faults.iter().map(FaultKey::of).collect();
    for release in Release::MILESTONES {
        let other_target = Target {
            release,
            ..target.clone()
        };
        let other_subject = Subject::new(subject.object, other_target, context);
        let mut other_faults = Faults::default();
        check(&other_subject, &mut other_faults);

        let in_this_release: HashSet<_> = other_faults.take().iter().map(FaultKey::of).collect();
        in_every_release.retain(|key| in_this_release.contains(key));
    }

    for fault in faults {
        let depends_on_release = !in_every_release.contains(&FaultKey::of(fault))
            || (target.is_assumed && older_operators::may_accept(fault, subject.object, target));
        if !depends_on_release {
            continue;
        }

        fault.message = format!("with {target}, {}", fault.message);
        if target.may_be_older {
            fault.severity = Severity::Warning;
            fault.message +=
                "; the repository installs an older KubeRay than rayform knows, which may not mind";
        }
    }
}
