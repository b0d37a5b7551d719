//! Why kustomize failed, in words of our own.
//!
//! kustomize quotes whole documents and values in its messages, and these may be secrets. So none of
//! its text is passed on. A message is only recognized, and what is shown beside the explanation is a
//! file or top-level field of a kustomization, a line number, or an object's kind and name.

use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::copy::PrivateCopy;
use super::{Graph, fields};
use crate::finding::{code, did_you_mean};
use crate::hosts::files;
use crate::model::kuberay::Kind;
use crate::template::TEMPLATE;

/// A phrase of kustomize's, and what it means. The first that occurs wins.
const CAUSES: &[(&str, &str)] = &[
    (
        "cycle detected",
        "the kustomizations include each other in a cycle",
    ),
    (
        "must specify --enable-helm",
        "it has `helmCharts`, and rayform does not run helm",
    ),
    (
        "wrong node kind",
        "a merge patch cannot turn a number or string into a map, or back; use a JSON patch with `op: replace`",
    ),
    (
        "no matches for Id",
        "a merge patch names an object that does not exist when the patch runs",
    ),
    (
        "multiple matches for Id",
        "a merge patch matches several objects; give it a `target`",
    ),
    ("must specify a target", "a JSON patch has no `target`"),
    (
        "must specify one of patch and path",
        "a patch has neither `patch` nor `path`",
    ),
    (
        "patch and path can't be set",
        "a patch has both `patch` and `path`",
    ),
    (
        "unable to parse SM or JSON patch",
        "a patch is neither a list of JSON operations nor an object with `apiVersion`, `kind` and a name",
    ),
    (
        "Multiple Strategic-Merge Patches",
        "a patch with a `target` holds several objects",
    ),
    ("test failed", "a `test` operation of a JSON patch failed"),
    (
        "operation does not apply",
        "a JSON patch names a path that its target does not have",
    ),
    (
        "Unable to remove nonexistent key",
        "a JSON patch removes a field that its target does not have",
    ),
    (
        "nothing selected by",
        "the `source` of a replacement selects nothing",
    ),
    (
        "multiple matches for selector",
        "the `source` of a replacement selects several objects",
    ),
    (
        "is missing for replacement source",
        "the `source` of a replacement lacks its `fieldPath`",
    ),
    (
        "in replacement target",
        "a target of a replacement lacks one of its `fieldPaths`",
    ),
    (
        "is out of bounds for value",
        "the `options.index` of a replacement is past the end of the value",
    ),
    (
        "already registered id",
        "two objects have the same kind, namespace and name",
    ),
    (
        "generated duplicate resource",
        "two objects have the same kind, namespace and name",
    ),
    (
        "namespace transformation produces ID conflict",
        "`namespace` gives two objects the same kind, namespace and name",
    ),
    (
        "behavior must be merge or replace",
        "a generator has the name of another object; give it `behavior: merge` or `replace`",
    ),
    (
        "cannot merge or replace",
        "a generator has `behavior: merge` or `replace`, but no object of its name exists",
    ),
    ("illegally repeats the key", "a generator has one key twice"),
    (
        "invalid literal source",
        "a generator's literal is not `key=value`",
    ),
    (
        "multiple possible referrals",
        "a reference fits several renamed objects",
    ),
    (
        "validator shouldn't modify",
        "a plugin under `validators` changes objects; list rayform under `transformers`",
    ),
    (
        "does not match a config with the following GVK",
        "an entry of `replicas` matches no workload; patch a template's `replicas` instead",
    ),
    (
        "expected kind != 'Component'",
        "a Component is listed under `resources`",
    ),
    (
        "expected kind 'Component'",
        "an entry of `components` is not a Component",
    ),
    (
        "conflicting fieldspecs",
        "two `configurations` disagree on `create` for one field",
    ),
    (
        "is not in or below",
        "a file lies outside the directory of the kustomization that names it",
    ),
    ("kustomization.yaml is empty", "a kustomization is empty"),
    (
        "unknown field",
        "a kustomization or config has an unknown field",
    ),
    (
        "cannot unmarshal",
        "a field of a kustomization or config has the wrong type",
    ),
    ("already defined", "a key stands twice in one map"),
    ("MalformedYAMLError", "a file is not valid YAML"),
    ("missing metadata.name", "an object has no name"),
    ("missing kind", "an object has no kind"),
    (
        "missing Resource metadata",
        "a file holds something other than Kubernetes objects",
    ),
    (
        "no such file or directory",
        "a file that a kustomization names does not exist",
    ),
    ("yaml: ", "a file or patch is not valid YAML"),
];

