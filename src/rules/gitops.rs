//! What fights Argo CD or Flux. `claims` raises the rules on clashes between objects.

use super::Subject;
use crate::finding::{Faults, rules};
use crate::limits;
use crate::model::kuberay::{Kind, QUEUE_LABEL, RayObject};
use crate::model::kubernetes::annotations::ARGO_HOOK;
use crate::yaml::Node;

rules! {
    group: Gitops;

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

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let object = subject.object;

    let hook = object.metadata()["annotations"]
        .get(ARGO_HOOK)
        .filter(|hook| hook.text() != "Skip");
    if matches!(object.kind, Kind::Cluster | Kind::Service) {
        out.forbid(
            &HOOK,
            hook,
            "Argo CD would delete and recreate this object on each sync",
        );
    }
    if hook.is_none() && object.metadata()["name"].is_empty() {
        out.forbid(
            &GENERATED_NAME,
            object.metadata()["generateName"].filled(),
            "an object without a name cannot be applied",
        );
    }
    if let Some(job) = object
        .job()
        .filter(|_| object.kind == Kind::Job && hook.is_none())
    {
        let policy = job
            .deletion_policies()
            .find(|policy| policy.text() == "DeleteSelf");
        out.forbid(
            &SELF_DELETION,
            policy,
            "the job would run again on the next sync",
        );
    }
    let Some(cluster) = object.owned_cluster() else {
        return;
    };
    if object.kind == Kind::Cluster
        && cluster.is_autoscaled()
        && object.label(QUEUE_LABEL).is_empty()
    {
        let scalable = cluster
            .workers()
            .filter(|group| group.number("minReplicas") < group.number("maxReplicas"));
        scalable.for_each(|group| {
            out.forbid(
                &REPLICAS,
                group.spec.get("replicas"),
                "Git and the autoscaler would both set this",
            )
        });
    }
    if matches!(object.kind, Kind::Service | Kind::CronJob) {
        let message = format!(
            "the clusters that a {} creates one after another would share this namespace",
            object.kind.name()
        );
        out.forbid(&STORAGE_NAMESPACE, storage_namespace(object), &message);
    }
}

/// Warns of an object that only server-side apply can take.
pub(super) fn check_size(root: &Node, weight: usize, out: &mut Faults) {
    let is_server_side = root["metadata"]["annotations"]["argocd.argoproj.io/sync-options"]
        .text()
        .contains("ServerSideApply=true");
    if (limits::ANNOTATION_BYTES..=limits::STORED_OBJECT_BYTES).contains(&weight) && !is_server_side
    {
        out.add(
            &CLIENT_SIDE_APPLY,
            root,
            format!("the {} is larger than 256 KiB", root["kind"].text()),
        );
    }
}

pub(super) fn storage_namespace(object: RayObject<'_>) -> Option<&Node> {
    let options = object.owned_cluster()?.fault_tolerance();
    options["externalStorageNamespace"].filled().or(object
        .annotation("ray.io/external-storage-namespace")
        .filled())
}
