//! What the API server and the operator accept, but Ray, its autoscaler or the submitter's shell cannot run.

pub mod accelerators;
pub mod auth;
mod autoscaler;
mod cluster;
mod job;
mod memory;
mod review;
mod runtime_env;
mod serve;
mod serve_deployment;
mod start_params;
mod versions;

use super::Subject;
use crate::finding::{Faults, Rule};
use crate::model::kuberay::Kind;
use crate::model::kubernetes::devices::Claims;
use crate::model::ray::Minor;

pub use job::expansions;

pub(super) static CATALOGUE: &[&[&Rule]] = &[
    versions::RULES,
    start_params::RULES,
    memory::RULES,
    cluster::RULES,
    accelerators::RULES,
    auth::RULES,
    autoscaler::RULES,
    job::RULES,
    runtime_env::RULES,
    serve::RULES,
    review::RULES,
];

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let object = subject.object;
    let target = &subject.target;
    let others = subject.others;

    let version = object.owned_cluster().and_then(Minor::of_cluster);

    if let Some(cluster) = object.owned_cluster() {
        versions::check(cluster, out);
        cluster::check(object, cluster, target, out);
        autoscaler::check(cluster, out);
        auth::check(object, cluster, target, out);
        for group in cluster.groups() {
            let extra_gpus =
                Claims::among(others).extra_gpus(&group.spec["template"], object.namespace());
            accelerators::check(group, extra_gpus, target.release, out);
            if cluster.is_autoscaled() {
                autoscaler::check_extra_gpus(group, extra_gpus, out);
            }
            start_params::check(object, group, version, out);
            memory::check(group, out);
        }
    }
    if let Some(job) = object.job() {
        job::check(object, job, target, version, out);
    }
    if object.kind == Kind::Service {
        serve::check(object.spec(), version, out);
    }
}
