//! The Services for the head and for Serve.

use std::net::IpAddr;

use super::{PROTOCOLS, port_or_name, protocol, strict_syntax};
use crate::finding::{Faults, rules};
use crate::model::kuberay::{Cluster, Gate, Kind, RayObject, Target};
use crate::model::kubernetes::names::{self, Syntax};
use crate::yaml::{Node, Origin, Value};

rules! {
    group: Workload;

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
                Node::new(
                    if field.has("containerPort") {
                        field[key].or(field).at
                    } else {
                        Origin::BUILT_IN
                    },
                    value,
                )
            };
            Node::map(
                field.at,
                [
                    ("name", part("name", name.into())),
                    ("port", part("containerPort", number.into())),
                ],
            )
        })
        .collect();
    let custom = &head.spec["headService"];
    super::annotations(&SERVICE, &cluster.spec["headServiceAnnotations"], out);
    settings(custom, &head.spec["serviceType"], out);
    ports(
        custom["spec"]["ports"].items(),
        &generated,
        service_type(custom, &head.spec["serviceType"]),
        out,
    );

    let wants_serve = object.kind == Kind::Service
        || object.annotation("ray.io/enable-serve-service").text() == "true";
    let is_incremental = object.spec()["upgradeStrategy"]["type"].text()
        == "NewClusterWithIncrementalUpgrade"
        && target.has(&Gate::INCREMENTAL_UPGRADE);
    let serving: Vec<&str> = generated
        .iter()
        .map(|port| port["name"].text())
        .filter(|name| *name == "serve" || name.starts_with("serve-"))
        .collect();
    let custom = object
        .spec()
        .get("serveService")
        .filter(|_| object.kind == Kind::Service && !is_incremental);
    let own_ports = custom.map_or(&[][..], |custom| custom["spec"]["ports"].items());
    if wants_serve && serving.is_empty() && own_ports.is_empty() {
        out.add(
            &NO_SERVE_PORT,
            &head.container()["ports"],
            "no port is named `serve`",
        );
    }
    if let Some(custom) = custom {
        let is_used = |port: &&Node| serving.is_empty() || serving.contains(&port["name"].text());
        let used: Vec<Node> = own_ports.iter().filter(is_used).cloned().collect();
        settings(custom, &head.spec["serviceType"], out);
        ports(
            &used,
            &[],
            service_type(custom, &head.spec["serviceType"]),
            out,
        );
    } else if wants_serve {
        settings(&Node::NULL, &head.spec["serviceType"], out);
    }
}

fn service_type<'a>(service: &'a Node, default: &'a Node) -> &'a Node {
    service["spec"]["type"].filled().unwrap_or(default)
}

fn settings(service: &Node, default_type: &Node, out: &mut Faults) {
    let (spec, kind) = (&service["spec"], service_type(service, default_type));
    out.one_of(
        &SERVICE,
        kind,
        &["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"],
    );
    if kind.text() == "ExternalName" && spec["externalName"].is_empty() {
        out.add(&SERVICE, kind, "this type needs an `externalName`");
    }
    if service.is_null() {
        return;
    }
    super::metadata(&SERVICE, &service["metadata"], Syntax::ServiceName, out);
    super::finalizers(&SERVICE, &service["metadata"], out);
    out.one_of(&SERVICE, &spec["sessionAffinity"], &["None", "ClientIP"]);
    out.one_of(
        &SERVICE,
        &spec["externalTrafficPolicy"],
        &["Cluster", "Local"],
    );
    out.strictly_one_of(
        &SERVICE,
        &spec["internalTrafficPolicy"],
        &["Cluster", "Local"],
    );
    out.strictly_one_of(
        &SERVICE,
        &spec["trafficDistribution"],
        &["PreferClose", "PreferSameZone", "PreferSameNode"],
    );
    spec["externalIPs"]
        .items()
        .iter()
        .for_each(|address| external_address(address, out));
    if spec["sessionAffinity"].text() == "ClientIP" {
        out.range(
            &SERVICE,
            &spec["sessionAffinityConfig"]["clientIP"]["timeoutSeconds"],
            1..=86400,
        );
    }
    let is_external = matches!(kind.text(), "NodePort" | "LoadBalancer");
    match kind.text() {
        "ExternalName" => external_name(spec, out),
        _ => cluster_addresses(spec, is_external, out),
    }
    if !is_external && (spec["externalIPs"].is_empty() || kind.text() == "ExternalName") {
        out.forbid(
            &SERVICE,
            spec["externalTrafficPolicy"].filled(),
            "this needs a Service that is reachable from outside",
        );
    }
    load_balancer(spec, kind.text() == "LoadBalancer", out);
}

fn external_address(address: &Node, out: &mut Faults) {
    strict_syntax(&SERVICE, address, Syntax::Ip, out);
    let is_local = names::address(address.text()).is_some_and(|address| match address {
        _ if address.is_unspecified() || address.is_loopback() => true,
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    });
    out.forbid(
        &SERVICE,
        is_local.then_some(address),
        "this address cannot be reached from outside",
    );
}

