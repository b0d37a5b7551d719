//! A finding: a fault that has been weighed, and located in what the user wrote.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Resource, Rule, Severity, printable};
use crate::yaml::{Path, Text};

/// How many affected objects an explanation names. The rest are counted.
const MAX_NAMED_OBJECTS: usize = 3;

/// A place in a text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// The line with its secrets masked, and the bytes of it to underline.
    pub snippet: Option<SourceLine>,
}

/// A line of the input with its secrets masked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceLine {
    pub text: String,
    /// The bytes of `text` that the finding is about.
    pub underline: Range<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// The rule's id.
    pub rule: Text,
    /// The severity after configs.
    pub severity: Severity,
    /// Whether objects are missing from the output because of it.
    pub leaves_gap: bool,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub fix: Text,
    /// The object that holds the field.
    pub resource: Option<Resource>,
    /// The names that the object had before kustomize renamed it, oldest first.
    pub earlier_names: Vec<Text>,
    /// The field, or no steps for the object as a whole.
    pub field: Path,
    pub file: Option<String>,
    /// The place in the file. Hosts rewrite what they send, so only files that rayform read have one.
    pub position: Option<Position>,
    /// The other objects that inherit the field.
    pub affects: Vec<Resource>,
    /// The overlays, charts and applications of a repository in which it holds.
    pub builds: Vec<Text>,
    /// The targets in which it holds.
    pub targets: Vec<Text>,
}

impl Finding {
    /// A finding about a file as a whole.
    pub fn about_file(rule: &Rule, file: &str, message: String) -> Finding {
        Finding {
            rule: rule.id.into(),
            severity: rule.severity,
            leaves_gap: rule.is_mandatory(),
            message,
            fix: rule.fix.into(),
            resource: None,
            earlier_names: Vec::new(),
            field: Path::default(),
            file: Some(file.to_owned()),
            position: None,
            affects: Vec::new(),
            builds: Vec::new(),
            targets: Vec::new(),
        }
    }

    /// The finding with advice of its own, in place of its rule's.
    pub fn with_help(self, help: impl Into<Text>) -> Finding {
        Finding {
            fix: help.into(),
            ..self
        }
    }

    /// The message, with the objects that it affects.
    pub fn explanation(&self) -> String {
        let message = &self.message;
        if self.affects.is_empty() {
            return message.clone();
        }

        let named = self.affects.iter().take(MAX_NAMED_OBJECTS);
        let names: Vec<String> = named.map(Resource::to_string).collect();
        let unnamed = self.affects.len() - names.len();
        let names = names.join(", ");

        if unnamed == 0 {
            format!("{message} (affects {names})")
        } else {
            format!("{message} (affects {names} and {unnamed} more)")
        }
    }

    /// The resource and field, as far as they are known.
    pub fn subject(&self) -> String {
        let mut parts = Vec::new();
        if let Some(resource) = &self.resource {
            parts.push(resource.to_string());
        }
        parts.push(printable(&self.field.to_string()));

        parts.retain(|part| !part.is_empty());
        parts.join(": ")
    }
}
