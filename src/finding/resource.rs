//! What identifies a Kubernetes object.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::printable;
use crate::yaml::{Node, Text};

/// An object's type, name and namespace.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    pub api_version: Text,
    pub kind: Text,
    pub name: Text,
    /// Empty if the object names none.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub namespace: Text,
}

impl Resource {
    pub fn of(root: &Node) -> Resource {
        let metadata = &root["metadata"];
        Resource {
            api_version: root["apiVersion"].text().into(),
            kind: root["kind"].text().into(),
            name: metadata["name"].text().into(),
            namespace: metadata["namespace"].text().into(),
        }
    }

    /// The API group.
    pub fn group(&self) -> &str {
        api_group(&self.api_version)
    }

    /// `namespace/name`, or the name alone.
    pub fn qualified_name(&self) -> String {
        if self.namespace.is_empty() {
            self.name.to_string()
        } else {
            format!("{}/{}", self.namespace, self.name)
        }
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{} {}", self.kind, self.qualified_name());
        // The kind or the name may be missing.
        f.write_str(&printable(text.trim()))
    }
}

/// The group of an `apiVersion`. One without a version counts as a group, so that it is not overlooked.
pub fn api_group(api_version: &str) -> &str {
    match api_version.split_once('/') {
        Some((group, _version)) => group,
        None if api_version.contains('.') => api_version,
        None => "",
    }
}
