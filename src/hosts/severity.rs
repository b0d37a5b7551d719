//! Applies configs and waivers to the findings that do not pass through the pipeline.

use crate::config::settings::Settings;
use crate::finding::{Faults, Finding};
use crate::pipeline::Waivers;
use crate::rules::catalogue;
use crate::yaml::Node;

/// A finding with the severity that the configs and an object's waivers give it, unless they silence it.
pub fn apply_severity(finding: Finding, object: &Node, settings: &Settings) -> Option<Finding> {
    let rule = catalogue::with_id(&finding.rule)?;

    // The pipeline reports the waivers that have no effect.
    let is_waived = Waivers::read(object, &mut Faults::default()).cover(rule);

    let severity = settings.severity(rule, finding.severity, is_waived)?;
    Some(Finding {
        severity,
        ..finding
    })
}
