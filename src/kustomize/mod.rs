//! Builds kustomizations with the real kustomize, without running anything that they name.
//!
//! The kustomization and all that it refers to are copied to a private directory. In the copy,
//! rayform's own wiring is taken out and `images` entries reach templates. An outer layer then runs
//! this binary as the only plugin, so that kustomize fixes hashed names in what it emits.

mod aims;
mod build;
pub mod component;
mod fields;
mod graph;
mod places;
pub mod plugin;
mod wiring;

use std::path::{Path, PathBuf};

pub use build::{Built, build};
pub use graph::Graph;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Whether a file is a kustomization, by its name.
pub fn is_kustomization(file: &Path) -> bool {
    file.file_name().is_some_and(|name| FILE_NAMES.iter().any(|known| name == *known))
}

/// The kustomization file of a directory.
pub fn file_in(directory: &Path) -> Option<PathBuf> {
    FILE_NAMES.into_iter().map(|name| directory.join(name)).find(|file| file.is_file())
}
