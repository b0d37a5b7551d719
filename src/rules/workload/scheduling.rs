//! Selectors, tolerations, affinity and spread.

use crate::finding::{Faults, Rule, rules};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Workload;

    TOLERATION = Error "workload/toleration",
        "A toleration has an unknown operator or effect, or fields that do not go together.",
        "Use `Exists` without a value or `Equal` with a key; `tolerationSeconds` needs the effect `NoExecute`.";

    PLACEMENT = Error "workload/placement",
        "A node selector, affinity, spread constraint or scheduling gate is invalid.",
        "Use valid label keys and values, and the operators and ranges that the message names.";
}

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
const OPERATORS: [&str; 6] = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];

pub fn check(pod: &Node, labels: &Node, out: &mut Faults) {
    out.labels(&PLACEMENT, &pod["nodeSelector"]);
    pod["tolerations"]
        .items()
        .iter()
        .for_each(|entry| toleration(entry, out));
    pod["topologySpreadConstraints"]
        .items()
        .iter()
        .for_each(|constraint| spread(constraint, labels, out));
    for gate in pod["schedulingGates"].items() {
        out.require_syntax(&PLACEMENT, gate, "name", Syntax::LabelKey);
    }
    if !pod["schedulingGates"].is_empty() {
        out.forbid(
            &PLACEMENT,
            pod["nodeName"].filled(),
            "a pod with scheduling gates cannot name its node",
        );
    }
    for (kind, affinity) in pod["affinity"].fields() {
        for preference in affinity[PREFERRED].items() {
            out.range(&PLACEMENT, &preference["weight"], 1..=100);
            node_term(&preference["preference"], false, out);
            pod_term(&preference["podAffinityTerm"], labels, out);
        }
        if kind == "nodeAffinity" {
            out.require(&PLACEMENT, &affinity[REQUIRED], "nodeSelectorTerms");
            affinity[REQUIRED]["nodeSelectorTerms"]
                .items()
                .iter()
                .for_each(|term| node_term(term, true, out));
        } else {
            affinity[REQUIRED]
                .items()
                .iter()
                .for_each(|term| pod_term(term, labels, out));
        }
    }
}

fn toleration(entry: &Node, out: &mut Faults) {
    let operator = entry["operator"].text();
    out.syntax(&TOLERATION, &entry["key"], Syntax::LabelKey);
    out.one_of(&TOLERATION, &entry["operator"], &["Equal", "Exists"]);
    out.one_of(
        &TOLERATION,
        &entry["effect"],
        &["NoSchedule", "PreferNoSchedule", "NoExecute"],
    );
    if operator == "Exists" {
        out.forbid(
            &TOLERATION,
            entry["value"].filled(),
            "the operator `Exists` takes no value",
        );
    } else {
        out.syntax(&TOLERATION, &entry["value"], Syntax::LabelValue);
    }
    if entry["key"].is_empty()
        && matches!(operator, "" | "Equal")
        && !out.is_misspelt(entry, "operator")
    {
        out.missing(
            &TOLERATION,
            entry,
            "key",
            "a toleration needs a key, or the operator `Exists`",
        );
    }
    let seconds = entry
        .get("tolerationSeconds")
        .filter(|_| entry["effect"].text() != "NoExecute");
    out.forbid(&TOLERATION, seconds, "this needs the effect `NoExecute`");
}

fn spread(constraint: &Node, labels: &Node, out: &mut Faults) {
    out.at_least(&PLACEMENT, &constraint["maxSkew"], 1);
    out.at_least(&PLACEMENT, &constraint["minDomains"], 1);
    out.require(&PLACEMENT, constraint, "topologyKey");
    out.strictly_one_of(
        &PLACEMENT,
        &constraint["whenUnsatisfiable"],
        &["DoNotSchedule", "ScheduleAnyway"],
    );
    let domains = constraint
        .get("minDomains")
        .filter(|_| constraint["whenUnsatisfiable"].text() == "ScheduleAnyway");
    out.forbid(
        &PLACEMENT,
        domains,
        "this needs `whenUnsatisfiable: DoNotSchedule`",
    );
    for policy in ["nodeAffinityPolicy", "nodeTaintsPolicy"] {
        out.strictly_one_of(&PLACEMENT, &constraint[policy], &["Honor", "Ignore"]);
    }
    pod_selection(constraint, labels, out);
}

