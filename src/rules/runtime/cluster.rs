//! Clusters that start, but cannot do their work.

use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{Cluster, Group, Kind, RayObject, Release, Target};
use crate::rules::kuberay::replica_bounds;
use crate::yaml::Node;

rules! {
    group: Runtime;

    SIDECAR_FIRST = Error "runtime/sidecar-first",
        "The Ray container is not the first. KubeRay starts Ray in the first container, whatever it is.",
        "Move the Ray container to the top of `containers`.";

    REPLICAS = Warning "runtime/replicas",
        "A group's `replicas` lies outside its bounds, or its `numOfHosts` gives it no pods.",
        "Keep `replicas` between the bounds, and `numOfHosts` at 1 or more.";

    BOUNDS = Error "runtime/replica-bounds",
        "A group's bounds are negative or crossed, which KubeRay before 1.6 accepts and cannot follow.",
        "Keep 0 <= minimum <= maximum.";

    DASHBOARD = Error "runtime/dashboard",
        "A RayJob or RayService cannot reach the head's dashboard, so it waits for ever.",
        "Name a head port `dashboard`, with the dashboard's number, and leave the dashboard on.";

    HEAD_LABEL = Error "runtime/head-label",
        "The head pod overrides a label that its Service selects by, so workers cannot find it.",
        "Remove the label from the head.";

    REDIS = Error "runtime/redis-address",
        "Fault tolerance is on, but no Redis address is given.",
        "Set `redisAddress` in the fault tolerance options.";
}

pub fn check(object: RayObject<'_>, cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    for group in cluster.groups() {
        sidecar_first(group, out);
    }
    for group in cluster.workers() {
        if target.release < Release::V1_6 {
            replica_bounds(&BOUNDS, group, out);
        }
        replicas(group, out);
    }
    let head = cluster.head();
    if object.kind != Kind::Cluster && head.container().is_map() {
        dashboard(cluster, out);
    }
    for labels in [
        &head.spec["template"]["metadata"]["labels"],
        &head.spec["labels"],
    ] {
        let creator = labels
            .get("app.kubernetes.io/created-by")
            .filter(|value| value.text() != "kuberay-operator");
        let identifier = labels
            .get("ray.io/identifier")
            .filter(|value| value.text() != format!("{}-head", object.name()));
        for label in [creator, identifier] {
            out.forbid(
                &HEAD_LABEL,
                label,
                "the head Service selects KubeRay's own value of this label",
            );
        }
    }
    let (options, annotation) = (
        cluster.fault_tolerance(),
        object.annotation("ray.io/ft-enabled"),
    );
    // Later releases refuse this themselves.
    if options.is_map() && options["backend"].text() != "rocksdb" && target.release < Release::V1_8
    {
        out.require(&REDIS, options, "redisAddress");
    } else if options.is_null() && annotation.text().eq_ignore_ascii_case("true") {
        let has_address =
            head.env("RAY_REDIS_ADDRESS").is_some() || head.container().has("envFrom");
        out.forbid(
            &REDIS,
            Some(annotation).filter(|_| !has_address),
            "fault tolerance is on, but the head has no `RAY_REDIS_ADDRESS`",
        );
    }
}

fn sidecar_first(group: Group<'_>, out: &mut Faults) {
    let [first, others @ ..] = group.pod()["containers"].items() else {
        return;
    };
    let has_ray_name = |container: &Node| {
        matches!(
            container["name"].text(),
            "ray" | "ray-head" | "ray-worker" | "machine-learning"
        )
    };
    let has_ray_image = |container: &Node| {
        let repository = container["image"]
            .text()
            .rsplit('/')
            .next()
            .unwrap_or_default();
        repository
            .split([':', '@', '-', '_'])
            .any(|part| part == "ray")
    };
    // A Ray image without a command does nothing unless KubeRay starts Ray in it.
    let awaits_ray = |container: &&Node| {
        (has_ray_name(container) || has_ray_image(container))
            && !container.has("command")
            && !container.has("args")
    };
    if let Some(ray) = others
        .iter()
        .find(awaits_ray)
        .filter(|_| !has_ray_name(first) && !has_ray_image(first))
    {
        out.add(
            &SIDECAR_FIRST,
            first,
            format!(
                "Ray would start in {} instead of {}",
                code(first["name"].text()),
                code(ray["name"].text())
            ),
        );
    }
}

fn replicas(group: Group<'_>, out: &mut Faults) {
    let (minimum, maximum) = (group.number("minReplicas"), group.number("maxReplicas"));
    // Zero is the default, and a saved object shows it until the autoscaler acts.
    if let Some(count) = group.spec["replicas"].as_int().filter(|count| {
        *count != 0 && (0..=maximum).contains(&minimum) && !(minimum..=maximum).contains(count)
    }) {
        let actual = count.clamp(minimum, maximum);
        out.add(
            &REPLICAS,
            &group.spec["replicas"],
            format!("{count} is outside the group's bounds, so it gets {actual} replicas"),
        );
    }
    if group.number("numOfHosts") < 1 {
        out.add(
            &REPLICAS,
            &group.spec["numOfHosts"],
            "a group without hosts gets no pods",
        );
    }
}

fn dashboard(cluster: Cluster<'_>, out: &mut Faults) {
    let head = cluster.head();
    let switch = head
        .params()
        .get("include-dashboard")
        .filter(|value| value.text().eq_ignore_ascii_case("false"));
    out.forbid(
        &DASHBOARD,
        switch,
        "KubeRay needs the dashboard to manage jobs and Serve applications",
    );
    if head.spec["headService"]["spec"]["ports"]
        .find("name", "dashboard")
        .is_some()
    {
        return;
    }
    let listening = head.params()["dashboard-port"]
        .as_str()
        .map_or(Some(8265), |port| port.parse::<i64>().ok());
    match cluster
        .service_ports()
        .into_iter()
        .find(|(name, ..)| name == "dashboard")
    {
        None => out.add(
            &DASHBOARD,
            &head.container()["ports"],
            "the head lists ports, but none is named `dashboard`",
        ),
        // A sidecar may be a proxy in front of the dashboard.
        Some((_, number, field))
            if listening.is_some_and(|port| port != number)
                && head.pod()["containers"].items().len() == 1 =>
        {
            let field = head.params()["dashboard-port"].or(field);
            out.add(
                &DASHBOARD,
                field,
                format!(
                    "the port named `dashboard` is {number}, but the dashboard listens on {}",
                    listening.unwrap_or_default()
                ),
            );
        }
        Some(_) => {}
    }
}
