//! The warnings about those gaps that could hold or change Ray objects.

use crate::finding::Finding;
use crate::hosts::files;
use crate::hosts::kustomize::gap::{Gap, Part, Relevance};
use crate::hosts::kustomize::graph::Graph;
use crate::model::shell;
use crate::rules::input::UNCHECKED;

/// Words of kustomize's errors for a field that is not there.
const MISSING_FIELD_PHRASES: [&str; 6] = [
    "operation does not apply",
    "Unable to remove nonexistent key",
    "test failed",
    "is missing for replacement source",
    "in replacement target",
    "not found in corresponding resource",
];

impl Graph {
    /// Whether a finding is about a stand-in, which a value from a gap would have replaced.
    pub(in crate::hosts::kustomize) fn is_about_stand_in(&self, finding: &Finding) -> bool {
        self.unfilled.iter().any(|field| field.explains(finding))
    }

    /// The warning to give in place of a failure of kustomize, if a placeholder may be its cause.
    pub(in crate::hosts::kustomize) fn excuse_by_placeholder(&self) -> Option<Finding> {
        let place = self.first_placeholder.as_ref()?;
        let message = format!(
            "kustomize cannot build {} with its placeholders unfilled, so it was not checked",
            self.root_file_name()
        );
        let help = "Fill in the placeholders, and check the result.";
        Some(place.finding_with_help(&UNCHECKED, message, help))
    }

    /// The warning to give in place of a failure of kustomize, if a gap may be its cause.
    pub(in crate::hosts::kustomize) fn excuse_for(&self, stderr: &[u8]) -> Option<Finding> {
        let stderr = String::from_utf8_lossy(stderr);
        if !MISSING_FIELD_PHRASES
            .iter()
            .any(|phrase| stderr.contains(phrase))
        {
            return None;
        }

        let edits = self.gaps.iter().filter(|gap| gap.part.may_edit_objects());
        let gap = edits.max_by_key(|gap| gap.relevance)?;
        let message = format!(
            "{}, and another edit needs a field that it may add, so nothing in {} was checked",
            gap.reason,
            self.root_file_name()
        );
        Some(
            gap.place
                .finding_with_help(&UNCHECKED, message, &help(self)),
        )
    }
}

pub fn warnings(graph: &Graph) -> Vec<Finding> {
    let least_relevance = if graph.mentions_ray() {
        Relevance::Unknown
    } else {
        Relevance::Ray
    };
    let help = help(graph);

    let mut told: Vec<&Gap> = Vec::new();
    for gap in &graph.gaps {
        let is_told = |other: &&Gap| other.place == gap.place && other.reason == gap.reason;
        if (gap.relevance >= least_relevance || gap.feeds_ray) && !told.iter().any(is_told) {
            told.push(gap);
        }
    }

    let warning = |gap: &Gap| {
        let message = format!("{}, so {} not checked", gap.reason, what_is_unchecked(gap));
        gap.place.finding_with_help(&UNCHECKED, message, &help)
    };
    told.into_iter().map(warning).collect()
}

fn what_is_unchecked(gap: &Gap) -> &'static str {
    if gap.feeds_ray && gap.relevance < Relevance::Unknown {
        return "the values that Ray objects take from it were";
    }

    match gap.part {
        Part::OrphanPatch => "it was",
        _ if gap.part.may_edit_objects() => "what it does to Ray objects was",
        _ if gap.relevance == Relevance::Ray => "its Ray objects were",
        _ => "any Ray objects in it were",
    }
}

/// Advice with the command that checks the whole kustomization.
fn help(graph: &Graph) -> String {
    let has_part = |part: Part| graph.gaps.iter().any(|gap| gap.part == part);
    let has_plugins = [Part::GeneratorPlugin, Part::TransformerPlugin, Part::Check]
        .into_iter()
        .any(has_part);

    let mut command = "kustomize build".to_owned();
    if has_plugins || graph.is_wired() {
        command += " --enable-alpha-plugins --enable-exec";
    }
    if has_part(Part::Chart) || !graph.charts.is_empty() {
        command += " --enable-helm";
    }
    if graph.is_unrestricted {
        command += " --load-restrictor LoadRestrictionsNone";
    }

    let directory = shell::quote(&files::relative_name(&graph.root));
    format!("Where all its parts are at hand, run `{command} {directory} | rayform check -`.")
}
