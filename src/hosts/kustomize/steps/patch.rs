//! Patches of every sort, reduced to the objects that they select and the fields that they touch.

use serde::{Deserialize, Serialize};

use super::change::Change;
use super::identity::Identity;
use super::selector::Selector;
use crate::hosts::kustomize::place::Place;
use crate::yaml::Node;

/// The keys that lead from an object's root to a field.
pub type Keys = Vec<String>;

/// A patch, one target of a replacement, or a list of field specs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patch {
    pub place: Place,
    pub targets: Vec<Selector>,
    /// The objects that a replacement leaves out.
    pub rejects: Vec<Selector>,
    pub edits: Vec<Edit>,
    #[serde(skip)]
    pub change: Change,
}

impl Patch {
    pub fn selects(&self, object: &Identity) -> bool {
        let selects = |selector: &Selector| selector.selects(object);
        self.targets.iter().any(selects) && !self.rejects.iter().any(selects)
    }
}

/// What a patch does to one field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Edit {
    /// A merge patch gives the field a value.
    Merge(Keys),
    /// A merge patch removes the field, with `null` or `$patch: delete`.
    Delete(Keys),
    /// The field and all below it are replaced or removed outright, as by a JSON patch.
    Overwrite(Keys),
}

impl Edit {
    pub fn keys(&self) -> &Keys {
        match self {
            Edit::Merge(keys) | Edit::Delete(keys) | Edit::Overwrite(keys) => keys,
        }
    }
}

pub fn json_patch_edits(operations: &Node) -> Vec<Edit> {
    operations
        .items()
        .iter()
        .filter(|operation| operation["op"].text() != "test")
        .map(|operation| Edit::Overwrite(pointer_keys(operation["path"].text())))
        .collect()
}

/// The keys of a JSON pointer.
pub fn pointer_keys(pointer: &str) -> Keys {
    pointer
        .split('/')
        .skip(1)
        .map(|key| key.replace("~1", "/").replace("~0", "~"))
        .collect()
}

/// The edits of one of a replacement's `targets`.
pub fn replacement_edits(target: &Node) -> Vec<Edit> {
    let mut edits = Vec::new();
    for path in target["fieldPaths"].items() {
        let keys = path.text().split('.').map(str::to_owned).collect();
        edits.push(Edit::Overwrite(keys));
    }
    edits
}

/// The edits of a merge patch to `spec`. No trap looks at other fields.
pub fn merge_patch_edits(patch: &Node) -> Vec<Edit> {
    let mut edits = Vec::new();
    if let Some(spec) = patch.get("spec") {
        collect_merge_edits(spec, vec!["spec".to_owned()], &mut edits);
    }
    edits
}

fn collect_merge_edits(node: &Node, keys: Keys, edits: &mut Vec<Edit>) {
    let directive = node["$patch"].text();

    if node.is_null() || directive == "delete" {
        edits.push(Edit::Delete(keys));
    } else if directive == "replace" {
        edits.push(Edit::Overwrite(keys));
    } else if node.entries().is_empty() {
        edits.push(Edit::Merge(keys));
    } else {
        for (key, child) in node.entries() {
            let mut child_keys = keys.clone();
            child_keys.push(key.to_string());
            collect_merge_edits(child, child_keys, edits);
        }
    }
}
