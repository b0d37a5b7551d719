//! The pod that the operator builds from a group, as far as its additions can clash with the user's.

use super::cluster::METRICS_PORT;
use super::labels::{CLUSTER_LABEL, GROUP_LABEL, NODE_TYPE_LABEL};
use super::{Cluster, Group, Job, Release, SubmissionMode};
use crate::yaml::{Node, Origin};

/// The container that submits a job.
pub const SUBMITTER: &str = "ray-job-submitter";
/// The container that ships logs to the history server.
pub const COLLECTOR: &str = "ray-history-collector";

const WAIT_FOR_GCS: &str = "wait-gcs-ready";
const WAIT_FOR_TLS: &str = "wait-for-tls-ip-san";

const LOGS_PATH: &str = "/tmp/ray";
const GCS_STORAGE_VOLUME: &str = "gcs-storage";
const GCS_STORAGE_PATH: &str = "/data/gcs";

/// The CPU and memory that the operator gives one of its own containers.
pub struct Size {
    requests: Amounts,
    limits: Amounts,
}

struct Amounts {
    cpu: &'static str,
    memory: &'static str,
}

const fn amounts(cpu: &'static str, memory: &'static str) -> Amounts {
    Amounts { cpu, memory }
}

/// Mirrors `BuildAutoscalerContainer`.
pub const AUTOSCALER_SIZE: Size = Size {
    requests: amounts("500m", "512Mi"),
    limits: amounts("500m", "512Mi"),
};
/// Mirrors `GetDefaultSubmitterContainer`.
pub const SUBMITTER_SIZE: Size = Size {
    requests: amounts("500m", "200Mi"),
    limits: amounts("1", "1Gi"),
};
const WAIT_FOR_GCS_SIZE: Size = Size {
    requests: amounts("200m", "256Mi"),
    limits: amounts("200m", "256Mi"),
};
const WAIT_FOR_TLS_SIZE: Size = Size {
    requests: amounts("50m", "64Mi"),
    limits: amounts("50m", "64Mi"),
};

impl Size {
    /// A container that has nothing but this size.
    pub fn container(&self) -> Node {
        built_in_map([("resources", self.resources())])
    }

    fn resources(&self) -> Node {
        built_in_map([
            ("limits", self.limits.node()),
            ("requests", self.requests.node()),
        ])
    }
}

impl Amounts {
    fn node(&self) -> Node {
        built_in_map([
            ("cpu", Node::built_in(self.cpu)),
            ("memory", Node::built_in(self.memory)),
        ])
    }
}

/// A group's pod template with the operator's containers, volumes, ports and variables.
/// Mirrors `DefaultHeadPodTemplate`, `DefaultWorkerPodTemplate` and `BuildPod`.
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
        drop_overwritten_metadata(template.child_mut("metadata"), group);
    }

    let mut builder = Builder {
        pod: template.child_mut("spec"),
        cluster,
        group,
    };
    let has_submitter =
        group.is_head && job.is_some_and(|job| job.mode() == SubmissionMode::Sidecar);

    if has_submitter {
        builder.add_container(SUBMITTER, &SUBMITTER_SIZE.container());
    }
    if group.is_head {
        builder.add_autoscaler();
        builder.add_gcs_storage();
        builder.add_redis_credentials();
    } else {
        builder.add_waiting_container(WAIT_FOR_GCS, &WAIT_FOR_GCS_SIZE);
    }
    builder.add_collector();
    builder.add_shared_memory();
    builder.add_token_volume();
    builder.add_tls();
    builder.add_metrics_port();

    // The operator sets the policy itself, so the user's has no effect.
    if has_submitter || cluster.never_restarts(release) {
        builder.pod.remove("restartPolicy");
    }

    template
}

/// Removes what never reaches the pod. Mirrors `labelPod` and `mergeLabels`.
fn drop_overwritten_metadata(metadata: &mut Node, group: Group<'_>) {
    let is_overwritten = |key: &str| {
        matches!(key, CLUSTER_LABEL | GROUP_LABEL | NODE_TYPE_LABEL)
            || group.spec["labels"].has(key)
    };
    let labels = metadata["labels"].filter(|key, _| !is_overwritten(key));
    metadata.set("labels", labels);

    if !group.is_head {
        metadata.remove("name");
    }
}

/// Adds to a PodSpec. Each step does nothing unless the cluster has its feature.
struct Builder<'a> {
    pod: &'a mut Node,
    cluster: Cluster<'a>,
    group: Group<'a>,
}

