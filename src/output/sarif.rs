//! Findings as SARIF 2.1.0.

use serde_json::{Value, json};

use crate::finding::{Finding, Findings};
use crate::rules::catalogue;

pub fn log(findings: &Findings) -> Value {
    let used = catalogue::all()
        .filter(|rule| findings.shown.iter().any(|finding| finding.rule == rule.id));
    let rules: Vec<Value> = used
        .map(|rule| json!({"id": rule.id, "shortDescription": {"text": rule.summary}, "help": {"text": rule.fix}, "defaultConfiguration": {"level": rule.severity}}))
        .collect();
    let notifications: Vec<Value> = super::more(findings)
        .into_iter()
        .map(|text| json!({"message": {"text": text}}))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "rayform", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notifications}],
            "results": findings.shown.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let location = finding.file.as_deref().map(|file| {
        let (line, column) = finding.position.as_ref().map_or((1, 1), |position| (position.line, position.column));
        json!({"physicalLocation": {"artifactLocation": {"uri": uri(file)}, "region": {"startLine": line, "startColumn": column}}})
    });
    // In SARIF's plain text, brackets make links.
    let text = super::sentence(finding)
        .replace('[', "\\[")
        .replace(']', "\\]");
    json!({"ruleId": finding.rule, "level": finding.severity, "message": {"text": text}, "locations": Vec::from_iter(location)})
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'_' | b'.' | b'~' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &path.bytes().map(encode).collect::<String>()
}
