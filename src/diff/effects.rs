//! What KubeRay does about an edit. The conformance suite holds this against its reconcilers.

use std::collections::{BTreeSet, HashMap};

use super::FieldChange;
use crate::kuberay::totals::{self, Scale};
use crate::kuberay::{Cluster, Group, Kind, RayObject};
use crate::yaml::{Node, Path, Step};

/// What happens to a live object, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// The object is deleted, if the tool prunes.
    Deleted,
    /// Every pod is deleted and created again.
    PodsRestarted,
    /// A RayService starts a new cluster and switches to it.
    ClusterReplaced,
    /// The cluster's pods are deleted until it is resumed.
    Suspended,
    /// A suspended object starts.
    Resumed,
    /// The object is created.
    Created,
    /// The number of pods changes.
    Scaled,
    /// A removed group's pods keep running, and nothing manages them.
    PodsOrphaned,
    /// Running pods keep the old settings.
    NewPodsOnly,
    /// A job that has started keeps its old settings.
    JobNotRerun,
    /// Ray Serve takes the new config on the running cluster.
    ServeUpdated,
    /// The edit is stored, but KubeRay does not act on it.
    NotApplied,
    /// Jobs scheduled from now on have the new settings.
    NextRunsOnly,
    /// The object is updated, and no Ray pod is touched.
    Updated,
}

impl Effect {
    /// The effect in a few words.
    pub fn words(self) -> &'static str {
        match self {
            Effect::Deleted => "deleted",
            Effect::PodsRestarted => "all pods restarted",
            Effect::ClusterReplaced => "service cluster replaced",
            Effect::Suspended => "suspended",
            Effect::Resumed => "resumed",
            Effect::Created => "created",
            Effect::Scaled => "scaled",
            Effect::PodsOrphaned => "pods of a removed group keep running",
            Effect::NewPodsOnly => "only new pods affected",
            Effect::JobNotRerun => "job not rerun",
            Effect::ServeUpdated => "Serve applications updated in place",
            Effect::NotApplied => "not applied to the running cluster",
            Effect::NextRunsOnly => "only later runs affected",
            Effect::Updated => "updated",
        }
    }

    /// Whether running work is stopped.
    pub fn restarts(self) -> bool {
        self <= Effect::Suspended
    }
}

/// Whether the operator compares a hash of the object's cluster spec.
pub fn is_hashed(object: RayObject<'_>) -> bool {
    object.kind == Kind::Service
        || (object.kind == Kind::Cluster && object.spec()["upgradeStrategy"]["type"].text() == "Recreate")
}

/// An absent `rayStartParams` and an empty one mean the same, but hash differently.
pub fn start_params_appearing(new: RayObject<'_>, old_root: &Node) -> Vec<FieldChange> {
    let Some((before, after)) =
        RayObject { root: old_root, ..new }.cluster().zip(new.cluster()).filter(|_| is_hashed(new))
    else {
        return Vec::new();
    };
    let pairs = before.groups().zip(after.groups()).filter(|(old, new)| old.name() == new.name());
    let differing =
        pairs.filter(|(old, new)| old.params().is_empty() && new.params().is_empty() && old.params() != new.params());
    let change = |(old, group): (Group<'_>, Group<'_>)| {
        let keys = |keys: &[&str]| keys.iter().map(|key| Step::Key((*key).into())).collect::<Vec<_>>();
        let place = if group.is_head {
            keys(&["headGroupSpec"])
        } else {
            [keys(&["workerGroupSpecs"]), vec![Step::Named(group.name().into())]].concat()
        };
        let shown = |of: Group<'_>| of.params().present().map(|_| "{}".to_owned());
        FieldChange {
            path: Path([keys(new.kind.cluster_path()), place, keys(&["rayStartParams"])].concat()),
            old: shown(old),
            new: shown(group),
        }
    };
    differing.map(change).collect()
}

/// The effects of the changed fields, on normalized objects.
pub fn of(old: RayObject<'_>, new: RayObject<'_>, fields: &[FieldChange]) -> Vec<Effect> {
    let mut effects = BTreeSet::new();
    let paths: Vec<Vec<&str>> = fields.iter().map(|field| field.path.keys().collect()).collect();
    let within = |prefix: &'static [&'static str]| {
        paths.iter().filter_map(|path| path.strip_prefix(prefix)).collect::<Vec<&[&str]>>()
    };
    let (in_spec, in_cluster) = (within(&["spec"]), within(new.kind.cluster_path()));
    if old.spec()["suspend"].is_true() != new.spec()["suspend"].is_true() {
        effects.insert(if new.spec()["suspend"].is_true() { Effect::Suspended } else { Effect::Resumed });
    }
    let is_edited = in_spec.iter().any(|path| *path != ["suspend"]);
    match (new.kind, old.cluster().zip(new.cluster())) {
        (Kind::Job, _) if is_edited && effects.is_empty() && !new.spec()["suspend"].is_true() => {
            _ = effects.insert(Effect::JobNotRerun)
        }
        (Kind::CronJob, _) if is_edited => _ = effects.insert(Effect::NextRunsOnly),
        (Kind::Cluster, Some((before, after))) if effects.is_empty() && !after.spec["suspend"].is_true() => {
            cluster(before, after, is_hashed(new), &in_cluster, &mut effects);
        }
        (Kind::Service, Some((before, after))) if effects.is_empty() => {
            service(new, before, after, &in_spec, &in_cluster, &mut effects)
        }
        _ => {}
    }
    if effects.is_empty() { vec![Effect::Updated] } else { effects.into_iter().collect() }
}

