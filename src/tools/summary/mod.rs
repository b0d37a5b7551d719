//! Each cluster's size and addresses, and the totals of namespaces and queues.

mod json;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use crate::finding::Resource;
use crate::model::kuberay::totals::{self, Scale, Usage};
use crate::model::kuberay::{Group, RayObject};
use crate::model::kubernetes::Objects;
use crate::model::kubernetes::Quantity;
use crate::model::kubernetes::devices::{self, Cause, Claimed};
use crate::model::kubernetes::resources::is_bytes;
use crate::yaml::Node;

/// Usage at the minimum, desired and maximum scale.
#[derive(Clone, Debug, Default)]
pub struct Span(pub [Usage; 3]);

impl Span {
    /// The usage of the cluster that an object owns; nothing for any other object.
    pub fn of(root: &Node, others: &Objects) -> Span {
        let mut span = Span::default();
        for (group, claimed) in RayObject::of(root)
            .into_iter()
            .flat_map(|object| totals::devices(object, others))
        {
            span.add(&Span::of_group(group, &claimed));
        }
        span
    }

    fn of_group(group: Group<'_>, claimed: &Claimed) -> Span {
        Span(Scale::ALL.map(|scale| Usage::of_group(group, claimed, scale)))
    }

    /// Adds another span.
    pub fn add(&mut self, other: &Span) {
        self.0
            .iter_mut()
            .zip(&other.0)
            .for_each(|(own, other)| own.add(other));
    }

    /// The resources that some of these spans use: CPU and memory first, then the others by name.
    pub fn resource_names<'a>(spans: impl IntoIterator<Item = &'a Span>) -> Vec<String> {
        let mut names: Vec<&str> = spans
            .into_iter()
            .flat_map(|span| &span.0)
            .flat_map(Usage::names)
            .map(|name| name.as_str())
            .collect();
        names.sort_by_key(|name| (*name != "cpu", *name != "memory", *name));
        names.dedup();
        names.into_iter().map(str::to_owned).collect()
    }

    /// A resource's amounts, `None` where there is no bound.
    pub fn amounts(&self, name: &str) -> [Option<String>; 3] {
        self.0
            .each_ref()
            .map(|usage| usage.amount(name).map(|amount| exact(name, amount)))
    }

    /// A resource's amounts as a cell for people.
    pub fn cell(&self, name: &str) -> String {
        cell(
            self.0
                .each_ref()
                .map(|usage| usage.amount(name).map(|amount| readable(name, amount))),
        )
    }

    /// The numbers of pods, `None` where there is no bound.
    pub fn pods(&self) -> [Option<i64>; 3] {
        self.0
            .each_ref()
            .map(|usage| usage.unbounded.is_none().then_some(usage.pods))
    }
}

/// An exact amount: bytes with a unit, counts without.
fn exact(name: &str, amount: Quantity) -> String {
    if is_bytes(name) {
        amount.shortest()
    } else {
        amount.plain()
    }
}

/// A sum of `G` and `Gi` has no short exact form, so it is rounded and marked.
fn readable(name: &str, amount: Quantity) -> String {
    const MOST_DIGITS: usize = 6;
    let (text, mebibytes) = (
        exact(name, amount),
        amount.truncated() as f64 / f64::from(1 << 20),
    );
    if !is_bytes(name) || text.chars().filter(char::is_ascii_digit).count() <= MOST_DIGITS {
        text
    } else if mebibytes < 1024.0 {
        format!("~{mebibytes:.1}Mi")
    } else {
        format!("~{:.1}Gi", mebibytes / 1024.0)
    }
}

/// Three values as one cell: a single one if they are equal.
pub fn cell(values: [Option<impl ToString>; 3]) -> String {
    let values =
        values.map(|value| value.map_or("unbounded".to_owned(), |value| value.to_string()));
    if values.iter().all(|value| *value == values[0]) {
        values[0].clone()
    } else {
        values.join(" / ")
    }
}

struct GroupSummary {
    name: String,
    hosts: i64,
    replicas: [Option<i64>; 3],
    span: Span,
}

struct Addresses {
    service: String,
    domain_name: String,
    dashboard: Option<String>,
    client: Option<String>,
}

/// One cluster.
pub struct ClusterSummary {
    resource: Resource,
    queue: Option<String>,
    is_suspended: bool,
    groups: Vec<GroupSummary>,
    span: Span,
    /// The names of the claims whose devices are missing from the figures.
    uncounted_claims: BTreeSet<String>,
    addresses: Option<Addresses>,
}

