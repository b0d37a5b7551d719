//! The Services for the head and for Serve.

use super::{PROTOCOLS, port_or_name, protocol};
use crate::finding::{Faults, rules};
use crate::kuberay::{Cluster, Gate, Kind, RayObject, Target};
use crate::kubernetes::names::Syntax;
use crate::yaml::{Node, Origin, Value};

rules! {
    SERVICE = Error "workload/service",
        "The head or Serve Service would have an invalid name, type or setting.",
        "Give the field a value that a Service of this type allows.";
    SERVICE_PORT = Error "workload/service-port",
        "A port of the head or Serve Service would be invalid, or repeat a name or number.",
        "KubeRay lists each head port and adds `metrics` on 8080. Name port 8080 `metrics`, and do not repeat those ports under `headService`.";
    NO_SERVE_PORT = Error "workload/serve-port",
        "The head lists ports but none named `serve`, so KubeRay cannot build the Serve Service.",
        "Add `{name: serve, containerPort: 8000}` to the head's ports.";
}

pub fn check(object: RayObject<'_>, cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    let head = cluster.head();
    if !head.container().is_map() {
        return;
    }
    // A port that the operator adds by itself has no field of its own to blame.
    let generated: Vec<Node> = cluster
        .service_ports()
        .into_iter()
        .map(|(name, number, field)| {
            let part = |key: &str, value: Value| {
                Node::new(if field.has("containerPort") { field[key].or(field).at } else { Origin::BUILT_IN }, value)
            };
            Node::map(field.at, [("name", part("name", name.into())), ("port", part("containerPort", number.into()))])
        })
        .collect();
    let custom = &head.spec["headService"];
    super::annotations(&SERVICE, &cluster.spec["headServiceAnnotations"], out);
    settings(custom, &head.spec["serviceType"], out);
    ports(custom["spec"]["ports"].items(), &generated, service_type(custom, &head.spec["serviceType"]), out);

    let wants_serve = object.kind == Kind::Service || object.annotation("ray.io/enable-serve-service").text() == "true";
    let is_incremental = object.spec()["upgradeStrategy"]["type"].text() == "NewClusterWithIncrementalUpgrade"
        && target.has(&Gate::INCREMENTAL_UPGRADE);
    let serving: Vec<&str> = generated
        .iter()
        .map(|port| port["name"].text())
        .filter(|name| *name == "serve" || name.starts_with("serve-"))
        .collect();
    let custom = object.spec().get("serveService").filter(|_| object.kind == Kind::Service && !is_incremental);
    let own_ports = custom.map_or(&[][..], |custom| custom["spec"]["ports"].items());
    if wants_serve && serving.is_empty() && own_ports.is_empty() {
        out.add(&NO_SERVE_PORT, &head.container()["ports"], "no port is named `serve`");
    }
    if let Some(custom) = custom {
        let is_used = |port: &&Node| serving.is_empty() || serving.contains(&port["name"].text());
        let used: Vec<Node> = own_ports.iter().filter(is_used).cloned().collect();
        settings(custom, &head.spec["serviceType"], out);
        ports(&used, &[], service_type(custom, &head.spec["serviceType"]), out);
    }
}

fn service_type<'a>(service: &'a Node, default: &'a Node) -> &'a Node {
    service["spec"]["type"].filled().unwrap_or(default)
}

fn settings(service: &Node, default_type: &Node, out: &mut Faults) {
    let (spec, kind) = (&service["spec"], service_type(service, default_type));
    out.one_of(&SERVICE, kind, &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"]);
    if kind.text() == "ExternalName" && spec["externalName"].is_empty() {
        out.add(&SERVICE, kind, "this type needs an `externalName`");
    }
    if service.is_null() {
        return;
    }
    super::metadata(&SERVICE, &service["metadata"], Syntax::ServiceName, out);
    out.one_of(&SERVICE, &spec["sessionAffinity"], &["None", "ClientIP"]);
    out.one_of(&SERVICE, &spec["externalTrafficPolicy"], &["Cluster", "Local"]);
    out.strictly_one_of(&SERVICE, &spec["internalTrafficPolicy"], &["Cluster", "Local"]);
    out.strictly_one_of(&SERVICE, &spec["ipFamilyPolicy"], &["SingleStack", "PreferDualStack", "RequireDualStack"]);
    out.strictly_one_of(&SERVICE, &spec["trafficDistribution"], &["PreferClose", "PreferSameZone", "PreferSameNode"]);
    spec["ipFamilies"].items().iter().for_each(|family| out.strictly_one_of(&SERVICE, family, &["IPv4", "IPv6"]));
    spec["externalIPs"]
        .items()
        .iter()
        .for_each(|address| out.text_syntax(&SERVICE, address, address.text(), Syntax::Ip));
    if spec["sessionAffinity"].text() == "ClientIP" {
        out.range(&SERVICE, &spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"], 1..=86400);
    }
    let is_external = matches!(kind.text(), "NodePort" | "LoadBalancer");
    match spec["clusterIP"].text() {
        "None" if is_external => out.add(&SERVICE, &spec["clusterIP"], "a Service of this type cannot be headless"),
        "None" => {}
        _ => out.syntax(&SERVICE, &spec["clusterIP"], Syntax::Ip),
    }
    if !is_external && spec["externalIPs"].is_empty() {
        out.forbid(
            &SERVICE,
            spec["externalTrafficPolicy"].filled(),
            "this needs a Service that is reachable from outside",
        );
    }
    if kind.text() != "LoadBalancer" {
        for field in [
            spec["loadBalancerSourceRanges"].filled(),
            spec.get("loadBalancerClass"),
            spec.get("allocateLoadBalancerNodePorts"),
        ] {
            out.forbid(&SERVICE, field, "this needs `type: LoadBalancer`");
        }
    }
}

fn ports(own: &[Node], generated: &[Node], kind: &Node, out: &mut Faults) {
    for port in own {
        if own.len() + generated.len() > 1 {
            out.require(&SERVICE_PORT, port, "name");
        }
        out.syntax(&SERVICE_PORT, &port["name"], Syntax::DnsLabel);
        out.range(&SERVICE_PORT, &port["port"], 1..=65535);
        out.one_of(&SERVICE_PORT, &port["protocol"], &PROTOCOLS);
        out.syntax(&SERVICE_PORT, &port["appProtocol"], Syntax::LabelKey);
        if let Some(target) = port["targetPort"].filled().filter(|target| target.as_int() != Some(0)) {
            port_or_name(&SERVICE_PORT, target, out);
        }
        out.range(&SERVICE_PORT, &port["nodePort"], 0..=65535);
        let node_port =
            port.get("nodePort").filter(|number| number.as_int() != Some(0) && matches!(kind.text(), "" | "ClusterIP"));
        out.forbid(&SERVICE_PORT, node_port, "a Service of type `ClusterIP` has no node ports");
    }
    let all = || generated.iter().chain(own);
    out.unique_names(&SERVICE_PORT, "port name", all().map(|port| &port["name"]));
    let is_new = |port: &&Node| !generated.iter().any(|other| other["name"] == port["name"]);
    let numbers = generated
        .iter()
        .chain(own.iter().filter(is_new))
        .filter_map(|port| Some(((port["port"].as_int()?, protocol(port)), &port["port"])));
    out.unique(&SERVICE_PORT, numbers, |(number, _), _| format!("the Service would list port {number} twice"));
}
