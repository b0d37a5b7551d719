//! The autoscaler's options.

use crate::finding::{Faults, rules};
use crate::model::kuberay::{Cluster, Kind, RayObject, RayVersion, Release, Target};

rules! {
    group: Kuberay;

    VERSION = Error "kuberay/autoscaler-version",
        "`RAY_enable_autoscaler_v2` contradicts the spec, or a field needs version 2 of the autoscaler.",
        "Turn autoscaling on and choose the version with the autoscaler's `version` field alone.";

    RESTART_POLICY = Error "kuberay/autoscaler-restart-policy",
        "A pod of a cluster with autoscaler version 2 has a `restartPolicy` other than `Never`. KubeRay 1.7.3 allows that from Ray 2.56 on.",
        "Set `restartPolicy: Never`, or leave it out.";

    IDLE_TERMINATION = Error "kuberay/idle-termination",
        "`idleTerminationOptions` is set on a cluster that cannot end itself when idle.",
        "Use it on a standing RayCluster with autoscaler version 2, Ray 2.60 or later and a timeout of 0 or more.";

    OPTIONS = Error "kuberay/autoscaler-options",
        "An idle timeout is negative, a priority needs a newer Ray, or the autoscaler sets a variable that is KubeRay's.",
        "Correct or remove the value.";
}

const V2_VARIABLE: &str = "RAY_enable_autoscaler_v2";

pub fn check(object: RayObject<'_>, cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    let options = cluster.autoscaler();
    let variable = cluster.head().env(V2_VARIABLE);
    let enabling_variable =
        variable.filter(|variable| matches!(variable["value"].text(), "1" | "true"));
    let is_v2_by_field = options["version"].text() == "v2";
    if cluster.is_autoscaled() {
        let both = variable.filter(|_| options.has("version"));
        out.forbid(
            &VERSION,
            both,
            "`RAY_enable_autoscaler_v2` cannot stand beside the autoscaler's `version`",
        );
        for policy in cluster.groups().map(|group| &group.pod()["restartPolicy"]) {
            if cluster.never_restarts(target.release) && !matches!(policy.text(), "" | "Never") {
                out.add(
                    &RESTART_POLICY,
                    policy,
                    "autoscaler version 2 needs `restartPolicy: Never`",
                );
            }
        }
    } else if target.release >= Release::V1_5 {
        out.forbid(
            &VERSION,
            enabling_variable,
            "`RAY_enable_autoscaler_v2` is on, but autoscaling is off",
        );
    }
    if target.release < Release::V1_6 {
        return;
    }
    out.at_least(&OPTIONS, &options["idleTimeoutSeconds"], 0);
    for group in cluster.workers() {
        let priority = group
            .spec
            .get("priority")
            .filter(|_| group.number("priority") != 0);
        out.at_least(&OPTIONS, &group.spec["idleTimeoutSeconds"], 0);
        if let Some(priority) = priority {
            super::needs_ray(&OPTIONS, priority, cluster, RayVersion(2, 56, 0), out);
        }
        for field in [group.spec.get("idleTimeoutSeconds"), priority] {
            let without_v2 = field.filter(|_| !is_v2_by_field && enabling_variable.is_none());
            out.forbid(
                &VERSION,
                without_v2,
                "this needs the autoscaler's `version: v2`",
            );
        }
    }
    if target.release >= Release::V1_7 {
        super::reserved_env(
            &OPTIONS,
            options,
            &["KUBERAY_GEN_AUTOSCALER_START_CMD"],
            "on the autoscaler",
            out,
        );
    }
    if target.release >= Release::V1_8 {
        idle_termination(
            object,
            cluster,
            is_v2_by_field || enabling_variable.is_some(),
            out,
        );
    }
}

fn idle_termination(object: RayObject<'_>, cluster: Cluster<'_>, is_v2: bool, out: &mut Faults) {
    let Some(options) = cluster.spec.get("idleTerminationOptions") else {
        return;
    };
    if object.kind != Kind::Cluster {
        out.add(
            &IDLE_TERMINATION,
            options,
            format!("a {}'s cluster cannot end itself", object.kind.name()),
        );
        return;
    }
    if !cluster.is_autoscaled() || !is_v2 {
        out.add(
            &IDLE_TERMINATION,
            options,
            "this needs autoscaling with the autoscaler's `version: v2`",
        );
    }
    super::needs_ray(
        &IDLE_TERMINATION,
        options,
        cluster,
        RayVersion(2, 60, 0),
        out,
    );
    out.at_least(&IDLE_TERMINATION, &options["timeoutSeconds"], 0);
}
