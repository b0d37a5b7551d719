//! The file names under which kustomize looks for a directory's kustomization.

use std::path::{Path, PathBuf};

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

/// All kustomization files of a directory. kustomize wants exactly one.
pub fn files_in(directory: &Path) -> impl Iterator<Item = PathBuf> {
    FILE_NAMES
        .into_iter()
        .map(|name| directory.join(name))
        .filter(|file| file.is_file())
}
