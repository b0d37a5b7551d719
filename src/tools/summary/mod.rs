//! Each cluster's size and addresses, and the totals of namespaces, queues and targets.

mod cluster;
mod json;
mod tables;

use std::collections::BTreeMap;

use self::cluster::ClusterSummary;
use crate::model::kuberay::RayObject;
use crate::model::kubernetes::{Objects, devices};
use crate::pipeline::BuildObjects;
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

/// A namespace. Each target has its own.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Namespace {
    target: Option<String>,
    name: String,
}

/// A LocalQueue, which is namespaced.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Queue {
    namespace: Namespace,
    name: String,
}

/// A cluster, and where it comes from.
struct Entry {
    cluster: ClusterSummary,
    /// Empty for a loose file.
    build: String,
    target: Option<String>,
}

/// All clusters of a run.
#[derive(Default)]
pub struct Summary {
    entries: Vec<Entry>,
    namespaces: BTreeMap<Namespace, UsageRange>,
    queues: BTreeMap<Queue, UsageRange>,
    targets: BTreeMap<String, UsageRange>,
    total: UsageRange,
    /// How many Ray definitions are missing from the figures.
    not_counted: usize,
}

impl Summary {
    /// Sums the clusters. `domain` is the DNS domain of the Kubernetes cluster.
    pub fn new(builds: Vec<BuildObjects<Part>>, not_counted: usize, domain: &str) -> Summary {
        let mut summary = Summary {
            not_counted,
            ..Summary::default()
        };

        // Loose files hold claims for all the builds of their target.
        let mut loose_claims: BTreeMap<Option<String>, Vec<Node>> = BTreeMap::new();
        for objects in builds.iter().filter(|objects| objects.build.is_empty()) {
            let claims = loose_claims.entry(objects.target.clone()).or_default();
            claims.extend(claims_among(&objects.converted));
        }

        for objects in builds {
            let mut claims = loose_claims
                .get(&objects.target)
                .cloned()
                .unwrap_or_default();
            if !objects.build.is_empty() {
                claims.extend(claims_among(&objects.converted));
            }
            summary.add_build(objects, &Objects::new(claims, ""), domain);
        }
        summary
    }

    fn add_build(&mut self, objects: BuildObjects<Part>, claims: &Objects, domain: &str) {
        for part in objects.converted {
            let cluster = match part {
                Part::Cluster(cluster) => Some(*cluster),
                Part::ClusterWithClaims(root) => ClusterSummary::of(&root, claims, domain),
                Part::Claim(_) => None,
            };
            if let Some(cluster) = cluster {
                self.add(Entry {
                    cluster,
                    build: objects.build.clone(),
                    target: objects.target.clone(),
                });
            }
        }
    }

    fn add(&mut self, entry: Entry) {
        let usage = &entry.cluster.usage;
        let namespace = Namespace {
            target: entry.target.clone(),
            name: entry.cluster.namespace().to_owned(),
        };

        if let Some(name) = &entry.cluster.queue {
            let queue = Queue {
                namespace: namespace.clone(),
                name: name.clone(),
            };
            self.queues.entry(queue).or_default().add(usage);
        }
        if let Some(target) = &entry.target {
            self.targets.entry(target.clone()).or_default().add(usage);
        }
        self.namespaces.entry(namespace).or_default().add(usage);
        self.total.add(usage);

        self.entries.push(entry);
    }
}

fn claims_among(parts: &[Part]) -> impl Iterator<Item = Node> {
    parts.iter().filter_map(|part| match part {
        Part::Claim(root) => Some(root.clone()),
        _ => None,
    })
}
