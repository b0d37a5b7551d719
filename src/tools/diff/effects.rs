//! What KubeRay does about an edit. The conformance suite holds this against its reconcilers.

use std::collections::{BTreeSet, HashMap};

use super::FieldChange;
use crate::model::kuberay::totals::{self, Scale};
use crate::model::kuberay::{Cluster, Group, Kind, RayObject};
use crate::yaml::{Node, Path, Step};

/// The annotations of a RayCluster from which the operator builds pods.
const POD_ANNOTATIONS: [&str; 3] = [
    "ray.io/ft-enabled",
    "ray.io/external-storage-namespace",
    "ray.io/overwrite-container-cmd",
];

/// What happens to a live object, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// The API server refuses the edit, because the field cannot change.
    Refused,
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
    /// The autoscaler has other bounds to scale within.
    RangeChanged,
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
            Effect::Refused => "refused by the API server",
            Effect::Deleted => "deleted",
            Effect::PodsRestarted => "all pods restarted",
            Effect::ClusterReplaced => "service cluster replaced",
            Effect::Suspended => "suspended",
            Effect::Resumed => "resumed",
            Effect::Created => "created",
            Effect::Scaled => "scaled",
            Effect::RangeChanged => "autoscaling range changed",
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
        (Effect::Deleted..=Effect::Suspended).contains(&self)
    }
}

/// Whether the operator compares a hash of the object's cluster spec.
pub fn is_hashed(object: RayObject<'_>) -> bool {
    object.kind == Kind::Service
        || (object.kind == Kind::Cluster
            && object.spec()["upgradeStrategy"]["type"].text() == "Recreate")
}

/// An absent `rayStartParams` and an empty one mean the same, but a RayService hashes them differently.
pub fn start_params_appearing(new: RayObject<'_>, old_root: &Node) -> Vec<FieldChange> {
    let Some((before, after)) = RayObject {
        root: old_root,
        ..new
    }
    .cluster()
    .zip(new.cluster())
    .filter(|_| new.kind == Kind::Service) else {
        return Vec::new();
    };
    let pairs = before
        .groups()
        .zip(after.groups())
        .filter(|(old, new)| old.name() == new.name());
    let differing = pairs.filter(|(old, new)| {
        old.params().is_empty() && new.params().is_empty() && old.params() != new.params()
    });
    let change = |(old, group): (Group<'_>, Group<'_>)| {
        let keys = |keys: &[&str]| {
            keys.iter()
                .map(|key| Step::Key((*key).into()))
                .collect::<Vec<_>>()
        };
        let place = if group.is_head {
            keys(&["headGroupSpec"])
        } else {
            [
                keys(&["workerGroupSpecs"]),
                vec![Step::Named(group.name().into())],
            ]
            .concat()
        };
        let shown = |of: Group<'_>| of.params().present().map(|_| "{}".to_owned());
        FieldChange {
            path: Path([keys(new.cluster_path()), place, keys(&["rayStartParams"])].concat()),
            old: shown(old),
            new: shown(group),
        }
    };
    differing.map(change).collect()
}

/// The effects of the changed fields, on normalized objects.
pub fn of(old: RayObject<'_>, new: RayObject<'_>, fields: &[FieldChange]) -> Vec<Effect> {
    if fields
        .iter()
        .any(|field| field.old.is_some() && is_immutable(field))
    {
        return vec![Effect::Refused];
    }
    let paths: Vec<Vec<&str>> = fields
        .iter()
        .map(|field| field.path.keys().collect())
        .collect();
    let within = |prefix: &'static [&'static str]| {
        paths
            .iter()
            .filter_map(|path| path.strip_prefix(prefix))
            .collect::<Vec<&[&str]>>()
    };
    let (in_spec, in_cluster) = (within(&["spec"]), within(new.cluster_path()));
    let mut effects = BTreeSet::new();
    match (
        old.spec()["suspend"].is_true(),
        new.spec()["suspend"].is_true(),
    ) {
        (false, true) => return vec![Effect::Suspended],
        (true, false) => return vec![Effect::Resumed],
        (true, true) => return vec![Effect::Updated],
        (false, false) => {}
    }
    let is_edited = in_spec.iter().any(|path| *path != ["suspend"]);
    match (new.kind, old.cluster().zip(new.cluster())) {
        (Kind::Job, _) => effects.extend(is_edited.then_some(Effect::JobNotRerun)),
        (Kind::CronJob, _) => effects.extend(is_edited.then_some(Effect::NextRunsOnly)),
        (Kind::Cluster, Some((before, after))) => {
            let restarts = is_hashed(new) && in_cluster.iter().any(|path| is_in_hash(path));
            scaling(before, after, restarts, &mut effects);
            if restarts {
                effects.insert(Effect::PodsRestarted);
            } else {
                effects.extend(
                    in_cluster
                        .iter()
                        .filter_map(|path| in_place(before, after, path)),
                );
                let reaches_pods =
                    |path: &&[&str]| path.iter().any(|key| POD_ANNOTATIONS.contains(key));
                effects.extend(
                    within(&["metadata", "annotations"])
                        .iter()
                        .any(reaches_pods)
                        .then_some(Effect::NewPodsOnly),
                );
            }
        }
        (Kind::Service, Some((before, after))) => {
            service(new, before, after, &in_spec, &in_cluster, &mut effects)
        }
        _ => {}
    }
    if effects.is_empty() {
        vec![Effect::Updated]
    } else {
        effects.into_iter().collect()
    }
}

