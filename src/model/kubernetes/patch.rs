//! JSON merge patches and strategic merge patches, applied to trees and derived from them.

use std::collections::{HashMap, HashSet};

use crate::model::schema::Type;
use crate::yaml::{Node, Text, to_json};

/// The key of a strategic merge directive.
pub const DIRECTIVE: &str = "$patch";
const DELETE: &str = "delete";
const REPLACE: &str = "replace";

/// Applies a JSON merge patch: maps merge, a null removes, anything else replaces. A map may hold `$patch` too.
pub fn merge(base: &Node, patch: &Node) -> Node {
    // Without a type, no list has a merge key.
    strategic(base, patch, &Type::Any)
}

/// Applies a strategic merge patch to a value of a type.
/// Mirrors `StrategicMergePatch`, except for the types of [`is_replaced_whole`].
pub fn strategic(base: &Node, patch: &Node, ty: &Type) -> Node {
    if patch.is_map() {
        merge_maps(base, patch, ty)
    } else if patch.is_list()
        && let Some(key) = merge_key(ty)
    {
        merge_lists(base, patch, ty.item(), key)
    } else {
        patch.clone()
    }
}

/// Unlike in Kubernetes, a probe or lifecycle hook is not merged, since two handlers are never valid.
fn is_replaced_whole(ty: &Type) -> bool {
    matches!(ty.name(), "Probe" | "LifecycleHandler")
}

/// The field by which a list's entries merge. A list without one is replaced.
fn merge_key(ty: &Type) -> Option<&'static str> {
    match ty {
        // Kubernetes keys a container's claims, but gives them no merge strategy.
        Type::KeyedList(item, keys) if item.name() != "ResourceClaim" => keys.first().copied(),
        _ => None,
    }
}

/// What tells a list's entry from the others: its merge key's value, which may be a number.
fn identity(entry: &Node, key: &str) -> Text {
    let value = &entry[key];
    match value.as_str() {
        Some(text) => text.into(),
        None => to_json(value).into(),
    }
}

fn merge_maps(base: &Node, patch: &Node, ty: &Type) -> Node {
    let directive = patch[DIRECTIVE].text();
    if directive == DELETE {
        return Node::empty_map(patch.at);
    }

    let is_replaced = directive == REPLACE || is_replaced_whole(ty) || !base.is_map();
    let nothing = Node::NULL;
    let base = if is_replaced { &nothing } else { base };

    // Of the maps that went into the result, findings point at the first that a user wrote.
    let at = if base.at.is_built_in() {
        patch.at
    } else {
        base.at
    };

    let untouched = base
        .entries()
        .iter()
        .filter(|(key, _)| patch.entry(key).is_none())
        .cloned();
    let patched = patch
        .entries()
        .iter()
        .filter(|(key, _)| key != DIRECTIVE)
        .map(|(key, change)| {
            let merged = strategic(&base[key.as_str()], change, ty.child(key));
            (key.clone(), merged)
        });

    // `Node::map` leaves out nulls, which is how a null in the patch removes its key.
    Node::map(at, untouched.chain(patched))
}

/// Patched entries come in the patch's order. An untouched entry goes before the next patched one
/// only if it stood before it; so new entries come first. Mirrors `mergeSortedSlice`.
fn merge_lists(base: &Node, patch: &Node, item_type: &Type, key: &str) -> Node {
    let (directives, changes): (Vec<&Node>, Vec<&Node>) =
        patch.items().iter().partition(|entry| entry.has(DIRECTIVE));
    let base = entries_left_by(&directives, base, key);

    let targets = find_targets(&base, &changes, key);
    let patched: HashSet<usize> = targets.iter().flatten().copied().collect();
    let mut untouched = (0..base.len())
        .filter(|index| !patched.contains(index))
        .peekable();

    let mut merged = Vec::new();
    for (change, target) in changes.into_iter().zip(targets) {
        let Some(target) = target else {
            merged.push(strategic(&Node::NULL, change, item_type));
            continue;
        };

        while let Some(earlier) = untouched.next_if(|index| *index < target) {
            merged.push(base[earlier].clone());
        }
        merged.push(strategic(base[target], change, item_type));
    }

    merged.extend(untouched.map(|index| base[index].clone()));
    Node::list(patch.at, merged)
}

