//! The Ingress that KubeRay builds for the head.

use crate::finding::{Faults, code, rules};
use crate::model::kubernetes::names::Syntax;
use crate::rules::Subject;
use crate::rules::fields::check_strict_syntax;
use crate::yaml::Node;

rules! {
    group: Workload;

    INGRESS = Error "workload/ingress",
        "The head's Ingress would have an invalid class, host, path or Secret.",
        "Write the class, hosts and Secrets as lower-case DNS names.";
}

const CLASS: &str = "kubernetes.io/ingress.class";

/// Mirrors `BuildIngressForHeadService` and `ValidateIngressSpec`.
pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let Some(cluster) = subject.object.owned_cluster() else {
        return;
    };
    let head = cluster.head().spec;
    if !head["enableIngress"].is_true() {
        return;
    }

    let class = subject.object.annotation(CLASS);
    check_strict_syntax(&INGRESS, class, Syntax::DnsSubdomain, out);

    let options = &head["ingressOptions"];
    check_host(&options["host"], out);
    check_path(options, out);
    for tls in options["tls"].items() {
        check_tls(tls, out);
    }
}

/// Mirrors `validateIngressRules`.
fn check_host(host: &Node, out: &mut Faults) {
    out.syntax(&INGRESS, host, Syntax::Host);

    if Syntax::Ip.allows(host.text()) {
        let message = "the host must be a name, not an address";
        let help = "Use a DNS name, or remove `host` to match every host.";
        out.add_with_help(&INGRESS, host, message, help);
    }
}

/// Mirrors `validateHTTPIngressPath`.
fn check_path(options: &Node, out: &mut Faults) {
    let Some(path) = options["path"].as_str() else {
        return;
    };

    // With this type the controller says what a path means, and it may be a pattern.
    let is_valid = if options["pathType"].text() == "ImplementationSpecific" {
        path.is_empty() || path.starts_with('/')
    } else {
        is_plain_absolute_path(path)
    };
    if !is_valid {
        let message = format!("{} is not a plain absolute path", code(path));
        let help = "Start the path with `/`, and leave out `//`, `%2F` and the parts `.` and `..`.";
        out.add_with_help(&INGRESS, &options["path"], message, help);
    }
}

fn is_plain_absolute_path(path: &str) -> bool {
    let has_extra_slash = ["//", "%2f", "%2F"].iter().any(|part| path.contains(part));
    let has_dot_segment = path.split('/').any(|segment| matches!(segment, "." | ".."));
    path.starts_with('/') && !has_extra_slash && !has_dot_segment
}

/// Mirrors `validateIngressTLS`.
fn check_tls(tls: &Node, out: &mut Faults) {
    for host in tls["hosts"].items() {
        check_strict_syntax(&INGRESS, host, Syntax::Host, out);
    }
    out.syntax(&INGRESS, &tls["secretName"], Syntax::DnsSubdomain);
}
