//! The check across the builds of a target: no two may bring the same name.

use std::collections::BTreeMap;

use super::holder::Holder;
use super::outcome::Outcome;
use super::task::Task;
use crate::finding::{Fault, Finding, printable};
use crate::pipeline;
use crate::pipeline::input::Provenance;
use crate::rules::claims::{self, Clash};
use crate::yaml::Node;

/// A holder, and the index of its build.
struct Placed<'a> {
    build: usize,
    holder: &'a Holder,
}

/// A clash, for the build that is blamed.
struct Blame {
    build: usize,
    object: Node,
    finding: Finding,
}

pub fn find_between<T>(tasks: &[Task<'_>], outcomes: &mut [Outcome<T>]) {
    // One target's Argo CD may deploy to other clusters too.
    let mut by_cluster: BTreeMap<(Option<usize>, &str), Vec<Placed<'_>>> = BTreeMap::new();
    for (build, (task, outcome)) in tasks.iter().zip(outcomes.iter()).enumerate() {
        let deployment = &task.build.deployment;
        let placed = outcome
            .holders
            .iter()
            .map(|holder| Placed { build, holder });
        by_cluster
            .entry((deployment.target, &deployment.options.cluster))
            .or_default()
            .extend(placed);
    }

    let mut blames = Vec::new();
    for placed in by_cluster.values() {
        blames.extend(find_among(placed, tasks, outcomes));
    }
    for Blame {
        build,
        object,
        finding,
    } in blames
    {
        outcomes[build].add_about(&object, finding, &tasks[build].settings);
    }
}

fn find_among<T>(placed: &[Placed<'_>], tasks: &[Task<'_>], outcomes: &[Outcome<T>]) -> Vec<Blame> {
    let describe = |index: usize| {
        let Placed { build, holder } = placed[index];
        let place = match tasks[build].build.name.as_str() {
            "" => &outcomes[build].sources[holder.source].name,
            name => name,
        };
        format!("{} in {}", holder.resource, printable(place))
    };
    let claims = placed.iter().map(|placed| placed.holder.claims.as_slice());

    let mut blames = Vec::new();
    for Clash {
        blamed,
        other,
        fault,
    } in claims::clashes(claims.enumerate(), describe)
    {
        let Placed { build, holder } = placed[blamed];
        // A build has found its own clashes.
        if build != placed[other].build {
            blames.push(Blame {
                build,
                object: holder.outline.clone(),
                finding: finding(fault, holder, &tasks[build], &outcomes[build]),
            });
        }
    }
    blames
}

fn finding<T>(fault: Fault, holder: &Holder, task: &Task<'_>, outcome: &Outcome<T>) -> Finding {
    let source = &outcome.sources[holder.source];
    // It is the kustomization that brings the object to this target.
    let file = match source.provenance {
        Provenance::Built => task.kustomization_file(),
        _ => source.name.clone(),
    };

    let mut position = None;
    if fault.at.source() == holder.source {
        position = pipeline::positions(&outcome.sources, &[(fault.at, None)])
            .pop()
            .flatten();
    }

    let help = fault.fix();
    Finding {
        severity: fault.severity,
        resource: Some(holder.resource.clone()),
        position,
        ..Finding::about_file(fault.rule, &file, fault.message).with_help(help)
    }
}
