//! Replays one target of a replacement. It marks the fields as written, and leaves their values.

use super::object::with_origins;
use crate::yaml::{Node, Origin, Value};

pub fn apply(tree: &mut Node, target: &Node) {
    let creates = target["options"]["create"].is_true();
    for path in target["fieldPaths"].items() {
        mark(tree, &split(path.text()), path.at, creates);
    }
}

/// Mirrors kyaml's `PathMatcher`.
fn mark(node: &mut Node, path: &[String], at: Origin, creates: bool) {
    let Some((part, rest)) = path.split_first() else {
        *node = with_origins(node, &|_| at);
        return;
    };

    let condition = part
        .strip_prefix('[')
        .and_then(|part| part.strip_suffix(']')?.split_once('='));
    if !node.is_list() && condition.is_none() {
        // A path may lead on into the YAML or JSON that a string holds.
        if node.as_str().is_some() {
            node.at = at;
        } else if creates || node.has(part) {
            if node.is_null() {
                node.at = at;
            }
            mark(node.child_mut(part), rest, at, creates);
        }
        return;
    }

    let mut is_found = false;
    for (index, item) in node.items_mut().iter_mut().enumerate() {
        let is_selected = match condition {
            Some(("", value)) => spells(item, value),
            Some((key, value)) => spells(&item[key], value),
            None => part == "*" || part.parse() == Ok(index),
        };
        if is_selected {
            is_found = true;
            mark(item, rest, at, creates);
        }
    }

    if creates && !is_found {
        let name = condition.map(|(key, value)| (key, Node::new(at, value)));
        node.items_mut().push(Node::map(at, name));
    }
}

/// kustomize searches the value for a regular expression.
fn spells(node: &Node, pattern: &str) -> bool {
    let text = match &node.value {
        Value::Int(number) => number.to_string(),
        _ => node.text().to_owned(),
    };
    regex_lite::Regex::new(pattern).is_ok_and(|regex| regex.is_match(&text))
}

/// Mirrors `SmarterPathSplitter`: a dot in brackets or after a backslash is part of a key.
fn split(path: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for piece in path.trim_start_matches('.').split('.') {
        match parts.last_mut() {
            Some(last) if last.ends_with('\\') => {
                last.pop();
                *last += &format!(".{piece}");
            }
            Some(last) if last.starts_with('[') && !last.ends_with(']') => {
                *last += &format!(".{piece}");
            }
            _ => parts.push(piece.to_owned()),
        }
    }

    for part in parts.iter_mut().filter(|part| !part.contains('=')) {
        *part = part.trim_matches(['[', ']']).to_owned();
    }
    parts
}
