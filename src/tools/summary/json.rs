//! The summary for programs. A value without a bound is null.

use serde_json::{Value, json};

use super::cluster::{GroupSummary, HeadService};
use super::{Entry, Summary};
use crate::tools::usage::{UsageRange, figures_json};

impl Summary {
    pub fn json(&self) -> Value {
        let clusters: Vec<Value> = self.entries.iter().map(cluster_json).collect();

        let mut namespaces = Vec::new();
        for (namespace, usage) in &self.namespaces {
            let entry = json!({"name": namespace.name, "target": namespace.target});
            namespaces.push(with_usage(entry, usage));
        }

        let mut queues = Vec::new();
        for (queue, usage) in &self.queues {
            let namespace = &queue.namespace;
            let entry = json!({"namespace": namespace.name, "name": queue.name, "target": namespace.target});
            queues.push(with_usage(entry, usage));
        }

        let mut targets = Vec::new();
        for (name, usage) in &self.targets {
            targets.push(with_usage(json!({"name": name}), usage));
        }

        json!({
            "clusters": clusters,
            "namespaces": namespaces,
            "queues": queues,
            "targets": targets,
            "total": self.total.json(),
            "notCounted": self.not_counted,
        })
    }
}

fn cluster_json(
    Entry {
        cluster,
        build,
        target,
    }: &Entry,
) -> Value {
    let groups: Vec<Value> = cluster.groups.iter().map(group_json).collect();
    let entry = json!({
        "kind": cluster.resource.kind,
        "name": cluster.resource.name,
        "namespace": cluster.namespace(),
        "build": if build.is_empty() { None } else { Some(build) },
        "target": target,
        "queue": cluster.queue,
        "suspended": cluster.is_suspended,
        "groups": groups,
        "uncountedClaims": cluster.uncounted_claims,
        "headService": cluster.head_service.as_ref().map(head_service_json),
    });
    with_usage(entry, &cluster.usage)
}

fn group_json(group: &GroupSummary) -> Value {
    let entry = json!({
        "name": group.name,
        "hosts": group.hosts,
        "replicas": figures_json(group.replicas),
    });
    with_usage(entry, &group.usage)
}

fn head_service_json(service: &HeadService) -> Value {
    json!({
        "name": service.name,
        "fqdn": service.domain_name,
        "dashboard": service.dashboard_url,
        "client": service.client_url,
    })
}

/// An object with the usage's keys beside its own.
fn with_usage(mut entry: Value, usage: &UsageRange) -> Value {
    if let Value::Object(fields) = &mut entry
        && let Value::Object(usage_fields) = usage.json()
    {
        fields.extend(usage_fields);
    }
    entry
}
