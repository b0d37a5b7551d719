//! Ray's token authentication, which is on by default from 2.61.

use crate::finding::{Faults, rules};
use crate::kuberay::{Cluster, Release, Target, auth};

rules! {
    AUTH = Error "runtime/auth",
        "Ray 2.61 or later has no token, so it aborts; only KubeRay 1.8 turns authentication off by itself. It is a warning if the release is assumed, or a Secret or script may hold the answer.",
        "Set `authOptions: {mode: token}`, or give every group the variable `RAY_AUTH_MODE=disabled`. In a template, set `auth: token` or `auth: none`.";
}

pub(super) fn check(cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    let Some(undecided) = auth::undecided(cluster) else { return };

    let is_turned_off_by_operator = target.release >= Release::V1_8;
    if is_turned_off_by_operator && !target.is_assumed {
        return;
    }

    let ray = undecided.ray;
    if undecided.may_have_variables_elsewhere {
        out.warn(&AUTH, undecided.field, undecided.unsure_message());
    } else if target.is_assumed {
        let outcome = if is_turned_off_by_operator {
            "runs without authentication, and under an older operator it aborts"
        } else {
            "aborts"
        };
        out.warn(&AUTH, undecided.field, format!("Ray {ray} {outcome}, since it is given no token"));
    } else {
        out.add(
            &AUTH,
            undecided.field,
            format!("Ray {ray} aborts without a token, unless authentication is turned off"),
        );
    }
}
