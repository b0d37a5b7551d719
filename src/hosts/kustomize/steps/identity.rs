//! An object as a selector sees it at one moment of a build.

use crate::finding::Resource;
use crate::model::kubernetes::namespace;
use crate::yaml::{Node, Text};

#[derive(Clone)]
pub struct Identity {
    pub api_version: Text,
    pub kind: Text,
    /// Every name that it has had, oldest first.
    pub names: Vec<String>,
    /// Every namespace that it has had, oldest first.
    pub namespaces: Vec<String>,
    pub labels: Node,
    pub annotations: Node,
}

impl Identity {
    /// An object that has not been renamed or moved, with the labels and annotations of `metadata`.
    pub fn new(resource: &Resource, metadata: &Node) -> Identity {
        Identity {
            api_version: resource.api_version.clone(),
            kind: resource.kind.clone(),
            names: vec![resource.name.to_string()],
            namespaces: vec![effective_namespace(&resource.namespace).to_owned()],
            labels: metadata["labels"].clone(),
            annotations: metadata["annotations"].clone(),
        }
    }

    /// The present name.
    pub fn name(&self) -> &str {
        self.names.last().map(String::as_str).unwrap_or_default()
    }

    /// Whether the object has the resource's name and namespace at present.
    pub fn is_named_like(&self, resource: &Resource) -> bool {
        self.name() == resource.name && self.namespace() == effective_namespace(&resource.namespace)
    }

    fn namespace(&self) -> &str {
        self.namespaces
            .last()
            .map(String::as_str)
            .unwrap_or_default()
    }
}

/// The namespace by which kustomize compares objects. Mirrors `ResId.EffectiveNamespace`, for
/// namespaced kinds.
pub fn effective_namespace(written: &str) -> &str {
    namespace::or_fallback(written, namespace::DEFAULT)
}
