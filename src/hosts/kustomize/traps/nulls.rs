//! Nulls that are meant for rayform and never get there.
//!
//! To rayform, a null removes a key from all lower layers. A merge patch uses it up on the template
//! alone, and also drops a template's own keys that have nothing after the colon.

use std::collections::BTreeMap;

use super::expansion::Expansion;
use super::split_route::SplitRoute;
use crate::finding::{Faults, Finding, Resource, printable};
use crate::hosts::files;
use crate::hosts::kustomize::documents;
use crate::hosts::kustomize::place::Place;
use crate::hosts::kustomize::steps::{Edit, Keys, Step};
use crate::hosts::kustomize::trace::Trace;
use crate::model::kubernetes::{Objects, devices};
use crate::pipeline::input::Input;
use crate::rules::input::SWALLOWED_NULL;
use crate::template::{self, Library, expand};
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

/// A null counts as swallowed if putting it back changes what the template emits.
pub fn find_swallowed(expansion: &Expansion<'_>, inputs: &ExpansionInputs) -> Vec<Finding> {
    let mut findings = Vec::new();
    for route in expansion.all_routes() {
        for (keys, written) in intended_nulls(route) {
            if is_plain_data(&keys) {
                continue;
            }
            let Some(intended) = with_null_restored(route.document, &keys) else {
                continue;
            };
            if !inputs.changes_outputs(expansion, &intended) {
                continue;
            }

            findings.push(match written {
                WrittenIn::Document => dropped_value_finding(route, &keys),
                WrittenIn::Patch(place) => merge_patch_finding(route, &keys, place),
            });
        }
    }
    findings
}

/// What it takes to expand a template a second time.
pub struct ExpansionInputs {
    pub profiles: Vec<Node>,
    config_maps: Vec<Node>,
    device_claims: Vec<Node>,
    namespace: String,
}

impl ExpansionInputs {
    pub fn new(input: &Input, trace: &Trace, namespace: &str) -> ExpansionInputs {
        let mut inputs = ExpansionInputs {
            profiles: Vec::new(),
            config_maps: Vec::new(),
            device_claims: Vec::new(),
            namespace: namespace.to_owned(),
        };

        // ConfigMaps can be large, and without a null nothing is expanded again.
        let may_expand_again = trace
            .routes
            .iter()
            .any(|route| route.written_spec.is_some());

        for item in &input.items {
            if item.resource.kind == template::PROFILE {
                inputs.profiles.push(item.root(&input.sources));
            } else if may_expand_again && item.resource.kind == "ConfigMap" {
                inputs.config_maps.push(item.root(&input.sources));
            } else if may_expand_again && item.resource.group() == devices::GROUP {
                inputs.device_claims.push(item.root(&input.sources));
            }
        }
        inputs
    }

    /// Whether the template would emit something else with `intended` in place of itself or of one of its profiles.
    fn changes_outputs(&self, expansion: &Expansion<'_>, intended: &Node) -> bool {
        let as_intended = |document: &Node| {
            if document.at == intended.at {
                intended.clone()
            } else {
                document.clone()
            }
        };
        let context = expand::Context {
            profiles: Library::new(self.profiles.iter().map(as_intended), &self.namespace),
            config_maps: Library::new(self.config_maps.clone(), &self.namespace),
            others: Objects::new(self.device_claims.clone(), &self.namespace),
        };

        let mut faults = Faults::default();
        let outputs = expand::expand(&as_intended(expansion.template), &context, &mut faults);
        !faults.has_mandatory() && outputs != expansion.outputs
    }
}

/// Where a null was written.
enum WrittenIn<'a> {
    Document,
    Patch(&'a Place),
}

/// The nulls of a template or profile and of its merge patches that no later patch has overruled.
fn intended_nulls<'a>(route: &SplitRoute<'a>) -> BTreeMap<Keys, WrittenIn<'a>> {
    let Some(spec) = &route.whole.written_spec else {
        return BTreeMap::new();
    };
    let mut fields = SpecFields::as_written(&documents::first_in(spec.as_bytes()));

    let mut identity = route.identity_at_start();
    for step in route.steps_before() {
        step.apply(&mut identity);

        if let Step::Patch(patch) = step
            && patch.selects(&identity)
        {
            for edit in &patch.edits {
                fields.apply(edit, &patch.place);
            }
        }
    }
    fields.nulls
}

