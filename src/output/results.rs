//! Findings as the `results` of the KRM function specification.

use super::sentences;
use crate::finding::{Finding, Findings, Removal, Resource, printable};
use crate::yaml::{Node, Origin, Value};

/// A list with a result for each finding, and for each object that a render in place has removed.
pub fn results(findings: &Findings) -> Node {
    let mut results: Vec<Node> = findings.shown.iter().map(finding_result).collect();
    if let Some(notice) = sentences::hidden_findings(findings) {
        results.push(map([("message", text(notice)), ("severity", text("info"))]));
    }
    results.extend(findings.removals.iter().map(removal_result));

    Node::list(Origin::BUILT_IN, results)
}

fn finding_result(finding: &Finding) -> Node {
    // kpt shows no tags, so the message names the rule too.
    let message = format!("{} [{}]", sentences::message_and_fix(finding), finding.rule);
    let resource = finding.resource.as_ref().map(resource_ref);
    let file = finding.file.as_deref().unwrap_or_default();

    map([
        ("message", text(message)),
        ("severity", text(finding.severity.to_string())),
        ("field", map([("path", text(finding.field.to_string()))])),
        ("resourceRef", resource.unwrap_or_default()),
        ("file", map([("path", text(file))])),
        ("tags", tags(finding)),
    ])
}

/// What a result has no field for. The value of a tag must be a string.
fn tags(finding: &Finding) -> Node {
    let mut tags = map([("rule", text(finding.rule.as_str()))]);
    if let Some(position) = &finding.position {
        tags.set("line", text(position.line.to_string()));
        tags.set("column", text(position.column.to_string()));
    }
    for place in sentences::places(finding) {
        tags.set(place.label, text(place.names));
    }
    tags
}

fn removal_result(removal: &Removal) -> Node {
    // kpt does not show a result's file.
    let place = if removal.file.is_empty() {
        String::new()
    } else {
        format!(" from {}", printable(&removal.file))
    };
    let template = &removal.template;
    let message = format!("removed{place}, because {template} no longer emits it");

    map([
        ("message", text(message)),
        ("severity", text("info")),
        ("resourceRef", resource_ref(&removal.resource)),
        ("file", map([("path", text(removal.file.as_str()))])),
    ])
}

fn resource_ref(resource: &Resource) -> Node {
    map([
        ("apiVersion", text(resource.api_version.as_str())),
        ("kind", text(resource.kind.as_str())),
        ("name", text(resource.name.as_str())),
        ("namespace", text(resource.namespace.as_str())),
    ])
}

/// Empty text becomes null, which a map leaves out.
fn text(value: impl Into<Value>) -> Node {
    Node::built_in(value).unless_empty()
}

/// So does a map that has nothing left.
fn map<const N: usize>(entries: [(&str, Node); N]) -> Node {
    Node::map(Origin::BUILT_IN, entries).unless_empty()
}
