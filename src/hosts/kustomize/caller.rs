//! The kustomization that a kustomize which has called rayform was asked to build.
//!
//! A function is told only of its own layer, but the Component also works from an overlay above it.
//! So it takes the whole build to prove that the Component is missing.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Graph;
use super::trace::Trace;
use crate::hosts::files::Disk;

/// Whether it is certain that no kustomization in the build around `layer` configures references in Ray objects.
pub fn lacks_component(layer: &Path) -> bool {
    let Some(root) = root() else { return false };
    if root == layer {
        return true;
    }

    let graph = Graph::scan_as_written(&root, &Disk::default());
    graph.layers.contains_key(layer)
        && graph.is_fully_known()
        && !Trace::of(&graph).knows_references
}

/// The directory on the parent's command line, or else its working directory. Only Linux shows these.
fn root() -> Option<PathBuf> {
    let parent = PathBuf::from(format!("/proc/{}", std::os::unix::process::parent_id()));
    let directory = std::fs::read_link(parent.join("cwd")).ok()?;
    let command_line = std::fs::read(parent.join("cmdline")).ok()?;

    let arguments = command_line
        .split(|byte| *byte == 0)
        .skip(1)
        .filter(|argument| !argument.is_empty());
    let named: Vec<PathBuf> = arguments
        .map(|argument| directory.join(OsStr::from_bytes(argument)))
        .filter(|path| super::file_in(path).is_some())
        .collect();
    match &named[..] {
        [] => Some(directory),
        [root] => root.canonicalize().ok(),
        _ => None,
    }
}
