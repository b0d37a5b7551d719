//! What KubeRay does about an edit. The conformance suite holds this against its reconcilers.

use std::collections::{BTreeSet, HashMap};

use super::Sides;
use super::effect::Effect;
use super::fields::FieldChange;
use crate::model::kuberay::totals::{self, Scale};
use crate::model::kuberay::{Cluster, Group, Kind, RayObject};
use crate::yaml::{Path, Step};

/// The annotations of a RayCluster from which the operator builds pods.
const POD_ANNOTATIONS: [&str; 3] = [
    "ray.io/ft-enabled",
    "ray.io/external-storage-namespace",
    "ray.io/overwrite-container-cmd",
];

/// Whether the operator compares a hash of the object's cluster spec.
pub fn is_hashed(object: RayObject<'_>) -> bool {
    match object.kind {
        Kind::Service => true,
        Kind::Cluster => upgrade_strategy(object) == "Recreate",
        Kind::Job | Kind::CronJob => false,
    }
}

fn upgrade_strategy(object: RayObject<'_>) -> &str {
    object.spec()["upgradeStrategy"]["type"].text()
}

/// An absent `rayStartParams` and an empty one mean the same, but a RayService hashes them differently.
/// Normalizing hides that, so this takes the objects as they were written.
pub(super) fn empty_start_param_changes(
    old: RayObject<'_>,
    new: RayObject<'_>,
) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    if new.kind != Kind::Service {
        return changes;
    }
    let Some((old_cluster, new_cluster)) = old.cluster().zip(new.cluster()) else {
        return changes;
    };

    let shown = |group: Group<'_>| group.start_params().non_null().map(|_| "{}".to_owned());
    for (before, after) in old_cluster.groups().zip(new_cluster.groups()) {
        let are_both_empty = before.start_params().is_empty() && after.start_params().is_empty();
        if before.name() == after.name()
            && are_both_empty
            && before.start_params() != after.start_params()
        {
            changes.push(FieldChange {
                path: start_params_path(new, after),
                old: shown(before),
                new: shown(after),
                is_reordering: false,
            });
        }
    }
    changes
}

fn start_params_path(object: RayObject<'_>, group: Group<'_>) -> Path {
    let key = |key: &str| Step::Key(key.into());

    let mut steps: Vec<Step> = object.cluster_path().iter().copied().map(key).collect();
    if group.is_head {
        steps.push(key("headGroupSpec"));
    } else {
        steps.push(key("workerGroupSpecs"));
        steps.push(Step::Named(group.name().into()));
    }
    steps.push(key("rayStartParams"));
    Path(steps)
}

/// The effects of the changed fields of a normalized object, the gravest first.
pub(super) fn effects(object: Sides<RayObject<'_>>, fields: &[FieldChange]) -> Vec<Effect> {
    if fields.iter().any(changes_immutable_field) {
        return vec![Effect::Refused];
    }

    let was_suspended = object.old.spec()["suspend"].is_true();
    let is_suspended = object.new.spec()["suspend"].is_true();
    match (was_suspended, is_suspended) {
        (false, true) => return vec![Effect::Suspended],
        (true, false) => return vec![Effect::Resumed],
        (true, true) => return vec![Effect::Updated],
        (false, false) => {}
    }

    let paths = fields.iter().map(|field| field.path.keys().collect());
    let edit = Edit {
        object,
        paths: paths.collect(),
    };
    let effects = edit.effects_while_running();

    if effects.is_empty() {
        vec![Effect::Updated]
    } else {
        effects.into_iter().collect()
    }
}

/// The CRDs let these fields be added, but not changed.
fn changes_immutable_field(field: &FieldChange) -> bool {
    if field.old.is_none() || field.new.is_none() {
        return false;
    }
    let keys: Vec<&str> = field.path.keys().collect();
    matches!(
        keys[..],
        ["spec", .., "managedBy"] | [.., "gcsFaultToleranceOptions", "backend"]
    )
}

type Effects = BTreeSet<Effect>;

/// What becomes of the pods that run when a cluster is edited.
#[derive(Clone, Copy, PartialEq, Eq)]
enum RunningPods {
    Recreated,
    Kept,
}

