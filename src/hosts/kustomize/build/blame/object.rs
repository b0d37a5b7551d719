//! An object during a replay. A field that an edit has removed stays as a null, with the edit's origin.

use crate::finding::Resource;
use crate::hosts::kustomize::steps::{Identity, effective_namespace};
use crate::yaml::{Node, Origin, Path, Step};

pub struct Object {
    /// As its file has it, or as rayform has emitted it.
    pub written: Node,
    pub tree: Node,
    identity: Identity,
    revisions: Vec<Revision>,
}

/// A value that a step has made of an earlier one.
struct Revision {
    earlier: Node,
    later: Node,
}

impl Object {
    pub fn new(written: Node) -> Object {
        Object {
            identity: Identity::new(&Resource::of(&written), &written["metadata"]),
            tree: written.clone(),
            written,
            revisions: Vec::new(),
        }
    }

    /// An object that this template has emitted. It gets the template's past, as in `with_history`.
    pub fn output(&self, emitted: Node) -> Object {
        let mut output = Object::new(emitted);
        let ending = output.identity.name().strip_prefix(self.identity.name());
        let ending = ending.unwrap_or_default().to_owned();

        let names = self.identity.names.iter();
        output.identity.names = names.map(|name| format!("{name}{ending}")).collect();
        output.identity.namespaces = self.identity.namespaces.clone();
        output.update_identity();
        output
    }

    pub fn kind(&self) -> &str {
        self.tree["kind"].text()
    }

    pub fn first_name(&self) -> &str {
        &self.identity.names[0]
    }

    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    pub fn is_named_like(&self, resource: &Resource) -> bool {
        self.identity.is_named_like(resource)
    }

    /// Lets selectors see what the last step has made of the object.
    pub fn update_identity(&mut self) {
        let metadata = &self.tree["metadata"];
        let identity = &mut self.identity;

        identity.names.push(metadata["name"].text().to_owned());
        identity.names.dedup();
        let namespace = effective_namespace(metadata["namespace"].text());
        identity.namespaces.push(namespace.to_owned());
        identity.namespaces.dedup();

        identity.labels = metadata["labels"].clone();
        identity.annotations = metadata["annotations"].clone();
    }

    /// Gives a field a value that is made of its present one.
    pub fn revise(&mut self, field: &Path, later: Node) {
        if let Some(node) = field_mut(&mut self.tree, field) {
            let earlier = std::mem::replace(node, later.clone());
            self.revisions.push(Revision { earlier, later });
        }
    }

    /// The value that a node of the tree was made of, if it was not written outright.
    pub fn value_before(&self, node: &Node) -> Option<&Node> {
        let mut revisions = self.revisions.iter();
        let revision =
            revisions.find(|revision| revision.later.at == node.at && revision.later == *node)?;
        Some(&revision.earlier)
    }
}

pub fn field_mut<'a>(mut node: &'a mut Node, field: &Path) -> Option<&'a mut Node> {
    for step in &field.0 {
        step.child_of(node)?;
        node = match step {
            Step::Key(key) | Step::Masked { key, .. } => node.child_mut(key),
            Step::Index(index) => &mut node.items_mut()[*index],
            Step::Named(name) => {
                let mut items = node.items_mut().iter_mut();
                items.find(|item| item["name"].text() == name)?
            }
        };
    }
    Some(node)
}

/// A tree with another origin for each node.
pub fn with_origins(node: &Node, origin: &impl Fn(Origin) -> Origin) -> Node {
    let at = origin(node.at);
    if node.is_list() {
        let items = node.items().iter();
        return Node::list(at, items.map(|item| with_origins(item, origin)));
    }
    if node.is_map() {
        let entries = node.entries().iter();
        let entries = entries.map(|(key, child)| (key.clone(), with_origins(child, origin)));
        return Node::map_with_nulls(at, entries.collect());
    }
    Node::new(at, node.value.clone())
}

/// What stands in the place of a field that the edit at this origin has removed.
pub fn removed_by(at: Origin) -> Node {
    Node { at, ..Node::NULL }
}
