//! Reads and writes the YAML of patches and plugin configs.
//!
//! Reading is lenient, because kustomize will report what is wrong with these texts.

use crate::pipeline::input::{Input, Provenance, Source};
use crate::yaml::{self, Node, to_yaml};

/// The first document of a file, or null if it cannot be read.
pub fn first_in(bytes: &[u8]) -> Node {
    let source = Source::new("", Provenance::Host, bytes);
    match yaml::parse(&source.text, 0) {
        Ok(parsed) => parsed.root,
        Err(_) => Node::NULL,
    }
}

/// The documents of a file that are Kubernetes objects.
pub fn objects_in(bytes: &[u8]) -> Vec<Node> {
    let input = Input::of_manifests(vec![Source::new("", Provenance::Host, bytes)]);
    input
        .items
        .iter()
        .map(|item| item.root(&input.sources))
        .collect()
}

pub fn to_stream(documents: &[Node]) -> String {
    documents
        .iter()
        .map(|document| format!("---\n{}", to_yaml(document)))
        .collect()
}

/// Whether an entry of a list such as `transformers` is the configs themselves, and not a path.
pub fn is_inline(entry: &Node) -> bool {
    let text = entry.text();
    text.contains('\n') || yaml::parse(text, 0).is_ok_and(|parsed| parsed.root.is_map())
}
