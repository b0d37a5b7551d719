//! How one layer of settings goes over another.

use std::collections::{BTreeMap, HashSet};

use crate::finding::Faults;
use crate::rules::template as rules;
use crate::yaml::{Entry, Node, Origin, to_json, visit};

/// The nulls that layers hold, and whether each removed something.
#[derive(Debug, Default)]
pub struct Nulls {
    removed_something: BTreeMap<Origin, bool>,
}

impl Nulls {
    /// Records a null, and whether it had something to remove this time.
    pub fn note(&mut self, null: &Node, removes: bool) {
        *self.removed_something.entry(null.at).or_default() |= removes;
    }

    /// Excuses every null inside a node.
    pub(super) fn excuse(&mut self, node: &Node) {
        self.note_all(node, true);
    }

    fn note_all(&mut self, node: &Node, removes: bool) {
        if has_null(node) {
            visit(node, &mut |_, child| {
                if child.is_null() {
                    self.note(child, removes);
                }
            });
        }
    }

    /// Puts `layer` over `base`. Maps merge by key for `depth` levels, and are replaced whole below.
    pub(super) fn merge(&mut self, base: &mut Node, layer: &Node, depth: usize) {
        if layer.is_null() {
            self.note(layer, !base.is_null());
        } else if depth == 0 || !layer.is_map() {
            self.note_all(layer, false);
        } else {
            if !base.is_map() {
                *base = Node::empty_map(layer.at);
            }
            base.at = layer.at;
            for (key, value) in layer.entries() {
                self.merge(base.child_mut(key), value, depth - 1);
                if value.is_null() {
                    base.remove(key);
                }
            }
            return;
        }
        *base = layer.clone();
    }

    /// Reports the nulls that never removed anything.
    pub fn report(&self, out: &mut Faults) {
        for (at, _) in self
            .removed_something
            .iter()
            .filter(|(_, removed)| !**removed)
        {
            out.add_at(
                &rules::NULL,
                *at,
                "this is null, but there is nothing to remove; write `{}` for an empty map, or `\"\"` for empty text",
            );
        }
    }
}

/// A group's settings after all layers.
#[derive(Clone, Debug)]
pub struct GroupSettings {
    /// The typed settings, at the origin of the group's key.
    pub values: Node,
    /// The start params that a null removes, in case they are derived.
    pub removed_params: Node,
    /// The `container`, `pod` and `kuberay` patches of each layer, in order.
    pub patches: Vec<(&'static str, Node)>,
    /// Maps that only add entries, held back so that a long chain of them is merged in one pass.
    additions: Vec<Entry>,
}

impl GroupSettings {
    pub(super) fn new() -> GroupSettings {
        GroupSettings {
            values: Node::empty_map(Origin::BUILT_IN),
            removed_params: Node::NULL,
            patches: Vec::new(),
            additions: Vec::new(),
        }
    }

    /// Puts settings over the present ones.
    pub(super) fn apply<'a>(
        &mut self,
        layer: impl IntoIterator<Item = &'a Entry>,
        nulls: &mut Nulls,
    ) {
        for (key, value) in layer {
            match key.as_str() {
                "container" => self.add_patch("container", value, nulls),
                "pod" => self.add_patch("pod", value, nulls),
                "kuberay" => self.add_patch("kuberay", value, nulls),
                "use" => {}
                "tolerations" | "envFrom" | "imagePullSecrets" if value.is_list() => {
                    add_up(self.values.child_mut(key), value)
                }
                "rayStartParams" if value.is_map() => self.add_params(value, nulls),
                "env" | "volumes" | "nodeSelector" | "podLabels" | "podAnnotations"
                | "resources" | "rayResources" => {
                    if value.is_map() && !has_null(value) {
                        self.additions.push((key.clone(), value.clone()));
                    } else {
                        self.settle();
                        nulls.merge(self.values.child_mut(key), value, 1);
                    }
                }
                _ => nulls.merge(self.values.child_mut(key), value, 0),
            }
        }
    }

    /// Merges the maps that were held back. It must follow the last layer.
    pub(super) fn settle(&mut self) {
        self.additions.sort_by(|a, b| a.0.cmp(&b.0));
        for layers in std::mem::take(&mut self.additions).chunk_by(|a, b| a.0 == b.0) {
            let (key, last) = &layers[layers.len() - 1];
            let base = self.values.child_mut(key);
            let entries = base
                .entries()
                .iter()
                .chain(layers.iter().flat_map(|(_, layer)| layer.entries()));
            *base = if base.is_empty() && layers.len() == 1 {
                last.clone()
            } else {
                Node::map_with_nulls(last.at, entries.cloned().collect())
            };
        }
    }

    /// The patches of one kind, in order.
    pub fn patches(&self, kind: &str) -> impl Iterator<Item = &Node> {
        self.patches
            .iter()
            .filter(move |(of, _)| *of == kind)
            .map(|(_, patch)| patch)
    }

    pub(super) fn weight(&self) -> usize {
        self.values.weight()
            + self
                .patches
                .iter()
                .map(|(_, patch)| patch.weight())
                .sum::<usize>()
    }

    fn add_patch(&mut self, kind: &'static str, patch: &Node, nulls: &mut Nulls) {
        if patch.is_null() {
            nulls.note(patch, self.patches(kind).next().is_some());
            self.patches.retain(|(of, _)| *of != kind);
        } else if patch.is_map() {
            self.patches.push((kind, patch.clone()));
        }
    }

    /// A param's value is data, and its null may remove one that is derived later.
    fn add_params(&mut self, layer: &Node, nulls: &mut Nulls) {
        let params = self.values.child_mut("rayStartParams");
        for (flag, value) in layer.entries() {
            if value.is_null() {
                nulls.note(value, params.has(flag));
                *self.removed_params.child_mut(flag) = value.clone();
            }
            params.set(flag, value.clone());
        }
    }
}

fn has_null(node: &Node) -> bool {
    node.is_null() || node.entries().iter().any(|(_, child)| has_null(child))
}

fn add_up(base: &mut Node, layer: &Node) {
    let mut seen: HashSet<String> = base.items().iter().map(to_json).collect();
    base.at = layer.at;
    base.items_mut().extend(
        layer
            .items()
            .iter()
            .filter(|item| seen.insert(to_json(item)))
            .cloned(),
    );
}
