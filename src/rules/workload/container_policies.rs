//! When a container is restarted, and what it says when it ends.

use super::pod::{Pod, RESTART_POLICIES};
use crate::finding::{Faults, rules};
use crate::yaml::Node;

rules! {
    group: Workload;

    POLICY = Error "workload/container-policy",
        "A container's restart, resize or termination message policy is not one that Kubernetes has.",
        "Use a value that the message names.";
}

const MESSAGE_POLICIES: [&str; 2] = ["File", "FallbackToLogsOnError"];
const RESTART_ACTIONS: [&str; 2] = ["Restart", "RestartAllContainers"];

pub(super) fn check(pod: &Pod<'_>, out: &mut Faults) {
    for container in pod.all_containers() {
        for (field, value) in container.fields() {
            match field {
                "terminationMessagePolicy" => out.one_of(&POLICY, value, &MESSAGE_POLICIES),
                "restartPolicy" => out.strictly_one_of(&POLICY, value, &RESTART_POLICIES),
                "restartPolicyRules" => check_restart_rules(value, container, out),
                "resizePolicy" => check_resize_policies(value.items(), pod, out),
                _ => {}
            }
        }
    }
}

/// Mirrors `validateContainerRestartPolicy`.
fn check_restart_rules(rules: &Node, container: &Node, out: &mut Faults) {
    if !rules.is_empty() && !container.has("restartPolicy") {
        let message = "this needs the container's own `restartPolicy`";
        let help = "Set `restartPolicy` on the container, for when no rule matches.";
        out.add_with_help(&POLICY, rules, message, help);
    }

    for rule in rules.items() {
        out.strictly_one_of(&POLICY, &rule["action"], &RESTART_ACTIONS);
        out.with_help("Add `exitCodes` with an `operator` and `values`.", |out| {
            out.require(&POLICY, rule, "exitCodes");
        });
        out.strictly_one_of(&POLICY, &rule["exitCodes"]["operator"], &["In", "NotIn"]);
    }
}

/// Mirrors `validateResizePolicy`.
fn check_resize_policies(policies: &[Node], pod: &Pod<'_>, out: &mut Faults) {
    let resources = policies.iter().map(|policy| &policy["resourceName"]);
    out.with_help("Keep one policy for each resource.", |out| {
        out.unique_names(&POLICY, "resource", resources);
    });

    let never_restarts = pod.spec["restartPolicy"].text() == "Never";
    for policy in policies {
        out.strictly_one_of(&POLICY, &policy["resourceName"], &["cpu", "memory"]);

        let on_resize = &policy["restartPolicy"];
        if never_restarts {
            let help = "Use `NotRequired`, since the pod has `restartPolicy: Never`.";
            out.with_help(help, |out| {
                out.strictly_one_of(&POLICY, on_resize, &["NotRequired"]);
            });
        } else {
            out.strictly_one_of(&POLICY, on_resize, &["NotRequired", "RestartContainer"]);
        }
    }
}
