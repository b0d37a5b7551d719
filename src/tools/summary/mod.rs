//! Each cluster's size and addresses, and the totals of namespaces and queues.

mod cluster;
mod json;
mod tables;

use std::collections::BTreeMap;

use self::cluster::ClusterSummary;
use crate::model::kuberay::RayObject;
use crate::model::kubernetes::{Objects, devices};
use crate::tools::usage::UsageRange;
use crate::yaml::Node;

/// What one object brings to a summary. Only few trees are kept, since they take most of the memory.
pub enum Part {
    /// A cluster that could be summed at once.
    Cluster(Box<ClusterSummary>),
    /// An object whose pods claim devices, which may be defined by a later one.
    ClusterWithClaims(Node),
    /// A claim, a claim's template or a device class.
    Claim(Node),
}

impl Part {
    /// The part of an object, if it has one.
    pub fn of(root: Node, domain: &str) -> Option<Part> {
        if devices::is_in_group(&root) {
            return Some(Part::Claim(root));
        }

        let cluster = RayObject::of(&root)?.owned_cluster()?;
        let has_claims = cluster
            .groups()
            .any(|group| group.pod().has("resourceClaims"));
        if has_claims {
            return Some(Part::ClusterWithClaims(root));
        }

        let summary = ClusterSummary::of(&root, &Objects::default(), domain)?;
        Some(Part::Cluster(Box::new(summary)))
    }
}

/// A LocalQueue, which is namespaced.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queue {
    namespace: String,
    name: String,
}

/// All clusters of a run.
#[derive(Default)]
pub struct Summary {
    clusters: Vec<ClusterSummary>,
    namespaces: BTreeMap<String, UsageRange>,
    queues: BTreeMap<Queue, UsageRange>,
    total: UsageRange,
}

impl Summary {
    /// Sums the clusters. `domain` is the DNS domain of the Kubernetes cluster.
    pub fn new(parts: Vec<Part>, domain: &str) -> Summary {
        let claims = parts.iter().filter_map(|part| match part {
            Part::Claim(root) => Some(root.clone()),
            _ => None,
        });
        let claims = Objects::new(claims, "");

        let mut summary = Summary::default();
        for part in parts {
            let cluster = match part {
                Part::Cluster(cluster) => Some(*cluster),
                Part::ClusterWithClaims(root) => ClusterSummary::of(&root, &claims, domain),
                Part::Claim(_) => None,
            };
            if let Some(cluster) = cluster {
                summary.add(cluster);
            }
        }
        summary
    }

    fn add(&mut self, cluster: ClusterSummary) {
        let usage = &cluster.usage;
        let namespace = cluster.namespace().to_owned();

        if let Some(name) = &cluster.queue {
            let queue = Queue {
                namespace: namespace.clone(),
                name: name.clone(),
            };
            self.queues.entry(queue).or_default().add(usage);
        }
        self.namespaces.entry(namespace).or_default().add(usage);
        self.total.add(usage);

        self.clusters.push(cluster);
    }
}
