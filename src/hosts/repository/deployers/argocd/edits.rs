//! What an Application changes in its source's kustomization.

use std::path::Path;

use crate::yaml::Node;

/// The fields that Argo CD sets in the kustomization. Mirrors `kustomize.Build`.
pub(super) fn kustomize_edits(settings: &Node, directory: &Path) -> Node {
    let mut edits = settings.filter(|key, _| {
        matches!(
            key,
            "namePrefix"
                | "nameSuffix"
                | "namespace"
                | "commonAnnotations"
                | "patches"
                | "replicas"
        )
    });

    let mut components = settings["components"].items().to_vec();
    if settings["ignoreMissingComponents"].is_true() {
        components.retain(|component| directory.join(component.text()).exists());
    }
    edits.set(
        "components",
        Node::list(settings.at, components).unless_empty(),
    );

    let images = settings["images"].items().iter().map(image_entry);
    edits.set("images", Node::list(settings.at, images).unless_empty());

    if let Some(pairs) = settings["commonLabels"].non_empty() {
        let entry = [
            ("pairs", pairs.clone()),
            (
                "includeSelectors",
                pairs.derive(!settings["labelWithoutSelector"].is_true()),
            ),
            (
                "includeTemplates",
                settings["labelIncludeTemplates"].clone(),
            ),
        ];
        edits.set("labels", Node::list(pairs.at, [Node::map(pairs.at, entry)]));
    }
    edits.unless_empty()
}

/// An entry of `images` for `[old=]name[:tag][@digest]`, as `kustomize edit set image` reads it.
fn image_entry(image: &Node) -> Node {
    let (old, new) = image.text().split_once('=').unwrap_or(("", image.text()));
    let (tagged, digest) = new.split_once('@').unwrap_or((new, ""));
    let (name, tag) = match tagged.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, tag),
        _ => (tagged, ""),
    };

    let field = |text: &str| image.derive(text).unless_empty();
    let mut entry = Node::map(
        image.at,
        [("newTag", field(tag)), ("digest", field(digest))],
    );
    if old.is_empty() {
        entry.set("name", field(name));
    } else {
        entry.set("name", field(old));
        entry.set("newName", field(name));
    }
    entry
}
