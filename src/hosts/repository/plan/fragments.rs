//! Files that hold only a part of a Ray object, as a patch or a test's assertion does.

use std::path::Path;

use crate::hosts::files::Disk;
use crate::model::kuberay::RayObject;
use crate::pipeline::input::{Input, Provenance};
use crate::yaml::Node;

const TELLING_WORDS: [&str; 2] = ["patch", "assert"];

/// Whether the name of a file, or of its folder, says that it is no whole object.
pub fn is_named_like_one(file: &Path) -> bool {
    let mut names = file
        .iter()
        .rev()
        .take(2)
        .map(|name| name.to_string_lossy().to_lowercase());
    names.any(|name| {
        let mut words = name.split(|c: char| !c.is_alphabetic());
        words.any(|word| {
            TELLING_WORDS
                .iter()
                .any(|telling| word.starts_with(telling))
        })
    })
}

/// Whether a directory has a file such as `kustomization.yaml.j2`, whose patches no build lists.
pub fn has_kustomization_template(directory: &Path) -> bool {
    let mut entries = directory.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        name.starts_with("kustomization")
    })
}

/// Whether each Ray object of a file lacks what every whole one has.
pub fn are_all_in(file: &Path) -> bool {
    let Ok(source) = Disk::default().source(file, Provenance::Stray) else {
        return false;
    };
    let input = Input::of_manifests(vec![source]);

    let mut objects = input
        .items
        .iter()
        .filter(|item| item.is_checked())
        .peekable();
    objects.peek().is_some()
        && objects.all(|item| {
            let root = item.root(&input.sources);
            if item.is_template() {
                is_template_fragment(&root)
            } else {
                is_object_fragment(&root)
            }
        })
}

fn is_template_fragment(root: &Node) -> bool {
    let spec = &root["spec"];
    !spec.has("image") && !spec.has("extends") && !spec["head"].has("image")
}

fn is_object_fragment(root: &Node) -> bool {
    let Some(object) = RayObject::of(root) else {
        return false;
    };
    match object.owned_cluster() {
        Some(cluster) => !cluster.head().container().has("image"),
        None => !object.spec().has("clusterSelector"),
    }
}
