//! From what the plugin says about kustomize's objects, back to the user's files.
//!
//! kustomize rewrites what it sends to a plugin, so a finding comes with an object and a field, but no line.

use std::collections::HashMap;
use std::path::Path;

use crate::finding::{Finding, Findings, Resource};
use crate::hosts::files;
use crate::hosts::kustomize::graph::Graph;
use crate::hosts::kustomize::plugin::exchange::RunReport;
use crate::hosts::kustomize::trace::Trace;
use crate::model::kuberay;
use crate::pipeline;
use crate::pipeline::input::{Input, Item, Provenance, Source};
use crate::yaml::Reached;
use crate::yaml::{Node, Origin};

/// Joins the findings of the plugin's runs, each at the line of the resource or patch that has its field.
pub fn in_users_files(graph: &Graph, trace: &Trace, reports: Vec<RunReport>) -> Findings {
    let mut findings = join(reports);
    if findings
        .shown
        .iter()
        .any(|finding| finding.position.is_none())
    {
        locate(&mut findings.shown, graph, trace);
    }
    findings
}

fn join(reports: Vec<RunReport>) -> Findings {
    let mut joined = Findings::default();
    for RunReport { mut findings, .. } in reports {
        findings
            .shown
            .retain(|later| !joined.shown.iter().any(|earlier| repeats(later, earlier)));
        joined.merge(findings);
    }
    joined
}

fn repeats(later: &Finding, earlier: &Finding) -> bool {
    let says_nothing_new = later.rule == earlier.rule
        && later.message == earlier.message
        && later.severity <= earlier.severity;
    if !says_nothing_new {
        return false;
    }

    // A later run checks what earlier ones emitted again, and can only name the output's fields.
    let is_on_output = later
        .resource
        .as_ref()
        .is_some_and(|resource| resource.group() == kuberay::GROUP);
    is_on_output || (later.file == earlier.file && later.subject() == earlier.subject())
}

/// A node in the user's files.
struct WrittenField {
    at: Origin,
    document: Node,
}

/// Gives each finding that has no position the file of its object, and a line where one is found.
fn locate(findings: &mut [Finding], graph: &Graph, trace: &Trace) {
    // Resources before patches, as kustomize applies them.
    let mut paths: Vec<&Path> = graph.files.keys().map(|path| path.as_path()).collect();
    paths.sort_by_key(|&path| !graph.resource_files.contains(path));

    let sources = paths.iter().map(|&path| {
        Source::new(
            files::relative_name(path),
            Provenance::Stray,
            &graph.files[path],
        )
    });
    let input = Input::of_manifests(sources.collect());
    let index = DocumentIndex::new(&input);

    let mut located = Vec::new();
    for finding in findings {
        if finding.position.is_some() {
            continue;
        }
        let Some(resource) = &finding.resource else {
            continue;
        };

        let own_file = trace.file_of(resource, finding.earlier_names.first());
        finding.file = Some(match own_file {
            Some(file) => files::relative_name(file),
            None => graph.root_file_name(),
        });

        // In another resource file, a namesake is another object. Anywhere else it is a patch.
        let mut candidates = index.namesakes(resource, finding, trace);
        candidates.retain(|item| {
            let path = paths[item.at.source()];
            own_file == Some(path) || !graph.resource_files.contains(path)
        });

        if let Some(field) = best_match(resource, finding, &candidates, &input.sources) {
            located.push(Located { finding, field });
        }
    }
    set_positions(located, &input.sources);
}

/// The documents of the user's files, by kind and name.
struct DocumentIndex<'a> {
    items: HashMap<(&'a str, &'a str), Vec<&'a Item>>,
}

impl<'a> DocumentIndex<'a> {
    fn new(input: &'a Input) -> DocumentIndex<'a> {
        let mut items: HashMap<(&str, &str), Vec<&Item>> = HashMap::new();
        for item in &input.items {
            let Resource { kind, name, .. } = &item.resource;
            items.entry((kind, name)).or_default().push(item);
        }
        DocumentIndex { items }
    }

    /// The documents with a name that the finding's object has had, in the order of the input.
    fn namesakes(&self, resource: &Resource, finding: &Finding, trace: &Trace) -> Vec<&'a Item> {
        let mut names = trace.earlier_names(&resource.kind, &resource.name);
        names.extend(finding.earlier_names.iter().map(|name| name.as_str()));

        let mut namesakes: Vec<&Item> = Vec::new();
        for name in names {
            if let Some(items) = self.items.get(&(resource.kind.as_str(), name)) {
                namesakes.extend(items);
            }
        }
        namesakes.sort_by_key(|item| item.at);
        namesakes
    }
}

/// How well a document fits a finding. The fields are compared in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// How many steps of the field's path it has.
    depth: usize,
    names_same_namespace: bool,
    tie_break: isize,
}

/// The field in the document that has most of its path.
fn best_match(
    resource: &Resource,
    finding: &Finding,
    candidates: &[&Item],
    sources: &[Source],
) -> Option<WrittenField> {
    // Outside `spec`, a patch may have a field only to name its target.
    let is_in_spec = finding.field.keys().next() == Some("spec");

    let matches = candidates.iter().zip(0..).map(|(item, order): (_, isize)| {
        let document = item.root(sources);
        let Reached { depth, node } = finding.field.follow(&document);
        let at = node.at;

        // Of those that set the field itself, the last patch counts. Otherwise the resource does.
        let sets_field = is_in_spec && depth == finding.field.0.len();
        let namespace = &item.resource.namespace;
        let fit = Fit {
            depth,
            names_same_namespace: !namespace.is_empty() && *namespace == resource.namespace,
            tie_break: if sets_field { order } else { -order },
        };
        (fit, WrittenField { at, document })
    });

    let (_, field) = matches.max_by(|(one, _), (other, _)| one.cmp(other))?;
    Some(field)
}

struct Located<'a> {
    finding: &'a mut Finding,
    field: WrittenField,
}

fn set_positions(mut located: Vec<Located<'_>>, sources: &[Source]) {
    // In this order, lines are counted in one pass over each file.
    located.sort_by_key(|located| located.field.at);

    let wanted: Vec<_> = located
        .iter()
        .map(|Located { field, .. }| (field.at, Some(&field.document)))
        .collect();
    let positions = pipeline::positions(sources, &wanted);

    for (Located { finding, field }, position) in located.into_iter().zip(positions) {
        finding.file = Some(sources[field.at.source()].name.clone());
        finding.position = position;
    }
}
