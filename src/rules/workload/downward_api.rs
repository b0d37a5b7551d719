//! References to a pod's own fields and resources, which variables and volumes can both hold.

use crate::finding::{Faults, Rule, code, listing};
use crate::model::kubernetes::names::Syntax;
use crate::model::kubernetes::{Quantity, resources};
use crate::rules::fields::USE_KNOWN_VALUE;
use crate::yaml::Node;

const CPU_DIVISORS: [&str; 2] = ["1m", "1"];
const BYTE_DIVISORS: [&str; 13] = [
    "1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei",
];

/// Checks the `fieldRef` and `resourceFieldRef` of a variable or file, which may show `pod_fields`.
pub(super) fn check_references(
    rule: &'static Rule,
    source: &Node,
    pod_fields: &[&str],
    out: &mut Faults,
) {
    check_field_reference(rule, &source["fieldRef"], pod_fields, out);
    check_resource_reference(rule, &source["resourceFieldRef"], out);
}

/// Mirrors `validateObjectFieldSelector`.
fn check_field_reference(
    rule: &'static Rule,
    reference: &Node,
    pod_fields: &[&str],
    out: &mut Faults,
) {
    out.with_help(USE_KNOWN_VALUE, |out| {
        out.one_of(rule, &reference["apiVersion"], &["v1"]);
    });

    let path = &reference["fieldPath"];
    let help = "Name a field that Kubernetes can show here, such as `metadata.name`, \
                or one label, as in `metadata.labels['app']`.";
    out.with_help(help, |out| match split_subscript(path.text()) {
        Some(("metadata.labels", key)) => out.text_syntax(rule, path, key, Syntax::LabelKey),
        Some(("metadata.annotations", key)) => {
            out.text_syntax(rule, path, key, Syntax::AnnotationKey);
        }
        _ => out.strictly_one_of(rule, path, pod_fields),
    });
}

/// Splits `map['key']` into the map and the key.
fn split_subscript(path: &str) -> Option<(&str, &str)> {
    path.strip_suffix("']")?.split_once("['")
}

/// Mirrors `validateContainerResourceFieldSelector`.
fn check_resource_reference(rule: &'static Rule, reference: &Node, out: &mut Faults) {
    let Some(name) = reference["resource"].as_str() else {
        return;
    };
    let Some(divisors) = divisors_of(name) else {
        let message = format!(
            "{} is not a resource such as `limits.cpu` or `requests.memory`",
            code(name)
        );
        let help = "Write `limits.` or `requests.`, \
                    then `cpu`, `memory`, `ephemeral-storage` or a size of huge pages.";
        out.add_with_help(rule, &reference["resource"], message, help);
        return;
    };

    if let Some(divisor) = Quantity::of(&reference["divisor"])
        && !divisor.is_zero()
        && !divisors.contains(&divisor.to_string().as_str())
    {
        let allowed = listing(divisors.iter().copied());
        let message = format!("the divisors of this resource are {allowed}");
        out.add_with_help(rule, &reference["divisor"], message, USE_KNOWN_VALUE);
    }
}

/// The units in which a resource can be shown, or `None` if it cannot be shown at all.
/// Mirrors `validateContainerResourceDivisor`.
fn divisors_of(name: &str) -> Option<&'static [&'static str]> {
    let resource = name
        .strip_prefix("limits.")
        .or(name.strip_prefix("requests."))?;

    if resource == "cpu" {
        Some(&CPU_DIVISORS)
    } else if resources::is_bytes(resource) {
        Some(&BYTE_DIVISORS)
    } else {
        None
    }
}
