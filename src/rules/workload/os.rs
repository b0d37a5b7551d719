//! Settings that only one operating system has.

use super::pod::Pod;
use super::strict_syntax;
use crate::finding::{Faults, code, rules};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Workload;

    OS = Error "workload/operating-system",
        "A pod has a setting that its `os` lacks, or invalid Windows options.",
        "Remove the setting, or correct `os.name`. Host processes need the host's network, and must be all of a pod's containers.";
}

pub fn check(pod: &Pod<'_>, out: &mut Faults) {
    let (spec, os) = (pod.spec, &pod.spec["os"]["name"]);
    out.strictly_one_of(&OS, os, &["linux", "windows"]);
    for context in pod
        .containers()
        .chain([spec])
        .map(|owner| &owner["securityContext"])
    {
        windows_options(&context["windowsOptions"], out);
        for (field, value) in context
            .fields()
            .filter(|(_, value)| !value.is_list() || !value.is_empty())
        {
            let is_foreign = match os.text() {
                "linux" => field == "windowsOptions",
                "windows" => !matches!(field, "windowsOptions" | "runAsNonRoot"),
                _ => false,
            };
            out.forbid(
                &OS,
                is_foreign.then_some(value),
                "the pod's `os` has no such setting",
            );
        }
    }
    if os.text() == "windows" {
        let flags =
            ["hostPID", "hostIPC"].map(|field| spec.get(field).filter(|flag| flag.is_true()));
        for field in flags
            .into_iter()
            .chain(["hostUsers", "shareProcessNamespace", "resources"].map(|field| spec.get(field)))
        {
            out.forbid(&OS, field, "the pod's `os` has no such setting");
        }
    }
    host_processes(pod, out);
}

fn windows_options(options: &Node, out: &mut Faults) {
    strict_syntax(
        &OS,
        &options["gmsaCredentialSpecName"],
        Syntax::DnsSubdomain,
        out,
    );
    out.forbid(
        &OS,
        options
            .get("gmsaCredentialSpec")
            .filter(|spec| spec.is_empty()),
        "this cannot be empty",
    );
    if let Some(name) = options["runAsUserName"]
        .as_str()
        .filter(|name| !is_windows_user(name))
    {
        out.add(
            &OS,
            &options["runAsUserName"],
            format!("{} is not a Windows user", code(name)),
        );
    }
}

fn is_windows_user(name: &str) -> bool {
    let (domain, user) = name.split_once('\\').unwrap_or(("local", name));
    (1..256).contains(&domain.len())
        && user.len() <= 104
        && !name.contains(char::is_control)
        && !user.trim_matches(['.', ' ']).is_empty()
        && !user.contains(|c| "\"/\\:;|=,+*?<>@[]".contains(c))
}

fn host_processes(pod: &Pod<'_>, out: &mut Faults) {
    fn flag(owner: &Node) -> &Node {
        &owner["securityContext"]["windowsOptions"]["hostProcess"]
    }
    let shared = flag(pod.spec);
    let mut flags = pod
        .containers()
        .map(|container| flag(container).or(shared))
        .chain(shared.present());
    let Some(first) = flags.clone().find(|flag| flag.is_true()) else {
        return;
    };
    if !flags.all(Node::is_true) || !pod.spec["hostNetwork"].is_true() {
        out.add(
            &OS,
            first,
            "this needs `hostNetwork: true`, and must hold for every container",
        );
    }
}
