//! Ray's token authentication, which is on by default from 2.61.

use crate::finding::{Faults, rules};
use crate::model::kuberay::{Cluster, Job, RayObject, Release, Target, auth};
use crate::yaml::Node;

rules! {
    group: Runtime;

    AUTH = Error "runtime/auth",
        "Ray 2.61 or later has no token, so it aborts; only KubeRay 1.8 turns authentication off by itself. It is a warning if the release is assumed, or a Secret or script may hold the answer.",
        "Set `authOptions: {mode: token}`, or give every group, the autoscaler and the submitter the variable `RAY_AUTH_MODE=disabled`. In a template, set `auth: token` or `auth: none`.";
}

pub(super) fn check(
    object: RayObject<'_>,
    cluster: Cluster<'_>,
    target: &Target,
    out: &mut Faults,
) {
    if target.release >= Release::V1_8 && !target.is_assumed {
        return;
    }
    // While the release is only assumed, the operator may be one that turns authentication off itself.
    let mut report = |field: &Node, problem: &str| {
        if target.is_assumed && target.release >= Release::V1_8 {
            out.warn(
                &AUTH,
                field,
                format!("the operator turns authentication off; under an older one, {problem}"),
            );
        } else if target.is_assumed {
            out.warn(&AUTH, field, problem);
        } else {
            out.add(&AUTH, field, problem);
        }
    };

    if auth::is_off_by_variable(cluster) {
        if cluster.is_autoscaled() && !auth::may_be_told(cluster.autoscaler()) {
            report(
                &cluster.spec["enableInTreeAutoscaling"],
                "the autoscaler stops for want of a token or `RAY_AUTH_MODE`",
            );
        }
        if let Some(job) = object.job()
            && let Some(field) = untold_submitter(job)
        {
            report(field, UNTOLD_SUBMITTER);
        }
    }

    match auth::undecided(cluster) {
        Some(group) if group.may_have_variables_elsewhere => {
            out.warn(&AUTH, group.field, group.unsure_message())
        }
        Some(group) => report(
            group.field,
            &format!("Ray {} aborts without a token", group.ray),
        ),
        None => {}
    }
}

/// Warns of a template's job on its standing cluster, which the job alone does not show.
pub fn check_selecting_job(job: Job<'_>, cluster: Cluster<'_>, out: &mut Faults) {
    if auth::is_off_by_variable(cluster)
        && let Some(field) = untold_submitter(job)
    {
        out.warn(
            &AUTH,
            field,
            format!("before KubeRay 1.8, {UNTOLD_SUBMITTER}"),
        );
    }
}

const UNTOLD_SUBMITTER: &str = "the job's submitter stops for want of a token or `RAY_AUTH_MODE`";

/// The field to blame if `ray job submit` is not told to do without a token. In SidecarMode it cannot be.
fn untold_submitter(job: Job<'_>) -> Option<&Node> {
    let container = &job.spec["submitterPodTemplate"]["spec"]["containers"][0];
    let is_untold = job.is_submitted_by_script() && !auth::may_be_told(container);
    is_untold.then(|| job.spec["submissionMode"].or(job.spec))
}
