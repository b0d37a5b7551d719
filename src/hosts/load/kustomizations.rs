//! Decides which of the kustomizations that were found are built, and which files they leave over.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::paths::{Found, Route};
use crate::hosts::files::Disk;
use crate::hosts::kustomize::Graph;

pub struct Kustomization {
    /// The index of the argument that led to it.
    pub argument: usize,
    /// Whether the user has named it, and not only a directory above it.
    is_named: bool,
    /// All that it refers to.
    pub graph: Graph,
}

impl Kustomization {
    pub fn scan(found: &Found, arguments: &[PathBuf], disk: &Disk) -> Kustomization {
        Kustomization {
            argument: found.argument,
            is_named: found.route == Route::Named || arguments[found.argument] == found.path,
            graph: Graph::scan(&found.real, disk),
        }
    }
}

/// The kustomizations of a repository that `check` builds: those that no other includes, if they
/// were named or have to do with Ray.
pub fn outermost(all: &[Kustomization]) -> Vec<&Kustomization> {
    let included = included_in_others(all);

    let is_built = |kustomization: &&Kustomization| {
        let graph = &kustomization.graph;
        let stands_alone = !included.contains(graph.root.as_path()) && !graph.is_component();
        stands_alone && (kustomization.is_named || graph.mentions_ray())
    };
    all.iter().filter(is_built).collect()
}

/// The directories of the kustomizations that are built as part of another.
fn included_in_others(all: &[Kustomization]) -> HashSet<&Path> {
    let mut inclusions: HashSet<(&Path, &Path)> = HashSet::new();
    for Kustomization { graph, .. } in all {
        if !graph.is_component() {
            let outer = graph.root.as_path();
            inclusions.extend(graph.layers.keys().map(|inner| (outer, inner.as_path())));
        }
    }

    // Those in a cycle do not count as included, or none would report it.
    inclusions
        .iter()
        .filter(|(outer, inner)| !inclusions.contains(&(inner, outer)))
        .map(|(_, inner)| *inner)
        .collect()
}

/// The files that belong to no kustomization.
pub fn loose_files<'a>(files: &'a [Found], kustomizations: &[Kustomization]) -> Vec<&'a Found> {
    let mut members: HashSet<&PathBuf> = HashSet::new();
    let mut directories: HashSet<&Path> = HashSet::new();
    for Kustomization { graph, .. } in kustomizations {
        members.extend(graph.files.keys());
        directories.insert(&graph.root);
    }

    // A file that the kustomization beside it does not list is not deployed, so it counts only if named.
    let is_loose = |file: &&Found| {
        let is_beside_one = file
            .real
            .parent()
            .is_some_and(|parent| directories.contains(parent));
        !members.contains(&file.real) && (file.route == Route::Named || !is_beside_one)
    };
    files.iter().filter(is_loose).collect()
}
