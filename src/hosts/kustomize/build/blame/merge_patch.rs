//! Replays a strategic merge patch. Mirrors kyaml's `merge2`.

use super::object::removed_by;
use super::schema::Schema;
use crate::yaml::Node;

const DIRECTIVE: &str = "$patch";

/// Mirrors `Resource.ApplySmPatch`, in which the patch's own identity only finds the object.
pub fn apply(tree: &mut Node, patch: &Node, may_rename: bool, schema: Schema<'_>) {
    let mut patch = patch.filter(|key, _| !matches!(key, "apiVersion" | "kind"));
    if patch["metadata"].is_map() {
        let metadata = patch.child_mut("metadata");
        metadata.remove("namespace");
        if !may_rename {
            metadata.remove("name");
        }
    }
    merge(tree, &patch, schema);
}

fn merge(node: &mut Node, patch: &Node, schema: Schema<'_>) {
    let directive = patch[DIRECTIVE].text();
    if patch.is_null() || directive == "delete" {
        *node = removed_by(patch.at);
    } else if patch.is_map() {
        if directive == "replace" || !node.is_map() {
            *node = Node::empty_map(patch.at);
        }
        for (key, child) in patch.entries().iter().filter(|(key, _)| key != DIRECTIVE) {
            merge(node.child_mut(key), child, schema.child(key));
        }
    } else if let Some(key) = schema.merge_key()
        && patch.is_list()
        && node.is_list()
    {
        merge_by_key(node, patch, key, schema.item());
    } else {
        *node = patch.clone();
    }
}

/// The entries that the patch names come first, in its order.
fn merge_by_key(list: &mut Node, patch: &Node, key: &str, schema: Schema<'_>) {
    let mut others = list.items().to_vec();
    if patch
        .items()
        .iter()
        .any(|entry| !entry.has(key) && entry[DIRECTIVE].text() == "replace")
    {
        others.clear();
    }

    let mut merged = Vec::new();
    for entry in patch.items().iter().filter(|entry| entry.has(key)) {
        let known = others.iter().position(|other| other[key] == entry[key]);
        let mut item = known.map(|index| others.remove(index)).unwrap_or_default();

        // The key only names an entry that is there already.
        let written_key = item[key].clone();
        merge(&mut item, entry, schema);
        if item.is_null() {
            continue;
        }
        if !written_key.is_null() {
            item.set(key, written_key);
        }
        merged.push(item);
    }

    merged.append(&mut others);
    *list.items_mut() = merged;
}
