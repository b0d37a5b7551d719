//! The pod that the operator builds from a group, as far as its additions can clash with the user's.

use super::SubmissionMode;
use super::{Cluster, Group, Job, Release};
use crate::yaml::{Node, Origin};

/// The container that submits a job.
pub const SUBMITTER: &str = "ray-job-submitter";
/// The container that ships logs to the history server.
pub const COLLECTOR: &str = "ray-history-collector";

/// The CPU and memory that the operator gives one of its own containers.
pub struct Size {
    requests: [&'static str; 2],
    limits: [&'static str; 2],
}

/// The size of the autoscaler.
pub const AUTOSCALER_SIZE: Size = Size {
    requests: ["500m", "512Mi"],
    limits: ["500m", "512Mi"],
};
/// The size of a submitter.
pub const SUBMITTER_SIZE: Size = Size {
    requests: ["500m", "200Mi"],
    limits: ["1", "1Gi"],
};
const WAIT_FOR_GCS_SIZE: Size = Size {
    requests: ["200m", "256Mi"],
    limits: ["200m", "256Mi"],
};
const WAIT_FOR_TLS_SIZE: Size = Size {
    requests: ["50m", "64Mi"],
    limits: ["50m", "64Mi"],
};

impl Size {
    /// A container that has nothing but this size.
    pub fn container(&self) -> Node {
        self.given_to(Node::NULL)
    }

    /// A container's options with this size, unless they have resources.
    fn given_to(&self, mut options: Node) -> Node {
        let amounts = |amounts: [&str; 2]| {
            Node::map(
                Origin::BUILT_IN,
                ["cpu", "memory"]
                    .into_iter()
                    .zip(amounts.map(Node::built_in)),
            )
        };
        if !options.has("resources") {
            let resources = [
                ("requests", amounts(self.requests)),
                ("limits", amounts(self.limits)),
            ];
            options.set("resources", Node::map(Origin::BUILT_IN, resources));
        }
        options
    }
}

/// A group's pod template with the operator's containers, volumes, ports and variables.
pub fn build(
    cluster: Cluster<'_>,
    group: Group<'_>,
    job: Option<Job<'_>>,
    release: Release,
) -> Node {
    let mut template = group.spec["template"].clone();
    if !group.container().is_map() {
        return template;
    }
    if !template["metadata"].is_empty() {
        let metadata = template.child_mut("metadata");
        let is_overwritten = |key: &str| {
            matches!(key, "ray.io/cluster" | "ray.io/group" | "ray.io/node-type")
                || group.spec["labels"].has(key)
        };
        metadata.set(
            "labels",
            metadata["labels"].filter(|key, _| !is_overwritten(key)),
        );
        if !group.is_head {
            metadata.remove("name");
        }
    }
    let pod = template.child_mut("spec");
    let is_sidecar_mode = job.is_some_and(|job| job.mode() == SubmissionMode::Sidecar);
    if group.is_head {
        add_head_parts(pod, cluster, is_sidecar_mode);
    } else {
        add_container(
            pod,
            "initContainers",
            "wait-gcs-ready",
            &waiting(group, &WAIT_FOR_GCS_SIZE),
        );
    }
    if cluster.collector().is_map() {
        add_container(pod, "containers", COLLECTOR, cluster.collector());
        add_volume(
            pod,
            "ray-logs",
            !mounts(group.container(), "/tmp/ray") || !mounts(cluster.collector(), "/tmp/ray"),
        );
    }
    add_volume(
        pod,
        "shared-mem",
        !group.params().has("plasma-directory") && !mounts(group.container(), "/dev/shm"),
    );
    add_volume(
        pod,
        "ray-token",
        cluster.spec["authOptions"]["enableK8sTokenAuth"].is_true(),
    );
    if cluster.spec["tlsOptions"]["enabled"].is_true() {
        add_volume(pod, "ray-tls", true);
        if pod["initContainers"]
            .find("name", "wait-for-tls-ip-san")
            .is_none()
        {
            add_container(
                pod,
                "initContainers",
                "wait-for-tls-ip-san",
                &waiting(group, &WAIT_FOR_TLS_SIZE),
            );
        }
    }
    if pod["hostNetwork"].is_true() && group.container()["ports"].find("name", "metrics").is_none()
    {
        let port = Node::map(Origin::BUILT_IN, [("containerPort", Node::built_in(8080))]);
        push(ray_container(pod), "ports", port);
    }
    if cluster.never_restarts(release) || (is_sidecar_mode && group.is_head) {
        pod.remove("restartPolicy");
    }
    template
}

fn add_head_parts(pod: &mut Node, cluster: Cluster<'_>, is_sidecar_mode: bool) {
    if is_sidecar_mode {
        add_container(pod, "containers", SUBMITTER, &SUBMITTER_SIZE.container());
    }
    if cluster.is_autoscaled() {
        add_container(
            pod,
            "containers",
            "autoscaler",
            &AUTOSCALER_SIZE.given_to(cluster.autoscaler().clone()),
        );
        add_volume(
            pod,
            "ray-logs",
            !mounts(cluster.head().container(), "/tmp/ray")
                || !mounts(cluster.autoscaler(), "/tmp/ray"),
        );
    }
    let options = cluster.fault_tolerance();
    if options["backend"].text() == "rocksdb" {
        add_volume(pod, "gcs-storage", true);
        let mount = [
            ("name", Node::built_in("gcs-storage")),
            ("mountPath", Node::built_in("/data/gcs")),
            ("subPath", options["storage"]["subPath"].clone()),
        ];
        if !mounts(cluster.head().container(), "/data/gcs") {
            push(
                ray_container(pod),
                "volumeMounts",
                Node::map(Origin::BUILT_IN, mount),
            );
        }
    }
    for (field, variable) in [
        ("redisUsername", "REDIS_USERNAME"),
        ("redisPassword", "REDIS_PASSWORD"),
    ] {
        if let Some(mut entry) = options.get(field).cloned() {
            entry.set("name", Node::built_in(variable));
            push(ray_container(pod), "env", entry);
        }
    }
}

/// The options of an init container, which runs with the Ray container's security context.
fn waiting(group: Group<'_>, size: &Size) -> Node {
    let context = [(
        "securityContext",
        group.container()["securityContext"].clone(),
    )];
    size.given_to(Node::map(Origin::BUILT_IN, context))
}

fn ray_container(pod: &mut Node) -> &mut Node {
    &mut pod.child_mut("containers").items_mut()[0]
}

fn push(owner: &mut Node, list: &str, entry: Node) {
    owner.child_mut(list).items_mut().push(entry);
}

fn mounts(container: &Node, path: &str) -> bool {
    container["volumeMounts"].find("mountPath", path).is_some()
}

/// Adds one of the operator's containers, with the fields that the user may set on it.
fn add_container(pod: &mut Node, list: &str, name: &str, options: &Node) {
    let identity = [
        ("name", Node::built_in(name)),
        ("image", Node::built_in("ray")),
    ];
    let chosen = options.fields().map(|(key, value)| (key, value.clone()));
    push(
        pod,
        list,
        Node::map(options.at, identity.into_iter().chain(chosen)),
    );
}

fn add_volume(pod: &mut Node, name: &str, is_needed: bool) {
    if is_needed && pod["volumes"].find("name", name).is_none() {
        push(
            pod,
            "volumes",
            Node::map(Origin::BUILT_IN, [("name", Node::built_in(name))]),
        );
    }
}
