//! A Service's ports: the user's own, beside those that KubeRay generates.

use super::{SERVICE_PORT, Service, ServiceType, is_port_set};
use crate::finding::Faults;
use crate::model::kubernetes::names::Syntax;
use crate::rules::fields::{USE_KNOWN_VALUE, USE_VALID_NAME, check_strict_syntax};
use crate::rules::workload::port;
use crate::yaml::Node;

/// Advice for a node port that is asked for twice.
const FREE_NODE_PORT: &str = "Change one of the two, or remove it to let Kubernetes choose.";

/// What two ports of one Service may not share.
#[derive(PartialEq, Eq, Hash)]
struct Listener<'a> {
    number: Option<i64>,
    protocol: &'a str,
}

impl<'a> Listener<'a> {
    fn new(entry: &'a Node, number: &Node) -> Listener<'a> {
        Listener {
            number: number.as_int(),
            protocol: port::protocol(entry),
        }
    }
}

pub(super) fn check_ports(
    own: &[Node],
    generated: &[Node],
    service: Service<'_>,
    out: &mut Faults,
) {
    let needs_names = own.len() + generated.len() > 1;
    for entry in own {
        if needs_names {
            out.require(&SERVICE_PORT, entry, "name");
        }
        check_port(entry, service.service_type(), out);
    }
    check_distinct_node_ports(own, out);
    check_health_port_is_free(&service.spec()["healthCheckNodePort"], own, out);

    if generated.is_empty() {
        check_distinct_ports(own, generated, out);
    } else {
        let help = "KubeRay lists each head port and adds `metrics` on 8080. \
                    Name port 8080 `metrics`, and do not repeat those ports under `headService`.";
        out.with_help(help, |out| check_distinct_ports(own, generated, out));
    }
}

/// Mirrors `validateServicePort`.
fn check_port(entry: &Node, service_type: ServiceType, out: &mut Faults) {
    out.syntax(&SERVICE_PORT, &entry["name"], Syntax::DnsLabel);
    out.range(&SERVICE_PORT, &entry["port"], port::NUMBERS);
    out.with_help(USE_KNOWN_VALUE, |out| {
        out.one_of(&SERVICE_PORT, &entry["protocol"], &port::PROTOCOLS);
    });
    out.with_help(USE_VALID_NAME, |out| {
        check_strict_syntax(&SERVICE_PORT, &entry["appProtocol"], Syntax::LabelKey, out);
    });

    if is_port_set(&entry["targetPort"]) {
        port::check_number_or_name(&SERVICE_PORT, &entry["targetPort"], out);
    }

    let node_port = &entry["nodePort"];
    out.range(&SERVICE_PORT, node_port, port::NUMBERS_OR_ZERO);
    if is_port_set(node_port) && service_type == ServiceType::ClusterIp {
        let message = "a Service of type `ClusterIP` has no node ports";
        let help = "Remove `nodePort`, or use the type `NodePort` or `LoadBalancer`.";
        out.add_with_help(&SERVICE_PORT, node_port, message, help);
    }
}

fn check_distinct_node_ports(ports: &[Node], out: &mut Faults) {
    let listeners = ports
        .iter()
        .filter(|entry| is_port_set(&entry["nodePort"]))
        .map(|entry| (Listener::new(entry, &entry["nodePort"]), &entry["nodePort"]));

    out.with_help(FREE_NODE_PORT, |out| {
        out.unique(&SERVICE_PORT, listeners, |_, _| {
            "another port has the same node port".to_owned()
        });
    });
}

/// Validation lets this pass. The API server fails later, when it allocates the port a second time.
fn check_health_port_is_free(health_port: &Node, ports: &[Node], out: &mut Faults) {
    let is_taken = ports
        .iter()
        .any(|entry| entry["nodePort"].as_int() == health_port.as_int());
    if is_port_set(health_port) && is_taken {
        let message = "one of the Service's ports has the same node port";
        out.add_with_help(&SERVICE_PORT, health_port, message, FREE_NODE_PORT);
    }
}

fn check_distinct_ports(own: &[Node], generated: &[Node], out: &mut Faults) {
    let names = generated.iter().chain(own).map(|entry| &entry["name"]);
    out.unique_names(&SERVICE_PORT, "port name", names);

    // A port that repeats a generated one has just been reported by its name.
    let newly_named = own
        .iter()
        .filter(|entry| generated.iter().all(|other| other["name"] != entry["name"]));
    let listeners = generated
        .iter()
        .chain(newly_named)
        .map(|entry| (Listener::new(entry, &entry["port"]), &entry["port"]))
        .filter(|(listener, _)| listener.number.is_some());
    out.unique(&SERVICE_PORT, listeners, |listener, _| {
        let number = listener.number.unwrap_or_default();
        format!("the Service would list port {number} twice")
    });
}
