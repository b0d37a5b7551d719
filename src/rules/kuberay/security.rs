//! Authentication, network policies and TLS.

use std::collections::HashSet;

use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{Cluster, Gate, Group, Kind, RayObject, RayVersion, Target};
use crate::model::kubernetes::names::Syntax;

rules! {
    group: Kuberay;

    AUTH = Error "kuberay/auth",
        "Token authentication needs a newer `rayVersion`, or Kubernetes tokens are used where KubeRay does not support them.",
        "Tokens need Ray 2.52. Kubernetes tokens need Ray 2.55, `mode: token`, no `secretName` and a standing cluster.";

    NETWORK_POLICY = Error "kuberay/network-policy",
        "A network policy has rules for a direction that its mode leaves open, or a group name that is unknown or no DNS label.",
        "Use `mode: DenyAll` for rules in both directions, and name existing groups.";

    TLS = Error "kuberay/tls",
        "A container sets a variable or mount that KubeRay manages when TLS is on.",
        "Remove it, or turn `tlsOptions` off and manage TLS yourself.";
}

pub fn check(object: RayObject<'_>, cluster: Cluster<'_>, target: &Target, out: &mut Faults) {
    auth(object, cluster, out);
    super::gated(
        cluster.spec.get("networkPolicy"),
        &Gate::NETWORK_POLICY,
        target,
        out,
    );
    network_policy(cluster, out);
    super::gated(cluster.spec.get("tlsOptions"), &Gate::MTLS, target, out);
    if cluster.spec["tlsOptions"]["enabled"].is_true() {
        const VARIABLES: [&str; 4] = [
            "RAY_USE_TLS",
            "RAY_TLS_SERVER_CERT",
            "RAY_TLS_SERVER_KEY",
            "RAY_TLS_CA_CERT",
        ];
        for container in cluster
            .groups()
            .map(Group::container)
            .chain([cluster.autoscaler()])
        {
            super::reserved_env(&TLS, container, &VARIABLES, "beside `tlsOptions`", out);
            super::reserved_mount(&TLS, container, ("ray-tls", "/etc/ray/tls"), out);
        }
    }
}

fn auth(object: RayObject<'_>, cluster: Cluster<'_>, out: &mut Faults) {
    let options = &cluster.spec["authOptions"];
    let (mode, kubernetes_tokens) = (&options["mode"], &options["enableK8sTokenAuth"]);
    if !kubernetes_tokens.is_true() {
        if mode.text() == "token" {
            super::needs_ray(&AUTH, mode, cluster, RayVersion(2, 52, 0), out);
        }
    } else if object.kind != Kind::Cluster {
        out.add(
            &AUTH,
            kubernetes_tokens,
            format!("a {} cannot use Kubernetes tokens", object.kind.name()),
        );
    } else if mode.text() != "token" {
        out.add(
            &AUTH,
            kubernetes_tokens,
            "Kubernetes tokens need `mode: token`",
        );
    } else {
        super::needs_ray(&AUTH, kubernetes_tokens, cluster, RayVersion(2, 55, 0), out);
        out.forbid(
            &AUTH,
            options["secretName"].filled(),
            "`secretName` cannot stand beside Kubernetes tokens",
        );
    }
}

fn network_policy(cluster: Cluster<'_>, out: &mut Faults) {
    let Some(policy) = cluster.spec.get("networkPolicy") else {
        return;
    };
    let open_direction = match policy["mode"].text() {
        "DenyAllEgress" => Some("ingressRules"),
        "DenyAllIngress" => Some("egressRules"),
        _ => None,
    };
    for rules in [&policy["head"], &policy["worker"]]
        .into_iter()
        .chain(policy["workerGroups"].items())
    {
        let needless = open_direction.and_then(|direction| rules[direction].filled());
        out.forbid(
            &NETWORK_POLICY,
            needless,
            "the policy's mode does not restrict this direction",
        );
    }
    for group in cluster.workers() {
        out.text_syntax(
            &NETWORK_POLICY,
            &group.spec["groupName"],
            group.name(),
            Syntax::DnsLabel,
        );
    }
    let groups: HashSet<&str> = cluster.workers().map(Group::name).collect();
    for name in policy["workerGroups"]
        .items()
        .iter()
        .filter_map(|rules| rules.get("groupName"))
    {
        if !groups.contains(name.text()) {
            out.add(
                &NETWORK_POLICY,
                name,
                format!("no worker group is named {}", code(name.text())),
            );
        }
    }
}
