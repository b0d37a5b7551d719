//! Replays a JSON patch. An operation that does not apply is skipped, since kustomize has the last word.

use super::object::{removed_by, with_origins};
use crate::hosts::kustomize::steps::pointer_keys;
use crate::yaml::{Node, Origin};

pub fn apply(tree: &mut Node, operations: &Node) {
    for operation in operations.items() {
        apply_operation(tree, operation);
    }
}

fn apply_operation(tree: &mut Node, operation: &Node) -> Option<()> {
    let path = pointer_keys(operation["path"].text());
    let from = pointer_keys(operation["from"].text());

    match operation["op"].text() {
        "add" => add(tree, &path, operation.entry("value")?.clone()),
        "replace" => {
            *node_at(tree, &path)? = operation.entry("value")?.clone();
            Some(())
        }
        "remove" => remove(tree, &path, operation.at),
        "copy" => {
            let value = with_origins(node_at(tree, &from)?, &|_| operation.at);
            add(tree, &path, value)
        }
        "move" => {
            let value = with_origins(node_at(tree, &from)?, &|_| operation.at);
            remove(tree, &from, operation.at)?;
            add(tree, &path, value)
        }
        _ => None,
    }
}

fn add(tree: &mut Node, path: &[String], value: Node) -> Option<()> {
    let Some((key, parents)) = path.split_last() else {
        *tree = value;
        return Some(());
    };

    let parent = node_at(tree, parents)?;
    if !parent.is_list() {
        *parent.child_mut(key) = value;
        return Some(());
    }

    let items = parent.items_mut();
    let index = match key.as_str() {
        "-" => items.len(),
        key => index_among(items.len() + 1, key)?,
    };
    items.insert(index, value);
    Some(())
}

fn remove(tree: &mut Node, path: &[String], at: Origin) -> Option<()> {
    let (key, parents) = path.split_last()?;
    let parent = node_at(tree, parents)?;
    if !parent.is_list() {
        *parent.child_mut(key) = removed_by(at);
        return Some(());
    }

    let index = index_among(parent.items().len(), key)?;
    parent.items_mut().remove(index);
    // If the list now lacks an entry, this is why.
    parent.at = at;
    Some(())
}

/// A key that is missing is made, as kustomize gives objects annotations of its own.
fn node_at<'a>(mut node: &'a mut Node, path: &[String]) -> Option<&'a mut Node> {
    for key in path {
        node = if node.is_list() {
            let index = index_among(node.items().len(), key)?;
            &mut node.items_mut()[index]
        } else {
            node.child_mut(key)
        };
    }
    Some(node)
}

/// kustomize's library counts a negative index from the end.
fn index_among(length: usize, key: &str) -> Option<usize> {
    let index = match key.strip_prefix('-') {
        Some(from_end) => length.checked_sub(from_end.parse().ok()?)?,
        None => key.parse().ok()?,
    };
    (index < length).then_some(index)
}
