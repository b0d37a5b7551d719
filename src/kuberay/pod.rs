//! The pod that the operator builds from a group, as far as its additions can clash with the user's.

use super::{Cluster, Group, Job};
use crate::yaml::{Node, Origin};

/// The container that submits a job.
pub const SUBMITTER: &str = "ray-job-submitter";
/// The container that ships logs to the history server.
pub const COLLECTOR: &str = "ray-history-collector";

/// A group's pod template with the operator's containers, volumes, ports and variables.
pub fn build(cluster: Cluster<'_>, group: Group<'_>, job: Option<Job<'_>>) -> Node {
    let mut template = group.spec["template"].clone();
    if !group.container().is_map() {
        return template;
    }
    if !template["metadata"].is_empty() {
        let metadata = template.child_mut("metadata");
        let is_overwritten = |key: &str| {
            matches!(key, "ray.io/cluster" | "ray.io/group" | "ray.io/node-type") || group.spec["labels"].has(key)
        };
        metadata.set("labels", metadata["labels"].filter(|key, _| !is_overwritten(key)));
        if !group.is_head {
            metadata.remove("name");
        }
    }
    let pod = template.child_mut("spec");
    let is_sidecar_mode = job.is_some_and(|job| job.mode() == "SidecarMode");
    if group.is_head {
        add_head_parts(pod, cluster, is_sidecar_mode);
    } else {
        add_container(pod, "initContainers", "wait-gcs-ready", &waiting(group, "200m", "256Mi"));
    }
    if cluster.collector().is_map() {
        add_container(pod, "containers", COLLECTOR, cluster.collector());
        add_volume(pod, "ray-logs", !mounts(group.container(), "/tmp/ray") || !mounts(cluster.collector(), "/tmp/ray"));
    }
    add_volume(pod, "shared-mem", !group.params().has("plasma-directory") && !mounts(group.container(), "/dev/shm"));
    add_volume(pod, "ray-token", cluster.spec["authOptions"]["enableK8sTokenAuth"].is_true());
    if cluster.spec["tlsOptions"]["enabled"].is_true() {
        add_volume(pod, "ray-tls", true);
        if pod["initContainers"].find("name", "wait-for-tls-ip-san").is_none() {
            add_container(pod, "initContainers", "wait-for-tls-ip-san", &waiting(group, "50m", "64Mi"));
        }
    }
    if pod["hostNetwork"].is_true() && group.container()["ports"].find("name", "metrics").is_none() {
        let port = Node::map(Origin::BUILT_IN, [("containerPort", Node::built_in(8080))]);
        push(ray_container(pod), "ports", port);
    }
    if (cluster.is_autoscaled() && cluster.autoscaler()["version"].text() == "v2") || (is_sidecar_mode && group.is_head)
    {
        pod.remove("restartPolicy");
    }
    template
}

fn add_head_parts(pod: &mut Node, cluster: Cluster<'_>, is_sidecar_mode: bool) {
    if is_sidecar_mode {
        add_container(pod, "containers", SUBMITTER, &sized(Node::NULL, ["500m", "200Mi"], ["1", "1Gi"]));
    }
    if cluster.is_autoscaled() {
        add_container(
            pod,
            "containers",
            "autoscaler",
            &sized(cluster.autoscaler().clone(), ["500m", "512Mi"], ["500m", "512Mi"]),
        );
        add_volume(
            pod,
            "ray-logs",
            !mounts(cluster.head().container(), "/tmp/ray") || !mounts(cluster.autoscaler(), "/tmp/ray"),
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
            push(ray_container(pod), "volumeMounts", Node::map(Origin::BUILT_IN, mount));
        }
    }
    for (field, variable) in [("redisUsername", "REDIS_USERNAME"), ("redisPassword", "REDIS_PASSWORD")] {
        if let Some(mut entry) = options.get(field).cloned() {
            entry.set("name", Node::built_in(variable));
            push(ray_container(pod), "env", entry);
        }
    }
}

/// The options of an init container, which runs with the Ray container's security context.
fn waiting(group: Group<'_>, cpu: &str, memory: &str) -> Node {
    let context = [("securityContext", group.container()["securityContext"].clone())];
    sized(Node::map(Origin::BUILT_IN, context), [cpu, memory], [cpu, memory])
}

/// A container's options with the operator's CPU and memory, unless they have resources.
fn sized(mut options: Node, requests: [&str; 2], limits: [&str; 2]) -> Node {
    let amounts = |amounts: [&str; 2]| {
        Node::map(Origin::BUILT_IN, ["cpu", "memory"].into_iter().zip(amounts.map(Node::built_in)))
    };
    if !options.has("resources") {
        options.set(
            "resources",
            Node::map(Origin::BUILT_IN, [("requests", amounts(requests)), ("limits", amounts(limits))]),
        );
    }
    options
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
    let identity = [("name", Node::built_in(name)), ("image", Node::built_in("ray"))];
    let chosen = options.fields().map(|(key, value)| (key, value.clone()));
    push(pod, list, Node::map(options.at, identity.into_iter().chain(chosen)));
}

fn add_volume(pod: &mut Node, name: &str, is_needed: bool) {
    if is_needed && pod["volumes"].find("name", name).is_none() {
        push(pod, "volumes", Node::map(Origin::BUILT_IN, [("name", Node::built_in(name))]));
    }
}
