//! Findings as workflow commands of GitHub Actions.

use super::sentences;
use crate::finding::{Finding, Findings};

pub fn render(findings: &Findings) -> String {
    let mut commands: String = findings.shown.iter().map(command).collect();
    if let Some(notice) = sentences::hidden_findings(findings) {
        commands += &format!("::notice::{notice}\n");
    }
    commands
}

fn command(finding: &Finding) -> String {
    let mut properties = Vec::new();
    if let Some(file) = &finding.file {
        properties.push(format!("file={}", escape_property(file)));
    }
    if let Some(position) = &finding.position {
        properties.push(format!("line={},col={}", position.line, position.column));
    }
    properties.push(format!("title={}", escape_property(&finding.rule)));

    let properties = properties.join(",");
    let message = escape_message(&sentences::one_line(finding));
    format!("::{} {properties}::{message}\n", finding.severity)
}

/// A line break would let a user's text start a command of its own.
fn escape_message(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

/// A comma would end the property, and two colons all properties.
fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
