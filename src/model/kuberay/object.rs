//! Views of Ray objects that read them as the operator does, CRD defaults included.

use super::SubmissionMode;
use super::{RayVersion, Release, types};
use crate::model::schema::{Object, Type};
use crate::yaml::Node;

/// The label that names a pod's cluster, and the key of a job's `clusterSelector`.
pub const CLUSTER_LABEL: &str = "ray.io/cluster";
/// The label that hands an object to Kueue.
pub const QUEUE_LABEL: &str = "kueue.x-k8s.io/queue-name";

/// The label with an object's priority in Kueue.
pub const PRIORITY_LABEL: &str = "kueue.x-k8s.io/priority-class";

/// One of KubeRay's kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// RayCluster.
    Cluster,
    /// RayJob.
    Job,
    /// RayService.
    Service,
    /// RayCronJob.
    CronJob,
}

impl Kind {
    /// All kinds.
    pub const ALL: [Kind; 4] = [Kind::Cluster, Kind::Job, Kind::Service, Kind::CronJob];

    /// The kind with this name.
    pub fn parse(name: &str) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// The name in an object's `kind`.
    pub const fn name(self) -> &'static str {
        self.schema().name
    }

    /// The kind's type in the newest release.
    pub const fn schema(self) -> &'static Object {
        match self {
            Kind::Cluster => &types::RAY_CLUSTER,
            Kind::Job => &types::RAY_JOB,
            Kind::Service => &types::RAY_SERVICE,
            Kind::CronJob => &types::RAY_CRON_JOB,
        }
    }

    /// The kind's type in a release.
    pub fn schema_in(self, release: Release) -> &'static Object {
        if self == Kind::CronJob && release < Release::V1_8 {
            &types::FLAT_RAY_CRON_JOB
        } else {
            self.schema()
        }
    }

    /// The first release that has the kind.
    pub fn since(self) -> Release {
        if self == Kind::CronJob {
            Release::V1_6
        } else {
            Release::OLDEST
        }
    }

    /// The keys that lead from an object's root to its cluster spec in a release.
    pub fn cluster_path_in(self, release: Release) -> &'static [&'static str] {
        match self {
            Kind::Cluster => &["spec"],
            Kind::Job => &["spec", "rayClusterSpec"],
            Kind::Service => &["spec", "rayClusterConfig"],
            Kind::CronJob if release < Release::V1_8 => &["spec", "jobTemplate", "rayClusterSpec"],
            Kind::CronJob => &["spec", "jobTemplate", "spec", "rayClusterSpec"],
        }
    }
}

/// An object of one of KubeRay's kinds.
#[derive(Clone, Copy)]
pub struct RayObject<'a> {
    /// The kind.
    pub kind: Kind,
    /// The whole object.
    pub root: &'a Node,
}

impl<'a> RayObject<'a> {
    /// The view, if the tree is an object of KubeRay's. The operator reads `v1alpha1` as `v1`.
    pub fn of(root: &'a Node) -> Option<RayObject<'a>> {
        let kind = Kind::parse(root["kind"].text())?;
        let is_served = match root["apiVersion"].text() {
            super::API_VERSION => true,
            super::OLD_API_VERSION => kind != Kind::CronJob,
            _ => false,
        };
        is_served.then_some(RayObject { kind, root })
    }

    /// The newest release with the layout that the object is written in. Only a RayCronJob has had two.
    pub fn layout(self) -> Release {
        if self.kind == Kind::CronJob && !self.spec()["jobTemplate"].has("spec") {
            Release::V1_7_3
        } else {
            Release::NEWEST
        }
    }

    /// The object's type.
    pub fn ty(self) -> Type {
        Type::Object(self.kind.schema_in(self.layout()))
    }

    /// The keys that lead from the root to the cluster spec.
    pub fn cluster_path(self) -> &'static [&'static str] {
        self.kind.cluster_path_in(self.layout())
    }

