//! Whether a kustomization without Ray objects was meant to have some, so that its faults are ours to tell.

use std::path::{Path, PathBuf};

use crate::finding::closest;
use crate::hosts::files::{self, Disk};
use crate::hosts::kustomize::{self, Adjustments, Graph};
use crate::hosts::repository::survey::Survey;
use crate::pipeline::input::Provenance;

/// By how many `../` a path may be off.
const MOST_MISCOUNTED_LEVELS: usize = 2;

pub fn is_near_ray(graph: &Graph, root: &Path, survey: &Survey<'_>) -> bool {
    let has_ray = |directory: &PathBuf| {
        let is_other =
            !graph.layers.contains_key(directory) && survey.kustomizations.contains(directory);
        is_other && Graph::scan_available(directory, root, &Adjustments::default()).mentions_ray()
    };

    // A wrong key or indent hides a base from the scan, though not from a reader.
    if graph
        .layers
        .keys()
        .flat_map(|layer| paths_in_text(layer))
        .any(|path| has_ray(&path))
    {
        return true;
    }
    if !graph.is_broken() {
        return false;
    }

    graph
        .layers
        .keys()
        .any(|layer| has_own_ray_file(layer, survey))
        || graph
            .missing
            .iter()
            .any(|missing| is_slip_for_ray(missing, survey))
        || graph
            .missing
            .iter()
            .flat_map(|missing| at_other_levels(missing, &graph.root))
            .any(|path| has_ray(&path))
}

/// Each word of a kustomization that may be a path, outside its comments.
fn paths_in_text(layer: &Path) -> Vec<PathBuf> {
    let file = kustomize::file_in(layer).unwrap_or_default();
    let Ok(source) = Disk::default().source(&file, Provenance::Stray) else {
        return Vec::new();
    };

    let code = source
        .text
        .lines()
        .map(|line| line.split('#').next().unwrap_or_default());
    let words = code.flat_map(|line| line.split([' ', '\t', ',', '[', ']', '"', '\'']));
    words
        .filter(|word| word.contains('/') || *word == "..")
        .map(|word| files::normalize(&layer.join(word)))
        .collect()
}

/// Where a missing entry would lead with more or fewer `../`.
fn at_other_levels(missing: &Path, layer: &Path) -> Vec<PathBuf> {
    let Some(fork) = layer
        .ancestors()
        .position(|above| missing.starts_with(above))
    else {
        return Vec::new();
    };
    let ancestors: Vec<&Path> = layer.ancestors().collect();
    let rest = missing.strip_prefix(ancestors[fork]).unwrap_or(missing);

    let nearby = ancestors.iter().take(fork + MOST_MISCOUNTED_LEVELS + 1);
    nearby.map(|above| above.join(rest)).collect()
}

/// Whether a Ray file lies below a directory, with no other kustomization between.
fn has_own_ray_file(directory: &Path, survey: &Survey<'_>) -> bool {
    survey.files_under(directory).any(|(file, contents)| {
        let mut between = file.ancestors().take_while(|above| *above != directory);
        contents.has_ray_objects && !between.any(|above| survey.kustomizations.contains(above))
    })
}

/// Whether a path that leads nowhere is nearly that of a Ray file, or of a directory with one.
fn is_slip_for_ray(missing: &Path, survey: &Survey<'_>) -> bool {
    // The slip is in the first name that does not exist.
    let Some(slip) = missing.ancestors().take_while(|path| !path.exists()).last() else {
        return false;
    };
    let (Some(parent), Some(name)) = (slip.parent(), slip.file_name()) else {
        return false;
    };

    let ray_files = survey
        .files_under(parent)
        .filter(|(_, contents)| contents.has_ray_objects);
    let names =
        ray_files.filter_map(|(file, _)| file.strip_prefix(parent).ok()?.iter().next()?.to_str());
    closest(&name.to_string_lossy(), names).is_some()
}
