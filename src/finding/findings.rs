//! The findings of a run, of which only so many are shown.

use std::collections::HashMap;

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

    /// Adds the findings of another run.
    pub fn merge(&mut self, other: Findings) {
        self.merge_all([other]);
    }

    /// Adds the findings of other runs. One that several have, as from a shared base, stays one,
    /// and names the builds and targets of all.
    pub fn merge_all(&mut self, others: impl IntoIterator<Item = Findings>) {
        let mut known: HashMap<Identity, usize> = HashMap::new();
        let mut indexed = 0;

        for other in others {
            // Findings of one run are never the same one, so a run is indexed only after its turn.
            for (index, finding) in self.shown.iter().enumerate().skip(indexed) {
                known.entry(Identity::of(finding)).or_insert(index);
            }
            indexed = self.shown.len();

            for finding in other.shown {
                match known.get(&Identity::of(&finding)) {
                    Some(&index) => add_places(&mut self.shown[index], finding),
                    None => self.shown.push(finding),
                }
            }
            self.hidden += other.hidden;
        }

        self.hidden += keep_most_severe(&mut self.shown, |finding| finding.severity);
    }

    /// How many of those that are shown have a severity.
    pub fn count(&self, severity: Severity) -> usize {
        let shown = self.shown.iter();
        shown.filter(|finding| finding.severity == severity).count()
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

/// Makes a finding also stand for the same one from another run.
fn add_places(kept: &mut Finding, repeat: Finding) {
    add_missing(&mut kept.builds, repeat.builds);
    add_missing(&mut kept.targets, repeat.targets);
}

fn add_missing(names: &mut Vec<Text>, more: Vec<Text>) {
    for name in more {
        if !names.contains(&name) {
            names.push(name);
        }
    }
}

/// What makes the findings of two runs the same finding.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    rule: Text,
    severity: Severity,
    file: Option<String>,
    spot: Spot,
    field: String,
    message: String,
}

#[derive(PartialEq, Eq, Hash)]
enum Spot {
    /// Overlays rename an object, but its line stays.
    Written {
        line: usize,
        column: usize,
    },
    Kind(Option<Text>),
    Object(Option<Resource>),
}

impl Identity {
    fn of(finding: &Finding) -> Identity {
        let spot = match &finding.position {
            Some(position) => Spot::Written {
                line: position.line,
                column: position.column,
            },
            // Each release of a chart gives its objects other names.
            None if !finding.builds.is_empty() => Spot::Kind(
                finding
                    .resource
                    .as_ref()
                    .map(|resource| resource.kind.clone()),
            ),
            None => Spot::Object(finding.resource.clone()),
        };

        Identity {
            rule: finding.rule.clone(),
            severity: finding.severity,
            file: finding.file.clone(),
            spot,
            field: finding.field.to_string(),
            message: finding.message.clone(),
        }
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
