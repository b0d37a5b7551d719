//! Security contexts.

use super::pod::Pod;
use crate::finding::{Faults, code, rules};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Workload;

    SECURITY_CONTEXT = Error "workload/security-context",
        "A security context has an id out of range, an unknown profile or policy, or settings that contradict each other.",
        "Correct the value. A privileged container cannot forbid privilege escalation.";
}

const ID_RANGE: std::ops::RangeInclusive<i64> = 0..=i32::MAX as i64;

pub fn check_container(context: &Node, pod: &Node, out: &mut Faults) {
    shared(context, out);
    out.strictly_one_of(
        &SECURITY_CONTEXT,
        &context["procMount"],
        &["Default", "Unmasked"],
    );
    if context["procMount"].text() == "Unmasked" && !pod["hostUsers"].is_false() {
        out.add(
            &SECURITY_CONTEXT,
            &context["procMount"],
            "this needs `hostUsers: false` on the pod",
        );
    }
    let is_admin = context["capabilities"]["add"]
        .items()
        .iter()
        .any(|name| name.text() == "CAP_SYS_ADMIN");
    if context["allowPrivilegeEscalation"].is_false()
        && (context["privileged"].is_true() || is_admin)
    {
        out.add(
            &SECURITY_CONTEXT,
            &context["allowPrivilegeEscalation"],
            "a privileged container always allows escalation",
        );
    }
}

pub fn check_pod(pod: &Node, out: &mut Faults) {
    if pod["hostUsers"].is_false()
        && ["hostNetwork", "hostPID", "hostIPC"]
            .into_iter()
            .any(|field| pod[field].is_true())
    {
        out.add(
            &SECURITY_CONTEXT,
            &pod["hostUsers"],
            "a pod with its own users cannot share the host's namespaces",
        );
    }
    let Some(context) = pod.get("securityContext") else {
        return;
    };
    shared(context, out);
    for id in context["supplementalGroups"]
        .items()
        .iter()
        .chain([&context["fsGroup"]])
    {
        out.range(&SECURITY_CONTEXT, id, ID_RANGE);
    }
    out.strictly_one_of(
        &SECURITY_CONTEXT,
        &context["fsGroupChangePolicy"],
        &["OnRootMismatch", "Always"],
    );
    out.strictly_one_of(
        &SECURITY_CONTEXT,
        &context["supplementalGroupsPolicy"],
        &["Merge", "Strict"],
    );
    out.strictly_one_of(
        &SECURITY_CONTEXT,
        &context["seLinuxChangePolicy"],
        &["Recursive", "MountOption"],
    );
    let names = context["sysctls"]
        .items()
        .iter()
        .filter_map(|sysctl| sysctl.get("name"));
    out.unique_names(&SECURITY_CONTEXT, "sysctl", names.clone());
    for name in names {
        let is_valid = |part: &str| {
            !part.starts_with('_')
                && !part.ends_with('_')
                && Syntax::DnsSubdomain.allows(&part.replace('_', "-"))
        };
        if !name.text().split(['.', '/']).all(is_valid) {
            out.add(
                &SECURITY_CONTEXT,
                name,
                format!("{} is not a sysctl's name", code(name.text())),
            );
        } else if let Some(flag) = host_flag(name.text()).filter(|flag| pod[*flag].is_true()) {
            out.add(
                &SECURITY_CONTEXT,
                name,
                format!("a pod with `{flag}` cannot set this sysctl"),
            );
        }
    }
}

/// The field with which a pod shares the namespace of a sysctl with its host.
fn host_flag(sysctl: &str) -> Option<&'static str> {
    const IPC: [&str; 8] = [
        "sem",
        "shmall",
        "shmmax",
        "shmmni",
        "shm_rmid_forced",
        "msgmax",
        "msgmnb",
        "msgmni",
    ];
    match sysctl.split(['.', '/']).collect::<Vec<_>>()[..] {
        ["net", _, ..] => Some("hostNetwork"),
        ["fs", "mqueue", _, ..] => Some("hostIPC"),
        ["kernel", name] if IPC.contains(&name) => Some("hostIPC"),
        _ => None,
    }
}

