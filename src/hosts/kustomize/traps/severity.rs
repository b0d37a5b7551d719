//! Applies configs and waivers to the findings that do not pass through the pipeline.

use crate::config::settings::Settings;
use crate::finding::Finding;
use crate::model::kubernetes::annotations;
use crate::rules::catalogue;
use crate::yaml::Node;

/// A finding with the severity that the configs and an object's waivers give it, unless they silence it.
pub fn apply_severity(finding: Finding, object: &Node, settings: &Settings) -> Option<Finding> {
    let rule = catalogue::all().find(|rule| rule.id == finding.rule)?;

    let waivers = object["metadata"]["annotations"][annotations::IGNORE].text();
    let is_waived = waivers
        .split(|character: char| character == ',' || character.is_whitespace())
        .any(|name| rule.is_named_by(name));

    let severity = settings.severity(rule, finding.severity, is_waived)?;
    Some(Finding {
        severity,
        ..finding
    })
}
