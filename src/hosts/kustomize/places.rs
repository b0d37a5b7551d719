//! From what the plugin says about kustomize's objects, back to the user's files.

use std::collections::HashMap;
use std::path::Path;

use super::Graph;
use super::trace::Trace;
use crate::finding::{Finding, Findings};
use crate::hosts::files;
use crate::model::kuberay;
use crate::pipeline;
use crate::pipeline::input::{Input, Item, Provenance, Source};
use crate::yaml::{Node, Origin};

/// Joins the findings of the plugin's runs, each at the line of the resource or patch that has its field.
pub fn in_users_files(graph: &Graph, trace: &Trace, runs: Vec<Findings>) -> Findings {
    let mut findings = Findings::default();
    for mut run in runs {
        // A later run checks what earlier ones emitted again, and can only name the output's fields.
        let is_repeat = |later: &Finding, earlier: &Finding| {
            let is_on_output = later
                .resource
                .as_ref()
                .is_some_and(|resource| resource.group() == kuberay::GROUP);
            let is_same_place = later.file == earlier.file && later.subject() == earlier.subject();
            later.rule == earlier.rule
                && later.message == earlier.message
                && later.severity <= earlier.severity
                && (is_on_output || is_same_place)
        };
        run.shown.retain(|later| {
            !findings
                .shown
                .iter()
                .any(|earlier| is_repeat(later, earlier))
        });
        findings.merge(run);
    }
    if findings
        .shown
        .iter()
        .all(|finding| finding.position.is_some())
    {
        return findings;
    }
    let mut paths: Vec<&Path> = graph.files.keys().map(|path| path.as_path()).collect();
    paths.sort_by_key(|path| !graph.resources.contains(*path));
    let sources = paths.iter().map(|path| {
        Source::new(
            files::relative_name(path),
            Provenance::Stray,
            &graph.files[*path],
        )
    });
    let input = Input::of_manifests(sources.collect());
    let mut by_name: HashMap<(&str, &str), Vec<&Item>> = HashMap::new();
    input.items.iter().for_each(|item| {
        by_name
            .entry((&item.resource.kind, &item.resource.name))
            .or_default()
            .push(item)
    });

    let mut places = Vec::new();
    for (index, finding) in findings
        .shown
        .iter_mut()
        .enumerate()
        .filter(|(_, finding)| finding.position.is_none())
    {
        let Some(resource) = &finding.resource else {
            continue;
        };
        let origin = trace.file_of(resource, finding.earlier_names.first());
        finding.file = Some(origin.map_or_else(|| graph.root_file(), files::relative_name));

        let is_candidate = |item: &&Item| {
            let path = paths[item.at.source()];
            origin == Some(path) || !graph.resources.contains(path)
        };
        let mut names = trace.earlier_names(&resource.kind, &resource.name);
        names.extend(finding.earlier_names.iter().map(|name| name.as_str()));
        let mut namesakes: Vec<&Item> = names
            .into_iter()
            .filter_map(|name| by_name.get(&(resource.kind.as_str(), name)))
            .flatten()
            .copied()
            .collect();
        namesakes.sort_by_key(|item| item.at);
        places.extend(
            best_place(
                finding,
                namesakes.into_iter().filter(is_candidate),
                &input.sources,
            )
            .map(|(at, root)| (at, root, index)),
        );
    }
    places.sort_by_key(|(at, ..)| *at);
    let positions = pipeline::positions(
        &input.sources,
        &places
            .iter()
            .map(|(at, root, _)| (*at, Some(root)))
            .collect::<Vec<_>>(),
    );
    for ((at, _, index), position) in places.iter().zip(positions) {
        (findings.shown[*index].file, findings.shown[*index].position) =
            (Some(input.sources[at.source()].name.clone()), position);
    }
    findings
}

/// The document that has most of the field's path. A patch wins a tie only if it has the field itself.
fn best_place<'a>(
    finding: &Finding,
    candidates: impl Iterator<Item = &'a Item>,
    sources: &[Source],
) -> Option<(Origin, Node)> {
    let is_identity = finding.field.keys().next() != Some("spec");
    let scored = candidates.enumerate().map(|(order, item)| {
        let root = item.root(sources);
        let (depth, node) = finding.field.follow(&root);
        let wins_ties = depth == finding.field.0.len() && !is_identity;
        let same_namespace = finding
            .resource
            .as_ref()
            .is_some_and(|resource| resource.namespace == item.resource.namespace);
        (
            (
                depth,
                same_namespace && !item.resource.namespace.is_empty(),
                if wins_ties {
                    order as isize
                } else {
                    -(order as isize)
                },
            ),
            node.at,
            root.clone(),
        )
    });
    scored
        .max_by_key(|(score, ..)| *score)
        .map(|(_, at, root)| (at, root))
}
