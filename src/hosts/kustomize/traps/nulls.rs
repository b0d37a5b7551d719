//! Nulls that are meant for rayform and never get there.
//!
//! To rayform, a null removes a key from all lower layers. A merge patch uses it up on the template
//! alone, and also drops a template's own keys that have nothing after the colon.

use std::collections::BTreeMap;

use super::Traps;
use super::subject::{Passage, Subject};
use crate::finding::{Faults, Finding, Resource, printable};
use crate::hosts::files;
use crate::hosts::kustomize::steps::{self, Edit, Keys, Place, Step};
use crate::model::kubernetes::Objects;
use crate::rules::input::SWALLOWED_NULL;
use crate::template::Library;
use crate::template::expand;
use crate::yaml::{self, Node, visit};

/// The maps whose entries are things of their own. Deleting one says that it should be gone, while
/// deleting a setting such as `replicas` can as well ask for the inherited value.
const COLLECTIONS: [&str; 6] = [
    "workers",
    "env",
    "volumes",
    "nodeSelector",
    "podLabels",
    "podAnnotations",
];

/// Where a null was written.
enum Null<'a> {
    InDocument,
    InPatch(&'a Place),
}

pub fn swallowed(traps: &Traps, subject: &Subject<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for passage in subject.passages.iter().chain(&subject.profile_passages) {
        for (keys, null) in nulls_of(passage) {
            if is_data(&keys) {
                continue;
            }
            let Some(intended) = with_null(passage.document, &keys) else {
                continue;
            };
            if changes_outputs(traps, subject, &intended) {
                findings.push(explain(passage, &keys, &null));
            }
        }
    }
    findings
}

/// The nulls of a template or profile and of its merge patches that no later patch has overruled.
fn nulls_of<'a>(passage: &Passage<'a>) -> BTreeMap<Keys, Null<'a>> {
    let mut nulls = BTreeMap::new();
    let Some(spec) = &passage.route.spec else {
        return nulls;
    };

    // The fields that the document has at the step in question.
    let mut stated: Vec<Keys> = Vec::new();
    visit(
        &steps::first_document(spec.as_bytes()),
        &mut |path, node| {
            if path
                .0
                .iter()
                .any(|step| !matches!(step, yaml::Step::Key(_)))
            {
                return;
            }
            let keys = std::iter::once("spec")
                .chain(path.keys())
                .map(str::to_owned)
                .collect();
            if node.is_null() {
                nulls.insert(keys, Null::InDocument);
            } else {
                stated.push(keys);
            }
        },
    );

    let mut identity = passage.at_start();
    for step in passage.before() {
        step.apply(&mut identity);
        let Step::Patch(patch) = step else { continue };
        if !patch.selects(&identity) {
            continue;
        }

        for edit in &patch.edits {
            let (Edit::Merge(keys) | Edit::Overwrite(keys) | Edit::Delete(keys)) = edit;
            let drops_below = !matches!(edit, Edit::Merge(_));
            nulls.retain(|null, _| {
                !(keys.starts_with(null) || (drops_below && null.starts_with(keys)))
            });
            if !matches!(edit, Edit::Delete(_)) {
                stated.push(keys.clone());
                continue;
            }

            let was_stated = stated.iter().any(|field| field.starts_with(keys));
            let is_entry = keys
                .iter()
                .nth_back(1)
                .is_some_and(|parent| COLLECTIONS.contains(&parent.as_str()));
            if is_entry || !was_stated {
                nulls.insert(keys.clone(), Null::InPatch(&patch.place));
            }
            stated.retain(|field| !field.starts_with(keys));
        }
    }
    nulls
}

/// Inside `runtimeEnv` and `serve.config`, nothing is inherited, and a null would be passed on as a value.
fn is_data(keys: &[String]) -> bool {
    match keys {
        [_, jobs, _, field, _, ..] if jobs == "jobs" && field == "runtimeEnv" => true,
        [_, serve, field, _, ..] => serve == "serve" && field == "config",
        _ => false,
    }
}

/// The document with a null put back, or `None` if it has not been lost.
fn with_null(document: &Node, keys: &[String]) -> Option<Node> {
    let (last, parents) = keys.split_last()?;
    let parent = parents
        .iter()
        .fold(document, |node, key| &node[key.as_str()]);
    // In `{key: }`, kustomize reads an empty string.
    if !parent.is_map()
        || parent
            .entry(last)
            .is_some_and(|value| value.as_str() != Some(""))
    {
        return None;
    }

    let mut restored = document.clone();
    let field = keys
        .iter()
        .fold(&mut restored, |node, key| node.child_mut(key));
    field.value = yaml::Value::Null;
    Some(restored)
}

/// Whether the template would emit something else with `intended` in place of itself or of one of its profiles.
fn changes_outputs(traps: &Traps, subject: &Subject<'_>, intended: &Node) -> bool {
    let swap = |document: &Node| {
        if document.at == intended.at {
            intended.clone()
        } else {
            document.clone()
        }
    };
    let context = expand::Context {
        profiles: Library::new(traps.profiles.iter().map(swap), &traps.namespace),
        config_maps: Library::new(traps.config_maps.clone(), &traps.namespace),
        others: Objects::new(traps.claims.clone(), &traps.namespace),
    };

    let mut faults = Faults::default();
    let outputs = expand::expand(&swap(subject.template), &context, &mut faults);
    !faults.has_mandatory() && outputs != subject.outputs
}

fn explain(passage: &Passage<'_>, keys: &[String], null: &Null<'_>) -> Finding {
    let resource = Resource::of(passage.document);
    let path = yaml::Path(
        keys.iter()
            .map(|key| yaml::Step::Key(key.as_str().into()))
            .collect(),
    );
    let field = printable(&path.to_string());

    let Null::InPatch(place) = null else {
        let message = format!(
            "kustomize does not keep the empty value of `{field}` in {resource}, so the inherited one stays; write out `null`"
        );
        let place = Place {
            file: files::relative_name(&passage.route.file),
            position: None,
        };
        return place.finding(&SWALLOWED_NULL, message);
    };

    let pointer: String = keys
        .iter()
        .map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1")))
        .collect();
    let message = format!(
        "this merge patch cannot remove `{field}`, which {resource} inherits; \
         follow it with a JSON patch that has `target: {{kind: {}, name: {}}}` and `- {{op: add, path: {}, value: null}}`",
        printable(&resource.kind),
        printable(&passage.route.resource.name),
        printable(&pointer)
    );
    place.finding(&SWALLOWED_NULL, message)
}
