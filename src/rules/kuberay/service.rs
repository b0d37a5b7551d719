//! RayService.

use std::time::Duration;

use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{Cluster, Gate, RayObject, Release, Target, cron};

rules! {
    group: Kuberay;

    HEAD_SERVICE_NAME = Error "kuberay/service-head-name",
        "A RayService names its `headService`, but each of its clusters needs a Service of its own.",
        "Remove `headService.metadata.name`.";

    TIMEOUT = Error "kuberay/service-timeout",
        "`ray.io/initializing-timeout` is not a positive duration.",
        "Write a duration such as `30m`, or a number of seconds in quotes.";

    UPGRADE = Error "kuberay/service-upgrade",
        "A RayService's upgrade type is unknown, or an incremental upgrade lacks what it needs.",
        "An incremental upgrade needs autoscaling, a gateway class, a positive interval and 0 <= step <= surge <= 100.";
}

const INCREMENTAL: &str = "NewClusterWithIncrementalUpgrade";

pub fn check(object: RayObject<'_>, target: &Target, out: &mut Faults) {
    let name = object
        .cluster()
        .and_then(|cluster| cluster.head().spec["headService"]["metadata"]["name"].filled());
    out.forbid(
        &HEAD_SERVICE_NAME,
        name,
        "the head Service of a RayService cannot be named",
    );
    let timeout = object.annotation("ray.io/initializing-timeout");
    if target.release >= Release::V1_5
        && !timeout.text().is_empty()
        && !is_positive_duration(timeout.text())
    {
        out.add(
            &TIMEOUT,
            timeout,
            format!("{} is not a positive duration", code(timeout.text())),
        );
    }
    let strategy = &object.spec()["upgradeStrategy"];
    let types = ["NewCluster", "None", INCREMENTAL];
    out.strictly_one_of(
        &UPGRADE,
        &strategy["type"],
        if target.release >= Release::V1_5 {
            &types
        } else {
            &types[..2]
        },
    );
    if strategy["type"].text() != INCREMENTAL || !target.has(&Gate::INCREMENTAL_UPGRADE) {
        return;
    }
    if !object.cluster().is_some_and(Cluster::is_autoscaled) {
        out.add(
            &UPGRADE,
            &strategy["type"],
            "an incremental upgrade needs autoscaling",
        );
    }
    let Some(options) = strategy.get("clusterUpgradeOptions") else {
        return out.require(&UPGRADE, strategy, "clusterUpgradeOptions");
    };
    let surge = options["maxSurgePercent"]
        .as_int()
        .filter(|surge| (0..=100).contains(surge) && target.release >= Release::V1_7);
    out.range(&UPGRADE, &options["maxSurgePercent"], 0..=100);
    out.range(
        &UPGRADE,
        &options["stepSizePercent"],
        0..=surge.unwrap_or(100),
    );
    out.at_least(&UPGRADE, &options["intervalSeconds"], 1);
    // From 1.8 on, the CRD demands this or a `gatewayRef`.
    if target.release < Release::V1_8 {
        out.require(&UPGRADE, options, "gatewayClassName");
    }
}

fn is_positive_duration(text: &str) -> bool {
    match cron::duration(text) {
        Some(duration) => !duration.is_negative() && Duration::from(duration) > Duration::ZERO,
        None => text.parse::<i64>().is_ok_and(|seconds| seconds > 0),
    }
}
