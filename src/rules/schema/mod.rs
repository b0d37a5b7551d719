//! What the API server refuses under the target release's CRDs.

mod deletion;
mod gateway;
mod kind;
mod leader_election;
mod metadata;
mod old_version;
mod size;
mod types;

// These need only a tree, so they also serve objects that are not KubeRay's kinds.
pub(super) use kind::report_unknown_kind;
pub(super) use metadata::check_metadata;
pub(super) use size::check_size;

use super::Subject;
use crate::finding::{Faults, Rule};

pub(super) static CATALOGUE: &[&[&Rule]] = &[
    kind::RULES,
    old_version::RULES,
    types::RULES,
    metadata::RULES,
    deletion::RULES,
    leader_election::RULES,
    gateway::RULES,
    size::RULES,
];

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    kind::check(subject, out);
    old_version::check(subject, out);
    // The checks after this one keep quiet about a field that it found misspelt.
    types::check(subject, out);
    metadata::check(subject, out);
    deletion::check(subject, out);
    gateway::check(subject, out);
    leader_election::check(subject, out);
}
