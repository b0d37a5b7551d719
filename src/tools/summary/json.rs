//! The summary for programs. A value without a bound is null.

use serde_json::{Map, Value, json};

use super::{ClusterSummary, Span, Summary};

fn by_scale<T: serde::Serialize>([min, desired, max]: [T; 3]) -> Value {
    json!({"min": min, "desired": desired, "max": max})
}

impl Span {
    /// The pods and resources at each scale.
    pub fn json(&self) -> Value {
        let resources: Map<String, Value> = Span::resource_names([self])
            .into_iter()
            .map(|name| (name.clone(), by_scale(self.amounts(&name))))
            .collect();
        json!({"pods": by_scale(self.pods()), "resources": resources})
    }
}

fn with_span(mut entry: Value, span: &Span) -> Value {
    if let (Value::Object(entry), Value::Object(usage)) = (&mut entry, span.json()) {
        entry.extend(usage);
    }
    entry
}

fn cluster(cluster: &ClusterSummary) -> Value {
    let groups = cluster.groups.iter().map(|group| {
        with_span(
            json!({"name": group.name, "hosts": group.hosts, "replicas": by_scale(group.replicas)}),
            &group.span,
        )
    });
    let service = cluster.addresses.as_ref().map(|addresses| {
        json!({"name": addresses.service, "fqdn": addresses.domain_name, "dashboard": addresses.dashboard, "client": addresses.client})
    });
    let entry = json!({
        "kind": cluster.resource.kind,
        "name": cluster.resource.name,
        "namespace": super::namespace(&cluster.resource),
        "queue": cluster.queue,
        "suspended": cluster.is_suspended,
        "groups": groups.collect::<Vec<_>>(),
        "uncountedClaims": cluster.uncounted_claims,
        "headService": service,
    });
    with_span(entry, &cluster.span)
}

impl Summary {
    /// The summary as JSON.
    pub fn json(&self) -> Value {
        json!({
            "clusters": self.clusters.iter().map(cluster).collect::<Vec<_>>(),
            "namespaces": self.namespaces.iter().map(|(name, span)| with_span(json!({"name": name}), span)).collect::<Vec<_>>(),
            "queues": self.queues.iter().map(|((namespace, name), span)| with_span(json!({"namespace": namespace, "name": name}), span)).collect::<Vec<_>>(),
            "total": self.total.json(),
        })
    }
}