impl ClusterSummary {
    /// The summary of the cluster that an object owns.
    fn of(root: &Node, others: &Objects, domain: &str) -> Option<ClusterSummary> {
        let object = RayObject::of(root)?;
        let (cluster, resource) = (object.owned_cluster()?, Resource::of(root));
        let devices = totals::devices(object, others);
        let uncounted = devices.iter().flat_map(|(_, claimed)| &claimed.uncounted);
        // The devices of an unknown class are counted under its name.
        let missing = uncounted.filter(|claim| !matches!(claim.cause, Cause::UnknownClass(_)));
        let uncounted_claims = missing.map(|claim| claim.field.text().to_owned()).collect();

        let groups = devices.iter().map(|&(group, ref claimed)| GroupSummary {
            name: group.name().to_owned(),
            hosts: group.number("numOfHosts"),
            replicas: Scale::ALL.map(|scale| totals::replicas(group, scale)),
            span: Span::of_group(group, claimed),
        });
        let groups: Vec<GroupSummary> = groups.collect();
        let mut span = Span::default();
        groups.iter().for_each(|group| span.add(&group.span));
        let addresses = object.head_service().map(|service| {
            let domain_name = format!("{service}.{}.svc.{domain}", namespace(&resource));
            let ports = cluster.service_ports();
            let address = |scheme: &str, name: &str| {
                ports
                    .iter()
                    .find(|port| port.0 == name)
                    .map(|port| format!("{scheme}://{domain_name}:{}", port.1))
            };
            Addresses {
                dashboard: address("http", "dashboard"),
                client: address("ray", "client"),
                service,
                domain_name,
            }
        });
        let queue = object.queue().map(|queue| queue.text().to_owned());
        let is_suspended = object.spec()["suspend"].is_true() || cluster.spec["suspend"].is_true();
        Some(ClusterSummary {
            resource,
            queue,
            is_suspended,
            groups,
            span,
            uncounted_claims,
            addresses,
        })
    }
}

fn namespace(resource: &Resource) -> &str {
    if resource.namespace.is_empty() {
        "default"
    } else {
        &resource.namespace
    }
}

/// What one object brings to a summary. Only few trees are kept, since they take most of the memory.
pub enum Part {
    /// A cluster that could be summed at once.
    Cluster(Box<ClusterSummary>),
    /// An object whose pods claim devices, which may be defined by a later one.
    Claiming(Node),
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
        if cluster
            .groups()
            .any(|group| group.pod().has("resourceClaims"))
        {
            return Some(Part::Claiming(root));
        }
        Some(Part::Cluster(Box::new(ClusterSummary::of(
            &root,
            &Objects::default(),
            domain,
        )?)))
    }
}

/// All clusters of a run.
pub struct Summary {
    clusters: Vec<ClusterSummary>,
    namespaces: BTreeMap<String, Span>,
    /// By namespace and name, since a LocalQueue is namespaced.
    queues: BTreeMap<(String, String), Span>,
    total: Span,
}

impl Summary {
    /// Sums the clusters.
    pub fn new(parts: Vec<Part>, domain: &str) -> Summary {
        let definitions = parts.iter().filter_map(|part| match part {
            Part::Claim(root) => Some(root.clone()),
            _ => None,
        });
        let claims = Objects::new(definitions, "");
        let clusters = parts.into_iter().filter_map(|part| match part {
            Part::Cluster(cluster) => Some(*cluster),
            Part::Claiming(root) => ClusterSummary::of(&root, &claims, domain),
            Part::Claim(_) => None,
        });

        let clusters = clusters.collect();
        let mut summary = Summary {
            clusters,
            namespaces: BTreeMap::new(),
            queues: BTreeMap::new(),
            total: Span::default(),
        };
        for cluster in &summary.clusters {
            let namespace = namespace(&cluster.resource).to_owned();
            if let Some(queue) = &cluster.queue {
                summary
                    .queues
                    .entry((namespace.clone(), queue.clone()))
                    .or_default()
                    .add(&cluster.span);
            }
            summary
                .namespaces
                .entry(namespace)
                .or_default()
                .add(&cluster.span);
            summary.total.add(&cluster.span);
        }
        summary
    }
}