fn node_term(term: &Node, is_required: bool, out: &mut Faults) {
    for expression in term["matchExpressions"].items() {
        requirement(&PLACEMENT, expression, &OPERATORS, is_required, out);
    }
    for field in term["matchFields"].items() {
        out.strictly_one_of(&PLACEMENT, &field["key"], &["metadata.name"]);
        out.strictly_one_of(&PLACEMENT, &field["operator"], &OPERATORS[..2]);
        match field["values"].items() {
            [name] => out.text_syntax(&PLACEMENT, name, name.text(), Syntax::DnsSubdomain),
            _ => out.missing(
                &PLACEMENT,
                field,
                "values",
                "a field selector takes exactly one value",
            ),
        }
    }
}

fn pod_term(term: &Node, labels: &Node, out: &mut Faults) {
    out.require_syntax(&PLACEMENT, term, "topologyKey", Syntax::LabelKey);
    label_selector(&PLACEMENT, &term["namespaceSelector"], out);
    term["namespaces"]
        .items()
        .iter()
        .for_each(|name| out.text_syntax(&PLACEMENT, name, name.text(), Syntax::DnsLabel));
    pod_selection(term, labels, out);
    for key in term["mismatchLabelKeys"]
        .items()
        .iter()
        .filter(|key| term["matchLabelKeys"].items().contains(key))
    {
        out.add(&PLACEMENT, key, "this key is in `matchLabelKeys` too");
    }
}

fn pod_selection(owner: &Node, labels: &Node, out: &mut Faults) {
    let selector = &owner["labelSelector"];
    label_selector(&PLACEMENT, selector, out);
    // The API server adds each of these keys that the pod has to the selector, and then refuses a repeat.
    for key in owner["matchLabelKeys"]
        .items()
        .iter()
        .filter(|key| labels.has(key.text()))
    {
        if selector["matchLabels"].has(key.text())
            || selector["matchExpressions"]
                .find("key", key.text())
                .is_some()
        {
            out.add(&PLACEMENT, key, "this key is in `labelSelector` too");
        }
    }
    for keys in [&owner["matchLabelKeys"], &owner["mismatchLabelKeys"]] {
        out.forbid(
            &PLACEMENT,
            keys.filled().filter(|_| !owner.has("labelSelector")),
            "this needs a `labelSelector`",
        );
        keys.items()
            .iter()
            .for_each(|key| out.text_syntax(&PLACEMENT, key, key.text(), Syntax::LabelKey));
    }
}

pub fn label_selector(rule: &'static Rule, selector: &Node, out: &mut Faults) {
    out.labels(rule, &selector["matchLabels"]);
    for expression in selector["matchExpressions"].items() {
        requirement(rule, expression, &OPERATORS[..4], true, out);
    }
}

fn requirement(
    rule: &'static Rule,
    expression: &Node,
    operators: &[&str],
    has_label_values: bool,
    out: &mut Faults,
) {
    let (operator, values) = (&expression["operator"], expression["values"].items());
    out.require_syntax(rule, expression, "key", Syntax::LabelKey);
    out.strictly_one_of(rule, operator, operators);
    let demand = match (operator.text(), values.len()) {
        ("In" | "NotIn", 0) => Some("at least one value"),
        ("Exists" | "DoesNotExist", 1..) => Some("no values"),
        ("Gt" | "Lt", 0 | 2..) => Some("exactly one value"),
        _ => None,
    };
    if let Some(demand) = demand {
        out.missing(
            rule,
            expression,
            "values",
            format!("the operator `{}` takes {demand}", operator.text()),
        );
    }
    values
        .iter()
        .filter(|_| has_label_values)
        .for_each(|value| out.syntax(rule, value, Syntax::LabelValue));
}
