//! Clashes between objects, and what fights Argo CD or Flux.

use std::collections::HashMap;

use crate::finding::{Fault, Faults, Resource, Rule, code, rules};
use crate::kuberay::{Kind, QUEUE_LABEL, RayObject};
use crate::kubernetes::annotations::ARGO_HOOK;
use crate::limits;
use crate::yaml::{Node, Origin, Path};

rules! {
    DUPLICATE = Error "gitops/duplicate",
        "Two objects have one kind, namespace and name, so one would overwrite the other.",
        "Rename or remove one of them.";
    NAME_CLASH = Error "gitops/name-clash",
        "KubeRay would create a Service or Job whose name another object has or needs.",
        "Rename one of them. A cluster, job and service each own `<name>-head-svc`.";
    STORAGE_NAMESPACE = Error "gitops/storage-namespace",
        "Several clusters would share one Redis storage namespace, and restore or wipe each other's state.",
        "Remove `externalStorageNamespace`: KubeRay then gives each cluster its own.";
    HOOK = Error "gitops/hook",
        "A standing cluster or service is an Argo CD hook, and hooks get deleted.",
        "Use a sync wave instead. In a template, put the hook in a job's `annotations`.";
    REPLICAS = Warning "gitops/autoscaled-replicas",
        "An autoscaled RayCluster states `replicas`, so self-healing undoes each scale-up.",
        "Remove `replicas`; the group still starts at its minimum.";
    SELF_DELETION = Warning "gitops/self-deletion",
        "A RayJob deletes itself, so the GitOps tool creates and runs it again.",
        "Use `DeleteCluster` instead.";
    GENERATED_NAME = Warning "gitops/generated-name",
        "An object has only `generateName`, which `kubectl apply`, kustomize and kpt refuse.",
        "Give it a name. In a template, `rerunOnChange` renames a job when it changes.";
    CLIENT_SIDE_APPLY = Warning "gitops/client-side-apply",
        "An object is too large for the annotation in which client-side apply keeps a copy of it.",
        "Make it smaller, or apply it server-side.";
}

pub(super) fn check(object: RayObject<'_>, out: &mut Faults) {
    let hook = object.metadata()["annotations"].get(ARGO_HOOK).filter(|hook| hook.text() != "Skip");
    if matches!(object.kind, Kind::Cluster | Kind::Service) {
        out.forbid(&HOOK, hook, "Argo CD would delete and recreate this object on each sync");
    }
    if hook.is_none() && object.metadata()["name"].is_empty() {
        out.forbid(
            &GENERATED_NAME,
            object.metadata()["generateName"].filled(),
            "an object without a name cannot be applied",
        );
    }
    if let Some(job) = object.job().filter(|_| object.kind == Kind::Job && hook.is_none()) {
        let policy = job.deletion_policies().find(|policy| policy.text() == "DeleteSelf");
        out.forbid(&SELF_DELETION, policy, "the job would run again on the next sync");
    }
    let Some(cluster) = object.owned_cluster() else { return };
    if object.kind == Kind::Cluster && cluster.is_autoscaled() && object.label(QUEUE_LABEL).is_empty() {
        let scalable = cluster.workers().filter(|group| group.number("minReplicas") < group.number("maxReplicas"));
        scalable.for_each(|group| {
            out.forbid(&REPLICAS, group.spec.get("replicas"), "Git and the autoscaler would both set this")
        });
    }
    if matches!(object.kind, Kind::Service | Kind::CronJob) {
        let message =
            format!("the clusters that a {} creates one after another would share this namespace", object.kind.name());
        out.forbid(&STORAGE_NAMESPACE, storage_namespace(object), &message);
    }
}

/// Warns of an object that only server-side apply can take.
pub(super) fn check_size(root: &Node, weight: usize, out: &mut Faults) {
    let is_server_side =
        root["metadata"]["annotations"]["argocd.argoproj.io/sync-options"].text().contains("ServerSideApply=true");
    if (limits::ANNOTATION_BYTES..=limits::STORED_OBJECT_BYTES).contains(&weight) && !is_server_side {
        out.add(&CLIENT_SIDE_APPLY, root, format!("the {} is larger than 256 KiB", root["kind"].text()));
    }
}

fn storage_namespace(object: RayObject<'_>) -> Option<&Node> {
    let options = object.owned_cluster()?.fault_tolerance();
    options["externalStorageNamespace"].filled().or(object.annotation("ray.io/external-storage-namespace").filled())
}

