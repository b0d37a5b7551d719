//! Findings as the `results` of the KRM function specification.

use crate::finding::{Finding, Findings, Removal, Resource, printable};
use crate::yaml::{Node, Origin, Value};

/// The list of results.
pub fn results(findings: &Findings) -> Node {
    let more = super::more(findings)
        .map(|message| map([("message", text(message)), ("severity", text("info"))]));
    let removals = findings.removals.iter().map(removal);
    Node::list(
        Origin::BUILT_IN,
        findings
            .shown
            .iter()
            .map(result)
            .chain(more)
            .chain(removals),
    )
}

fn removal(removal: &Removal) -> Node {
    // kpt does not show a result's file.
    let place = if removal.file.is_empty() {
        String::new()
    } else {
        format!(" from {}", printable(&removal.file))
    };
    map([
        (
            "message",
            text(format!(
                "removed{place}, because {} no longer emits it",
                removal.template
            )),
        ),
        ("severity", text("info")),
        ("resourceRef", reference(&removal.resource)),
        ("file", map([("path", text(removal.file.as_str()))])),
    ])
}

fn reference(resource: &Resource) -> Node {
    let parts = [
        ("apiVersion", &resource.api_version),
        ("kind", &resource.kind),
        ("name", &resource.name),
        ("namespace", &resource.namespace),
    ];
    map(parts.map(|(key, value)| (key, text(value.as_str()))))
}

fn result(finding: &Finding) -> Node {
    let position = finding.position.as_ref();
    let number = |number: Option<usize>| {
        number
            .map(|number| text(number.to_string()))
            .unwrap_or_default()
    };
    map([
        // kpt shows no tags, so the message names the rule too.
        (
            "message",
            text(format!("{} [{}]", super::with_fix(finding), finding.rule)),
        ),
        ("severity", text(finding.severity.to_string())),
        ("field", map([("path", text(finding.field.to_string()))])),
        (
            "resourceRef",
            finding.resource.as_ref().map(reference).unwrap_or_default(),
        ),
        (
            "file",
            map([("path", text(finding.file.as_deref().unwrap_or_default()))]),
        ),
        (
            "tags",
            map([
                ("rule", text(finding.rule.as_str())),
                ("line", number(position.map(|position| position.line))),
                ("column", number(position.map(|position| position.column))),
            ]),
        ),
    ])
}

fn text(value: impl Into<Value>) -> Node {
    Node::built_in(value).unless_empty()
}

fn map<const N: usize>(entries: [(&str, Node); N]) -> Node {
    Node::map(Origin::BUILT_IN, entries).unless_empty()
}
