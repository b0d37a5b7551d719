//! Flux's `postBuild` substitution. Mirrors `SubstituteVariables` and `envsubst.Eval` of fluxcd/pkg.
//!
//! Flux writes each object as YAML, fills in the text, and reads it again. The quotes that the
//! author wrote are gone by then, so `"${N}"` can become a number.

use std::collections::BTreeMap;

use super::syntax::{Form, find, first_word};
use crate::yaml::{self, Node, Origin, Value};

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

type Values = BTreeMap<String, String>;

/// A tree after the substitution.
pub struct Substituted {
    pub root: Node,
    /// The values that are final though they look like placeholders, as `$${X}` leaves one.
    pub literals: Vec<Origin>,
}

/// An object with the known variables filled in. The others stay as they are written.
pub fn substitute(root: &Node, values: &BTreeMap<String, String>) -> Node {
    substitute_noting(root, values).root
}

pub fn substitute_noting(root: &Node, values: &Values) -> Substituted {
    let mut literals = Vec::new();
    let root = if is_disabled(root) {
        root.clone()
    } else {
        fill_node(root, values, &mut literals)
    };
    Substituted { root, literals }
}

/// Whether an object opts out of the substitution.
pub fn is_disabled(root: &Node) -> bool {
    let metadata = &root["metadata"];
    [&metadata["labels"], &metadata["annotations"]]
        .iter()
        .any(|map| map[SWITCH].text() == "disabled")
}

fn fill_node(node: &Node, values: &Values, literals: &mut Vec<Origin>) -> Node {
    match &node.value {
        Value::Str(text) if text.contains('$') => {
            let filled = fill_text(text, values);
            if filled.is_complete && filled.text.contains("${") {
                literals.push(node.at);
            }

            if filled.is_complete && is_written_plain(text) {
                read_again(&filled.text, node.at)
            } else {
                node.derive(filled.text)
            }
        }
        Value::List(items) => {
            let items = items.iter().map(|item| fill_node(item, values, literals));
            Node::list(node.at, items)
        }
        Value::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| {
                let key = fill_text(key, values).text;
                (key.into(), fill_node(value, values, literals))
            });
            Node::map_with_nulls(node.at, entries.collect())
        }
        _ => node.clone(),
    }
}

struct FilledText {
    text: String,
    /// Whether every variable was known.
    is_complete: bool,
}

fn fill_text(text: &str, values: &Values) -> FilledText {
    let mut filled = String::with_capacity(text.len());
    let mut is_complete = true;

    let mut rest = text;
    while let Some(start) = rest.find('$') {
        filled.push_str(&rest[..start]);
        rest = &rest[start..];

        let Some(written) = variable_at_start(rest) else {
            filled.push('$');
            rest = rest.strip_prefix("$$").unwrap_or(&rest[1..]);
            continue;
        };
        let value = evaluate(&written[2..written.len() - 1], values);
        is_complete &= value.is_some();
        filled.push_str(value.as_deref().unwrap_or(written));
        rest = &rest[written.len()..];
    }

    FilledText {
        text: filled + rest,
        is_complete,
    }
}

fn variable_at_start(text: &str) -> Option<&str> {
    if !text.starts_with("${") {
        return None;
    }
    let found = find(text).next()?;
    (found.form == Form::Braced && found.range.start == 0).then(|| &text[found.range])
}

/// The value of what stands between the braces. `None` if the variable is not known, or the
/// function is one that cuts or replaces by a pattern.
fn evaluate(expression: &str, values: &Values) -> Option<String> {
    let name = first_word(expression);
    let value = values.get(name)?.replace('\n', "");

    let function = &expression[name.len()..];
    let default = [":=", ":-", ":?", ":+", "="]
        .iter()
        .find_map(|operator| function.strip_prefix(operator));
    if let Some(default) = default {
        if !value.is_empty() {
            return Some(value);
        }
        let default = fill_text(default, values);
        return default.is_complete.then_some(default.text);
    }

    match function {
        "" => Some(value),
        "^^" => Some(value.to_uppercase()),
        ",," => Some(value.to_lowercase()),
        _ => None,
    }
}

/// Whether Go's YAML writer leaves a string without quotes. Mirrors `yaml_emitter_analyze_scalar`.
fn is_written_plain(text: &str) -> bool {
    let starts_with_indicator = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["- ", "? ", "---", "..."]
            .iter()
            .any(|start| text.starts_with(start));
    let has_indicator = text.contains(": ") || text.contains(" #") || text.ends_with([':', ' ']);

    !starts_with_indicator && !has_indicator && !text.contains(char::is_control)
}

/// The value that a text has as a field's, without quotes.
fn read_again(text: &str, at: Origin) -> Node {
    match yaml::parse(&format!("value: {text}"), 0) {
        Ok(parsed) if parsed.flaws.is_empty() => placed_at(&parsed.root["value"], at),
        _ => Node::new(at, text),
    }
}

fn placed_at(node: &Node, at: Origin) -> Node {
    match &node.value {
        Value::List(items) => Node::list(at, items.iter().map(|item| placed_at(item, at))),
        Value::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(key, value)| (key.clone(), placed_at(value, at)));
            Node::map_with_nulls(at, entries.collect())
        }
        scalar => Node::new(at, scalar.clone()),
    }
}
