//! The kernel parameters that a pod sets.

use super::SECURITY_CONTEXT;
use crate::finding::{Faults, code};
use crate::model::kubernetes::names::Syntax;
use crate::rules::workload::pod::Pod;
use crate::yaml::Node;

const SEPARATORS: [char; 2] = ['.', '/'];

/// The parameters under `kernel` that belong to the IPC namespace.
const KERNEL_IPC: [&str; 8] = [
    "sem",
    "shmall",
    "shmmax",
    "shmmni",
    "shm_rmid_forced",
    "msgmax",
    "msgmnb",
    "msgmni",
];

/// Mirrors `validateSysctls`.
pub(super) fn check_sysctls(sysctls: &[Node], pod: &Pod<'_>, out: &mut Faults) {
    let names = sysctls.iter().filter_map(|sysctl| sysctl.get("name"));
    out.with_help("Set each sysctl once.", |out| {
        out.unique_names(&SECURITY_CONTEXT, "sysctl", names.clone());
    });

    for name in names {
        if !name.text().split(SEPARATORS).all(is_valid_segment) {
            let message = format!("{} is not a sysctl's name", code(name.text()));
            let help = "Write the name as `sysctl -a` does, such as `net.core.somaxconn`.";
            out.add_with_help(&SECURITY_CONTEXT, name, message, help);
        } else if let Some(flag) = host_flag(name.text())
            && pod.spec[flag].is_true()
        {
            let message = format!("a pod with `{flag}` cannot set this sysctl");
            let help = "Set it on the node instead, since the pod shares the node's value.";
            out.add_with_help(&SECURITY_CONTEXT, name, message, help);
        }
    }
}

fn is_valid_segment(segment: &str) -> bool {
    // An underscore may stand wherever a dash may.
    Syntax::DnsSubdomain.allows(&segment.replace('_', "-"))
}

/// The field with which a pod shares the namespace of a sysctl with its host.
/// Mirrors `ValidateHostSysctl`.
fn host_flag(sysctl: &str) -> Option<&'static str> {
    let segments: Vec<&str> = sysctl.split(SEPARATORS).collect();
    match segments[..] {
        ["net", _, ..] => Some("hostNetwork"),
        ["fs", "mqueue", _, ..] => Some("hostIPC"),
        ["kernel", name] if KERNEL_IPC.contains(&name) => Some("hostIPC"),
        _ => None,
    }
}
