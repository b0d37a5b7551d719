//! The findings of a run, of which only so many are shown.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Finding, Resource, Severity};
use crate::limits;
use crate::yaml::Text;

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
    pub resource: Resource,
    /// Empty if the host named no file.
    pub file: Text,
    pub template: Resource,
}

impl Findings {
    /// Whether one is at least as severe as `threshold`. Errors are the last to be hidden.
    pub fn reach(&self, threshold: Severity) -> bool {
        self.shown
            .iter()
            .any(|finding| finding.severity >= threshold)
    }

    /// Whether objects may be missing from the output because of them.
    pub fn leave_gaps(&self) -> bool {
        // When errors fill the list, one that leaves a gap may be among the hidden.
        let may_hide_errors = self.errors().count() == limits::FINDINGS_SHOWN;
        may_hide_errors || self.errors().any(|error| error.leaves_gap)
    }

    /// Adds the findings of another run. One that both have, from a shared base, stays one.
    pub fn merge(&mut self, other: Findings) {
        let known: HashSet<Identity> = self.shown.iter().filter_map(Identity::of).collect();
        for finding in other.shown {
            let is_known = Identity::of(&finding).is_some_and(|identity| known.contains(&identity));
            if !is_known {
                self.shown.push(finding);
            }
        }

        self.hidden += other.hidden;
        self.hidden += keep_most_severe(&mut self.shown, |finding| finding.severity);
    }

    fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.shown
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
    }
}

impl From<Vec<Finding>> for Findings {
    fn from(shown: Vec<Finding>) -> Findings {
        Findings {
            shown,
            ..Findings::default()
        }
    }
}

/// What makes the findings of two runs the same finding.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    rule: Text,
    severity: Severity,
    file: Option<String>,
    line: usize,
    column: usize,
    field: String,
    message: String,
}

impl Identity {
    /// A finding without a position has none, since it could stem from any object.
    fn of(finding: &Finding) -> Option<Identity> {
        let position = finding.position.as_ref()?;
        Some(Identity {
            rule: finding.rule.clone(),
            severity: finding.severity,
            file: finding.file.clone(),
            line: position.line,
            column: position.column,
            field: finding.field.to_string(),
            message: finding.message.clone(),
        })
    }
}

/// Cuts a list to the number that is shown, dropping warnings first, and says how many went.
pub fn keep_most_severe<T>(list: &mut Vec<T>, severity: impl Fn(&T) -> Severity) -> usize {
    let original_length = list.len();
    let is_error = |entry: &T| severity(entry) == Severity::Error;
    let errors = list.iter().filter(|entry| is_error(entry)).count();
    let room_for_warnings = limits::FINDINGS_SHOWN.saturating_sub(errors);

    let mut warnings = 0;
    list.retain(|entry| {
        if is_error(entry) {
            return true;
        }
        warnings += 1;
        warnings <= room_for_warnings
    });
    list.truncate(limits::FINDINGS_SHOWN);

    original_length - list.len()
}
