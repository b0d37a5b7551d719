//! Builds one kustomization, and gathers what is wrong with it.

use anyhow::Result;

use super::copy::PrivateCopy;
use super::plugin::Request;
use super::trace::Trace;
use super::wiring::Wiring;
use super::{Graph, failure, output, places, traps, wrap};
use crate::config::settings::{Config, Settings};
use crate::finding::{Finding, Findings, Severity};
use crate::hosts::files;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::rules::input::KUSTOMIZE;
use crate::yaml::Node;

/// The result of a build.
pub struct Built {
    /// The objects, unless kustomize failed.
    pub output: Option<Source>,
    /// The findings, placed in the user's files.
    pub findings: Findings,
    /// Whether they fail the run, under the kustomization's own config.
    pub failed: bool,
}

/// Builds a kustomization. The profiles in `lent_files` are visible to its templates.
pub fn build(
    graph: &Graph,
    settings: &Settings,
    lent_files: Vec<(String, String)>,
) -> Result<Built> {
    if graph.findings.reach(Severity::Error) {
        return Ok(Built {
            output: None,
            findings: graph.findings.clone(),
            failed: true,
        });
    }
    let request = Request {
        settings: settings.clone(),
        configs: graph
            .wirings
            .iter()
            .map(|wiring| wiring.config.clone())
            .collect(),
        trace: Trace::of(graph),
        lent_files,
    };

    let copy = PrivateCopy::new(graph, &request)?;
    let kustomize = copy.run_kustomize(&graph.root)?;
    let mut runs = copy.runs()?;
    let is_built = kustomize.status.success() && !runs.is_empty();

    // Findings that belong to no single run are weighed by the outermost config that says anything.
    let outermost = request
        .configs
        .iter()
        .rposition(|config| *config != Config::default());
    let overall = request.settings_of(outermost);
    let mut warnings: Vec<Finding> = graph.wirings.iter().filter_map(Wiring::warning).collect();

    let name = files::relative_name(&graph.root);
    let mut text = None;
    if is_built {
        let printed =
            Input::of_manifests(vec![Source::new("", Provenance::Host, kustomize.stdout)]);
        warnings.extend(traps::unused_patches(graph, &request.trace));
        if graph.is_wired() {
            runs.extend(output::check(graph, &request, &runs, &printed, &overall));
            text = printed.sources.into_iter().next().map(|source| source.text);
        } else {
            text = Some(wrap::unwrap(&printed));
        }
    }

    let mut own = graph.findings.clone();
    own.merge(
        warnings
            .into_iter()
            .filter_map(|warning| traps::weigh(warning, &Node::NULL, &overall))
            .collect::<Vec<_>>()
            .into(),
    );
    let failed = !is_built || own.reach(overall.threshold()) || runs.iter().any(|run| run.failed);

    let mut findings = places::in_users_files(
        graph,
        &request.trace,
        runs.into_iter().map(|run| run.findings).collect(),
    );
    // A template that cannot be expanded emits nothing, and kustomize then stumbles over the gap.
    if !is_built && !findings.leave_gaps() {
        let reason = failure::explain(&String::from_utf8_lossy(&kustomize.stderr), graph, &copy);
        let message = format!("kustomize failed ({}): {reason}", kustomize.status);
        findings
            .shown
            .push(Finding::about_file(&KUSTOMIZE, &graph.root_file(), message));
    }
    findings.merge(own);

    let output = text.map(|text| Source::new(name, Provenance::Built, text.into_bytes()));
    Ok(Built {
        output,
        findings,
        failed,
    })
}
