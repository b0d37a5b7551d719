//! The sentences that several formats share.

use crate::finding::{Finding, Findings};

/// A whole finding as one line, for formats that have no place of their own for its parts.
pub fn one_line(finding: &Finding) -> String {
    let subject = finding.subject();
    let message = message_and_fix(finding);
    if subject.is_empty() {
        message
    } else {
        format!("{subject}: {message}")
    }
}

pub fn message_and_fix(finding: &Finding) -> String {
    let mut message = finding.explanation();
    if !message.ends_with(['?', '.']) {
        message.push('.');
    }
    format!("{message} {}", finding.fix)
}

/// Says how many findings are past the limit of those shown, if any are.
pub fn hidden_findings(findings: &Findings) -> Option<String> {
    if findings.hidden == 0 {
        return None;
    }
    Some(format!("{} more findings are not shown", findings.hidden))
}