/// An edit of an object that is not suspended.
struct Edit<'a> {
    object: Sides<RayObject<'a>>,
    /// The keys that lead to each changed field.
    paths: Vec<Vec<&'a str>>,
}

impl<'a> Edit<'a> {
    /// The changed fields below a field, by the rest of their paths.
    fn changed_below(&self, prefix: &'a [&'a str]) -> impl Iterator<Item = &[&'a str]> {
        self.paths
            .iter()
            .filter_map(move |path| path.strip_prefix(prefix))
    }

    fn changed_in_cluster(&self) -> impl Iterator<Item = &[&'a str]> {
        self.changed_below(self.object.new.cluster_path())
    }

    fn cluster(&self) -> Option<Sides<Cluster<'a>>> {
        Some(Sides {
            old: self.object.old.cluster()?,
            new: self.object.new.cluster()?,
        })
    }

    fn effects_while_running(&self) -> Effects {
        let changes_spec = self
            .changed_below(&["spec"])
            .any(|path| path != ["suspend"]);

        match (self.object.new.kind, self.cluster()) {
            (Kind::Job, _) if changes_spec => Effects::from([Effect::JobNotRerun]),
            (Kind::CronJob, _) if changes_spec => Effects::from([Effect::NextRunsOnly]),
            (Kind::Cluster, Some(cluster)) => self.effects_on_ray_cluster(cluster),
            (Kind::Service, Some(cluster)) => self.effects_on_ray_service(cluster),
            _ => Effects::new(),
        }
    }

    /// Mirrors `shouldRecreatePodsForUpgrade`.
    fn effects_on_ray_cluster(&self, cluster: Sides<Cluster<'_>>) -> Effects {
        if is_hashed(self.object.new) && self.changed_in_cluster().any(is_in_hash) {
            let mut effects = scaling_effects(cluster, RunningPods::Recreated);
            effects.insert(Effect::PodsRestarted);
            return effects;
        }

        let mut effects = self.effects_in_place(cluster);
        let changes_pod_annotation = self
            .changed_below(&["metadata", "annotations"])
            .flatten()
            .any(|key| POD_ANNOTATIONS.contains(key));
        if changes_pod_annotation {
            effects.insert(Effect::NewPodsOnly);
        }
        effects
    }

    /// Mirrors `shouldPrepareNewCluster` and `shouldUpdateCluster`.
    fn effects_on_ray_service(&self, cluster: Sides<Cluster<'_>>) -> Effects {
        let keeps_groups = keeps_groups_in_order(cluster);
        let is_appended_group =
            |path: &[&str]| keeps_groups && matches!(path, ["workerGroupSpecs", _]);

        let needs_new_cluster = self
            .changed_in_cluster()
            .any(|path| is_in_hash(path) && !is_appended_group(path) && path != ["suspend"]);
        if needs_new_cluster && upgrade_strategy(self.object.new) != "None" {
            return Effects::from([Effect::ClusterReplaced]);
        }

        let mut effects = Effects::new();
        if !needs_new_cluster && self.changed_in_cluster().any(is_appended_group) {
            // The whole spec is passed on with the new group.
            effects = self.effects_in_place(cluster);
        } else if self.changed_in_cluster().next().is_some() {
            effects.insert(Effect::NotApplied);
        }

        if self
            .changed_below(&["spec", "serveConfigV2"])
            .next()
            .is_some()
        {
            effects.insert(Effect::ServeUpdated);
        }
        effects
    }

    /// What the new spec does to a cluster that keeps running.
    fn effects_in_place(&self, cluster: Sides<Cluster<'_>>) -> Effects {
        let mut effects = scaling_effects(cluster, RunningPods::Kept);
        for path in self.changed_in_cluster() {
            effects.extend(effect_of_field(cluster, path));
        }
        effects
    }
}

/// Whether the old worker groups are the first of the new ones.
fn keeps_groups_in_order(Sides { old, new }: Sides<Cluster<'_>>) -> bool {
    let old_names = old.workers().map(Group::name);
    let new_names = new.workers().map(Group::name);
    new_names.take(old.workers().count()).eq(old_names)
}

