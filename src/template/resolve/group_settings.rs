//! One group's settings, and how a layer changes them.

use std::collections::HashSet;

use super::nulls::{Nulls, has_null};
use crate::template::layers::{Layering, PodPatchTarget};
use crate::yaml::{Node, Origin, Text, to_json};

/// A group's settings after all layers.
#[derive(Debug)]
pub struct GroupSettings {
    /// Every field but the patches, at the origin of the group's key.
    pub values: Node,
    /// The start params that a null removes, in case they are derived.
    pub removed_params: Node,
    /// The `container` and `pod` patches, lowest first.
    pub pod_patches: Vec<PodPatch>,
    /// The `kuberay` patches, lowest first.
    pub kuberay_patches: Vec<Node>,
}

/// A strategic merge patch on a pod or its main container.
#[derive(Debug)]
pub struct PodPatch {
    pub target: PodPatchTarget,
    pub body: Node,
}

impl GroupSettings {
    /// About as many bytes as the settings take in JSON.
    pub(super) fn json_size(&self) -> usize {
        let pod_patches = self.pod_patches.iter().map(|patch| &patch.body);
        let patches = pod_patches.chain(&self.kuberay_patches);
        self.values.json_size() + patches.map(Node::json_size).sum::<usize>()
    }
}

/// A group's settings while its layers are applied.
pub struct SettingsBuilder {
    settings: GroupSettings,
    /// Maps that only add entries, held back so that a long chain of them is merged in one pass.
    pending_maps: Vec<PendingMap>,
}

struct PendingMap {
    field: Text,
    map: Node,
}

impl SettingsBuilder {
    pub fn new() -> SettingsBuilder {
        SettingsBuilder {
            settings: GroupSettings {
                values: Node::empty_map(Origin::BUILT_IN),
                removed_params: Node::NULL,
                pod_patches: Vec::new(),
                kuberay_patches: Vec::new(),
            },
            pending_maps: Vec::new(),
        }
    }

    /// Puts every field of a layer over the settings so far.
    pub fn apply(&mut self, layer: &Node, nulls: &mut Nulls) {
        for (field, value) in layer.entries() {
            self.apply_field(field, value, nulls);
        }
    }

    /// Puts one field over the settings so far.
    pub fn apply_field(&mut self, field: &Text, value: &Node, nulls: &mut Nulls) {
        match Layering::of(field) {
            Layering::MergeByKey => self.merge_by_key(field, value, nulls),
            Layering::Append if value.is_list() => {
                append(self.settings.values.child_mut(field), value)
            }
            Layering::StartParams if value.is_map() => self.merge_start_params(value, nulls),
            // A null, or a value of the wrong type, replaces even what would add up.
            Layering::Replace | Layering::Append | Layering::StartParams => {
                nulls.replace(self.settings.values.child_mut(field), value);
            }
            Layering::PodPatch(target) => self.add_pod_patch(target, value, nulls),
            Layering::KuberayPatch => self.add_kuberay_patch(value, nulls),
            Layering::ChoosesPresets => {}
        }
    }

    /// The settings after the last layer. Faults of the group as a whole will point to `at`.
    pub fn finish(mut self, at: Origin) -> GroupSettings {
        self.merge_pending_maps();
        self.settings.values.at = at;
        self.settings
    }

    fn merge_by_key(&mut self, field: &Text, value: &Node, nulls: &mut Nulls) {
        if value.is_map() && !has_null(value) {
            self.pending_maps.push(PendingMap {
                field: field.clone(),
                map: value.clone(),
            });
            return;
        }

        // A null must see all that lies below it.
        self.merge_pending_maps();
        nulls.merge_by_key(self.settings.values.child_mut(field), value);
    }

    fn merge_pending_maps(&mut self) {
        // The sort is stable, so the layers of each field stay in their order.
        let mut pending = std::mem::take(&mut self.pending_maps);
        pending.sort_by(|one, other| one.field.cmp(&other.field));

        for layers in pending.chunk_by(|one, other| one.field == other.field) {
            let top = &layers[layers.len() - 1];
            let base = self.settings.values.child_mut(&top.field);
            if base.is_empty() && layers.len() == 1 {
                // This shares the map, where merging would copy it.
                *base = top.map.clone();
                continue;
            }

            let added = layers.iter().flat_map(|layer| layer.map.entries());
            let entries = base.entries().iter().chain(added).cloned().collect();
            *base = Node::map_with_nulls(top.map.at, entries);
        }
    }

    /// A param's value is data, in which nulls are kept. A null param may remove one that is derived later.
    fn merge_start_params(&mut self, layer: &Node, nulls: &mut Nulls) {
        let params = self.settings.values.child_mut("rayStartParams");
        for (flag, value) in layer.entries() {
            if value.is_null() {
                nulls.note(value, params.has(flag));
                *self.settings.removed_params.child_mut(flag) = value.clone();
            }
            params.set(flag, value.clone());
        }
    }

    fn add_pod_patch(&mut self, target: PodPatchTarget, body: &Node, nulls: &mut Nulls) {
        let patches = &mut self.settings.pod_patches;
        if body.is_null() {
            let removes_something = patches.iter().any(|patch| patch.target == target);
            nulls.note(body, removes_something);
            patches.retain(|patch| patch.target != target);
        } else if body.is_map() {
            let body = body.clone();
            patches.push(PodPatch { target, body });
        }
    }

    fn add_kuberay_patch(&mut self, patch: &Node, nulls: &mut Nulls) {
        let patches = &mut self.settings.kuberay_patches;
        if patch.is_null() {
            let removes_something = !patches.is_empty();
            nulls.note(patch, removes_something);
            patches.clear();
        } else if patch.is_map() {
            patches.push(patch.clone());
        }
    }
}

/// Adds the entries of a list that `base` does not have yet.
fn append(base: &mut Node, layer: &Node) {
    let mut seen: HashSet<String> = base.items().iter().map(to_json).collect();
    base.at = layer.at;

    let items = base.items_mut();
    for item in layer.items() {
        if seen.insert(to_json(item)) {
            items.push(item.clone());
        }
    }
}