/// The entries of a list that the patch's directives neither replace nor delete.
fn entries_left_by<'a>(directives: &[&Node], list: &'a Node, key: &str) -> Vec<&'a Node> {
    let mut deleted = HashSet::new();
    for entry in directives {
        if entry[DIRECTIVE].text() == REPLACE {
            return Vec::new();
        }
        deleted.insert(identity(entry, key));
    }

    list.items()
        .iter()
        .filter(|entry| !deleted.contains(&identity(entry, key)))
        .collect()
}

/// For each change, the index of the first entry with its identity, or `None` if it is new.
fn find_targets(entries: &[&Node], changes: &[&Node], key: &str) -> Vec<Option<usize>> {
    // An index keeps long lists from taking quadratic time.
    let mut positions = HashMap::with_capacity(entries.len());
    for (index, entry) in entries.iter().enumerate() {
        positions.entry(identity(entry, key)).or_insert(index);
    }

    changes
        .iter()
        .map(|change| positions.get(&identity(change, key)).copied())
        .collect()
}

/// The patch with which [`strategic`] turns `from` into `to`, or `None` if they are equal.
pub fn between(from: &Node, to: &Node, ty: &Type) -> Option<Node> {
    if from == to {
        return None;
    }

    if from.is_map() && to.is_map() && !is_replaced_whole(ty) {
        Some(between_maps(from, to, ty))
    } else if from.is_list()
        && to.is_list()
        && let Some(key) = merge_key(ty)
    {
        Some(between_lists(from, to, ty, key))
    } else {
        Some(to.clone())
    }
}

fn between_maps(from: &Node, to: &Node, ty: &Type) -> Node {
    let mut entries = Vec::new();

    for (key, _) in from.fields() {
        if !to.has(key) {
            entries.push((key.into(), Node::NULL));
        }
    }

    for (key, child) in to.fields() {
        if let Some(change) = between(&from[key], child, ty.child(key)) {
            entries.push((key.into(), change));
        }
    }

    Node::map_with_nulls(to.at, entries)
}

/// What a list's patch says of the entries that do not change.
#[derive(Clone, Copy)]
enum Unchanged {
    LeftOut,
    /// Each is named by its key, which fixes its place.
    Named,
}

/// The first of three ever longer patches that gives the entries in the right order.
fn between_lists(from: &Node, to: &Node, ty: &Type, key: &str) -> Node {
    let sources: HashMap<Text, &Node> = from
        .items()
        .iter()
        .map(|entry| (identity(entry, key), entry))
        .collect();

    for unchanged in [Unchanged::LeftOut, Unchanged::Named] {
        let patch = patch_by_entry(&sources, to, ty.item(), key, unchanged);
        if strategic(from, &patch, ty) == *to {
            return patch;
        }
    }

    let mut replacement = to.clone();
    let directive = Node::map(to.at, [(DIRECTIVE, to.derive(REPLACE))]);
    replacement.items_mut().push(directive);
    replacement
}

/// For each entry of `to`, its changes from the source with the same identity.
fn patch_by_entry(
    sources: &HashMap<Text, &Node>,
    to: &Node,
    item_type: &Type,
    key: &str,
    unchanged: Unchanged,
) -> Node {
    let mut changes = Vec::new();

    for entry in to.items() {
        let change = match sources.get(&identity(entry, key)) {
            Some(source) => between(source, entry, item_type),
            None => between(&Node::NULL, entry, item_type),
        };
        let mut change = match (change, unchanged) {
            (Some(change), _) => change,
            (None, Unchanged::Named) => Node::empty_map(to.at),
            (None, Unchanged::LeftOut) => continue,
        };

        change.set(key, entry[key].clone());
        changes.push(change);
    }

    Node::list(to.at, changes)
}