/// Whether a field of a cluster's spec counts in the operator's hash.
fn is_in_hash(path: &[&str]) -> bool {
    !matches!(
        path,
        ["upgradeStrategy", ..]
            | ["workerGroupSpecs", _, "replicas" | "minReplicas" | "maxReplicas" | "scaleStrategy", ..]
            | ["workerGroupSpecs", _, "template", "spec", "tolerations" | "schedulingGates", ..]
            | ["headGroupSpec", "template", "spec", "tolerations" | "schedulingGates", ..]
    )
}

fn cluster(old: Cluster<'_>, new: Cluster<'_>, recreates: bool, changed: &[&[&str]], effects: &mut BTreeSet<Effect>) {
    let is_restarted = recreates && changed.iter().any(|path| is_in_hash(path));
    let mut before: HashMap<&str, Group<'_>> = old.workers().map(|group| (group.name(), group)).collect();
    let size =
        |group: Group<'_>| [Scale::Desired, Scale::Minimum, Scale::Maximum].map(|scale| totals::pods(group, scale));
    for group in new.workers() {
        let (earlier, now) = (before.remove(group.name()).map_or([Some(0); 3], size), size(group));
        // Bounds matter only to the autoscaler, unless they move the desired count.
        if earlier[0] != now[0] || (new.is_autoscaled() && earlier != now) {
            effects.insert(Effect::Scaled);
        }
    }
    if before.values().any(|group| size(*group)[if old.is_autoscaled() { 2 } else { 0 }] != Some(0)) {
        effects.insert(if is_restarted { Effect::Scaled } else { Effect::PodsOrphaned });
    }
    if is_restarted {
        effects.insert(Effect::PodsRestarted);
        return;
    }
    effects.extend(changed.iter().filter_map(|path| match path {
        ["workerGroupSpecs", _, "template" | "rayStartParams" | "labels" | "resources", ..]
        | ["headGroupSpec", "template" | "rayStartParams" | "labels" | "resources", ..] => Some(Effect::NewPodsOnly),
        ["headGroupSpec", "serviceType" | "headService", ..] | ["headServiceAnnotations", ..] => {
            Some(Effect::NotApplied)
        }
        // The running autoscaler reads these two from the object.
        ["autoscalerOptions", "idleTimeoutSeconds" | "upscalingMode"] => None,
        ["autoscalerOptions", ..] if !new.is_autoscaled() => None,
        ["enableInTreeAutoscaling"] if old.is_autoscaled() == new.is_autoscaled() => None,
        ["workerGroupSpecs" | "headGroupSpec" | "upgradeStrategy" | "networkPolicy" | "managedBy" | "suspend", ..] => {
            None
        }
        _ => Some(Effect::NewPodsOnly),
    }));
}

fn service(
    object: RayObject<'_>,
    old: Cluster<'_>,
    new: Cluster<'_>,
    in_spec: &[&[&str]],
    changed: &[&[&str]],
    effects: &mut BTreeSet<Effect>,
) {
    let keeps_groups = old.workers().count() <= new.workers().count()
        && old.workers().zip(new.workers()).all(|(old, new)| old.name() == new.name());
    let is_appended = |path: &[&str]| keeps_groups && matches!(path, ["workerGroupSpecs", _]);
    let needs_new_cluster = changed.iter().any(|path| is_in_hash(path) && !is_appended(path) && *path != ["suspend"]);
    if needs_new_cluster && object.spec()["upgradeStrategy"]["type"].text() != "None" {
        effects.insert(Effect::ClusterReplaced);
        return;
    }
    if !needs_new_cluster && changed.iter().any(|path| is_appended(path)) {
        // The whole spec is passed on with the new group.
        cluster(old, new, false, changed, effects);
    } else if !changed.is_empty() {
        effects.insert(Effect::NotApplied);
    }
    if in_spec.contains(&&["serveConfigV2"][..]) {
        effects.insert(Effect::ServeUpdated);
    }
}
