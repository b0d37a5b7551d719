//! Findings as workflow commands of GitHub Actions.

use crate::finding::{Finding, Findings};

pub fn render(findings: &Findings) -> String {
    let more = super::more(findings).map(|message| format!("::notice::{message}\n"));
    findings.shown.iter().map(command).chain(more).collect()
}

fn command(finding: &Finding) -> String {
    let mut properties = Vec::from_iter(
        finding
            .file
            .as_deref()
            .map(|file| format!("file={}", property(file))),
    );
    properties.extend(
        finding
            .position
            .as_ref()
            .map(|position| format!("line={},col={}", position.line, position.column)),
    );
    properties.push(format!("title={}", property(&finding.rule)));
    format!(
        "::{} {}::{}\n",
        finding.severity,
        properties.join(","),
        data(&super::sentence(finding))
    )
}

fn data(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
