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
    /// The list entry with this name.
    Named(Text),
    /// A map's key that may be a secret.
    Masked {
        /// The key, for following the path.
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

    /// The deepest node of `root` along the path, and how many steps lead to it.
    pub fn follow<'a>(&self, root: &'a Node) -> (usize, &'a Node) {
        let mut node = root;
        for (depth, step) in self.0.iter().enumerate() {
            match step.child_of(node) {
                Some(child) => node = child,
                None => return (depth, node),
            }
        }
        (self.0.len(), node)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_word = |key: &str| {
            !key.is_empty()
                && key
                    .chars()
                    .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
        };
        for (depth, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if is_word(key) && depth == 0 => write!(f, "{key}")?,
                Step::Key(key) if is_word(key) => write!(f, ".{key}")?,
                Step::Named(name) if is_word(name) => write!(f, "[{name}]")?,
                Step::Key(key) | Step::Named(key) | Step::Masked { mask: key, .. } => {
                    write!(f, "[{key:?}]")?
                }
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

/// Calls `each` for the root and every node below it, parents first.
pub fn visit<'a>(root: &'a Node, each: &mut impl FnMut(&Path, &'a Node)) {
    fn descend<'a>(node: &'a Node, path: &mut Path, each: &mut impl FnMut(&Path, &'a Node)) {
        each(path, node);
        let items = node
            .items()
            .iter()
            .enumerate()
            .map(|(index, item)| (Step::Index(index), item));
        let entries = node
            .entries()
            .iter()
            .map(|(key, child)| (Step::Key(key.clone()), child));
        for (step, child) in items.chain(entries) {
            path.0.push(step);
            descend(child, path, each);
            path.0.pop();
        }
    }
    descend(root, &mut Path::default(), each);
}
