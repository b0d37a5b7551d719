//! From what kustomize and the plugin say about the copy, back to the user's files.

use std::collections::HashMap;
use std::path::Path;

use super::Graph;
use super::build::COPY;
use crate::files;
use crate::finding::{Finding, Findings, printable};
use crate::input::{Input, Item, Provenance, Source};
use crate::pipeline;
use crate::yaml::{Node, Origin};

/// Joins the findings of the plugin's runs, each at the line of the resource or patch that has its field.
pub fn in_users_files(graph: &Graph, mut runs: Vec<Findings>) -> Findings {
    // The last run checks what earlier ones emitted again, and can only name the output's fields.
    let mut findings = runs.pop().unwrap_or_default();
    for earlier in runs {
        findings.shown.retain(|later| {
            !earlier.shown.iter().any(|finding| finding.rule == later.rule && finding.message == later.message)
        });
        findings.merge(earlier);
    }
    if findings.shown.is_empty() {
        return findings;
    }
    let mut paths: Vec<&Path> = graph.files.keys().map(|path| path.as_path()).collect();
    paths.sort_by_key(|path| !graph.resources.contains(*path));
    let sources =
        paths.iter().map(|path| Source::new(files::relative_name(path), Provenance::Stray, &graph.files[*path]));
    let input = Input::of_manifests(sources.collect());
    let mut by_name: HashMap<(&str, &str), Vec<&Item>> = HashMap::new();
    input
        .items
        .iter()
        .for_each(|item| by_name.entry((&item.resource.kind, &item.resource.name)).or_default().push(item));

    let mut places = Vec::new();
    for (index, finding) in findings.shown.iter_mut().enumerate().filter(|(_, finding)| finding.position.is_none()) {
        let origin = finding
            .file
            .as_deref()
            .and_then(|file| file.split_once(&format!("../{COPY}/")))
            .map(|(_, real)| Path::new("/").join(real));
        finding.file = origin.as_deref().map(files::relative_name).or(finding.file.take());
        let is_candidate = |item: &&Item| {
            let path = paths[item.at.source()];
            origin.as_deref() == Some(path) || !graph.resources.contains(path)
        };
        let Some(resource) = &finding.resource else { continue };
        let namesakes = finding
            .earlier_names
            .iter()
            .chain([&resource.name])
            .filter_map(|name| by_name.get(&(&resource.kind, name)))
            .flatten();
        places.extend(
            best_place(finding, namesakes.copied().filter(is_candidate), &input.sources)
                .map(|(at, root)| (at, root, index)),
        );
    }
    places.sort_by_key(|(at, ..)| *at);
    let positions =
        pipeline::positions(&input.sources, &places.iter().map(|(at, root, _)| (*at, Some(root))).collect::<Vec<_>>());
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
        let same_namespace =
            finding.resource.as_ref().is_some_and(|resource| resource.namespace == item.resource.namespace);
        (
            (
                depth,
                same_namespace && !item.resource.namespace.is_empty(),
                if wins_ties { order as isize } else { -(order as isize) },
            ),
            node.at,
            root.clone(),
        )
    });
    scored.max_by_key(|(score, ..)| *score).map(|(_, at, root)| (at, root))
}

/// What kustomize writes just before a value from a file.
const BEFORE_VALUES: [&str; 11] = [
    "{\"",
    "map[",
    "`",
    "file sources: ",
    "literal source",
    "patch: \"",
    "from [",
    "unknown anchor ",
    "for value ",
    "utf8 bytes",
    "valid key name",
];

/// kustomize's last message, with real paths and without the documents that it likes to quote, which may hold secrets.
pub fn explain_failure(stderr: &[u8], directory: &Path) -> String {
    let text = String::from_utf8_lossy(stderr)
        .replace(&directory.join(COPY).to_string_lossy().into_owned(), "")
        .replace(&format!("../{COPY}/"), "/");
    // A plugin's config is quoted over several lines, with the reason after it.
    let error = text
        .lines()
        .rfind(|line| line.starts_with("Error:") || line.starts_with("`: "))
        .or(text.lines().next())
        .unwrap_or("it gave no reason");
    // Each layer wraps the error of the one inside it.
    let inner = ["recursed accumulation of path", "couldn't make target for path"]
        .iter()
        .fold(error, |rest, wrapper| rest.rsplit(wrapper).next().unwrap_or(rest))
        .trim_start_matches("Error:")
        .trim_start_matches("`:")
        .trim();
    if inner.contains("wrong node kind") {
        return "a merge patch cannot turn a number or string into a map, or back; use a JSON patch with `op: replace`"
            .to_owned();
    }
    let quotes_a_value = BEFORE_VALUES.iter().filter_map(|sign| Some(inner.find(sign)? + sign.len())).min();
    match quotes_a_value {
        Some(start) => format!("{}...; run `kustomize build` for the rest", printable(&inner[..start])),
        None => printable(inner),
    }
}
