//! Rules, the faults that checks raise, and the findings that users see.

mod faults;
mod group;
mod harmless;
mod wording;
mod zone;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use faults::{Fault, Faults};
pub use group::RuleGroup;
pub use wording::{CANDIDATES, closest, code, did_you_mean, listing, printable};
pub use zone::{MASK, Writing, Zone};

use crate::limits;
use crate::yaml::{Node, Path, Text};

/// How much a finding weighs.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It works, but is probably not meant.
    Warning,
    /// It cannot work.
    Error,
}

impl Severity {
    /// Reads `warning` or `error`.
    pub fn parse(text: &str) -> Option<Severity> {
        clap::ValueEnum::from_str(text, false).ok()
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Severity::Warning => "warning",
            Severity::Error => "error",
        })
    }
}

/// One entry of the rule catalogue.
#[derive(Debug)]
pub struct Rule {
    /// `<group>/<name>`.
    pub id: &'static str,
    pub group: RuleGroup,
    /// The severity unless a config changes it.
    pub severity: Severity,
    /// What the rule finds.
    pub summary: &'static str,
    /// How to mend it.
    pub fix: &'static str,
}

impl Rule {
    /// Whether the name is this rule's id or its group.
    pub fn is_named_by(&self, name: &str) -> bool {
        name == self.id || name == self.group.name()
    }

    /// Whether the output would be incomplete, so that nothing may lower or waive the rule.
    pub fn is_mandatory(&self) -> bool {
        self.severity == Severity::Error
            && matches!(self.group, RuleGroup::Input | RuleGroup::Template)
    }
}

/// Declares a file's rules and lists them in `RULES`. After `group: Group;`, each is written as
/// `NAME = Severity "id", "summary", "fix";`.
macro_rules! rules {
    (group: $group:ident; $($name:ident = $severity:ident $id:literal, $summary:literal, $fix:literal;)+) => {
        $(
            #[doc = $summary]
            pub static $name: $crate::finding::Rule = $crate::finding::Rule {
                id: $id,
                group: $crate::finding::RuleGroup::$group,
                severity: $crate::finding::Severity::$severity,
                summary: $summary,
                fix: $fix,
            };
        )+
        /// The rules of this file.
        pub static RULES: &[&$crate::finding::Rule] = &[$(&$name),+];
    };
}
pub(crate) use rules;

/// What identifies an object.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    /// `apiVersion`.
    pub api_version: Text,
    /// `kind`.
    pub kind: Text,
    /// `metadata.name`.
    pub name: Text,
    /// `metadata.namespace`, or empty.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub namespace: Text,
}

impl Resource {
    /// The identity of an object's tree.
    pub fn of(root: &Node) -> Resource {
        Resource {
            api_version: root["apiVersion"].text().into(),
            kind: root["kind"].text().into(),
            name: root["metadata"]["name"].text().into(),
            namespace: root["metadata"]["namespace"].text().into(),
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

/// The group of an `apiVersion`. One without a version counts as a group, so that it is not overlooked.
pub fn api_group(api_version: &str) -> &str {
    match api_version.split_once('/') {
        Some((group, _)) => group,
        None if api_version.contains('.') => api_version,
        None => "",
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(
            format!("{} {}", self.kind, self.qualified_name()).trim(),
        ))
    }
}

/// A place in a text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The line with its secrets masked, and the bytes of it to underline.
    pub snippet: Option<(String, std::ops::Range<usize>)>,
}

/// A fault, placed in what the user wrote.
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
    /// The file.
    pub file: Option<String>,
    /// The place in the file. Hosts rewrite what they send, so only files that rayform read have one.
    pub position: Option<Position>,
    /// The other objects that inherit the field.
    pub affects: Vec<Resource>,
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
        }
    }

    /// The message, with the objects that it affects.
    pub fn explanation(&self) -> String {
        const NAMED: usize = 3;
        let names: Vec<String> = self
            .affects
            .iter()
            .take(NAMED)
            .map(Resource::to_string)
            .collect();
        match self.affects.len() {
            0 => self.message.clone(),
            1..=NAMED => format!("{} (affects {})", self.message, names.join(", ")),
            all => format!(
                "{} (affects {} and {} more)",
                self.message,
                names.join(", "),
                all - NAMED
            ),
        }
    }

    /// The resource and field, as far as they are known.
    pub fn subject(&self) -> String {
        let parts = [
            self.resource
                .as_ref()
                .map(Resource::to_string)
                .unwrap_or_default(),
            printable(&self.field.to_string()),
        ];
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join(": ")
    }
}

/// The findings of a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// Those that are shown, in the order of the input.
    pub shown: Vec<Finding>,
    /// How many more there are.
    pub hidden: usize,
    /// The objects that a render in place takes out of the package. They never fail a run.
    pub removals: Vec<Removal>,
}

/// An earlier output that its template no longer emits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Removal {
    /// The object.
    pub resource: Resource,
    /// Its file, or nothing if the host named none.
    pub file: Text,
    /// The template.
    pub template: Resource,
}

impl Findings {
    /// Whether one is at least as severe as `threshold`. Errors are the last to be hidden.
    pub fn reach(&self, threshold: Severity) -> bool {
        self.shown
            .iter()
            .any(|finding| finding.severity >= threshold)
    }

    /// Whether objects are missing from the output because of them.
    pub fn leave_gaps(&self) -> bool {
        let errors = || {
            self.shown
                .iter()
                .filter(|finding| finding.severity == Severity::Error)
        };
        errors().any(|finding| finding.leaves_gap) || errors().count() == limits::FINDINGS_SHOWN
    }

    /// Adds the findings of another run. One that both have, from a shared base, stays one.
    pub fn merge(&mut self, other: Findings) {
        let key = |finding: &Finding| {
            let place = finding
                .position
                .as_ref()
                .map(|position| (position.line, position.column));
            (
                finding.rule.clone(),
                finding.severity,
                finding.file.clone(),
                place,
                finding.field.to_string(),
                finding.message.clone(),
            )
        };
        let known: std::collections::HashSet<_> = self.shown.iter().map(key).collect();
        self.shown.extend(
            other
                .shown
                .into_iter()
                .filter(|finding| finding.position.is_none() || !known.contains(&key(finding))),
        );
        self.hidden += other.hidden + keep_most_severe(&mut self.shown, |finding| finding.severity);
    }
}

/// Cuts a list to the number that is shown, warnings first, and says how many went.
pub fn keep_most_severe<T>(list: &mut Vec<T>, severity: impl Fn(&T) -> Severity) -> usize {
    let (before, limit) = (list.len(), limits::FINDINGS_SHOWN);
    let errors = list
        .iter()
        .filter(|entry| severity(entry) == Severity::Error)
        .count();
    let mut room_for_warnings = 0..limit.saturating_sub(errors);
    list.retain(|entry| severity(entry) == Severity::Error || room_for_warnings.next().is_some());
    list.truncate(limit);
    before - list.len()
}

impl From<Vec<Finding>> for Findings {
    fn from(shown: Vec<Finding>) -> Findings {
        Findings {
            shown,
            ..Findings::default()
        }
    }
}