    /// `metadata`.
    pub fn metadata(self) -> &'a Node {
        &self.root["metadata"]
    }

    /// `spec`.
    pub fn spec(self) -> &'a Node {
        &self.root["spec"]
    }

    /// The namespace, or an empty text.
    pub fn namespace(self) -> &'a str {
        self.metadata()["namespace"].text()
    }

    /// The name, or one as long as the API server would make from `generateName`.
    pub fn name(self) -> String {
        match (
            self.metadata()["name"].text(),
            self.metadata()["generateName"].text(),
        ) {
            ("", prefix) if !prefix.is_empty() => {
                format!("{}xxxxx", &prefix[..prefix.floor_char_boundary(58)])
            }
            (name, _) => name.to_owned(),
        }
    }

    /// The field that the name comes from.
    pub fn name_field(self) -> &'a Node {
        let metadata = self.metadata();
        metadata["name"]
            .filled()
            .unwrap_or(metadata["generateName"].or(metadata))
    }

    /// A label, or null.
    pub fn label(self, key: &str) -> &'a Node {
        &self.metadata()["labels"][key]
    }

    /// The metadata that reaches the object's cluster and Kueue. For a RayCronJob it is that of its jobs,
    /// which have none before KubeRay 1.8.
    pub fn workload_metadata(self) -> &'a Node {
        static NONE: Node = Node::NULL;
        match self.kind {
            Kind::CronJob if self.layout() < Release::V1_8 => &NONE,
            Kind::CronJob => &self.spec()["jobTemplate"]["metadata"],
            _ => self.metadata(),
        }
    }

    /// An annotation that reaches the object's cluster, or null.
    pub fn annotation(self, key: &str) -> &'a Node {
        &self.workload_metadata()["annotations"][key]
    }

    /// The label that names the workload's queue, unless it is empty.
    pub fn queue(self) -> Option<&'a Node> {
        self.workload_metadata()["labels"][QUEUE_LABEL].filled()
    }

    /// The job that the object is or schedules.
    pub fn job(self) -> Option<Job<'a>> {
        let spec = match self.kind {
            Kind::Job => self.spec(),
            Kind::CronJob => self.spec()["jobTemplate"]["spec"].or(&self.spec()["jobTemplate"]),
            Kind::Cluster | Kind::Service => return None,
        };
        spec.is_map().then_some(Job { spec })
    }

    /// The cluster spec that the object holds.
    pub fn cluster(self) -> Option<Cluster<'a>> {
        let spec = self
            .cluster_path()
            .iter()
            .fold(self.root, |node, key| &node[*key]);
        spec.is_map().then_some(Cluster { spec })
    }

    /// The cluster that the operator creates: a job with a selector ignores its own spec.
    pub fn owned_cluster(self) -> Option<Cluster<'a>> {
        self.cluster()
            .filter(|_| !self.job().is_some_and(Job::selects_cluster))
    }

    /// The name of the Service that reaches the head, if the object owns one with a lasting name.
    pub fn head_service(self) -> Option<String> {
        let custom = self.owned_cluster()?.head().spec["headService"]["metadata"]["name"].text();
        match (self.kind, self.metadata()["name"].text()) {
            (Kind::Cluster, _) if !custom.is_empty() => Some(custom.to_owned()),
            (Kind::CronJob, _) | (_, "") => None,
            (_, name) => Some(format!("{name}-head-svc")),
        }
    }

    /// The name of a RayService's Service for requests.
    pub fn serve_service(self) -> Option<String> {
        let custom = self.spec()["serveService"]["metadata"]["name"].filled();
        let name = custom.map_or_else(
            || format!("{}-serve-svc", self.name()),
            |name| name.text().to_owned(),
        );
        (self.kind == Kind::Service).then_some(name)
    }
}

/// A RayJob's spec.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The spec.
    pub spec: &'a Node,
}

impl<'a> Job<'a> {
    /// `submissionMode`.
    pub fn mode(self) -> SubmissionMode {
        self.spec["submissionMode"]
            .as_str()
            .map_or(SubmissionMode::K8sJob, SubmissionMode::parse)
    }

    /// Whether the job runs on a cluster that exists already.
    pub fn selects_cluster(self) -> bool {
        self.spec["clusterSelector"].fields().next().is_some()
    }

    /// Whether the job's cluster is deleted when it ends.
    pub fn shuts_down(self) -> bool {
        self.spec["shutdownAfterJobFinishes"].is_true()
    }

    /// Every deletion policy of the job, in any of the three forms.
    pub fn deletion_policies(self) -> impl Iterator<Item = &'a Node> {
        let strategy = &self.spec["deletionStrategy"];
        let holders = [&strategy["onSuccess"], &strategy["onFailure"]]
            .into_iter()
            .chain(strategy["deletionRules"].items());
        holders
            .map(|holder| &holder["policy"])
            .chain([&self.spec["deletionPolicy"]])
            .filter_map(Node::present)
    }

    /// Whether KubeRay pastes the job into a shell script to submit it.
    pub fn is_submitted_by_script(self) -> bool {
        let has_own_command =
            !self.spec["submitterPodTemplate"]["spec"]["containers"][0]["command"].is_empty();
        self.mode() == SubmissionMode::Sidecar
            || (self.mode() == SubmissionMode::K8sJob && !has_own_command)
    }
}

