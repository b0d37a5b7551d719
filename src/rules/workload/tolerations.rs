//! The taints that a pod tolerates.

use super::pod::Pod;
use crate::finding::{Faults, rules};
use crate::model::kubernetes::names::Syntax;
use crate::rules::fields::{USE_KNOWN_VALUE, USE_VALID_NAME};
use crate::yaml::Node;

rules! {
    group: Workload;

    TOLERATION = Error "workload/toleration",
        "A toleration has an unknown operator or effect, or fields that do not go together.",
        "Use `Equal` with a key and a value, or `Exists` without a value.";
}

const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

/// Mirrors `ValidateTolerations`.
pub(super) fn check(pod: &Pod<'_>, out: &mut Faults) {
    for toleration in pod.spec["tolerations"].items() {
        check_matching(toleration, out);
        check_effect(toleration, out);
    }
}

fn check_matching(toleration: &Node, out: &mut Faults) {
    let key = &toleration["key"];
    let operator = &toleration["operator"];
    let value = &toleration["value"];
    let matches_any_value = operator.text() == "Exists";

    out.one_of(&TOLERATION, operator, &["Equal", "Exists"]);
    out.with_help(USE_VALID_NAME, |out| {
        out.syntax(&TOLERATION, key, Syntax::LabelKey);
        if !matches_any_value {
            out.syntax(&TOLERATION, value, Syntax::LabelValue);
        }
    });

    if matches_any_value && !value.is_empty() {
        out.add(&TOLERATION, value, "the operator `Exists` takes no value");
    }

    let compares_value = matches!(operator.text(), "" | "Equal");
    if compares_value && key.is_empty() && !out.is_misspelt(toleration, "operator") {
        let message = "a toleration needs a key, or the operator `Exists`";
        out.missing(&TOLERATION, toleration, "key", message);
    }
}

fn check_effect(toleration: &Node, out: &mut Faults) {
    let effect = &toleration["effect"];
    out.with_help(USE_KNOWN_VALUE, |out| {
        out.one_of(&TOLERATION, effect, &EFFECTS);
    });

    if let Some(seconds) = toleration.get("tolerationSeconds")
        && effect.text() != "NoExecute"
    {
        let message = "this needs the effect `NoExecute`";
        let help = "Set `effect: NoExecute`, or remove `tolerationSeconds`.";
        out.add_with_help(&TOLERATION, seconds, message, help);
    }
}
