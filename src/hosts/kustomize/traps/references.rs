//! References that keep a name which kustomize has taken from their object.

use std::collections::HashMap;

use super::subject::Subject;
use crate::config::settings::Settings;
use crate::finding::{Finding, Resource, code};
use crate::hosts::kustomize::component::{self, Reference, Referent};
use crate::hosts::kustomize::selector::effective_namespace;
use crate::hosts::kustomize::steps::Place;
use crate::hosts::kustomize::trace::Trace;
use crate::model::kuberay;
use crate::model::kubernetes::annotations;
use crate::pipeline::input::{Input, Item};
use crate::rules::input::{RENAMED_OBJECT, STALE_REFERENCE};
use crate::yaml::{Node, Text};

/// How an object is referred to.
#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    pub referent: Referent,
    pub namespace: Text,
    pub name: Text,
}

impl Key {
    pub fn new(referent: Referent, namespace: &str, name: &str) -> Key {
        let namespace = if referent == Referent::PriorityClass {
            ""
        } else {
            effective_namespace(namespace)
        };
        Key {
            referent,
            namespace: namespace.into(),
            name: name.into(),
        }
    }

    pub fn of_reference(reference: &Reference<'_>, holder: &Node) -> Key {
        Key::new(
            reference.referent,
            holder["metadata"]["namespace"].text(),
            reference.name.text(),
        )
    }
}

/// The items that a Ray object can refer to.
pub fn referents(input: &Input) -> impl Iterator<Item = (Referent, &Item)> {
    input
        .items
        .iter()
        .filter_map(|item| Some((Referent::of(&item.resource)?, item)))
}

/// A generated name without the hash that `hasher.encode` gives it.
pub fn without_hash(referent: Referent, name: &str) -> Option<&str> {
    let (start, hash) = name.rsplit_once('-')?;
    let is_hash = hash.len() == 10 && hash.chars().all(|c| "2456789bcdfghkmt".contains(c));
    (is_hash && matches!(referent, Referent::ConfigMap | Referent::Secret)).then_some(start)
}

/// The names that objects have lost, and what each object is called instead.
#[derive(Default)]
pub struct Renamed {
    new_names: HashMap<Key, String>,
}

impl Renamed {
    /// From the books that kustomize keeps on a function's items.
    pub fn during_build(input: &Input) -> Renamed {
        let mut renamed = Renamed::default();
        let mut kept = Vec::new();

        for (referent, item) in
            referents(input).filter(|(referent, _)| *referent != Referent::RayCluster)
        {
            let key = |name: &str| Key::new(referent, &item.resource.namespace, name);
            let root = item.root(&input.sources);
            let books = &root["metadata"]["annotations"];

            let mut new_name = item.resource.name.to_string();
            if books[annotations::NEEDS_HASH].text() == "enabled" {
                new_name += "-<hash>";
                renamed
                    .new_names
                    .insert(key(&item.resource.name), new_name.clone());
            } else {
                kept.push(key(&item.resource.name));
            }
            for name in annotations::previous_names(books) {
                renamed.new_names.insert(key(&name), new_name.clone());
            }
        }
        renamed.forget(kept)
    }

    /// From the output of a build, where only the names are left.
    pub fn after_build(output: &Input, trace: &Trace) -> Renamed {
        let mut renamed = Renamed::default();
        let mut kept = Vec::new();

        for (referent, item) in referents(output) {
            let Resource {
                kind,
                name,
                namespace,
                ..
            } = &item.resource;
            kept.push(Key::new(referent, namespace, name));
            for earlier in trace.earlier_names(kind, without_hash(referent, name).unwrap_or(name)) {
                renamed
                    .new_names
                    .insert(Key::new(referent, namespace, earlier), name.to_string());
            }
        }
        renamed.forget(kept)
    }

    pub fn is_empty(&self) -> bool {
        self.new_names.is_empty()
    }

    /// A name that some object still has is not lost.
    fn forget(mut self, kept: Vec<Key>) -> Renamed {
        for key in kept {
            self.new_names.remove(&key);
        }
        self
    }

    fn stale<'a>(&'a self, object: &'a Node) -> Vec<(Reference<'a>, &'a str)> {
        if self.is_empty() {
            return Vec::new();
        }
        let new_name =
            |reference: &Reference<'_>| self.new_names.get(&Key::of_reference(reference, object));
        let references = component::references(object).into_iter();
        references
            .filter_map(|reference| new_name(&reference).map(|name| (reference, name.as_str())))
            .collect()
    }

    pub(super) fn check_template(&self, subject: &Subject<'_>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (reference, new_name) in subject.outputs.iter().flat_map(|output| self.stale(output)) {
            let field = subject.field_at(reference.name.at);
            let holder = field
                .as_ref()
                .map_or(subject.template, |field| field.document);
            let message = format!(
                "kustomize renames the {} {} to {}, and would leave this reference as it is; \
                 list rayform's Component under `components`",
                reference.referent.kind(),
                code(reference.name.text()),
                code(new_name)
            );
            findings.push(Finding {
                resource: Some(Resource::of(holder)),
                earlier_names: annotations::previous_names(&holder["metadata"]["annotations"]),
                field: field.map(|field| field.path).unwrap_or_default(),
                file: None,
                leaves_gap: false,
                ..Finding::about_file(&STALE_REFERENCE, "", message)
            });
        }
        findings
    }

    /// Checks every Ray object in the output of a build. `place` is the root's kustomization.
    pub fn check_output(&self, output: &Input, place: &Place, settings: &Settings) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.is_empty() {
            return findings;
        }

        for item in output
            .items
            .iter()
            .filter(|item| item.resource.group() == kuberay::GROUP)
        {
            let root = item.root(&output.sources);
            for (reference, new_name) in self.stale(&root) {
                // A job may be meant for the cluster that the base deploys under the old name.
                let rule = if reference.referent == Referent::RayCluster {
                    &RENAMED_OBJECT
                } else {
                    &STALE_REFERENCE
                };
                let message = format!(
                    "{} refers to the {} {}, which this build calls {}; list rayform's Component under `components`",
                    item.resource,
                    reference.referent.kind(),
                    code(reference.name.text()),
                    code(new_name)
                );
                findings.extend(super::weigh(place.finding(rule, message), &root, settings));
            }
        }
        findings
    }
}
