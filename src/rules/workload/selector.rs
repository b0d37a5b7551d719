//! Selectors of labels, which affinities, volume claims and NetworkPolicies share.

use crate::finding::{Faults, Rule};
use crate::model::kubernetes::names::Syntax;
use crate::rules::fields::{USE_KNOWN_VALUE, USE_VALID_NAME};
use crate::yaml::Node;

const LABEL_OPERATORS: [&str; 4] = ["In", "NotIn", "Exists", "DoesNotExist"];
pub(super) const NODE_OPERATORS: [&str; 6] = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];

/// Mirrors `ValidateLabelSelector`.
pub(super) fn check_label_selector(rule: &'static Rule, selector: &Node, out: &mut Faults) {
    out.with_help(USE_VALID_NAME, |out| {
        out.labels(rule, &selector["matchLabels"]);
    });

    for expression in selector["matchExpressions"].items() {
        check_expression(rule, expression, &LABEL_OPERATORS, out);
        check_label_values(rule, expression, out);
    }
}

/// Checks the key, the operator and the number of values.
/// Mirrors `ValidateLabelSelectorRequirement` and `ValidateNodeSelectorRequirement`.
pub(super) fn check_expression(
    rule: &'static Rule,
    expression: &Node,
    operators: &[&str],
    out: &mut Faults,
) {
    let help = "Give a label's key, such as `app` or `example.com/zone`.";
    out.with_help(help, |out| {
        out.require_syntax(rule, expression, "key", Syntax::LabelKey);
    });

    let operator = &expression["operator"];
    out.with_help(USE_KNOWN_VALUE, |out| {
        out.strictly_one_of(rule, operator, operators);
    });

    let count = expression["values"].items().len();
    let needed = match operator.text() {
        "In" | "NotIn" if count == 0 => "at least one value",
        "Exists" | "DoesNotExist" if count > 0 => "no values",
        "Gt" | "Lt" if count != 1 => "exactly one value",
        _ => return,
    };
    let message = format!("the operator `{}` takes {needed}", operator.text());
    out.with_help("Change `values`, or choose another operator.", |out| {
        out.missing(rule, expression, "values", message);
    });
}

pub(super) fn check_label_values(rule: &'static Rule, expression: &Node, out: &mut Faults) {
    out.with_help(USE_VALID_NAME, |out| {
        for value in expression["values"].items() {
            out.syntax(rule, value, Syntax::LabelValue);
        }
    });
}
