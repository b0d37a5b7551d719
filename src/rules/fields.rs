//! Checks of a field's form that rules of several groups share.

use crate::finding::{Faults, Rule, listing};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

/// Advice for a value that is not one of a few known ones.
pub(super) const USE_KNOWN_VALUE: &str = "Use a value that the message names.";

/// Advice for a name or key with the wrong syntax.
pub(super) const USE_VALID_NAME: &str =
    "Use only the characters and length that the message names.";

/// Like `Faults::syntax`, for the fields where an empty string does not count as absent.
pub(super) fn check_strict_syntax(
    rule: &'static Rule,
    node: &Node,
    syntax: Syntax,
    out: &mut Faults,
) {
    if let Some(text) = node.as_str() {
        out.text_syntax(rule, node, text, syntax);
    }
}

/// Reports a map that does not have exactly one of some fields.
pub(super) fn check_exactly_one(
    rule: &'static Rule,
    node: &Node,
    fields: &[&'static str],
    out: &mut Faults,
) {
    if !node.is_map() {
        return;
    }

    // A misspelt field has been reported, and would count once it is corrected.
    let count = fields
        .iter()
        .filter(|field| node.has(field) || out.is_misspelt(node, field))
        .count();
    if count == 1 {
        return;
    }

    let choices = listing(fields.iter().copied());
    let message = format!("this needs exactly one of {choices}");
    let help = if count == 0 {
        "Add one of these fields."
    } else {
        "Keep one of these fields, and remove the others."
    };
    out.add_with_help(rule, node, message, help);
}

/// Mirrors `validatePathNoBacksteps`.
pub(super) fn check_no_parent_dir(rule: &'static Rule, path: &Node, out: &mut Faults) {
    let relative = path.text().trim_start_matches('/');
    if !Syntax::InnerPath.allows(relative) {
        let help = "Write the path without `..`.";
        out.add_with_help(rule, path, "this path may not contain `..`", help);
    }
}
