//! A field of one kind, or of all kinds, as kustomize's configurations name it.

use serde::{Deserialize, Serialize};

use crate::yaml::Node;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FieldSpec {
    /// Empty for all kinds.
    kind: String,
    /// The keys, joined by `/`.
    path: String,
}

impl FieldSpec {
    pub fn all_in(list: &Node) -> impl Iterator<Item = FieldSpec> {
        list.items().iter().map(FieldSpec::read)
    }

    fn read(spec: &Node) -> FieldSpec {
        // In a path, `[]` marks a list, and `\/` is a slash within a key.
        let path = spec["path"].text().trim_start_matches('/');
        FieldSpec {
            kind: spec["kind"].text().to_owned(),
            path: path.replace("[]", "").replace(r"\/", "/"),
        }
    }

    /// The field of every kind at this path.
    pub fn for_all_kinds(path: &str) -> FieldSpec {
        FieldSpec {
            kind: String::new(),
            path: path.to_owned(),
        }
    }

    /// The keys that lead to the field, if objects of the kind have it.
    pub fn keys_in(&self, kind: &str) -> Option<Vec<&str>> {
        self.covers_kind(kind)
            .then(|| self.path.split('/').collect())
    }

    fn covers_kind(&self, kind: &str) -> bool {
        self.kind.is_empty() || self.kind == kind
    }

    pub fn covers(&self, kind: &str, keys: &[String]) -> bool {
        self.covers_kind(kind) && self.path == keys.join("/")
    }
}
