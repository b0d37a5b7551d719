//! A pod as a whole.

use std::collections::HashSet;

use super::{container, os, resources, scheduling, security, strict_syntax, volumes};
use crate::finding::{Faults, code, rules};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Workload;

    METADATA = Error "workload/pod-metadata",
        "A pod's name, label, annotation or finalizer breaks Kubernetes' syntax.",
        "Use only the characters and length that the message names.";

    SPEC = Error "workload/pod-spec",
        "A field of the pod has a value that the CRD lets through but a Pod may not have.",
        "Give the field a value that Kubernetes allows.";

    DNS = Error "workload/dns",
        "A pod's DNS policy, DNS config, host name or host aliases are invalid.",
        "Use a known policy, at most three name servers given as IP addresses, and valid host names.";
}

/// What a container may refer to in its pod.
pub struct Pod<'a> {
    pub spec: &'a Node,
    pub volumes: HashSet<&'a str>,
}

impl<'a> Pod<'a> {
    /// The containers, then the init containers.
    pub fn containers(&self) -> impl Iterator<Item = &'a Node> + Clone + use<'a> {
        self.spec["containers"]
            .items()
            .iter()
            .chain(self.spec["initContainers"].items())
    }
}

pub fn check(template: &Node, out: &mut Faults) {
    let spec = &template["spec"];
    super::metadata(&METADATA, &template["metadata"], Syntax::DnsSubdomain, out);
    super::finalizers(&METADATA, &template["metadata"], out);
    annotations(&template["metadata"]["annotations"], spec, out);
    let pod = Pod {
        spec,
        volumes: spec["volumes"]
            .items()
            .iter()
            .map(|volume| volume["name"].text())
            .collect(),
    };
    spec["volumes"]
        .items()
        .iter()
        .for_each(|volume| volumes::check(volume, out));
    container::check_all(&pod, out);
    resources::check_pod(spec, out);
    scheduling::check(spec, &template["metadata"]["labels"], out);
    security::check_pod(spec, out);
    security::check_annotations(&template["metadata"]["annotations"], &pod, out);
    os::check(&pod, out);
    dns(spec, out);

    out.one_of(
        &SPEC,
        &spec["restartPolicy"],
        &["Always", "OnFailure", "Never"],
    );
    out.strictly_one_of(
        &SPEC,
        &spec["preemptionPolicy"],
        &["PreemptLowerPriority", "Never"],
    );
    out.range(&SPEC, &spec["activeDeadlineSeconds"], 1..=i32::MAX.into());
    out.forbid(
        &SPEC,
        spec["ephemeralContainers"].filled(),
        "a pod cannot be created with ephemeral containers",
    );
    let account = spec["serviceAccountName"]
        .filled()
        .unwrap_or(&spec["serviceAccount"]);
    for name in [account, &spec["priorityClassName"], &spec["nodeName"]] {
        out.syntax(&SPEC, name, Syntax::DnsSubdomain);
    }
    strict_syntax(&SPEC, &spec["runtimeClassName"], Syntax::DnsSubdomain, out);
    for gate in spec["readinessGates"].items() {
        out.require_syntax(&SPEC, gate, "conditionType", Syntax::LabelKey);
    }
    if spec["shareProcessNamespace"].is_true() && spec["hostPID"].is_true() {
        out.add(
            &SPEC,
            &spec["shareProcessNamespace"],
            "this cannot stand beside `hostPID`",
        );
    }
}

/// Checks the annotations that the API server reads.
fn annotations(annotations: &Node, spec: &Node, out: &mut Faults) {
    let is_cost =
        |text: &str| text == "0" || !text.starts_with(['+', '0']) && text.parse::<i32>().is_ok();
    let cost = annotations.get("controller.kubernetes.io/pod-deletion-cost");
    out.forbid(
        &METADATA,
        cost.filter(|cost| !cost.as_str().is_none_or(is_cost)),
        "this must be a 32-bit integer",
    );
    let mirror = annotations
        .get("kubernetes.io/config.mirror")
        .filter(|_| spec["nodeName"].is_empty());
    out.forbid(&METADATA, mirror, "a mirror pod needs a `nodeName`");
}

fn dns(spec: &Node, out: &mut Faults) {
    let config = &spec["dnsConfig"];
    out.one_of(
        &DNS,
        &spec["dnsPolicy"],
        &["ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"],
    );
    if spec["dnsPolicy"].text() == "None" && config["nameservers"].is_empty() {
        out.add(
            &DNS,
            &spec["dnsPolicy"],
            "the policy `None` needs `dnsConfig.nameservers`",
        );
    }
    for (list, most) in [(&config["nameservers"], 3), (&config["searches"], 32)] {
        if list.items().len() > most {
            out.add(&DNS, list, format!("at most {most} entries are allowed"));
        }
    }
    for server in config["nameservers"].items() {
        out.text_syntax(&DNS, server, server.text(), Syntax::Ip);
    }
    for search in config["searches"]
        .items()
        .iter()
        .filter(|search| search.text() != ".")
    {
        let domain = search.text().strip_suffix('.').unwrap_or(search.text());
        if !Syntax::DnsSubdomain.allows(&domain.replace('_', "x")) {
            out.add(
                &DNS,
                search,
                format!("{} is not a search domain", code(search.text())),
            );
        }
    }
    config["options"]
        .items()
        .iter()
        .for_each(|option| out.require(&DNS, option, "name"));
    out.syntax(&DNS, &spec["hostname"], Syntax::DnsLabel);
    out.syntax(&DNS, &spec["subdomain"], Syntax::DnsLabel);
    if let Some(name) = spec.get("hostnameOverride") {
        strict_syntax(&DNS, name, Syntax::DnsSubdomain, out);
        if name.text().len() > 64
            || spec["hostNetwork"].is_true()
            || spec["setHostnameAsFQDN"].is_true()
        {
            out.add(&DNS, name, "this takes at most 64 characters, and neither `hostNetwork` nor `setHostnameAsFQDN`");
        }
    }
    for alias in spec["hostAliases"].items() {
        out.require_syntax(&DNS, alias, "ip", Syntax::Ip);
        alias["hostnames"]
            .items()
            .iter()
            .for_each(|name| out.text_syntax(&DNS, name, name.text(), Syntax::DnsSubdomain));
    }
}
