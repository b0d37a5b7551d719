//! A cluster's groups.

use crate::finding::{Faults, Rule, code, rules};
use crate::model::kuberay::{Cluster, Gate, Group, Kind, RayObject, Release, Target};

rules! {
    group: Kuberay;

    NO_CONTAINER = Error "kuberay/no-container",
        "A group has no container.",
        "Add the Ray container under `template.spec.containers`.";

    DUPLICATE_GROUP = Error "kuberay/duplicate-group",
        "Two worker groups have one name. KubeRay 1.8 and the webhook refuse that; otherwise pods are created and deleted without end.",
        "Give each worker group its own name.";

    REPLICA_BOUNDS = Error "kuberay/replica-bounds",
        "A group's minimum or maximum is negative, or the minimum is above the maximum.",
        "Keep 0 <= minimum <= maximum.";

    GROUP_RESOURCES = Error "kuberay/group-resources",
        "A group has `resources` beside a `num-cpus`, `num-gpus`, `memory` or `resources` start param.",
        "State the group's Ray resources in one of the two places.";

    GROUP_LABELS = Error "kuberay/group-labels",
        "A group has a `labels` start param, or `labels` that break Kubernetes' syntax.",
        "Put valid labels in the group's `labels` field (in a template, `kuberay.labels`).";

    SUSPENDED_GROUP = Error "kuberay/suspended-group",
        "A worker group is suspended in an autoscaled cluster.",
        "Set the group's maximum to 0 instead.";

    UPGRADE_STRATEGY = Error "kuberay/upgrade-strategy",
        "A cluster that belongs to a RayJob or RayService has an `upgradeStrategy`.",
        "Remove it. A RayService has an `upgradeStrategy` of its own, and a RayJob is never upgraded.";
}

pub fn check(object: RayObject<'_>, cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    for group in cluster.groups() {
        containers(group, out);
        if target.release >= Release::V1_5 {
            resources_and_labels(group, out);
        }
    }
    for group in cluster.workers() {
        if target.release >= Release::V1_6 {
            replica_bounds(&REPLICA_BOUNDS, group, out);
        }
        let suspend = Some(&group.spec["suspend"]).filter(|suspend| suspend.is_true());
        super::gated(suspend, &Gate::DELETION_POLICY, target, out);
        out.forbid(
            &SUSPENDED_GROUP,
            suspend.filter(|_| cluster.is_autoscaled()),
            "an autoscaled group cannot be suspended",
        );
    }
    // From 1.8 on the CRD refuses a repeat, even in a spec that the operator would not use.
    if object.owned_cluster().is_some() || target.release >= Release::V1_8 {
        let names = cluster.workers().filter_map(|group| {
            Some((group.spec["groupName"].as_str()?, &group.spec["groupName"]))
        });
        out.unique(&DUPLICATE_GROUP, names, |name, _| {
            format!("two worker groups are named {}", code(name))
        });
    }
    if object.owned_cluster().is_none() {
        return;
    }
    let is_child = object.kind != Kind::Cluster
        || matches!(
            object.label("ray.io/originated-from-crd").text(),
            "RayJob" | "RayService"
        );
    let strategy = cluster.spec["upgradeStrategy"]
        .get("type")
        .filter(|_| is_child && target.release >= Release::V1_6);
    out.forbid(
        &UPGRADE_STRATEGY,
        strategy,
        "the cluster of a RayJob or RayService cannot have an upgrade strategy",
    );
}

fn containers(group: Group<'_>, out: &mut Faults) {
    let containers = &group.pod()["containers"];
    if group.pod().is_null() {
        out.missing(
            &NO_CONTAINER,
            &group.spec["template"],
            "spec",
            "the group has no pod spec",
        );
    } else if containers.is_list() && containers.is_empty() {
        out.add(&NO_CONTAINER, containers, "the group has no container");
    }
}

fn resources_and_labels(group: Group<'_>, out: &mut Faults) {
    if group.spec["resources"].fields().next().is_some() {
        for param in ["num-cpus", "num-gpus", "memory", "resources"] {
            out.forbid(
                &GROUP_RESOURCES,
                group.params()[param].filled(),
                "this start param cannot stand beside the group's `resources`",
            );
        }
    }
    out.forbid(
        &GROUP_LABELS,
        group.params().get("labels"),
        "KubeRay refuses the `labels` start param",
    );
    out.labels(&GROUP_LABELS, &group.spec["labels"]);
}

/// Reports impossible bounds under a rule. The operator checks them only since 1.6.
pub fn replica_bounds(rule: &'static Rule, group: Group<'_>, out: &mut Faults) {
    let (minimum, maximum) = (group.number("minReplicas"), group.number("maxReplicas"));
    out.at_least(rule, &group.spec["minReplicas"], 0);
    out.at_least(rule, &group.spec["maxReplicas"], 0);
    if minimum > maximum && maximum >= 0 {
        out.add(
            rule,
            &group.spec["minReplicas"],
            format!("the minimum of {minimum} replicas is above the maximum of {maximum}"),
        );
    }
}