/// The fields of a document's `spec` at one step of the build.
#[derive(Default)]
struct SpecFields<'a> {
    with_values: Vec<Keys>,
    nulls: BTreeMap<Keys, WrittenIn<'a>>,
}

impl<'a> SpecFields<'a> {
    fn as_written(spec: &Node) -> SpecFields<'a> {
        let mut fields = SpecFields::default();
        visit(spec, &mut |path, node| {
            // A list is replaced as a whole, so a null in it removes nothing inherited.
            let is_in_list = path
                .0
                .iter()
                .any(|step| !matches!(step, yaml::Step::Key(_)));
            if is_in_list {
                return;
            }

            let mut keys = vec!["spec".to_owned()];
            keys.extend(path.keys().map(str::to_owned));
            if node.is_null() {
                fields.nulls.insert(keys, WrittenIn::Document);
            } else {
                fields.with_values.push(keys);
            }
        });
        fields
    }

    fn apply(&mut self, edit: &Edit, place: &'a Place) {
        self.nulls.retain(|null, _| !overrules(edit, null));

        let Edit::Delete(keys) = edit else {
            self.with_values.push(edit.keys().clone());
            return;
        };

        // If the document has no such field, the null can only be meant for an inherited one.
        let had_value = self.with_values.iter().any(|field| field.starts_with(keys));
        if !had_value || is_collection_entry(keys) {
            self.nulls.insert(keys.clone(), WrittenIn::Patch(place));
        }
        self.with_values.retain(|field| !field.starts_with(keys));
    }
}

fn overrules(edit: &Edit, null: &[String]) -> bool {
    let is_at_or_below_null = edit.keys().starts_with(null);
    match edit {
        Edit::Merge(_) => is_at_or_below_null,
        Edit::Delete(keys) | Edit::Overwrite(keys) => is_at_or_below_null || null.starts_with(keys),
    }
}

fn is_collection_entry(keys: &[String]) -> bool {
    match keys {
        [.., parent, _entry] => COLLECTIONS.contains(&parent.as_str()),
        _ => false,
    }
}

/// Inside `runtimeEnv` and `serve.config`, nothing is inherited, and a null would be passed on as a value.
fn is_plain_data(keys: &[String]) -> bool {
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    matches!(
        keys.as_slice(),
        [_, "jobs", _, "runtimeEnv", _, ..] | [_, "serve", "config", _, ..]
    )
}

/// The document with a null put back, or `None` if it has not been lost.
fn with_null_restored(document: &Node, keys: &[String]) -> Option<Node> {
    let (last_key, parent_keys) = keys.split_last()?;
    let mut parent = document;
    for key in parent_keys {
        parent = &parent[key.as_str()];
    }

    let is_lost = match parent.entry(last_key) {
        None => parent.is_map(),
        // In `{key: }`, kustomize reads an empty string.
        Some(value) => value.as_str() == Some(""),
    };
    if !is_lost {
        return None;
    }

    let mut restored = document.clone();
    let mut field = &mut restored;
    for key in keys {
        field = field.child_mut(key);
    }
    field.value = yaml::Value::Null;
    Some(restored)
}

fn dropped_value_finding(route: &SplitRoute<'_>, keys: &[String]) -> Finding {
    let message = format!(
        "kustomize does not keep the empty value of `{}` in {}, so the inherited one stays; write out `null`",
        field_name(keys),
        Resource::of(route.document)
    );
    let help = "Write `null` after the colon. To keep the inherited value, remove the key.";

    let file = Place::whole_file(files::relative_name(&route.whole.file));
    file.finding_with_help(&SWALLOWED_NULL, message, help)
}

fn merge_patch_finding(route: &SplitRoute<'_>, keys: &[String], patch: &Place) -> Finding {
    let resource = Resource::of(route.document);
    let message = format!(
        "this merge patch cannot remove `{}`, which {resource} inherits; \
         follow it with a JSON patch that has `target: {{kind: {}, name: {}}}` and `- {{op: add, path: {}, value: null}}`",
        field_name(keys),
        printable(&resource.kind),
        printable(&route.whole.resource.name),
        printable(&json_pointer(keys))
    );
    patch.finding(&SWALLOWED_NULL, message)
}

fn field_name(keys: &[String]) -> String {
    let steps = keys.iter().map(|key| yaml::Step::Key(key.as_str().into()));
    printable(&yaml::Path(steps.collect()).to_string())
}

fn json_pointer(keys: &[String]) -> String {
    keys.iter()
        .map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1")))
        .collect()
}
