//! Follows a kustomization to its resources, bases and Components.

use std::path::{Path, PathBuf};

use super::plugins;
use super::scanner::{KustomizationFile, Scanner};
use crate::hosts::kustomize::graph::Layer;
use crate::yaml::Node;

/// Adds the kustomization of a directory to the graph, after all that it includes.
pub fn scan_layer(scanner: &mut Scanner<'_>, directory: &Path) {
    // The placeholder stops a cycle, and stays if the kustomization cannot be read.
    let placeholder = Layer::default();
    scanner
        .graph
        .layers
        .insert(directory.to_owned(), placeholder);

    let Some(KustomizationFile {
        path,
        source,
        mut root,
    }) = scanner.read_kustomization(directory)
    else {
        return;
    };

    let mut resources = follow_list(scanner, &mut root, "resources", &path);
    resources.extend(follow_list(scanner, &mut root, "bases", &path));
    let components = follow_list(scanner, &mut root, "components", &path);

    let other_fields = root.filter(|field, _| !is_followed(field));
    scanner.copy_named_files(&other_fields, &path);

    let first_step = scanner.graph.steps.len();
    scanner
        .step_reader(&source, directory)
        .read_kustomization(&root);
    plugins::check_lists(scanner, &mut root, &path);

    let layer = Layer {
        file: path,
        kustomization: root,
        resources,
        components,
        steps: first_step..scanner.graph.steps.len(),
    };
    scanner.graph.layers.insert(directory.to_owned(), layer);
}

/// Whether a field's entries are checked one by one, so that their files must not simply be copied.
fn is_followed(field: &str) -> bool {
    matches!(field, "resources" | "bases" | "components") || plugins::LISTS.contains(&field)
}

/// Follows the entries of a list such as `resources`, and leaves them as they must stand in the copy.
/// Gives the files and directories that they lead to.
fn follow_list(
    scanner: &mut Scanner<'_>,
    kustomization: &mut Node,
    field: &str,
    file: &Path,
) -> Vec<PathBuf> {
    if !kustomization[field].is_list() {
        return Vec::new();
    }

    let mut members = Vec::new();
    for entry in kustomization.child_mut(field).items_mut() {
        let Some(written) = entry.as_str() else {
            continue;
        };
        let Some(real) = scanner.resolve(written, file) else {
            continue;
        };

        if real.is_dir() {
            if !scanner.graph.layers.contains_key(&real) {
                scan_layer(scanner, &real);
            }
            *entry = scanner.directory_entry(entry, &real, file);
            members.push(real);
        } else if let Some(copied) = scanner.copy_if_file(written, file) {
            scanner.graph.resource_files.insert(copied.clone());
            members.push(copied);
        }
    }
    members
}
