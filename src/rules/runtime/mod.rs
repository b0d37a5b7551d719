//! What the API server and the operator accept, but Ray, its autoscaler or the submitter's shell cannot run.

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

use crate::finding::{Faults, Rule};
use crate::kuberay::{Kind, RayObject, Target};
use crate::ray::Minor;

pub use cluster::{ACCELERATOR, looks_like_accelerator};
pub use job::expansions;

pub(super) static CATALOGUE: &[&[&Rule]] = &[
    versions::RULES,
    start_params::RULES,
    memory::RULES,
    cluster::RULES,
    autoscaler::RULES,
    job::RULES,
    runtime_env::RULES,
    serve::RULES,
    review::RULES,
];

pub(super) fn check(object: RayObject<'_>, target: &Target, out: &mut Faults) {
    let version = object.owned_cluster().and_then(Minor::of_cluster);

    if let Some(cluster) = object.owned_cluster() {
        versions::check(cluster, out);
        cluster::check(object, cluster, target, out);
        autoscaler::check(cluster, out);
        for group in cluster.groups() {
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
