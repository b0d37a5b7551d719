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

    pub fn covers(&self, kind: &str, keys: &[String]) -> bool {
        let covers_kind = self.kind.is_empty() || self.kind == kind;
        covers_kind && self.path == keys.join("/")
    }
}
