//! The ports that containers declare, and those that they take on the host.

use super::pod::Pod;
use super::port;
use crate::finding::{Faults, rules};
use crate::model::kubernetes::names::Syntax;
use crate::rules::fields::USE_KNOWN_VALUE;
use crate::yaml::Node;

rules! {
    group: Workload;

    PORT = Error "workload/port",
        "A container port has an invalid number, name or protocol, or repeats a name or host port.",
        "Use numbers from 1 to 65535 and distinct names of at most 15 characters.";
}

/// What only one container on a node can listen on.
#[derive(PartialEq, Eq, Hash)]
struct HostPort<'a> {
    number: Option<i64>,
    protocol: &'a str,
    address: &'a str,
}

pub(super) fn check(pod: &Pod<'_>, out: &mut Faults) {
    for container in pod.all_containers() {
        check_ports(container["ports"].items(), out);
    }

    check_host_ports(pod.containers, pod, out);
    // Init containers run one at a time, so they cannot clash with each other.
    for container in pod.init_containers {
        check_host_ports(std::slice::from_ref(container), pod, out);
    }
}

/// Mirrors `validateContainerPorts`.
fn check_ports(ports: &[Node], out: &mut Faults) {
    out.unique_names(&PORT, "port name", ports.iter().map(|entry| &entry["name"]));

    for entry in ports {
        out.syntax(&PORT, &entry["name"], Syntax::PortName);
        out.range(&PORT, &entry["containerPort"], port::NUMBERS);
        out.range(&PORT, &entry["hostPort"], port::NUMBERS_OR_ZERO);
        out.with_help(USE_KNOWN_VALUE, |out| {
            out.one_of(&PORT, &entry["protocol"], &port::PROTOCOLS);
        });
    }
}

/// Checks containers that run at the same time.
/// Mirrors `checkHostPortConflicts` and `validatePodHostNetworkDeps`.
fn check_host_ports(containers: &[Node], pod: &Pod<'_>, out: &mut Faults) {
    let is_on_host_network = pod.is_on_host_network();
    let ports = containers
        .iter()
        .flat_map(|container| container["ports"].items());

    let mut taken = Vec::new();
    for entry in ports {
        let stated = &entry["hostPort"];
        let is_stated = !stated.is_null() && stated.as_int() != Some(0);
        if is_on_host_network && is_stated && *stated != entry["containerPort"] {
            let message = "on the host's network, `hostPort` must equal `containerPort`";
            out.add_with_help(&PORT, stated, message, "Remove `hostPort`.");
        }

        let number = if is_stated {
            stated
        } else if is_on_host_network && entry.has("containerPort") {
            &entry["containerPort"]
        } else {
            continue;
        };
        let host_port = HostPort {
            number: number.as_int(),
            protocol: port::protocol(entry),
            address: entry["hostIP"].text(),
        };
        taken.push((host_port, number));
    }

    let help = "Change one of the two. On the host's network every port is a host port, \
                and KubeRay adds 8080 unless a port is named `metrics`.";
    out.with_help(help, |out| {
        out.unique(&PORT, taken, |host_port, _| {
            let number = host_port.number.unwrap_or_default();
            format!("the host port {number} is used twice")
        });
    });
}
