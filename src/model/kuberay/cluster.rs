//! The view of a cluster's spec.

use std::collections::BTreeMap;

use super::{Group, RayVersion, Release};
use crate::yaml::Node;

/// A port that the operator opens without being asked.
pub(super) struct Port {
    pub name: &'static str,
    pub number: i64,
}

const fn port(name: &'static str, number: i64) -> Port {
    Port { name, number }
}

/// Is added unless the Ray container has a port of this name.
pub(super) const METRICS_PORT: Port = port("metrics", 8080);

/// What the head Service gets if the Ray container lists no port. Mirrors `getDefaultPorts`.
const DEFAULT_PORTS: [Port; 4] = [
    port("client", 10001),
    port("gcs-server", 6379),
    port("dashboard", 8265),
    port("serve", 8000),
];

/// From this Ray on, autoscaler v2 copes with a container that restarts.
const AUTOSCALER_ALLOWS_RESTARTS: RayVersion = RayVersion(2, 56, 0);

/// The spec of a RayCluster, or of the cluster inside a job or service.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    pub spec: &'a Node,
}

impl<'a> Cluster<'a> {
    pub fn head(self) -> Group<'a> {
        Group {
            spec: &self.spec["headGroupSpec"],
            is_head: true,
        }
    }

    pub fn workers(self) -> impl Iterator<Item = Group<'a>> + Clone {
        let specs = self.spec["workerGroupSpecs"].items();
        specs.iter().map(|spec| Group {
            spec,
            is_head: false,
        })
    }

    /// The head group, then the worker groups.
    pub fn groups(self) -> impl Iterator<Item = Group<'a>> + Clone {
        std::iter::once(self.head()).chain(self.workers())
    }

    /// Whether Ray's autoscaler runs. Mirrors `IsAutoscalingEnabled`.
    pub fn is_autoscaled(self) -> bool {
        self.spec["enableInTreeAutoscaling"].is_true()
    }

    /// Whether the operator demands and sets `restartPolicy: Never` for the autoscaler's sake.
    pub fn never_restarts(self, release: Release) -> bool {
        if !self.is_autoscaled() || self.autoscaler()["version"].text() != "v2" {
            return false;
        }

        // Older operators do not look at the Ray version.
        if release < Release::V1_7_3 {
            return true;
        }
        let ray = RayVersion::parse(self.spec["rayVersion"].text());
        ray.is_none_or(|ray| ray < AUTOSCALER_ALLOWS_RESTARTS)
    }

    /// `autoscalerOptions`, or null.
    pub fn autoscaler(self) -> &'a Node {
        &self.spec["autoscalerOptions"]
    }

    /// `gcsFaultToleranceOptions`, or null.
    pub fn fault_tolerance(self) -> &'a Node {
        &self.spec["gcsFaultToleranceOptions"]
    }

    /// The history server's `collectorOptions`, or null.
    pub fn collector(self) -> &'a Node {
        &self.spec["historyServerOptions"]["collectorOptions"]
    }

    /// The name and number of each port that the operator puts on the head Service, and the field
    /// behind it, in the order of the names. Mirrors `getServicePorts`.
    pub fn service_ports(self) -> Vec<(String, i64, &'a Node)> {
        let container = self.head().container();

        // As in the operator, a later port replaces an earlier one of the same name.
        let mut ports = BTreeMap::new();
        for port in container["ports"].items() {
            let number = port["containerPort"].as_int().unwrap_or_default();
            let name = match port["name"].filled() {
                Some(name) => name.text().to_owned(),
                None => format!("{number}-port"),
            };
            ports.insert(name, (number, port));
        }

        if ports.is_empty() {
            for default in DEFAULT_PORTS {
                ports.insert(default.name.to_owned(), (default.number, container));
            }
        }
        let metrics = ports.entry(METRICS_PORT.name.to_owned());
        metrics.or_insert((METRICS_PORT.number, container));

        ports
            .into_iter()
            .map(|(name, (number, field))| (name, number, field))
            .collect()
    }
}
