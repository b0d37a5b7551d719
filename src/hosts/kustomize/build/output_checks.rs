//! Checks what a wired kustomization prints, since later layers may have changed what rayform emitted.

use crate::config::settings::Settings;
use crate::finding::{Finding, Resource};
use crate::hosts::inspection;
use crate::hosts::kustomize::graph::Graph;
use crate::hosts::kustomize::place::Place;
use crate::hosts::kustomize::plugin::exchange::{Lending, PluginRequest, RunReport, STREAM};
use crate::hosts::kustomize::steps::Step;
use crate::hosts::kustomize::traps::RenamedObjects;
use crate::pipeline;
use crate::pipeline::input::{Input, Item, Provenance, Source};
use crate::rules::input::{STALE_REFERENCE, UNEXPANDED};

/// The findings on the output, as further reports. `overall` judges the objects that no run has seen.
pub fn check(
    graph: &Graph,
    request: &PluginRequest,
    runs: &[RunReport],
    output: &Input,
    overall: &Settings,
) -> Vec<RunReport> {
    let unexpanded: Vec<Finding> = output
        .items
        .iter()
        .filter(|item| item.is_for_rayform())
        .map(unexpanded_finding)
        .collect();
    if !unexpanded.is_empty() {
        return vec![RunReport::new(unexpanded.into(), overall)];
    }

    let mut reports = Vec::new();

    // A run names the template's own field, which says more than the output can.
    if !runs.iter().any(has_stale_reference) {
        let root_file = Place::whole_file(graph.root_file_name());
        let renamed = RenamedObjects::after_build(output, &request.trace);
        let stale = renamed.check_output(output, &root_file, overall);
        reports.push(RunReport::new(inspection::distinct(stale), overall));
    }

    if !runs_rayform_last(graph) {
        let recheck = Recheck {
            request,
            runs,
            overall,
        };
        let with_context;
        let mut input = output;
        if request.lending == Lending::Context {
            let printed = output.sources[STREAM].text.as_bytes();
            with_context = request.input_of(Source::new("", Provenance::Host, printed));
            input = &with_context;
        }

        for settings in recheck.distinct_settings() {
            reports.push(recheck.check_under(&settings, input));
        }
    }
    reports
}

fn unexpanded_finding(item: &Item) -> Finding {
    let message = "this does not pass through rayform, and would go to the cluster as it is";
    Finding {
        resource: Some(item.resource.clone()),
        ..Finding::about_file(&UNEXPANDED, "", message.to_owned())
    }
}

fn has_stale_reference(run: &RunReport) -> bool {
    let findings = &run.findings.shown;
    findings
        .iter()
        .any(|finding| finding.rule == STALE_REFERENCE.id)
}

fn runs_rayform_last(graph: &Graph) -> bool {
    let root_steps = &graph.steps[graph.root_layer().steps.clone()];
    matches!(root_steps.last(), Some(Step::Expand { .. }))
}

/// Runs the rules on the output. Each object is judged by the configs of the runs that it went through.
struct Recheck<'a> {
    request: &'a PluginRequest,
    runs: &'a [RunReport],
    overall: &'a Settings,
}

impl Recheck<'_> {
    fn distinct_settings(&self) -> Vec<Settings> {
        let mut distinct = vec![self.overall.clone()];
        for run in self.runs {
            let settings = self.request.settings_of(run.wiring);
            if !distinct.iter().any(|known| known.own == settings.own) {
                distinct.push(settings);
            }
        }
        distinct
    }

    fn check_under(&self, settings: &Settings, output: &Input) -> RunReport {
        let outcome = pipeline::run(output, settings, |_, _| ());
        let mut findings = outcome.findings;
        findings.shown.retain(|finding| match &finding.resource {
            Some(resource) => self.applies_to(resource, settings),
            None => true,
        });

        let mut report = RunReport::new(findings, settings);
        let is_judged =
            |item: &Item| item.is_checked() && self.applies_to(&item.resource, settings);
        if output
            .items
            .iter()
            .filter(|item| !item.is_for_rayform())
            .any(is_judged)
        {
            report.releases = outcome.coverage.releases;
        }
        report
    }

    fn applies_to(&self, resource: &Resource, settings: &Settings) -> bool {
        // A run has seen the object before later layers renamed it.
        let names = self
            .request
            .trace
            .earlier_names(&resource.kind, &resource.name);
        let is_same_object =
            |seen: &Resource| seen.kind == resource.kind && names.contains(seen.name.as_str());

        let own_runs: Vec<&RunReport> = self
            .runs
            .iter()
            .filter(|run| run.ray_objects.iter().any(is_same_object))
            .collect();
        if own_runs.is_empty() {
            return settings.own == self.overall.own;
        }

        own_runs
            .iter()
            .any(|run| self.request.settings_of(run.wiring).own == settings.own)
    }
}
