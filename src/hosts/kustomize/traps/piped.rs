//! Templates that have been through `kustomize build` without rayform.

use std::collections::{HashMap, HashSet};

use super::expansion::path_to;
use super::names::{ObjectKey, Scope, referable_items, without_hash};
use crate::config::settings::Settings;
use crate::finding::{Finding, Resource, Rule, code};
use crate::hosts::kustomize::component::references::{Reference, ReferencedKind, references_in};
use crate::hosts::severity::apply_severity;
use crate::pipeline;
use crate::pipeline::input::{Input, Provenance};
use crate::rules::input::{RENAMED_OBJECT, STALE_REFERENCE};
use crate::yaml::Node;

const HELP: &str = "Give rayform the kustomization's directory, not the output of `kustomize build`. If the objects were written by hand, correct the name.";

/// Plain manifests that may have come from `kustomize build`, which renames nothing inside a template.
pub struct PipedObjects<'a> {
    input: &'a Input,
    present: HashSet<ObjectKey>,
    /// The names that a kustomize which rayform did not run may have given.
    names_by_scope: HashMap<Scope, Vec<&'a str>>,
}

impl<'a> PipedObjects<'a> {
    /// Indexes the objects that templates can refer to.
    pub fn new(input: &'a Input) -> PipedObjects<'a> {
        let mut present = HashSet::new();
        let mut names_by_scope: HashMap<Scope, Vec<&str>> = HashMap::new();

        for (kind, item) in referable_items(input) {
            let Resource {
                name, namespace, ..
            } = &item.resource;
            let key = ObjectKey::new(kind, namespace, name);

            if input.sources[item.at.source()].provenance != Provenance::Built {
                names_by_scope
                    .entry(key.scope.clone())
                    .or_default()
                    .push(name);
            }
            present.insert(key);
        }

        PipedObjects {
            input,
            present,
            names_by_scope,
        }
    }

    /// Finds the references of a template's outputs to an absent object that is there under a name from kustomize.
    pub fn check(&self, template: &Node, outputs: &[Node], settings: &Settings) -> Vec<Finding> {
        if self.names_by_scope.is_empty() {
            return Vec::new();
        }

        let mut findings = Vec::new();
        // Several groups may have their reference from one field.
        let mut checked_origins = HashSet::new();

        for output in outputs {
            for reference in references_in(output) {
                let key = ObjectKey::of_reference(&reference, output);
                if reference.kind == ReferencedKind::RayCluster || self.present.contains(&key) {
                    continue;
                }

                if checked_origins.insert(reference.name.at)
                    && let Some(finding) = self.check_absent(template, &reference, &key.scope)
                {
                    findings.extend(apply_severity(finding, template, settings));
                }
            }
        }
        findings
    }

    /// The surest finding among all the objects that a reference may have meant.
    fn check_absent(
        &self,
        template: &Node,
        reference: &Reference<'_>,
        scope: &Scope,
    ) -> Option<Finding> {
        let names = self.names_by_scope.get(scope)?;
        let findings = names.iter().filter_map(|name| {
            let rule = rule_if_renamed_to(name, reference, template)?;
            Some(self.finding(rule, reference, name))
        });
        findings.max_by_key(|finding| finding.severity)
    }

    fn finding(&self, rule: &Rule, reference: &Reference<'_>, new_name: &str) -> Finding {
        let message = format!(
            "the {} {} is not among the objects, but {} is; if they come from `kustomize build`, \
             give rayform the kustomization's directory instead",
            reference.kind.name(),
            code(reference.name.text()),
            code(new_name)
        );

        let at = reference.name.at;
        let sources = &self.input.sources;
        let file = sources.get(at.source()).map(|source| source.name.as_str());
        let mut finding = Finding {
            leaves_gap: false,
            ..Finding::about_file(rule, file.unwrap_or_default(), message).with_help(HELP)
        };

        // The name was written in the last item that starts before it: the template, or a profile.
        if let Some(holder) = self.input.items.iter().rfind(|item| item.at <= at) {
            let root = holder.root(sources);
            finding.resource = Some(holder.resource.clone());
            finding.field = path_to(&root, at).unwrap_or_default();
            finding.position = pipeline::positions(sources, &[(at, Some(&root))])
                .pop()
                .flatten();
        }
        finding
    }
}

/// The rule that a reference breaks, if `name` looks like what kustomize makes of its object's name.
fn rule_if_renamed_to(
    name: &str,
    reference: &Reference<'_>,
    template: &Node,
) -> Option<&'static Rule> {
    let unhashed = without_hash(reference.kind, name);
    let (prefix, suffix) = unhashed.unwrap_or(name).split_once(reference.name.text())?;

    // kustomize would have given the template the same prefix and suffix.
    let template_name = template["metadata"]["name"].text();
    let shares_affixes = template_name.starts_with(prefix)
        && template_name.ends_with(suffix)
        && template_name.len() > prefix.len() + suffix.len();
    if !shares_affixes {
        return None;
    }

    // Only kustomize writes such a hash, but anyone may give two objects the same prefix.
    if unhashed.is_some() {
        return Some(&STALE_REFERENCE);
    }

    let splits_a_word =
        prefix.ends_with(char::is_alphanumeric) || suffix.starts_with(char::is_alphanumeric);
    if splits_a_word {
        return None;
    }
    Some(&RENAMED_OBJECT)
}