/// Whether a field of a cluster's spec counts in the operator's hash.
/// Mirrors `GenerateHashWithoutReplicasAndWorkersToDelete`.
fn is_in_hash(path: &[&str]) -> bool {
    // Kueue adds these to a cluster that it admits.
    let is_injected = |in_group: &[&str]| {
        matches!(
            in_group,
            ["template", "spec", "tolerations" | "schedulingGates", ..]
        )
    };

    match path {
        ["upgradeStrategy", ..] => false,
        ["headGroupSpec", in_group @ ..] => !is_injected(in_group),
        ["workerGroupSpecs", _, in_group @ ..] => {
            let is_size = matches!(
                in_group,
                [
                    "replicas" | "minReplicas" | "maxReplicas" | "scaleStrategy",
                    ..
                ]
            );
            !is_size && !is_injected(in_group)
        }
        _ => true,
    }
}

/// What follows from the groups' sizes. Mirrors `reconcilePods`.
fn scaling_effects(Sides { old, new }: Sides<Cluster<'_>>, pods: RunningPods) -> Effects {
    const NO_PODS: [Option<i64>; 3] = [Some(0); 3];
    let pod_counts = |group: Group<'_>| Scale::ALL.map(|scale| totals::pods(group, scale));

    // Under autoscaling the operator adds pods, but leaves removing them to the autoscaler.
    let can_shrink = pods == RunningPods::Recreated || !new.is_autoscaled();

    let mut effects = Effects::new();
    let mut old_groups: HashMap<&str, Group<'_>> =
        old.workers().map(|group| (group.name(), group)).collect();
    for group in new.workers() {
        let [new_min, new_desired, new_max] = pod_counts(group);
        let [old_min, old_desired, old_max] = match old_groups.remove(group.name()) {
            Some(old_group) => pod_counts(old_group),
            None => NO_PODS,
        };

        if new_desired > old_desired || (new_desired < old_desired && can_shrink) {
            effects.insert(Effect::Scaled);
        }
        if new.is_autoscaled() && (old_min != new_min || old_max != new_max) {
            effects.insert(Effect::RangeChanged);
        }
    }

    // The old groups that are left have been removed.
    if old_groups.values().any(|group| may_have_pods(old, *group)) {
        effects.insert(match pods {
            RunningPods::Recreated => Effect::Scaled,
            RunningPods::Kept => Effect::PodsOrphaned,
        });
    }
    effects
}

fn may_have_pods(cluster: Cluster<'_>, group: Group<'_>) -> bool {
    let largest = if cluster.is_autoscaled() {
        Scale::Maximum
    } else {
        Scale::Desired
    };
    totals::pods(group, largest) != Some(0)
}

/// What a changed field of its spec does to a cluster that keeps running, apart from scaling it.
fn effect_of_field(Sides { old, new }: Sides<Cluster<'_>>, path: &[&str]) -> Option<Effect> {
    let shapes_pods = |field: &str| {
        matches!(
            field,
            "template" | "rayStartParams" | "labels" | "resources"
        )
    };

    match *path {
        ["workerGroupSpecs", _, field, ..] if shapes_pods(field) || field == "numOfHosts" => {
            Some(Effect::NewPodsOnly)
        }
        ["headGroupSpec", field, ..] if shapes_pods(field) => Some(Effect::NewPodsOnly),
        ["headGroupSpec", "serviceType" | "headService", ..] | ["headServiceAnnotations", ..] => {
            Some(Effect::NotApplied)
        }
        ["workerGroupSpecs" | "headGroupSpec", ..] => None,

        // The running autoscaler reads these two from the object.
        ["autoscalerOptions", "idleTimeoutSeconds" | "upscalingMode"] => None,
        ["autoscalerOptions", ..] if !new.is_autoscaled() => None,
        ["enableInTreeAutoscaling"] if old.is_autoscaled() == new.is_autoscaled() => None,

        [
            "upgradeStrategy" | "networkPolicy" | "managedBy" | "suspend",
            ..,
        ] => None,
        _ => Some(Effect::NewPodsOnly),
    }
}
