//! Puts one layer over another, and keeps track of the nulls in them.
//!
//! A null removes what lower layers set. One that removes nothing is nearly always a value that
//! was left out, so it is an error. That is known only at the end, as a layer can serve many groups.

use std::collections::BTreeMap;

use crate::finding::Faults;
use crate::rules::template::NULL;
use crate::yaml::{Node, Origin, visit};

/// The nulls that layers hold.
#[derive(Debug, Default)]
pub struct Nulls {
    /// Whether the null at each origin has removed something, or is excused.
    is_justified: BTreeMap<Origin, bool>,
}

impl Nulls {
    /// Records a null, and whether it had something to remove this time.
    pub fn note(&mut self, null: &Node, removes_something: bool) {
        *self.is_justified.entry(null.at).or_default() |= removes_something;
    }

    /// Keeps the nulls in a node from being reported.
    pub fn excuse(&mut self, node: &Node) {
        visit_nulls(node, |null| {
            self.is_justified.insert(null.at, true);
        });
    }

    /// Records the nulls in a node that is merged with nothing, so that they cannot remove anything.
    pub(super) fn note_unmerged(&mut self, node: &Node) {
        visit_nulls(node, |null| {
            self.is_justified.entry(null.at).or_default();
        });
    }

    /// Puts `layer` in the place of `base`.
    pub(super) fn replace(&mut self, base: &mut Node, layer: &Node) {
        if layer.is_null() {
            let removes_something = !base.is_null();
            self.note(layer, removes_something);
        } else {
            self.note_unmerged(layer);
        }
        *base = layer.clone();
    }

    /// Puts each entry of a map in the place of the one in `base`. Any other value replaces `base` whole.
    pub(super) fn merge_by_key(&mut self, base: &mut Node, layer: &Node) {
        if !layer.is_map() {
            self.replace(base, layer);
            return;
        }

        if !base.is_map() {
            *base = Node::empty_map(layer.at);
        }
        base.at = layer.at;

        for (key, value) in layer.entries() {
            self.replace(base.child_mut(key), value);
            if value.is_null() {
                base.remove(key);
            }
        }
    }

    /// Adds a layer to those that count. A null drops them all.
    pub(super) fn push_layer<'a>(&mut self, layers: &mut Vec<&'a Node>, layer: &'a Node) {
        if layer.is_null() {
            let removes_something = !layers.is_empty();
            self.note(layer, removes_something);
            layers.clear();
        } else {
            layers.push(layer);
        }
    }

    /// The values of a field in some maps, lowest first, from after the last null.
    pub(super) fn layers_of<'a>(&mut self, maps: &[&'a Node], field: &str) -> Vec<&'a Node> {
        let mut layers = Vec::new();
        for map in maps {
            if let Some(layer) = map.entry(field) {
                self.push_layer(&mut layers, layer);
            }
        }
        layers
    }

    /// Reports the nulls that never removed anything.
    pub fn report(&self, out: &mut Faults) {
        for (&at, &is_justified) in &self.is_justified {
            if !is_justified {
                out.add_at(
                    &NULL,
                    at,
                    "this is null, but there is nothing to remove; write `{}` for an empty map, or `\"\"` for empty text",
                );
            }
        }
    }
}

/// Whether a node is null, or leads to a null through maps.
pub fn has_null(node: &Node) -> bool {
    node.is_null() || node.entries().iter().any(|(_, child)| has_null(child))
}

fn visit_nulls(node: &Node, mut on_null: impl FnMut(&Node)) {
    // A visit builds paths, which nearly all nodes can do without.
    if !has_null(node) {
        return;
    }

    visit(node, &mut |_path, child| {
        if child.is_null() {
            on_null(child);
        }
    });
}