/// What kustomize writes just before an object's id, such as `RayCluster.v1.ray.io/train.[noNs]`.
const OBJECT: &str = r"(?:matches for Id|already registered id:) ([A-Z][A-Za-z0-9]*)\.[\w.\[\]-]+/([a-z0-9][a-z0-9.-]*)\.(?:\[noNs\]|[a-z0-9-]+)";

pub fn explain(stderr: &str, graph: &Graph, copy: &PrivateCopy) -> String {
    // Warnings about deprecated fields come first.
    let error = stderr
        .split_once("Error: ")
        .map_or(stderr, |(_, error)| error);
    let cause = CAUSES
        .iter()
        .find(|(phrase, _)| error.contains(phrase))
        .map(|(_, cause)| *cause);
    let mut text = cause
        .unwrap_or("its message is not shown, as it may quote a secret")
        .to_owned();

    if let [kind, name] = &captures(OBJECT, error)[..] {
        text += &format!(": {kind} {name}");
        if error.contains("no matches") && (Kind::parse(kind).is_some() || *kind == TEMPLATE) {
            text += "; a template exists until rayform runs, and what it emits only afterwards";
        }
    }
    if let [field] = &captures(r#"unknown field \\*"(\w+)"#, error)[..] {
        // Further down, a key may be a generator's literal that has slipped.
        if let Some(layer) = graph
            .layers
            .values()
            .find(|layer| layer.root.entry(field).is_some())
        {
            text += &format!(": {} in {}", code(field), files::relative_name(&layer.file));
        }
        text += &did_you_mean(field, fields::names());
    }
    if let Some(file) = missing_file(error, copy) {
        text += &format!(": {file}");
    }

    if let Some(file) = last_file(error, graph, copy) {
        let line = captures(r"yaml: line (\d{1,6}):", error)
            .pop()
            .map(|line| format!(", near line {line}"));
        text += &format!(" (in {file}{})", line.unwrap_or_default());
    }
    text
}

fn captures<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
    let found = Regex::new(pattern)
        .ok()
        .and_then(|regex| regex.captures(text));
    found
        .iter()
        .flat_map(|groups| groups.iter().skip(1).flatten())
        .map(|group| group.as_str())
        .collect()
}

/// A missing file, if its name is plainly one. A generator's `files` may hold a literal by mistake.
fn missing_file(error: &str, copy: &PrivateCopy) -> Option<String> {
    let path = captures(
        r"lstat (/[\w./-]+\.(?:ya?ml|json|env|py|txt)): no such file",
        error,
    )
    .pop()?;
    let real = Path::new(path)
        .strip_prefix(copy.path_of(Path::new("/")))
        .ok()?;
    Some(files::relative_name(&Path::new("/").join(real)))
}

/// The file that kustomize was reading in the innermost layer that it names, or else that layer's kustomization.
fn last_file(error: &str, graph: &Graph, copy: &PrivateCopy) -> Option<String> {
    let named = graph.layers.keys().filter_map(|directory| {
        let offset = error.rfind(&format!("path '{}'", copy.path_of(directory).display()))?;
        Some((offset, directory))
    });
    let (offset, directory) = named.max().unwrap_or((0, &graph.root));

    let is_named = |file: &&PathBuf| {
        let Ok(entry) = file.strip_prefix(directory) else {
            return false;
        };
        let entry = entry.display();
        [
            format!("'{entry}'"),
            format!("'./{entry}'"),
            format!("\"{entry}\""),
        ]
        .iter()
        .any(|quoted| error[offset..].contains(quoted))
    };
    match graph.files.keys().find(is_named) {
        Some(file) => Some(files::relative_name(file)),
        None if *directory != graph.root => {
            Some(files::relative_name(&graph.layers[directory].file))
        }
        None => None,
    }
}
