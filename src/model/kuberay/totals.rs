//! How many pods a cluster has and what they ask for, summed as KubeRay sums them.

use std::collections::HashSet;

use super::{Cluster, Group, RayObject};
use crate::model::kubernetes::Objects;
use crate::model::kubernetes::devices::Claimed;
use crate::model::kubernetes::devices::Claims;
use crate::model::kubernetes::{Quantity, Resources};
use crate::yaml::Text;

/// A point on a cluster's range of sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Every group at `minReplicas`.
    Minimum,
    /// Every group at `replicas`, within its bounds.
    Desired,
    /// Every group at `maxReplicas`.
    Maximum,
}

impl Scale {
    /// All points, smallest first.
    pub const ALL: [Scale; 3] = [Scale::Minimum, Scale::Desired, Scale::Maximum];
}

/// A group's `replicas`, as the operator clamps them.
pub fn within_bounds(group: Group<'_>) -> i64 {
    group
        .number("replicas")
        .min(group.number("maxReplicas"))
        .max(group.number("minReplicas"))
}

/// A group's replicas, or `None` for a maximum that was left open.
pub fn replicas(group: Group<'_>, scale: Scale) -> Option<i64> {
    if group.is_head || group.spec["suspend"].is_true() {
        return Some(i64::from(group.is_head));
    }
    let (minimum, maximum) = (group.number("minReplicas"), group.number("maxReplicas"));
    let count = match scale {
        Scale::Minimum => minimum,
        Scale::Desired => within_bounds(group),
        Scale::Maximum if maximum >= i64::from(i32::MAX) => return None,
        Scale::Maximum => maximum,
    };
    Some(count.max(0))
}

/// A group's pods: its replicas times `numOfHosts`.
pub fn pods(group: Group<'_>, scale: Scale) -> Option<i64> {
    Some(replicas(group, scale)?.saturating_mul(group.number("numOfHosts").max(0)))
}

/// Each group with its claimed and shared devices. A claim that several groups share goes to the first.
pub fn devices<'a>(object: RayObject<'a>, others: &Objects) -> Vec<(Group<'a>, Claimed)> {
    let mut seen = HashSet::new();
    let with_devices = |group: Group<'a>| {
        let mut claimed = Claims::among(others).of_pod(&group.spec["template"], object.namespace());
        claimed.shared.retain(|(name, _)| seen.insert(name.clone()));
        (group, claimed)
    };
    object
        .owned_cluster()
        .into_iter()
        .flat_map(Cluster::groups)
        .map(with_devices)
        .collect()
}

/// Pods and what they ask for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    /// The number of pods in groups with a bound.
    pub pods: i64,
    /// What those pods ask for.
    pub resources: Resources,
    /// What one pod of each group without a bound asks for, if there is such a group.
    pub unbounded: Option<Resources>,
}

impl Usage {
    /// The usage of a group at a scale.
    pub fn of_group(group: Group<'_>, claimed: &Claimed, scale: Scale) -> Usage {
        let mut per_pod = Resources::of_containers(group.pod()["containers"].items());
        per_pod.add(&claimed.per_pod, 1);

        let mut usage = Usage::default();
        let count = pods(group, scale);
        match count {
            Some(pods) => {
                usage.pods = pods;
                usage.resources.add(&per_pod, pods);
            }
            None => usage.unbounded = Some(per_pod),
        }
        for (_, devices) in &claimed.shared {
            usage.resources.add(devices, i64::from(count != Some(0)));
        }
        usage
    }

    /// Adds another usage.
    pub fn add(&mut self, other: &Usage) {
        self.pods = self.pods.saturating_add(other.pods);
        self.resources.add(&other.resources, 1);
        if let Some(unbounded) = &other.unbounded {
            self.unbounded.get_or_insert_default().add(unbounded, 1);
        }
    }

    /// The total of one resource, or `None` if it has no bound.
    pub fn amount(&self, name: &str) -> Option<Quantity> {
        self.unbounded
            .as_ref()
            .is_none_or(|open| open.get(name).is_zero())
            .then(|| self.resources.get(name))
    }

    /// The names of all resources in use.
    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.resources
            .0
            .keys()
            .chain(self.unbounded.iter().flat_map(|open| open.0.keys()))
    }
}
