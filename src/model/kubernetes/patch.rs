//! JSON merge patches and strategic merge patches, applied to trees and derived from them.

use std::collections::{HashMap, HashSet};

use crate::model::schema::Type;
use crate::yaml::{Node, Text, to_json};

/// The key of a strategic merge directive.
pub const DIRECTIVE: &str = "$patch";

/// Applies a JSON merge patch: maps merge, a null removes, anything else replaces. A map may hold `$patch` too.
pub fn merge(base: &Node, patch: &Node) -> Node {
    strategic(base, patch, &Type::Any)
}

/// Applies a strategic merge patch to a value of a type. Unlike in Kubernetes, a probe or
/// lifecycle hook is replaced whole, since a merge of two handlers is never valid.
pub fn strategic(base: &Node, patch: &Node, ty: &Type) -> Node {
    if let Some(key) = merge_key(ty).filter(|_| patch.is_list()) {
        return merge_lists(base, patch, ty.item(), key);
    }
    if !patch.is_map() {
        return patch.clone();
    }
    if patch[DIRECTIVE].text() == "delete" {
        return Node::empty_map(patch.at);
    }
    let is_replaced =
        is_replaced_whole(ty) || patch[DIRECTIVE].text() == "replace" || !base.is_map();
    let absent = Node::NULL;
    let base = if is_replaced { &absent } else { base };
    let kept = base
        .entries()
        .iter()
        .filter(|(key, _)| patch.entry(key).is_none())
        .cloned();
    let changes = patch.entries().iter().filter(|(key, _)| key != DIRECTIVE);
    let changed = changes.map(|(key, change)| {
        (
            key.clone(),
            strategic(&base[key.as_str()], change, ty.child(key)),
        )
    });
    Node::map(
        if base.at.is_built_in() {
            patch.at
        } else {
            base.at
        },
        kept.chain(changed),
    )
}

fn is_replaced_whole(ty: &Type) -> bool {
    matches!(ty.name(), "Probe" | "LifecycleHandler")
}

/// The field by which a list's entries merge.
fn merge_key(ty: &Type) -> Option<&'static str> {
    match ty {
        // Kubernetes keys a container's claims, but gives them no merge strategy.
        Type::KeyedList(item, keys) if item.name() != "ResourceClaim" => keys.first().copied(),
        _ => None,
    }
}

fn identity(entry: &Node, key: &str) -> Text {
    entry[key]
        .as_str()
        .map_or_else(|| to_json(&entry[key]).into(), Text::from)
}

/// Patched entries come in the patch's order. An untouched entry goes before the next patched one
/// only if it stood before it; so new entries come first.
fn merge_lists(base: &Node, patch: &Node, item: &Type, key: &str) -> Node {
    let (directives, changes): (Vec<&Node>, Vec<&Node>) =
        patch.items().iter().partition(|entry| entry.has(DIRECTIVE));
    let is_replaced = directives
        .iter()
        .any(|entry| entry[DIRECTIVE].text() == "replace");
    let base = if is_replaced { &[] } else { base.items() };
    let deleted: HashSet<Text> = directives
        .iter()
        .map(|entry| identity(entry, key))
        .collect();
    let base: Vec<&Node> = base
        .iter()
        .filter(|entry| !deleted.contains(&identity(entry, key)))
        .collect();
    let positions: HashMap<Text, usize> = base
        .iter()
        .enumerate()
        .map(|(index, entry)| (identity(entry, key), index))
        .rev()
        .collect();
    let targets: Vec<Option<usize>> = changes
        .iter()
        .map(|change| positions.get(&identity(change, key)).copied())
        .collect();
    let patched: HashSet<usize> = targets.iter().flatten().copied().collect();
    let mut untouched = (0..base.len())
        .filter(|index| !patched.contains(index))
        .peekable();
    let mut merged = Vec::new();
    for (change, target) in changes.into_iter().zip(targets) {
        while let Some(earlier) =
            untouched.next_if(|index| target.is_some_and(|target| *index < target))
        {
            merged.push(base[earlier].clone());
        }
        merged.push(target.map_or_else(
            || strategic(&Node::NULL, change, item),
            |target| strategic(base[target], change, item),
        ));
    }
    merged.extend(untouched.map(|index| base[index].clone()));
    Node::list(patch.at, merged)
}

/// The patch with which [`strategic`] turns `from` into `to`, or `None` if they are equal.
pub fn between(from: &Node, to: &Node, ty: &Type) -> Option<Node> {
    if from == to {
        return None;
    }
    if merge_key(ty).is_some() && from.is_list() && to.is_list() {
        return Some(between_lists(from, to, ty));
    }
    if !from.is_map() || !to.is_map() || is_replaced_whole(ty) {
        return Some(to.clone());
    }
    let removed = from
        .fields()
        .filter(|(key, _)| !to.has(key))
        .map(|(key, _)| (key.into(), Node::NULL));
    let changed = to
        .fields()
        .filter_map(|(key, child)| Some((key.into(), between(&from[key], child, ty.child(key))?)));
    Some(Node::map_with_nulls(
        to.at,
        removed.chain(changed).collect(),
    ))
}

/// The first of three ever longer patches that gives the entries in the right order.
fn between_lists(from: &Node, to: &Node, ty: &Type) -> Node {
    let key = merge_key(ty).unwrap_or_default();
    let sources: HashMap<Text, &Node> = from
        .items()
        .iter()
        .map(|entry| (identity(entry, key), entry))
        .collect();
    let changes = |all: bool| {
        let change = |entry: &Node| {
            let source = sources
                .get(&identity(entry, key))
                .map_or(Node::NULL, |source| (*source).clone());
            let mut change = between(&source, entry, ty.item())
                .or_else(|| all.then(|| Node::empty_map(to.at)))?;
            change.set(key, entry[key].clone());
            Some(change)
        };
        Node::list(to.at, to.items().iter().filter_map(change))
    };
    [false, true]
        .into_iter()
        .map(changes)
        .find(|patch| strategic(from, patch, ty) == *to)
        .unwrap_or_else(|| {
            let replace = Node::map(to.at, [(DIRECTIVE, to.derive("replace"))]);
            Node::list(to.at, to.items().iter().cloned().chain([replace]))
        })
}
