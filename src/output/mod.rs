//! Findings in each output format, and the tables that other commands print.

mod github;
mod results;
mod sarif;
mod table;
mod text;

pub use results::results;
pub use table::{Table, markdown_code, markdown_text};

use crate::finding::{Finding, Findings};

/// An output format for findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people, with a snippet and the fix
    Text,
    /// An array of KRM results
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// The findings in a format. Text has colours, which the stream strips unless it is a terminal.
pub fn render(findings: &Findings, format: Format) -> String {
    match format {
        Format::Text => text::render(findings),
        Format::Json => format!("{:#}\n", serde_json::json!(results(findings))),
        Format::Sarif => format!("{:#}\n", sarif::log(findings)),
        Format::Github => github::render(findings),
    }
}

fn more(findings: &Findings) -> Option<String> {
    (findings.hidden > 0).then(|| format!("{} more findings are not shown", findings.hidden))
}

/// A finding as one line, for formats that have no place of their own for its parts.
fn sentence(finding: &Finding) -> String {
    let subject = finding.subject();
    let separator = if subject.is_empty() { "" } else { ": " };
    format!("{subject}{separator}{}", with_fix(finding))
}

fn with_fix(finding: &Finding) -> String {
    let explanation = finding.explanation();
    format!(
        "{explanation}{} {}",
        if explanation.ends_with(['?', '.']) {
            ""
        } else {
            "."
        },
        finding.fix
    )
}
