//! The draft of a cluster's settings.

use super::group;
use crate::finding::code;
use crate::model::kuberay::{
    CLUSTER_LABEL, Cluster, Group, ImageTag, Kind, PRIORITY_LABEL, QUEUE_LABEL, RayObject, auth,
    totals,
};
use crate::model::kubernetes::annotations::ELASTIC;
use crate::template::Conventions;
use crate::yaml::Node;

/// A label that the SDK sets and nothing reads.
pub const SDK_LABEL: &str = "controller-tools.k8s.io";

/// Drafts a template's `spec`, and takes out of `metadata` what the spec now says.
pub fn draft(
    object: RayObject<'_>,
    cluster: Cluster<'_>,
    metadata: &mut Node,
) -> Result<Node, String> {
    let odh = odh(cluster);
    let conventions = Conventions::of(&odh);
    let mut workers = Node::empty_map(cluster.spec.at);
    for worker in cluster.workers() {
        if workers.has(worker.name()) {
            return Err(format!(
                "two worker groups are named {}",
                code(worker.name())
            ));
        }
        let mut settings = group::draft(worker, conventions);
        settings.set("replicas", replicas(worker, cluster.is_autoscaled()));
        workers.set(worker.name(), settings);
    }
    let has_range = workers
        .fields()
        .any(|(_, settings)| settings["replicas"].is_map());
    if conventions.enabled
        && object.kind == Kind::Cluster
        && *object.label(CLUSTER_LABEL) == metadata["name"]
    {
        take(metadata, "labels", CLUSTER_LABEL);
    }
    if conventions.enabled {
        take(metadata, "labels", SDK_LABEL);
    }
    let mut spec = Node::map(
        cluster.spec.at,
        [
            ("odh", odh),
            (
                "head",
                group::draft(cluster.head(), conventions).unless_empty(),
            ),
            ("workers", workers.unless_empty()),
            ("autoscaler", autoscaler(cluster, conventions, has_range)),
            (
                "gcsFaultTolerance",
                fault_tolerance(cluster.fault_tolerance()),
            ),
            ("kueue", kueue(metadata)),
            ("auth", auth(cluster)),
        ],
    );
    let derived =
        ImageTag::of(cluster.head().container()["image"].text()).map(|tag| tag.ray.to_string());
    if cluster.spec["rayVersion"].as_str() != derived.as_deref() {
        *spec.child_mut("rayVersion") = cluster.spec["rayVersion"].clone();
    }
    Ok(spec)
}

/// Keeps the conventions only for clusters that follow them, which their CA volumes give away.
fn odh(cluster: Cluster<'_>) -> Node {
    let all = Conventions::of(&Node::NULL);
    let has_ca = |group: Group<'_>| {
        let mounts = group.container()["volumeMounts"].items();
        all.get("trustedCAMounts")
            .items()
            .iter()
            .all(|mount| mounts.contains(mount))
    };
    let has_hook = |group: Group<'_>| {
        group.container()["lifecycle"]["preStop"] == all.get("stopHook")["preStop"]
    };
    match (cluster.groups().all(has_ca), cluster.groups().all(has_hook)) {
        (true, true) => Node::NULL,
        (true, false) => Node::map(cluster.spec.at, [("stopHook", Node::built_in(false))]),
        (false, _) => Node::built_in(false),
    }
}

/// `auth: none` is never drafted, since it would also add a variable to the autoscaler and the submitter.
fn auth(cluster: Cluster<'_>) -> Node {
    let mode = &cluster.spec["authOptions"]["mode"];
    let has_own_variable = cluster
        .groups()
        .any(|group| group.env(auth::MODE_VARIABLE).is_some());
    if mode.text() == "token" && !has_own_variable {
        mode.clone()
    } else {
        Node::NULL
    }
}

fn replicas(group: Group<'_>, is_autoscaled: bool) -> Node {
    let (minimum, maximum) = (group.number("minReplicas"), group.number("maxReplicas"));
    if is_autoscaled && minimum != maximum {
        return Node::map(
            group.spec.at,
            [
                ("min", Node::built_in(minimum)),
                ("max", Node::built_in(maximum)),
            ],
        );
    }
    let count = totals::within_bounds(group);
    if count == 1 {
        Node::NULL
    } else {
        Node::built_in(count)
    }
}

fn autoscaler(cluster: Cluster<'_>, conventions: Conventions, has_range: bool) -> Node {
    if !cluster.is_autoscaled() {
        return Node::NULL;
    }
    let mut options = group::over_defaults(cluster.autoscaler(), conventions.get("autoscaler"));
    if !has_range {
        options.set("enabled", Node::built_in(true));
    }
    options.unless_empty()
}

fn fault_tolerance(options: &Node) -> Node {
    if !options.has("redisAddress") {
        return Node::NULL;
    }
    let secret = |field: &str| {
        let reference = &options[field]["valueFrom"]["secretKeyRef"];
        reference
            .filter(|key, _| matches!(key, "name" | "key"))
            .unless_empty()
    };
    Node::map(
        options.at,
        [
            ("redisAddress", options["redisAddress"].clone()),
            (
                "externalStorageNamespace",
                options["externalStorageNamespace"].clone(),
            ),
            ("redisUsernameSecret", secret("redisUsername")),
            ("redisPasswordSecret", secret("redisPassword")),
        ],
    )
}

fn kueue(metadata: &mut Node) -> Node {
    let queue = take(metadata, "labels", QUEUE_LABEL);
    if queue.is_null() {
        return queue;
    }
    let is_elastic = metadata["annotations"][ELASTIC].text() == "true";
    let elastic = if is_elastic {
        take(metadata, "annotations", ELASTIC).derive(true)
    } else {
        Node::NULL
    };
    Node::map(
        queue.at,
        [
            ("priorityClass", take(metadata, "labels", PRIORITY_LABEL)),
            ("elastic", elastic),
            ("queue", queue),
        ],
    )
}

/// Removes a label or annotation.
pub fn take(metadata: &mut Node, field: &str, key: &str) -> Node {
    let mut entries = metadata.remove(field);
    let taken = entries.remove(key);
    metadata.set(field, entries.unless_empty());
    taken
}
