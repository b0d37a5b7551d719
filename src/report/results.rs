//! Findings as the `results` of the KRM function specification.

use crate::finding::{Finding, Findings};
use crate::yaml::{Node, Origin, Value};

/// The list of results.
pub fn results(findings: &Findings) -> Node {
    let more = super::more(findings).map(|message| map([("message", text(message)), ("severity", text("info"))]));
    Node::list(Origin::BUILT_IN, findings.shown.iter().map(result).chain(more))
}

fn result(finding: &Finding) -> Node {
    let resource = finding.resource.as_ref().map(|resource| {
        let parts = [
            ("apiVersion", &resource.api_version),
            ("kind", &resource.kind),
            ("name", &resource.name),
            ("namespace", &resource.namespace),
        ];
        map(parts.map(|(key, value)| (key, text(value.as_str()))))
    });
    let position = finding.position.as_ref();
    let number = |number: Option<usize>| number.map(|number| text(number.to_string())).unwrap_or_default();
    map([
        // kpt shows no tags, so the message names the rule too.
        ("message", text(format!("{} [{}]", super::with_fix(finding), finding.rule))),
        ("severity", text(finding.severity.to_string())),
        ("field", map([("path", text(finding.field.to_string()))])),
        ("resourceRef", resource.unwrap_or_default()),
        ("file", map([("path", text(finding.file.as_deref().unwrap_or_default()))])),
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
