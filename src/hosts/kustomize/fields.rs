//! The fields of kustomizations and builtin configs that the scan looks at.

use crate::yaml::{Node, Path};

/// The fields that name a file, which kustomize would also fetch from a URL.
const FILES: &str =
    "configurations crds env envs files patchesStrategicMerge path paths targetFilePath";
const OTHERS: &str = "annotationSelector bases buildMetadata components configMapGenerator digest fieldPaths fields \
    fieldSpecs generators group images imageTag imageTags jsonOp kind labels labelSelector name namePrefix namespace \
    nameSuffix newName newTag openapi patch patches patchesJson6902 prefix reject replacements resources \
    secretGenerator select sortOptions suffix tagSuffix target targets transformers validators version";

/// The names of the fields that the scan looks at.
pub fn names() -> impl Iterator<Item = &'static str> {
    FILES.split(' ').chain(OTHERS.split(' '))
}

fn known(key: &str) -> Option<&'static str> {
    // Go also takes the Kelvin sign for a `k`, and the long s for an `s`.
    let folded = key.to_uppercase().to_lowercase();
    names().find(|name| name.eq_ignore_ascii_case(&folded))
}

/// kustomize reads field names in any case, so another spelling would get past the scan.
pub fn respelled(node: &Node) -> Node {
    if node.is_list() {
        return Node::list(node.at, node.items().iter().map(respelled));
    }
    let mut result = node.clone();
    for (key, value) in node.fields() {
        // As a map, `labels` holds the user's own keys.
        if let Some(name) = known(key).filter(|name| *name != "labels" || value.is_list()) {
            result.remove(key);
            result.set(name, respelled(value));
        }
    }
    result
}

/// Whether kustomize reads the string at this path as the name of a file.
pub fn names_a_file(path: &Path) -> bool {
    path.keys().all(|key| known(key).is_some())
        && path
            .keys()
            .next_back()
            .is_some_and(|key| FILES.split(' ').any(|name| name == key))
}
