//! The fields of kustomizations and builtin configs that the scan looks at.

use crate::yaml::{Node, Path};

/// The fields that name a file, which kustomize would also fetch from a URL.
const FILE_FIELDS: &[&str] = &[
    "configurations",
    "crds",
    "env",
    "envs",
    "files",
    "patchesStrategicMerge",
    "path",
    "paths",
    "targetFilePath",
];

const OTHER_FIELDS: &[&str] = &[
    "annotationSelector",
    "bases",
    "buildMetadata",
    "components",
    "configMapGenerator",
    "digest",
    "fieldPaths",
    "fields",
    "fieldSpecs",
    "generators",
    "group",
    "images",
    "imageTag",
    "imageTags",
    "jsonOp",
    "kind",
    "labels",
    "labelSelector",
    "name",
    "namePrefix",
    "namespace",
    "nameSuffix",
    "newName",
    "newTag",
    "openapi",
    "patch",
    "patches",
    "patchesJson6902",
    "prefix",
    "reject",
    "replacements",
    "resources",
    "secretGenerator",
    "select",
    "sortOptions",
    "suffix",
    "tagSuffix",
    "target",
    "targets",
    "transformers",
    "validators",
    "version",
];

pub fn names() -> impl Iterator<Item = &'static str> {
    FILE_FIELDS.iter().chain(OTHER_FIELDS).copied()
}

/// A kustomization or builtin config with each known field in its usual spelling.
///
/// kustomize reads field names in any case, so another spelling would get past the scan.
pub fn with_usual_spelling(node: &Node) -> Node {
    if node.is_list() {
        return Node::list(node.at, node.items().iter().map(with_usual_spelling));
    }

    let mut respelled = node.clone();
    for (key, value) in node.fields() {
        let Some(name) = usual_spelling(key) else {
            continue;
        };
        // As a map, `labels` holds the user's own keys.
        if name == "labels" && !value.is_list() {
            continue;
        }

        respelled.remove(key);
        respelled.set(name, with_usual_spelling(value));
    }
    respelled
}

/// Whether kustomize reads the string at this path as the name of a file.
pub fn names_a_file(path: &Path) -> bool {
    let Some(field) = path.keys().next_back() else {
        return false;
    };
    FILE_FIELDS.contains(&field) && path.keys().all(|key| usual_spelling(key).is_some())
}

fn usual_spelling(key: &str) -> Option<&'static str> {
    // Go also takes the Kelvin sign for a `k`, and the long s for an `s`.
    let folded = key.to_uppercase().to_lowercase();
    names().find(|name| name.eq_ignore_ascii_case(&folded))
}