impl Builder<'_> {
    /// Mirrors `BuildAutoscalerContainer` and `mergeAutoscalerOverrides`.
    fn add_autoscaler(&mut self) {
        if !self.cluster.is_autoscaled() {
            return;
        }

        let mut options = self.cluster.autoscaler().clone();
        if !options.has("resources") {
            options.set("resources", AUTOSCALER_SIZE.resources());
        }
        self.add_container("autoscaler", &options);
        self.share_logs_with(&options);
    }

    /// Mirrors `configureEmbeddedFT`.
    fn add_gcs_storage(&mut self) {
        let options = self.cluster.fault_tolerance();
        if !self.cluster.uses_rocksdb() {
            return;
        }

        self.add_volume(GCS_STORAGE_VOLUME);
        if !has_mount(self.group.container(), GCS_STORAGE_PATH) {
            let mount = built_in_map([
                ("name", Node::built_in(GCS_STORAGE_VOLUME)),
                ("mountPath", Node::built_in(GCS_STORAGE_PATH)),
                ("subPath", options["storage"]["subPath"].clone()),
            ]);
            append(self.ray_container(), "volumeMounts", mount);
        }
    }

    /// Mirrors `configureRedisFT`.
    fn add_redis_credentials(&mut self) {
        let options = self.cluster.fault_tolerance();

        if let Some(source) = options.get("redisUsername") {
            self.add_variable("REDIS_USERNAME", source);
        }
        if let Some(source) = options.get("redisPassword") {
            self.add_variable("REDIS_PASSWORD", source);
        }
    }

    /// Mirrors `BuildCollectorContainer`.
    fn add_collector(&mut self) {
        let options = self.cluster.collector();
        if options.is_map() {
            self.add_container(COLLECTOR, options);
            self.share_logs_with(options);
        }
    }

    fn add_shared_memory(&mut self) {
        let has_own = self.group.start_params().has("plasma-directory")
            || has_mount(self.group.container(), "/dev/shm");
        if !has_own {
            self.add_volume("shared-mem");
        }
    }

    /// Mirrors `AddRayTokenVolume`.
    fn add_token_volume(&mut self) {
        if self.cluster.spec["authOptions"]["enableK8sTokenAuth"].is_true() {
            self.add_volume("ray-token");
        }
    }

    /// Mirrors `configureTLS`.
    fn add_tls(&mut self) {
        if !self.cluster.spec["tlsOptions"]["enabled"].is_true() {
            return;
        }

        self.add_volume("ray-tls");
        if !has_named(&self.pod["initContainers"], WAIT_FOR_TLS) {
            self.add_waiting_container(WAIT_FOR_TLS, &WAIT_FOR_TLS_SIZE);
        }
    }

    /// The operator adds the port to every pod, but only on the host's network can it clash.
    fn add_metrics_port(&mut self) {
        if self.pod["hostNetwork"].is_true()
            && !has_named(&self.group.container()["ports"], METRICS_PORT.name)
        {
            let port = built_in_map([("containerPort", Node::built_in(METRICS_PORT.number))]);
            append(self.ray_container(), "ports", port);
        }
    }

    /// The volume for Ray's logs is added for whichever container has no mount for them.
    /// Mirrors `addEmptyDir`.
    fn share_logs_with(&mut self, sidecar: &Node) {
        if !has_mount(self.group.container(), LOGS_PATH) || !has_mount(sidecar, LOGS_PATH) {
            self.add_volume("ray-logs");
        }
    }

    fn add_container(&mut self, name: &str, options: &Node) {
        append(self.pod, "containers", own_container(name, options));
    }

    /// Adds an init container, which runs with the Ray container's security context.
    fn add_waiting_container(&mut self, name: &str, size: &Size) {
        let security_context = self.group.container()["securityContext"].clone();
        let options = built_in_map([
            ("resources", size.resources()),
            ("securityContext", security_context),
        ]);
        append(self.pod, "initContainers", own_container(name, &options));
    }

    /// Adds a volume, unless the user has one of this name.
    fn add_volume(&mut self, name: &str) {
        if !has_named(&self.pod["volumes"], name) {
            let volume = built_in_map([("name", Node::built_in(name))]);
            append(self.pod, "volumes", volume);
        }
    }

    /// `source` has the variable's `value` or `valueFrom`.
    fn add_variable(&mut self, name: &str, source: &Node) {
        let mut variable = source.clone();
        variable.set("name", Node::built_in(name));
        append(self.ray_container(), "env", variable);
    }

    fn ray_container(&mut self) -> &mut Node {
        &mut self.pod.child_mut("containers").items_mut()[0]
    }
}

/// One of the operator's containers, with the fields that the user may set on it.
fn own_container(name: &str, options: &Node) -> Node {
    // The image only stands in for the operator's choice. One among the options replaces it.
    let defaults = [
        ("name", Node::built_in(name)),
        ("image", Node::built_in("ray")),
    ];
    let chosen = options.fields().map(|(key, value)| (key, value.clone()));
    Node::map(options.at, defaults.into_iter().chain(chosen))
}

fn built_in_map<const N: usize>(entries: [(&str, Node); N]) -> Node {
    Node::map(Origin::BUILT_IN, entries)
}

fn append(owner: &mut Node, list: &str, entry: Node) {
    owner.child_mut(list).items_mut().push(entry);
}

fn has_named(list: &Node, name: &str) -> bool {
    list.find("name", name).is_some()
}

fn has_mount(container: &Node, path: &str) -> bool {
    container["volumeMounts"].find("mountPath", path).is_some()
}