/// A name that only one object may hold.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The namespace, the kind of thing and its name, joined so that a claim stays small.
    key: Box<str>,
    role: Role,
    at: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// The name of an object that rayform checks.
    Own,
    /// The name of anyone else's object.
    Foreign,
    /// The name of something that KubeRay creates.
    Child,
    Storage,
}

impl Claim {
    fn new(role: Role, namespace: &str, kind: &str, name: &str, at: Origin) -> Claim {
        Claim { key: [namespace, kind, name].join("\0").into(), role, at }
    }

    /// The claim of an object that is not KubeRay's, if it could clash with one that is.
    pub fn of_foreign(resource: &Resource, namespace: &str, at: Origin) -> Option<Claim> {
        let can_clash =
            matches!((resource.group(), resource.kind.as_str()), ("", "Service" | "ConfigMap") | ("batch", "Job"));
        can_clash.then(|| Claim::new(Role::Foreign, namespace, &resource.kind, &resource.name, at))
    }

    /// The claims of a Ray object or an emitted ConfigMap.
    pub fn all_of(root: &Node, default_namespace: &str) -> Vec<Claim> {
        let name = &root["metadata"]["name"];
        let namespace = root["metadata"]["namespace"].filled().map_or(default_namespace, Node::text);
        let claim = |role, kind, text: &str| Claim::new(role, namespace, kind, text, name.at);
        let mut claims = Vec::from_iter(name.filled().map(|name| claim(Role::Own, root["kind"].text(), name.text())));
        let Some(object) = RayObject::of(root).filter(|_| !name.is_empty()) else { return claims };
        claims.extend(
            [object.head_service(), object.serve_service()]
                .iter()
                .flatten()
                .map(|service| claim(Role::Child, "Service", service)),
        );
        if object.kind == Kind::Job && object.job().is_some_and(|job| job.mode() == "K8sJobMode") {
            claims.push(claim(Role::Child, "Job", name.text()));
        }
        if let Some((storage, cluster)) = storage_namespace(object).zip(object.owned_cluster()) {
            let variable = cluster.head().env("RAY_REDIS_ADDRESS").map_or("", |variable| variable["value"].text());
            let address = cluster.fault_tolerance()["redisAddress"].as_str().unwrap_or(variable);
            // A host without a dot is a Service of the cluster's own namespace.
            let scope = if address.contains('.') { "" } else { namespace };
            claims.push(Claim::new(Role::Storage, scope, address, storage.text(), storage.at));
        }
        claims
    }
}

/// Finds the claims that clash. Each fault comes with its holder and the one that was there first.
pub fn clashes<'a>(
    holders: impl Iterator<Item = (usize, &'a [Claim])>,
    describe: impl Fn(usize) -> String,
) -> Vec<(usize, usize, Fault)> {
    let mut first_holders: HashMap<&str, (usize, &Claim)> = HashMap::new();
    let mut faults = Vec::new();
    for (holder, claims) in holders {
        // Two objects with one name share everything else too, which is not worth saying.
        let mut is_duplicate = false;
        for claim in claims {
            let (first, earlier) = *first_holders.entry(&claim.key).or_insert((holder, claim));
            let is_clash =
                !std::ptr::eq(earlier, claim) && (earlier.role, claim.role) != (Role::Foreign, Role::Foreign);
            if claim.role == Role::Own {
                is_duplicate = false;
            }
            if is_clash && !is_duplicate {
                let ((holder, claim), first) =
                    if claim.role == Role::Foreign { ((first, earlier), holder) } else { ((holder, claim), first) };
                let (rule, message) = explain(claim, &describe(first));
                is_duplicate = claim.role == Role::Own;
                faults.push((holder, first, Fault { rule, at: claim.at, below: Path::default(), message }));
            }
        }
    }
    faults
}

fn explain(claim: &Claim, other: &str) -> (&'static Rule, String) {
    let mut parts = claim.key.splitn(3, '\0').skip(1);
    let (kind, name) = (parts.next().unwrap_or_default(), code(parts.next().unwrap_or_default()));
    match claim.role {
        Role::Own | Role::Foreign => (&DUPLICATE, format!("the {kind} {name} also comes from {other}")),
        Role::Child => (&NAME_CLASH, format!("KubeRay would create the {kind} {name}, which also comes from {other}")),
        Role::Storage => (
            &STORAGE_NAMESPACE,
            format!("another cluster, from {other}, keeps its state under {name} in the same Redis"),
        ),
    }
}
