//! How many pods a cluster has and what they ask for, summed as KubeRay sums them.

use std::collections::BTreeMap;

use super::{Cluster, Group};
use crate::kubernetes::Quantity;
use crate::yaml::{Node, Text};

/// Amounts by resource name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resources(pub BTreeMap<Text, Quantity>);

impl Resources {
    /// The requests of some containers, or their limits where they have no request.
    pub fn of_containers<'a>(containers: impl IntoIterator<Item = &'a Node>) -> Resources {
        let mut total = Resources::default();
        for container in containers {
            let (requests, limits) = (&container["resources"]["requests"], &container["resources"]["limits"]);
            for (name, amount) in requests.fields().chain(limits.fields().filter(|(name, _)| !requests.has(name))) {
                total.add_one(name, Quantity::of(amount).unwrap_or_default());
            }
        }
        total
    }

    /// Adds `count` times the other resources.
    pub fn add(&mut self, other: &Resources, count: i64) {
        for (name, amount) in &other.0 {
            self.add_one(name, amount.times(count));
        }
    }

    /// The amount of one resource.
    pub fn get(&self, name: &str) -> Quantity {
        self.0.get(name).copied().unwrap_or_default()
    }

    fn add_one(&mut self, name: &str, amount: Quantity) {
        let total = self.0.entry(name.into()).or_default();
        *total = total.plus(amount);
    }
}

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
    group.number("replicas").min(group.number("maxReplicas")).max(group.number("minReplicas"))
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
    pub fn of_group(group: Group<'_>, scale: Scale) -> Usage {
        let per_pod = Resources::of_containers(group.pod()["containers"].items());
        let mut usage = Usage::default();
        match pods(group, scale) {
            Some(pods) => {
                usage.pods = pods;
                usage.resources.add(&per_pod, pods);
            }
            None => usage.unbounded = Some(per_pod),
        }
        usage
    }

    /// The usage of a cluster at a scale, head included.
    pub fn of_cluster(cluster: Cluster<'_>, scale: Scale) -> Usage {
        let mut total = Usage::default();
        cluster.groups().for_each(|group| total.add(&Usage::of_group(group, scale)));
        total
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
        self.unbounded.as_ref().is_none_or(|open| open.get(name).is_zero()).then(|| self.resources.get(name))
    }

    /// The names of all resources in use.
    pub fn names(&self) -> impl Iterator<Item = &Text> {
        self.resources.0.keys().chain(self.unbounded.iter().flat_map(|open| open.0.keys()))
    }
}
