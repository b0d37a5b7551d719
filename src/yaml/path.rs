//! Field paths, such as `spec.workers.gpu.tolerations[0]`.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Node, Text};

/// One step from a node to a child.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// A map's key.
    Key(Text),
    /// A list's index.
    Index(usize),
    /// The list entry with this `name`.
    Named(Text),
    /// A map's key that may be a secret.
    Masked {
        /// For following the path.
        key: Text,
        /// What is shown in its place.
        mask: Text,
    },
}

impl Step {
    /// The node that the step leads to.
    pub fn child_of<'a>(&self, node: &'a Node) -> Option<&'a Node> {
        match self {
            Step::Key(key) | Step::Masked { key, .. } => node.entry(key),
            Step::Index(index) => node.items().get(*index),
            Step::Named(name) => node.find("name", name),
        }
    }
}

/// The steps from an object's root to a field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Path(pub Vec<Step>);

impl Path {
    /// The keys and names along the path.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().filter_map(|step| match step {
            Step::Key(key) | Step::Named(key) | Step::Masked { key, .. } => Some(key.as_str()),
            Step::Index(_) => None,
        })
    }

    /// Goes down from `root` as far as the steps exist.
    pub fn follow<'a>(&self, root: &'a Node) -> Reached<'a> {
        let mut node = root;

        for (depth, step) in self.0.iter().enumerate() {
            let Some(child) = step.child_of(node) else {
                return Reached { depth, node };
            };
            node = child;
        }

        Reached {
            depth: self.0.len(),
            node,
        }
    }
}

/// The deepest node that exists on a path.
pub struct Reached<'a> {
    /// How many steps lead to it.
    pub depth: usize,
    pub node: &'a Node,
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (depth, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if is_word(key) && depth == 0 => write!(f, "{key}")?,
                Step::Key(key) if is_word(key) => write!(f, ".{key}")?,
                Step::Named(name) if is_word(name) => write!(f, "[{name}]")?,
                Step::Key(text) | Step::Named(text) => write!(f, "[{text:?}]")?,
                Step::Masked { mask, .. } => write!(f, "[{mask:?}]")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

/// Whether a key can stand in a path without quotes.
fn is_word(key: &str) -> bool {
    let is_allowed = |character: char| character.is_alphanumeric() || "-_".contains(character);
    !key.is_empty() && key.chars().all(is_allowed)
}

/// Calls `each` for the root and every node below it, parents first.
pub fn visit<'a>(root: &'a Node, each: &mut impl FnMut(&Path, &'a Node)) {
    visit_from(root, &mut Path::default(), each);
}

/// One path grows and shrinks during the whole walk, so that no node costs an allocation.
fn visit_from<'a>(node: &'a Node, path: &mut Path, each: &mut impl FnMut(&Path, &'a Node)) {
    each(path, node);

    for (index, item) in node.items().iter().enumerate() {
        path.0.push(Step::Index(index));
        visit_from(item, path, each);
        path.0.pop();
    }

    for (key, child) in node.entries() {
        path.0.push(Step::Key(key.clone()));
        visit_from(child, path, each);
        path.0.pop();
    }
}
