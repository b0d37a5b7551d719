//! The kustomizations that the arguments name, and the files that they leave over.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::paths::{Found, Route};
use crate::hosts::files::Disk;
use crate::hosts::kustomize::Graph;

pub struct Kustomization {
    /// The index of the argument that led to it.
    pub argument: usize,
    /// All that it refers to.
    pub graph: Graph,
}

impl Kustomization {
    pub fn scan(found: &Found, disk: &Disk) -> Kustomization {
        Kustomization {
            argument: found.argument,
            graph: Graph::scan(&found.real, disk),
        }
    }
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