/// A cluster's spec.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    /// The spec.
    pub spec: &'a Node,
}

impl<'a> Cluster<'a> {
    /// The head group.
    pub fn head(self) -> Group<'a> {
        Group {
            spec: &self.spec["headGroupSpec"],
            is_head: true,
        }
    }

    /// The worker groups.
    pub fn workers(self) -> impl Iterator<Item = Group<'a>> + Clone {
        self.spec["workerGroupSpecs"]
            .items()
            .iter()
            .map(|spec| Group {
                spec,
                is_head: false,
            })
    }

    /// The head group, then the worker groups.
    pub fn groups(self) -> impl Iterator<Item = Group<'a>> + Clone {
        std::iter::once(self.head()).chain(self.workers())
    }

    /// Whether Ray's autoscaler runs.
    pub fn is_autoscaled(self) -> bool {
        self.spec["enableInTreeAutoscaling"].is_true()
    }

    /// Whether the operator demands and sets `restartPolicy: Never` for the autoscaler's sake.
    pub fn never_restarts(self, release: Release) -> bool {
        let can_restart = release >= Release::V1_7_3
            && RayVersion::parse(self.spec["rayVersion"].text())
                .is_some_and(|ray| ray >= RayVersion(2, 56, 0));
        self.is_autoscaled() && self.autoscaler()["version"].text() == "v2" && !can_restart
    }

    /// `autoscalerOptions`, or null.
    pub fn autoscaler(self) -> &'a Node {
        &self.spec["autoscalerOptions"]
    }

    /// `gcsFaultToleranceOptions`, or null.
    pub fn fault_tolerance(self) -> &'a Node {
        &self.spec["gcsFaultToleranceOptions"]
    }

    /// The history server's `collectorOptions`, or null.
    pub fn collector(self) -> &'a Node {
        &self.spec["historyServerOptions"]["collectorOptions"]
    }

    /// The ports that the operator puts on the head Service, and the field behind each.
    pub fn service_ports(self) -> Vec<(String, i64, &'a Node)> {
        const DEFAULTS: [(&str, i64); 4] = [
            ("client", 10001),
            ("gcs-server", 6379),
            ("dashboard", 8265),
            ("serve", 8000),
        ];
        let container = self.head().container();
        let mut ports = std::collections::BTreeMap::new();
        for port in container["ports"].items() {
            let number = port["containerPort"].as_int().unwrap_or_default();
            let name = port["name"]
                .filled()
                .map_or_else(|| format!("{number}-port"), |name| name.text().to_owned());
            ports.insert(name, (number, port));
        }
        if ports.is_empty() {
            ports.extend(DEFAULTS.map(|(name, number)| (name.to_owned(), (number, container))));
        }
        ports
            .entry("metrics".to_owned())
            .or_insert((8080, container));
        ports
            .into_iter()
            .map(|(name, (number, field))| (name, number, field))
            .collect()
    }
}

/// The head group or a worker group.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    /// The group's spec.
    pub spec: &'a Node,
    /// Whether it is the head.
    pub is_head: bool,
}

impl<'a> Group<'a> {
    /// `groupName`, or `head`.
    pub fn name(self) -> &'a str {
        if self.is_head {
            "head"
        } else {
            self.spec["groupName"].text()
        }
    }

    /// The PodSpec.
    pub fn pod(self) -> &'a Node {
        &self.spec["template"]["spec"]
    }

    /// The Ray container, which is the first.
    pub fn container(self) -> &'a Node {
        &self.pod()["containers"][0]
    }

    /// `rayStartParams`.
    pub fn params(self) -> &'a Node {
        &self.spec["rayStartParams"]
    }

    /// A variable of the Ray container.
    pub fn env(self, name: &str) -> Option<&'a Node> {
        self.container()["env"].find("name", name)
    }

    /// The Ray container's limit for a resource, else its request, or null.
    pub fn size(self, resource: &str) -> &'a Node {
        let resources = &self.container()["resources"];
        resources["limits"][resource].or(&resources["requests"][resource])
    }

    /// An integer field of a worker group, or the CRD's default for it.
    pub fn number(self, field: &str) -> i64 {
        let default = || {
            Type::Object(&types::WORKER_GROUP)
                .default_of(field)
                .as_int()
        };
        self.spec[field]
            .as_int()
            .or_else(default)
            .unwrap_or_default()
    }
}
