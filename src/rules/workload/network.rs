//! The Ingress and the NetworkPolicies.

use super::{PROTOCOLS, port_or_name, scheduling, strict_syntax};
use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{Cluster, RayObject};
use crate::model::kubernetes::names::{Network, Syntax};
use crate::yaml::Node;

rules! {
    group: Workload;

    INGRESS = Error "workload/ingress",
        "The head's Ingress would have an invalid class, host, path or Secret.",
        "Use lower-case host names, and a plain path that starts with `/`.";

    POLICY = Error "workload/network-policy",
        "A network policy's rule has an invalid port, selector or address block.",
        "Give each peer selectors or an `ipBlock`, and each port range a number to start from.";
}

pub fn check(object: RayObject<'_>, cluster: Cluster<'_>, out: &mut Faults) {
    let head = cluster.head().spec;
    if head["enableIngress"].is_true() {
        strict_syntax(
            &INGRESS,
            object.annotation("kubernetes.io/ingress.class"),
            Syntax::DnsSubdomain,
            out,
        );
        ingress(&head["ingressOptions"], out);
    }
    let Some(policy) = cluster.spec.get("networkPolicy") else {
        return;
    };
    let of_workers = cluster.workers().map(|group| {
        policy["workerGroups"]
            .find("groupName", group.name())
            .unwrap_or(&policy["worker"])
    });
    for rules in of_workers.chain([&policy["head"]]) {
        for rule in rules["ingressRules"]
            .items()
            .iter()
            .chain(rules["egressRules"].items())
        {
            rule["ports"]
                .items()
                .iter()
                .for_each(|entry| port(entry, out));
            rule["from"]
                .or(&rule["to"])
                .items()
                .iter()
                .for_each(|entry| peer(entry, out));
        }
    }
}

fn ingress(options: &Node, out: &mut Faults) {
    let (host, path) = (&options["host"], &options["path"]);
    out.syntax(&INGRESS, host, Syntax::Host);
    if Syntax::Ip.allows(host.text()) {
        out.add(&INGRESS, host, "the host must be a name, not an address");
    }
    if let Some(text) = path.as_str() {
        let is_free = options["pathType"].text() == "ImplementationSpecific";
        let is_plain = !["//", "%2f", "%2F"].iter().any(|part| text.contains(part))
            && !text.split('/').any(|part| matches!(part, "." | ".."));
        if !(is_free && text.is_empty() || text.starts_with('/') && (is_free || is_plain)) {
            out.add(
                &INGRESS,
                path,
                format!("{} is not a plain absolute path", code(text)),
            );
        }
    }
    for tls in options["tls"].items() {
        tls["hosts"]
            .items()
            .iter()
            .for_each(|host| strict_syntax(&INGRESS, host, Syntax::Host, out));
        out.syntax(&INGRESS, &tls["secretName"], Syntax::DnsSubdomain);
    }
}

fn port(entry: &Node, out: &mut Faults) {
    out.strictly_one_of(&POLICY, &entry["protocol"], &PROTOCOLS);
    port_or_name(&POLICY, &entry["port"], out);
    match entry["port"].as_int() {
        Some(first) => out.range(&POLICY, &entry["endPort"], first.clamp(1, 65535)..=65535),
        None => out.forbid(
            &POLICY,
            entry.get("endPort"),
            "this needs a number as `port`",
        ),
    }
}

fn peer(entry: &Node, out: &mut Faults) {
    let (selectors, block) = (
        [&entry["podSelector"], &entry["namespaceSelector"]],
        &entry["ipBlock"],
    );
    if entry.is_map() && selectors.iter().any(|selector| selector.is_map()) == block.is_map() {
        out.add(
            &POLICY,
            entry,
            "a peer needs either selectors or an `ipBlock`",
        );
    }
    selectors
        .into_iter()
        .for_each(|selector| scheduling::label_selector(&POLICY, selector, out));
    out.require_syntax(&POLICY, block, "cidr", Syntax::Cidr);
    let Some(whole) = Network::parse(block["cidr"].text()) else {
        return;
    };
    for exception in block["except"].items() {
        if !Network::parse(exception.text()).is_some_and(|part| part.is_part_of(whole)) {
            out.add(
                &POLICY,
                exception,
                format!(
                    "{} is not a smaller block inside `cidr`",
                    code(exception.text())
                ),
            );
        }
    }
}
