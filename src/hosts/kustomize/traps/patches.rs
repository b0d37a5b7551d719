//! Patches that run before the object that they are for exists, or after it is gone.

use std::collections::HashSet;

use super::subject::{Passage, Subject};
use crate::finding::{Finding, Resource};
use crate::hosts::kustomize::Graph;
use crate::hosts::kustomize::selector::{Identity, Selector};
use crate::hosts::kustomize::steps::{Patch, Step};
use crate::hosts::kustomize::trace::{Route, Trace};
use crate::rules::input::{MISSED_PATCH, UNUSED_PATCH};
use crate::template::OWN_GROUP;
use crate::yaml::Node;

pub fn missed(trace: &Trace, subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for passage in &subject.passages {
        too_early(subject, passage, &mut findings);
    }
    for passage in subject.passages.iter().chain(&subject.profile_passages) {
        too_late(trace, subject, passage, &mut findings);
    }
    findings
}

/// A patch that would select an output, and passes its template by.
fn too_early(subject: &Subject<'_>, passage: &Passage<'_>, findings: &mut Vec<Finding>) {
    let mut template = passage.at_start();

    for step in passage.before() {
        step.apply(&mut template);
        let Step::Patch(patch) = step else { continue };
        if patch.selects(&template) || is_among(patch, passage.after()) {
            continue;
        }

        let selected = subject.outputs.iter().find(|output| {
            let has_type = |target: &Selector| {
                target.selects_type(output["apiVersion"].text(), output["kind"].text())
            };
            patch.targets.iter().any(has_type)
                && patch.selects(&passage.output_as(output, &template))
        });
        if let Some(output) = selected {
            let message = format!(
                "this is aimed at {}, which comes from {} only after it has run",
                Resource::of(output),
                Resource::of(subject.template)
            );
            findings.push(patch.place.finding(&MISSED_PATCH, message));
        }
    }
}

/// A patch that would select the template or one of its profiles, and passes the outputs by.
fn too_late(
    trace: &Trace,
    subject: &Subject<'_>,
    passage: &Passage<'_>,
    findings: &mut Vec<Finding>,
) {
    if !passage.after().any(|step| matches!(step, Step::Patch(_))) {
        return;
    }
    let mut document = passage.at_arrival();
    let identity_of = |output: &Node| match subject.passages.first() {
        Some(own) => own.output_as(output, &own.at_arrival()),
        None => Identity::new(&Resource::of(output), &output["metadata"]),
    };
    let mut outputs: Vec<Identity> = subject.outputs.iter().map(identity_of).collect();

    for step in passage.after() {
        step.apply(&mut document);
        outputs.iter_mut().for_each(|output| step.apply(output));
        let Step::Patch(patch) = step else { continue };
        if !patch.selects(&document) || outputs.iter().any(|output| patch.selects(output)) {
            continue;
        }
        if is_among(patch, passage.before()) || may_be_for_another_object(trace, patch) {
            continue;
        }

        let message = format!(
            "this is aimed at {}, but runs after rayform has expanded {}",
            Resource::of(passage.document),
            Resource::of(subject.template)
        );
        findings.push(patch.place.finding(&MISSED_PATCH, message));
    }
}

/// A Component that two layers list has its effect in one of them.
fn is_among<'a>(patch: &Patch, mut steps: impl Iterator<Item = &'a Step>) -> bool {
    steps.any(|step| matches!(step, Step::Patch(other) if std::ptr::eq(other, patch)))
}

/// A target without a kind may mean a ServiceAccount or the like that shares the template's name or labels.
fn may_be_for_another_object(trace: &Trace, patch: &Patch) -> bool {
    if patch
        .targets
        .iter()
        .any(|target| target.asks_for_own_kind())
    {
        return false;
    }
    let others = trace
        .routes
        .iter()
        .filter(|route| route.resource.group() != OWN_GROUP);
    is_among(
        patch,
        patches_that_find(trace, others)
            .into_iter()
            .map(|step| &trace.steps[step]),
    )
}

/// The steps that are patches and select one of these routes' objects by kind and name.
fn patches_that_find<'a>(trace: &Trace, routes: impl Iterator<Item = &'a Route>) -> HashSet<usize> {
    let mut found = HashSet::new();
    for route in routes {
        let mut identity = trace.identity(route, 0);
        for &step in &route.steps {
            trace.steps[step].apply(&mut identity);
            if let Step::Patch(patch) = &trace.steps[step]
                && patch
                    .targets
                    .iter()
                    .any(|target| target.selects_by_name(&identity))
            {
                found.insert(step);
            }
        }
    }
    found
}

/// The patches for templates or profiles that find none. A Component's may well be for its other users.
pub fn unused(graph: &Graph, trace: &Trace) -> Vec<Finding> {
    let used = patches_that_find(
        trace,
        trace
            .routes
            .iter()
            .filter(|route| route.resource.group() == OWN_GROUP),
    );
    let is_for_own_kinds =
        |target: &Selector| target.asks_for_own_kind() && !target.asks_for_ray_kind();

    let mut findings = Vec::new();
    for step in graph
        .layers
        .values()
        .filter(|layer| !layer.is_component())
        .flat_map(|layer| layer.steps.clone())
    {
        let Step::Patch(patch) = &trace.steps[step] else {
            continue;
        };
        if patch.targets.iter().all(is_for_own_kinds) && !used.contains(&step) {
            let message = "this selects no template or profile of its kustomization".to_owned();
            findings.push(patch.place.finding(&UNUSED_PATCH, message));
        }
    }
    findings
}
