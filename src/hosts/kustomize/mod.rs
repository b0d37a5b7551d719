//! Builds kustomizations with the real kustomize, without running anything that they name.
//!
//! The kustomization and all that it refers to are copied to a private directory, where this binary
//! is the only plugin. A kustomization that wires rayform is built as it stands. Any other is
//! wrapped: its copy runs rayform last. Either way, `traps` finds the edits that kustomize lets
//! pass without effect.

mod build;
mod caller;
pub mod component;
mod copy;
mod failure;
mod fields;
mod graph;
mod output;
mod places;
pub mod plugin;
mod selector;
mod steps;
mod trace;
pub mod traps;
mod wiring;
mod wrap;

use std::path::{Path, PathBuf};

pub use build::{Built, build};
pub use graph::Graph;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Whether a file is a kustomization, by its name.
pub fn is_kustomization(file: &Path) -> bool {
    file.file_name()
        .is_some_and(|name| FILE_NAMES.iter().any(|known| name == *known))
}

/// The kustomization file of a directory.
pub fn file_in(directory: &Path) -> Option<PathBuf> {
    files_in(directory).next()
}

fn files_in(directory: &Path) -> impl Iterator<Item = PathBuf> {
    FILE_NAMES
        .into_iter()
        .map(|name| directory.join(name))
        .filter(|file| file.is_file())
}
