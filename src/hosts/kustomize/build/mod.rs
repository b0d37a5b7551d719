//! Builds one kustomization, and gathers what is wrong with it.

mod causes;
mod failure;
mod locate;
mod output_checks;
mod private_copy;

use anyhow::Result;

use super::graph::{Graph, Wiring};
use super::plugin::exchange::{LentFile, PluginRequest, RunReport};
use super::scan::auto_wiring;
use super::trace::Trace;
use super::traps;
use crate::config::settings::Settings;
use crate::finding::{Finding, Findings, Severity};
use crate::hosts::files;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::yaml::Node;
use private_copy::PrivateCopy;

pub struct Built {
    /// The objects, unless kustomize failed.
    pub output: Option<Source>,
    /// The findings, placed in the user's files.
    pub findings: Findings,
    /// Whether they fail the run, under the kustomization's own config.
    pub failed: bool,
}

/// Builds a kustomization. `lent_files` are other files, whose profiles its
/// templates may use.
pub fn build(graph: &Graph, settings: &Settings, lent_files: Vec<LentFile>) -> Result<Built> {
    if graph.findings.reach(Severity::Error) {
        return Ok(Built {
            output: None,
            findings: graph.findings.clone(),
            failed: true,
        });
    }

    let request = plugin_request(graph, settings, lent_files);
    let copy = PrivateCopy::new(graph, &request)?;
    let kustomize = copy.run_kustomize(&graph.root)?;
    let mut reports = copy.directory.read_reports()?;

    let overall = request.overall_settings();
    let mut warnings: Vec<Finding> = graph
        .wirings
        .iter()
        .filter_map(Wiring::skippable_warning)
        .collect();

    // Without a report rayform has not run, whatever kustomize says.
    if !kustomize.status.success() || reports.is_empty() {
        let mut findings = locate::in_users_files(graph, &request.trace, reports);
        // A template that cannot be expanded emits nothing, and kustomize then stumbles over the gap.
        if !findings.leave_gaps() {
            let failure = failure::finding(&kustomize, graph, &copy.directory);
            findings.shown.push(failure);
        }
        findings.merge(kustomization_findings(graph, warnings, &overall));

        return Ok(Built {
            output: None,
            findings,
            failed: true,
        });
    }

    let output = finish_output(graph, &request, kustomize.stdout, &mut reports, &overall);

    warnings.extend(traps::unused_patches(graph, &request.trace));
    let own_findings = kustomization_findings(graph, warnings, &overall);
    let failed =
        own_findings.reach(overall.threshold()) || reports.iter().any(|report| report.failed);

    let mut findings = locate::in_users_files(graph, &request.trace, reports);
    findings.merge(own_findings);

    Ok(Built {
        output: Some(output),
        findings,
        failed,
    })
}

fn plugin_request(graph: &Graph, settings: &Settings, lent_files: Vec<LentFile>) -> PluginRequest {
    let configs = graph.wirings.iter().map(|wiring| wiring.config.clone());

    PluginRequest {
        settings: settings.clone(),
        configs: configs.collect(),
        trace: Trace::of(graph),
        lent_files,
    }
}

/// The objects that kustomize has printed, as the user gets them. Checking them may add to `reports`.
fn finish_output(
    graph: &Graph,
    request: &PluginRequest,
    stdout: Vec<u8>,
    reports: &mut Vec<RunReport>,
    overall: &Settings,
) -> Source {
    let mut printed = Input::of_manifests(vec![Source::new("", Provenance::Host, stdout)]);

    let text = if graph.is_wired() {
        reports.extend(output_checks::check(
            graph, request, reports, &printed, overall,
        ));
        printed.sources.remove(0).text
    } else {
        // rayform has run last, so it has checked just these objects.
        auto_wiring::hide_in(&printed)
    };

    let name = files::relative_name(&graph.root);
    Source::new(name, Provenance::Built, text.into_bytes())
}

/// The findings on the kustomization files themselves: those of the scan, and these warnings.
fn kustomization_findings(graph: &Graph, warnings: Vec<Finding>, settings: &Settings) -> Findings {
    let warnings: Vec<Finding> = warnings
        .into_iter()
        .filter_map(|warning| traps::apply_severity(warning, &Node::NULL, settings))
        .collect();

    let mut findings = graph.findings.clone();
    findings.merge(warnings.into());
    findings
}