fn external_name(spec: &Node, out: &mut Faults) {
    if let Some(name) = spec["externalName"].filled() {
        out.text_syntax(
            &SERVICE,
            name,
            name.text().strip_suffix('.').unwrap_or(name.text()),
            Syntax::DnsSubdomain,
        );
    }
    let lists = ["clusterIP", "clusterIPs", "ipFamilies"].map(|field| spec[field].filled());
    for field in lists.into_iter().chain([spec.get("ipFamilyPolicy")]) {
        out.forbid(
            &SERVICE,
            field,
            "a Service of type `ExternalName` has no address",
        );
    }
}

fn cluster_addresses(spec: &Node, is_external: bool, out: &mut Faults) {
    let (first, families) = (&spec["clusterIP"], spec["ipFamilies"].items());
    out.strictly_one_of(
        &SERVICE,
        &spec["ipFamilyPolicy"],
        &["SingleStack", "PreferDualStack", "RequireDualStack"],
    );
    families
        .iter()
        .for_each(|family| out.strictly_one_of(&SERVICE, family, &["IPv4", "IPv6"]));
    out.unique_names(&SERVICE, "IP family", families);
    match first.text() {
        "None" if is_external => {
            out.add(&SERVICE, first, "a Service of this type cannot be headless")
        }
        "None" => {}
        _ => out.syntax(&SERVICE, first, Syntax::Ip),
    }
    match spec["clusterIPs"].items() {
        [] => {}
        [same] if same == first && !first.is_empty() => {}
        [same, second] if same == first && Syntax::Ip.allows(first.text()) => {
            strict_syntax(&SERVICE, second, Syntax::Ip, out)
        }
        _ => out.add(
            &SERVICE,
            &spec["clusterIPs"],
            "this takes `clusterIP`, then at most one more address",
        ),
    }
}

fn load_balancer(spec: &Node, is_load_balancer: bool, out: &mut Faults) {
    let (ranges, class) = (
        &spec["loadBalancerSourceRanges"],
        &spec["loadBalancerClass"],
    );
    for field in [
        ranges.filled(),
        class.present(),
        spec.get("allocateLoadBalancerNodePorts"),
    ] {
        out.forbid(
            &SERVICE,
            field.filter(|_| !is_load_balancer),
            "this needs `type: LoadBalancer`",
        );
    }
    ranges
        .items()
        .iter()
        .for_each(|range| out.text_syntax(&SERVICE, range, range.text().trim(), Syntax::Cidr));
    strict_syntax(&SERVICE, class, Syntax::LabelKey, out);
    let health_port = &spec["healthCheckNodePort"];
    if is_load_balancer && spec["externalTrafficPolicy"].text() == "Local" {
        out.range(&SERVICE, health_port, 0..=65535);
    } else {
        out.forbid(
            &SERVICE,
            nonzero(health_port),
            "this needs `type: LoadBalancer` and `externalTrafficPolicy: Local`",
        );
    }
}

fn nonzero(number: &Node) -> Option<&Node> {
    number.filled().filter(|number| number.as_int() != Some(0))
}

fn ports(own: &[Node], generated: &[Node], kind: &Node, out: &mut Faults) {
    for port in own {
        if own.len() + generated.len() > 1 {
            out.require(&SERVICE_PORT, port, "name");
        }
        out.syntax(&SERVICE_PORT, &port["name"], Syntax::DnsLabel);
        out.range(&SERVICE_PORT, &port["port"], 1..=65535);
        out.one_of(&SERVICE_PORT, &port["protocol"], &PROTOCOLS);
        strict_syntax(&SERVICE_PORT, &port["appProtocol"], Syntax::LabelKey, out);
        if let Some(target) = nonzero(&port["targetPort"]) {
            port_or_name(&SERVICE_PORT, target, out);
        }
        out.range(&SERVICE_PORT, &port["nodePort"], 0..=65535);
        let node_port =
            nonzero(&port["nodePort"]).filter(|_| matches!(kind.text(), "" | "ClusterIP"));
        out.forbid(
            &SERVICE_PORT,
            node_port,
            "a Service of type `ClusterIP` has no node ports",
        );
    }
    let node_ports = own.iter().filter_map(|port| {
        nonzero(&port["nodePort"]).map(|number| ((number.as_int(), protocol(port)), number))
    });
    out.unique(&SERVICE_PORT, node_ports, |_, _| {
        "another port has the same node port".to_owned()
    });
    let all = || generated.iter().chain(own);
    out.unique_names(&SERVICE_PORT, "port name", all().map(|port| &port["name"]));
    let is_new = |port: &&Node| !generated.iter().any(|other| other["name"] == port["name"]);
    let numbers = generated
        .iter()
        .chain(own.iter().filter(is_new))
        .filter_map(|port| Some(((port["port"].as_int()?, protocol(port)), &port["port"])));
    out.unique(&SERVICE_PORT, numbers, |(number, _), _| {
        format!("the Service would list port {number} twice")
    });
}
