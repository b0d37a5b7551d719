//! Checks what a wired kustomization prints, since later layers may have changed what rayform emitted.

use super::Graph;
use super::plugin::{Request, Run};
use super::steps::{Place, Step};
use super::traps::Renamed;
use crate::config::settings::Settings;
use crate::finding::{Finding, Findings, Resource};
use crate::hosts::krm;
use crate::pipeline;
use crate::pipeline::input::{Input, Item};
use crate::rules::input::{STALE_REFERENCE, UNEXPANDED};

/// The findings on the output, as further runs. `overall` judges the objects that no run has seen.
pub fn check(
    graph: &Graph,
    request: &Request,
    runs: &[Run],
    output: &Input,
    overall: &Settings,
) -> Vec<Run> {
    let unexpanded: Vec<Finding> = output
        .items
        .iter()
        .filter(|item| item.is_for_rayform())
        .map(unexpanded)
        .collect();
    if !unexpanded.is_empty() {
        return vec![Run::new(unexpanded.into(), overall)];
    }

    let mut checks = Vec::new();
    let has_stale = |run: &Run| {
        run.findings
            .shown
            .iter()
            .any(|finding| finding.rule == STALE_REFERENCE.id)
    };
    if !runs.iter().any(has_stale) {
        let place = Place {
            file: graph.root_file(),
            position: None,
        };
        let stale =
            Renamed::after_build(output, &request.trace).check_output(output, &place, overall);
        checks.push(Run::new(krm::kustomize::distinct(stale), overall));
    }
    if !runs_rayform_last(graph) {
        checks.extend(check_again(request, runs, output, overall));
    }
    checks
}

fn unexpanded(item: &Item) -> Finding {
    let message =
        "this does not pass through rayform, and would go to the cluster as it is".to_owned();
    Finding {
        resource: Some(item.resource.clone()),
        ..Finding::about_file(&UNEXPANDED, "", message)
    }
}

fn runs_rayform_last(graph: &Graph) -> bool {
    let root = &graph.layers[&graph.root];
    matches!(
        graph.steps[root.steps.clone()].last(),
        Some(Step::Expand { .. })
    )
}

/// Each object is judged by the configs of the runs that it went through.
fn check_again(request: &Request, runs: &[Run], output: &Input, overall: &Settings) -> Vec<Run> {
    let mut all_settings = vec![overall.clone()];
    for settings in runs.iter().map(|run| request.settings_of(run.wiring)) {
        if !all_settings
            .iter()
            .any(|known| known.repository == settings.repository)
        {
            all_settings.push(settings);
        }
    }

    let is_judged_by = |resource: &Resource, settings: &Settings| {
        let names = request.trace.earlier_names(&resource.kind, &resource.name);
        let has_seen = |run: &&Run| {
            run.objects
                .iter()
                .any(|seen| seen.kind == resource.kind && names.contains(seen.name.as_str()))
        };
        let mut judges = runs
            .iter()
            .filter(has_seen)
            .map(|run| request.settings_of(run.wiring).repository)
            .peekable();
        if judges.peek().is_none() {
            return settings.repository == overall.repository;
        }
        judges.any(|config| config == settings.repository)
    };

    let check = |settings: &Settings| {
        let mut findings: Findings = pipeline::run(output, settings, |_, _| ()).findings;
        findings.shown.retain(|finding| {
            finding
                .resource
                .as_ref()
                .is_none_or(|resource| is_judged_by(resource, settings))
        });
        Run::new(findings, settings)
    };
    all_settings.iter().map(check).collect()
}
