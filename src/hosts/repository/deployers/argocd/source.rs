//! One source of an Application, with the settings that files in its directory override.

use std::path::{Path, PathBuf};

use crate::hosts::files;
use crate::hosts::repository::deployers::Reader;
use crate::hosts::repository::deployment::Options;
use crate::yaml::{Node, Origin};

/// One of an Application's sources, whose path is in this repository.
pub(super) struct Source<'a> {
    pub application: &'a Node,
    pub fields: &'a Node,
    /// Its real path.
    pub directory: PathBuf,
    pub options: Options,
}

impl Reader<'_, '_> {
    /// A source's settings, under those of the files in its directory. Mirrors `mergeSourceParameters`.
    pub(super) fn with_overrides(
        &self,
        fields: &Node,
        directory: &Path,
        application: &str,
    ) -> Node {
        let mut merged = fields.clone();
        for name in [
            ".argocd-source.yaml".to_owned(),
            format!(".argocd-source-{application}.yaml"),
        ] {
            if let Some(file) = self.checkout.path_from(directory, &name)
                && let Some(overrides) = files::document_in(&file)
            {
                merge(&mut merged, &overrides);
            }
        }
        merged
    }
}

/// A JSON merge patch. Its values lose their origins, which would point into the wrong file.
fn merge(target: &mut Node, patch: &Node) {
    for (key, value) in patch.entries() {
        if value.is_map() {
            merge(target.child_mut(key), value);
        } else {
            target.set(key, without_origins(value));
        }
    }
}

fn without_origins(node: &Node) -> Node {
    if node.is_list() {
        return Node::list(Origin::BUILT_IN, node.items().iter().map(without_origins));
    }
    if node.is_map() {
        let entries = node
            .entries()
            .iter()
            .map(|(key, value)| (key.clone(), without_origins(value)));
        return Node::map_with_nulls(Origin::BUILT_IN, entries.collect());
    }
    Node::built_in(node.value.clone())
}
