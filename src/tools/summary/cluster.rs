//! What a summary says about one cluster.

use std::collections::BTreeSet;

use crate::finding::Resource;
use crate::model::kuberay::totals::{self, Scale};
use crate::model::kuberay::{Cluster, Group, RayObject};
use crate::model::kubernetes::devices::{Cause, Claimed};
use crate::model::kubernetes::{Objects, namespace};
use crate::tools::usage::{Figures, UsageRange};
use crate::yaml::Node;

pub struct ClusterSummary {
    /// The object that owns the cluster.
    pub(super) resource: Resource,
    pub(super) queue: Option<String>,
    pub(super) is_suspended: bool,
    pub(super) groups: Vec<GroupSummary>,
    pub(super) usage: UsageRange,
    /// The names of the claims whose devices are missing from the figures.
    pub(super) uncounted_claims: BTreeSet<String>,
    pub(super) head_service: Option<HeadService>,
}

impl ClusterSummary {
    /// The summary of the cluster that an object owns, if it owns one.
    pub(super) fn of(root: &Node, claims: &Objects, domain: &str) -> Option<ClusterSummary> {
        let object = RayObject::of(root)?;
        let cluster = object.owned_cluster()?;
        let resource = Resource::of(root);

        let mut groups = Vec::new();
        let mut usage = UsageRange::default();
        let mut uncounted_claims = BTreeSet::new();
        for totals::GroupDevices { group, claimed } in totals::devices(object, claims) {
            let summary = GroupSummary::of(group, &claimed);
            usage.add(&summary.usage);
            groups.push(summary);

            for claim in &claimed.uncounted {
                // The devices of an unknown class are counted under its name.
                if !matches!(claim.cause, Cause::UnknownClass(_)) {
                    uncounted_claims.insert(claim.field.text().to_owned());
                }
            }
        }

        let head_service = object
            .head_service()
            .map(|name| HeadService::new(name, cluster, namespace_of(&resource), domain));

        Some(ClusterSummary {
            resource,
            queue: object.queue().map(|queue| queue.text().to_owned()),
            is_suspended: object.spec()["suspend"].is_true() || cluster.spec["suspend"].is_true(),
            groups,
            usage,
            uncounted_claims,
            head_service,
        })
    }

    pub(super) fn namespace(&self) -> &str {
        namespace_of(&self.resource)
    }
}

fn namespace_of(resource: &Resource) -> &str {
    namespace::or_fallback(&resource.namespace, namespace::DEFAULT)
}

pub(super) struct GroupSummary {
    pub name: String,
    /// The pods of one replica.
    pub hosts: i64,
    pub replicas: Figures<i64>,
    pub usage: UsageRange,
}

impl GroupSummary {
    fn of(group: Group<'_>, claimed: &Claimed) -> GroupSummary {
        GroupSummary {
            name: group.name().to_owned(),
            hosts: group.number("numOfHosts"),
            replicas: Scale::ALL.map(|scale| totals::replicas(group, scale)),
            usage: UsageRange::of_group(group, claimed),
        }
    }
}

/// Where a cluster is reached from inside Kubernetes.
pub(super) struct HeadService {
    pub name: String,
    pub domain_name: String,
    pub dashboard_url: Option<String>,
    pub client_url: Option<String>,
}

impl HeadService {
    fn new(name: String, cluster: Cluster<'_>, namespace: &str, domain: &str) -> HeadService {
        let domain_name = format!("{name}.{namespace}.svc.{domain}");
        let ports = cluster.service_ports();
        let url = |scheme: &str, port_name: &str| {
            let number = ports.iter().find(|port| port.name == port_name)?.number;
            Some(format!("{scheme}://{domain_name}:{number}"))
        };

        HeadService {
            dashboard_url: url("http", "dashboard"),
            client_url: url("ray", "client"),
            name,
            domain_name,
        }
    }
}
