//! The objects that others refer to by name.

use std::collections::HashMap;

use super::{annotations, namespace};
use crate::yaml::{Node, Text};

/// Objects, found by kind, namespace and name.
#[derive(Clone, Debug, Default)]
pub struct Objects {
    /// Under the present name, and under the one before kustomize renamed it.
    by_name: HashMap<Text, Vec<Node>>,
    /// The namespace of objects that name none. It is empty if it is not known.
    fallback_namespace: String,
}

impl Objects {
    pub fn new(objects: impl IntoIterator<Item = Node>, fallback_namespace: &str) -> Objects {
        let mut by_name: HashMap<Text, Vec<Node>> = HashMap::new();
        for object in objects {
            let metadata = &object["metadata"];

            // A reference that kustomize has yet to update still has the name as it was written.
            let previous_names = annotations::previous_names(&metadata["annotations"]);
            if let Some(original) = previous_names.into_iter().next() {
                by_name.entry(original).or_default().push(object.clone());
            }

            let name = metadata["name"].text().into();
            by_name.entry(name).or_default().push(object);
        }

        Objects {
            by_name,
            fallback_namespace: fallback_namespace.to_owned(),
        }
    }

    /// The objects of a kind and name, in any namespace or none.
    pub fn named<'a>(&'a self, kind: &str, name: &str) -> impl Iterator<Item = &'a Node> {
        let namesakes = self.by_name.get(name).into_iter().flatten();
        namesakes.filter(move |object| object["kind"].text() == kind)
    }

    /// Whether an object may land in a namespace. One that is not known may turn out to be any.
    pub fn may_be_in(&self, object: &Node, namespace: &str) -> bool {
        let own = object["metadata"]["namespace"].text();
        let own = namespace::or_fallback(own, &self.fallback_namespace);
        let wanted = namespace::or_fallback(namespace, &self.fallback_namespace);

        own == wanted || own.is_empty() || wanted.is_empty()
    }
}