/// Whether the CRD lets the field be added, but not changed.
fn is_immutable(field: &FieldChange) -> bool {
    let keys: Vec<&str> = field.path.keys().collect();
    field.new.is_some()
        && matches!(
            keys[..],
            ["spec", .., "managedBy"] | [.., "gcsFaultToleranceOptions", "backend"]
        )
}

/// Whether a field of a cluster's spec counts in the operator's hash.
fn is_in_hash(path: &[&str]) -> bool {
    !matches!(
        path,
        ["upgradeStrategy", ..]
            | [
                "workerGroupSpecs",
                _,
                "replicas" | "minReplicas" | "maxReplicas" | "scaleStrategy",
                ..
            ]
            | [
                "workerGroupSpecs",
                _,
                "template",
                "spec",
                "tolerations" | "schedulingGates",
                ..
            ]
            | [
                "headGroupSpec",
                "template",
                "spec",
                "tolerations" | "schedulingGates",
                ..
            ]
    )
}

/// What follows from the groups' sizes.
fn scaling(old: Cluster<'_>, new: Cluster<'_>, restarts: bool, effects: &mut BTreeSet<Effect>) {
    let mut before: HashMap<&str, Group<'_>> =
        old.workers().map(|group| (group.name(), group)).collect();
    let size = |group: Group<'_>| Scale::ALL.map(|scale| totals::pods(group, scale));
    for group in new.workers() {
        let [min, desired, max] = before.remove(group.name()).map_or([Some(0); 3], size);
        let [new_min, new_desired, new_max] = size(group);
        // Under autoscaling the operator adds pods, but leaves removing them to the autoscaler.
        if new_desired > desired || (new_desired < desired && (restarts || !new.is_autoscaled())) {
            effects.insert(Effect::Scaled);
        }
        if new.is_autoscaled() && (min, max) != (new_min, new_max) {
            effects.insert(Effect::RangeChanged);
        }
    }
    let running = if old.is_autoscaled() {
        Scale::Maximum
    } else {
        Scale::Desired
    };
    if before
        .values()
        .any(|group| totals::pods(*group, running) != Some(0))
    {
        effects.insert(if restarts {
            Effect::Scaled
        } else {
            Effect::PodsOrphaned
        });
    }
}

/// What a changed field of its spec does to a cluster that keeps running.
fn in_place(old: Cluster<'_>, new: Cluster<'_>, path: &[&str]) -> Option<Effect> {
    match path {
        [
            "workerGroupSpecs",
            _,
            "template" | "rayStartParams" | "labels" | "resources" | "numOfHosts",
            ..,
        ]
        | [
            "headGroupSpec",
            "template" | "rayStartParams" | "labels" | "resources",
            ..,
        ] => Some(Effect::NewPodsOnly),
        ["headGroupSpec", "serviceType" | "headService", ..] | ["headServiceAnnotations", ..] => {
            Some(Effect::NotApplied)
        }
        // The running autoscaler reads these two from the object.
        ["autoscalerOptions", "idleTimeoutSeconds" | "upscalingMode"] => None,
        ["autoscalerOptions", ..] if !new.is_autoscaled() => None,
        ["enableInTreeAutoscaling"] if old.is_autoscaled() == new.is_autoscaled() => None,
        [
            "workerGroupSpecs" | "headGroupSpec" | "upgradeStrategy" | "networkPolicy"
            | "managedBy" | "suspend",
            ..,
        ] => None,
        _ => Some(Effect::NewPodsOnly),
    }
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
        && old
            .workers()
            .zip(new.workers())
            .all(|(old, new)| old.name() == new.name());
    let is_appended = |path: &[&str]| keeps_groups && matches!(path, ["workerGroupSpecs", _]);
    let needs_new_cluster = changed
        .iter()
        .any(|path| is_in_hash(path) && !is_appended(path) && *path != ["suspend"]);
    if needs_new_cluster && object.spec()["upgradeStrategy"]["type"].text() != "None" {
        effects.insert(Effect::ClusterReplaced);
        return;
    }
    if !needs_new_cluster && changed.iter().any(|path| is_appended(path)) {
        // The whole spec is passed on with the new group.
        scaling(old, new, false, effects);
        effects.extend(changed.iter().filter_map(|path| in_place(old, new, path)));
    } else if !changed.is_empty() {
        effects.insert(Effect::NotApplied);
    }
    if in_spec
        .iter()
        .any(|path| path.starts_with(&["serveConfigV2"]))
    {
        effects.insert(Effect::ServeUpdated);
    }
}
