//! Templates that have been through `kustomize build` without rayform.

use std::collections::{HashMap, HashSet};

use super::references::{Key, referents, without_hash};
use crate::config::settings::Settings;
use crate::finding::{Finding, Resource, Rule, code};
use crate::hosts::kustomize::component::{self, Reference, Referent};
use crate::pipeline;
use crate::pipeline::input::{Input, Provenance};
use crate::rules::input::{RENAMED_OBJECT, STALE_REFERENCE};
use crate::yaml::{Node, Text, visit};

/// Plain manifests that may have come from `kustomize build`, which renames nothing inside a template.
pub struct PipedObjects<'a> {
    input: &'a Input,
    present: HashSet<Key>,
    by_type: HashMap<Key, Vec<&'a str>>,
}

impl<'a> PipedObjects<'a> {
    /// Indexes the objects that templates can refer to.
    pub fn new(input: &'a Input) -> PipedObjects<'a> {
        let mut piped = PipedObjects {
            input,
            present: HashSet::new(),
            by_type: HashMap::new(),
        };
        for (referent, item) in referents(input) {
            let Resource {
                name, namespace, ..
            } = &item.resource;
            piped.present.insert(Key::new(referent, namespace, name));
            if input.sources[item.at.source()].provenance != Provenance::Built {
                piped
                    .by_type
                    .entry(Key::new(referent, namespace, ""))
                    .or_default()
                    .push(name);
            }
        }
        piped
    }

    /// The references of a template's outputs to an absent object that is there under a name from kustomize.
    pub fn check(&self, template: &Node, outputs: &[Node], settings: &Settings) -> Vec<Finding> {
        let mut findings = Vec::new();
        if self.by_type.is_empty() {
            return findings;
        }

        let mut seen = HashSet::new();
        for output in outputs {
            for reference in component::references(output) {
                let key = Key::of_reference(&reference, output);
                if reference.referent == Referent::RayCluster
                    || self.present.contains(&key)
                    || !seen.insert(reference.name.at)
                {
                    continue;
                }
                let namesakes = self
                    .by_type
                    .get(&Key {
                        name: Text::default(),
                        ..key
                    })
                    .into_iter()
                    .flatten();
                let finding = namesakes
                    .filter_map(|name| self.compare(template, &reference, name))
                    .max_by_key(|finding| finding.severity);
                findings
                    .extend(finding.and_then(|finding| super::weigh(finding, template, settings)));
            }
        }
        findings
    }

    fn compare(&self, template: &Node, reference: &Reference<'_>, name: &str) -> Option<Finding> {
        let unhashed = without_hash(reference.referent, name);
        let (prefix, suffix) = unhashed.unwrap_or(name).split_once(reference.name.text())?;
        let own_name = template["metadata"]["name"].text();
        if !own_name.starts_with(prefix)
            || !own_name.ends_with(suffix)
            || own_name.len() <= prefix.len() + suffix.len()
        {
            return None;
        }

        // Only kustomize writes such a hash, but anyone may give two objects the same prefix.
        let is_whole_word =
            !prefix.ends_with(char::is_alphanumeric) && !suffix.starts_with(char::is_alphanumeric);
        let rule = match unhashed {
            Some(_) => &STALE_REFERENCE,
            None if is_whole_word => &RENAMED_OBJECT,
            None => return None,
        };
        let message = format!(
            "the {} {} is not among the objects, but {} is; if they come from `kustomize build`, \
             give rayform the kustomization's directory instead",
            reference.referent.kind(),
            code(reference.name.text()),
            code(name)
        );
        Some(self.finding(rule, reference.name, message))
    }

    fn finding(&self, rule: &Rule, name: &Node, message: String) -> Finding {
        let sources = &self.input.sources;
        let file = sources
            .get(name.at.source())
            .map_or("", |source| source.name.as_str());
        let mut finding = Finding {
            leaves_gap: false,
            ..Finding::about_file(rule, file, message)
        };

        if let Some(holder) = self.input.items.iter().rfind(|item| item.at <= name.at) {
            let root = holder.root(sources);
            visit(&root, &mut |path, node| {
                if node.at == name.at {
                    finding.field = path.clone();
                }
            });
            finding.resource = Some(holder.resource.clone());
            finding.position = pipeline::positions(sources, &[(name.at, Some(&root))])
                .pop()
                .flatten();
        }
        finding
    }
}