/// Checks the annotations that came before the `seccompProfile` and `appArmorProfile` fields.
pub fn check_annotations(annotations: &Node, pod: &Pod<'_>, out: &mut Faults) {
    let context = |name: &str| {
        pod.containers()
            .find(|container| container["name"].text() == name)
            .map(|container| &container["securityContext"])
    };
    let shared = &pod.spec["securityContext"];
    for (key, value) in annotations.fields() {
        match key.split_once('/') {
            Some(("seccomp.security.alpha.kubernetes.io", "pod")) => {
                seccomp(value, &shared["seccompProfile"], out)
            }
            Some(("container.seccomp.security.alpha.kubernetes.io", name)) => {
                seccomp(
                    value,
                    context(name).map_or(&Node::NULL, |context| &context["seccompProfile"]),
                    out,
                );
            }
            Some(("container.apparmor.security.beta.kubernetes.io", name)) => match context(name) {
                // The API server copies the annotation to a container without a profile of its own.
                Some(context) => {
                    profile_annotation(value, value.text(), &context["appArmorProfile"], out)
                }
                None => out.add(
                    &SECURITY_CONTEXT,
                    value,
                    format!("the pod has no container {}", code(name)),
                ),
            },
            _ => {}
        }
    }
}

fn seccomp(annotation: &Node, profile: &Node, out: &mut Faults) {
    let text = annotation.text();
    out.forbid(
        &SECURITY_CONTEXT,
        annotation
            .as_str()
            .filter(|text| text.is_empty())
            .map(|_| annotation),
        "the profile is empty",
    );
    if let Some(path) = text.strip_prefix("localhost/") {
        out.text_syntax(&SECURITY_CONTEXT, annotation, path, Syntax::InnerPath);
    }
    profile_annotation(
        annotation,
        if text == "docker/default" {
            "runtime/default"
        } else {
            text
        },
        profile,
        out,
    );
}

fn profile_annotation(annotation: &Node, text: &str, profile: &Node, out: &mut Faults) {
    let stated = match text {
        "" => ("", ""),
        "runtime/default" => ("RuntimeDefault", ""),
        "unconfined" => ("Unconfined", ""),
        _ => match text.strip_prefix("localhost/") {
            Some(name) => ("Localhost", name),
            None => {
                let message =
                    "the profiles are `runtime/default`, `unconfined` and `localhost/<name>`";
                return out.add(&SECURITY_CONTEXT, annotation, message);
            }
        },
    };
    if profile.is_map() && stated != (profile["type"].text(), profile["localhostProfile"].text()) {
        out.add(
            &SECURITY_CONTEXT,
            annotation,
            "the security context names another profile",
        );
    }
}

fn shared(context: &Node, out: &mut Faults) {
    out.range(&SECURITY_CONTEXT, &context["runAsUser"], ID_RANGE);
    out.range(&SECURITY_CONTEXT, &context["runAsGroup"], ID_RANGE);
    out.syntax(
        &SECURITY_CONTEXT,
        &context["seccompProfile"]["localhostProfile"],
        Syntax::InnerPath,
    );
    let name = context["appArmorProfile"].get("localhostProfile");
    let padded = name.filter(|name| name.is_empty() || name.text().trim() != name.text());
    out.forbid(
        &SECURITY_CONTEXT,
        padded,
        "the name is empty or has white space round it",
    );
    for profile in [&context["seccompProfile"], &context["appArmorProfile"]] {
        out.strictly_one_of(
            &SECURITY_CONTEXT,
            &profile["type"],
            &["RuntimeDefault", "Unconfined", "Localhost"],
        );
        if (profile["type"].text() == "Localhost") != profile.has("localhostProfile") {
            out.missing(
                &SECURITY_CONTEXT,
                profile,
                "localhostProfile",
                "`localhostProfile` goes with `type: Localhost`, and only with it",
            );
        }
    }
}
