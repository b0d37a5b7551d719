//! Security contexts.

use crate::finding::{Faults, code, rules};
use crate::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    SECURITY_CONTEXT = Error "workload/security-context",
        "A security context has an id out of range, an unknown profile or policy, or settings that contradict each other.",
        "Correct the value. A privileged container cannot forbid privilege escalation.";
}

const ID_RANGE: std::ops::RangeInclusive<i64> = 0..=i32::MAX as i64;

pub fn check_container(context: &Node, out: &mut Faults) {
    shared(context, out);
    out.strictly_one_of(&SECURITY_CONTEXT, &context["procMount"], &["Default", "Unmasked"]);
    let is_admin = context["capabilities"]["add"].items().iter().any(|name| name.text() == "CAP_SYS_ADMIN");
    if context["allowPrivilegeEscalation"].is_false() && (context["privileged"].is_true() || is_admin) {
        out.add(
            &SECURITY_CONTEXT,
            &context["allowPrivilegeEscalation"],
            "a privileged container always allows escalation",
        );
    }
}

pub fn check_pod(pod: &Node, out: &mut Faults) {
    if pod["hostUsers"].is_false()
        && ["hostNetwork", "hostPID", "hostIPC"].into_iter().any(|field| pod[field].is_true())
    {
        out.add(&SECURITY_CONTEXT, &pod["hostUsers"], "a pod with its own users cannot share the host's namespaces");
    }
    let Some(context) = pod.get("securityContext") else { return };
    shared(context, out);
    for id in context["supplementalGroups"].items().iter().chain([&context["fsGroup"]]) {
        out.range(&SECURITY_CONTEXT, id, ID_RANGE);
    }
    out.strictly_one_of(&SECURITY_CONTEXT, &context["fsGroupChangePolicy"], &["OnRootMismatch", "Always"]);
    out.strictly_one_of(&SECURITY_CONTEXT, &context["supplementalGroupsPolicy"], &["Merge", "Strict"]);
    out.strictly_one_of(&SECURITY_CONTEXT, &context["seLinuxChangePolicy"], &["Recursive", "MountOption"]);
    let names = context["sysctls"].items().iter().filter_map(|sysctl| sysctl.get("name"));
    out.unique_names(&SECURITY_CONTEXT, "sysctl", names.clone());
    for name in names {
        let is_valid = |part: &str| {
            !part.starts_with('_') && !part.ends_with('_') && Syntax::DnsSubdomain.allows(&part.replace('_', "-"))
        };
        if !name.text().split(['.', '/']).all(is_valid) {
            out.add(&SECURITY_CONTEXT, name, format!("{} is not a sysctl's name", code(name.text())));
        } else if pod["hostNetwork"].is_true() && name.text().starts_with("net.") {
            out.add(&SECURITY_CONTEXT, name, "a pod on the host's network cannot set network sysctls");
        }
    }
}

fn shared(context: &Node, out: &mut Faults) {
    out.range(&SECURITY_CONTEXT, &context["runAsUser"], ID_RANGE);
    out.range(&SECURITY_CONTEXT, &context["runAsGroup"], ID_RANGE);
    out.syntax(&SECURITY_CONTEXT, &context["seccompProfile"]["localhostProfile"], Syntax::InnerPath);
    for profile in [&context["seccompProfile"], &context["appArmorProfile"]] {
        out.strictly_one_of(&SECURITY_CONTEXT, &profile["type"], &["RuntimeDefault", "Unconfined", "Localhost"]);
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
