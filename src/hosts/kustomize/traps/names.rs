//! How references find their objects, and how kustomize's generators name them.

use crate::hosts::kustomize::component::references::{Reference, ReferencedKind};
use crate::hosts::kustomize::steps::effective_namespace;
use crate::pipeline::input::{Input, Item};
use crate::yaml::{Node, Text};

/// The hash that ends a generated name. Mirrors kustomize's `hasher.encode`.
const HASH_LENGTH: usize = 10;
const HASH_ALPHABET: &str = "2456789bcdfghkmt";

/// Where a name is looked up.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Scope {
    kind: ReferencedKind,
    namespace: Text,
}

/// What a reference and its object have in common.
#[derive(PartialEq, Eq, Hash)]
pub struct ObjectKey {
    pub scope: Scope,
    name: Text,
}

impl ObjectKey {
    pub fn new(kind: ReferencedKind, namespace: &str, name: &str) -> ObjectKey {
        let is_cluster_wide = kind == ReferencedKind::PriorityClass;
        let namespace = if is_cluster_wide {
            Text::default()
        } else {
            effective_namespace(namespace).into()
        };

        ObjectKey {
            scope: Scope { kind, namespace },
            name: name.into(),
        }
    }

    /// The object that a reference in `holder` asks for.
    pub fn of_reference(reference: &Reference<'_>, holder: &Node) -> ObjectKey {
        let namespace = holder["metadata"]["namespace"].text();
        ObjectKey::new(reference.kind, namespace, reference.name.text())
    }
}

/// The items that a Ray object can refer to.
pub fn referable_items(input: &Input) -> impl Iterator<Item = (ReferencedKind, &Item)> {
    input
        .items
        .iter()
        .filter_map(|item| Some((ReferencedKind::of(&item.resource)?, item)))
}

/// A generated name without its hash, or `None` for any other name.
pub fn without_hash(kind: ReferencedKind, name: &str) -> Option<&str> {
    if !matches!(kind, ReferencedKind::ConfigMap | ReferencedKind::Secret) {
        return None;
    }

    let (start, ending) = name.rsplit_once('-')?;
    let is_hash = ending.len() == HASH_LENGTH
        && ending
            .chars()
            .all(|character| HASH_ALPHABET.contains(character));
    if is_hash { Some(start) } else { None }
}
