//! References that keep a name which kustomize has taken from their object.

use std::collections::HashMap;

use super::expansion::{Expansion, Field};
use super::names::{ObjectKey, referable_items, without_hash};
use crate::config::settings::Settings;
use crate::finding::{Finding, Resource, code};
use crate::hosts::kustomize::component::references::{Reference, ReferencedKind, references_in};
use crate::hosts::kustomize::place::Place;
use crate::hosts::kustomize::trace::Trace;
use crate::hosts::severity::apply_severity;
use crate::model::kuberay;
use crate::model::kubernetes::annotations;
use crate::pipeline::input::Input;
use crate::rules::input::{RENAMED_OBJECT, STALE_REFERENCE};
use crate::yaml::{Node, Path};

/// The names that objects have lost, and what each object is called instead.
#[derive(Default)]
pub struct RenamedObjects {
    new_names: HashMap<ObjectKey, String>,
}

struct StaleReference<'a> {
    reference: Reference<'a>,
    new_name: &'a str,
}

impl RenamedObjects {
    /// From the annotations in which kustomize keeps the past of a function's items.
    pub(super) fn during_build(input: &Input) -> RenamedObjects {
        let mut new_names = HashMap::new();
        let mut names_in_use = Vec::new();

        for (kind, item) in referable_items(input) {
            // A cluster's old name is only a warning, which the check of the output gives.
            if kind == ReferencedKind::RayCluster {
                continue;
            }

            let Resource {
                name, namespace, ..
            } = &item.resource;
            let root = item.root(&input.sources);
            let history = &root["metadata"]["annotations"];
            let present_key = ObjectKey::new(kind, namespace, name);

            // kustomize adds hashes last, so such an object has yet to lose its present name.
            let mut new_name = name.to_string();
            if history[annotations::NEEDS_HASH].text() == "enabled" {
                new_name += "-<hash>";
                new_names.insert(present_key, new_name.clone());
            } else {
                names_in_use.push(present_key);
            }

            for earlier in annotations::previous_names(history) {
                new_names.insert(ObjectKey::new(kind, namespace, &earlier), new_name.clone());
            }
        }
        RenamedObjects::new(new_names, &names_in_use)
    }

    /// From the output of a build, where only the names are left.
    pub fn after_build(output: &Input, trace: &Trace) -> RenamedObjects {
        let mut new_names = HashMap::new();
        let mut names_in_use = Vec::new();

        for (kind, item) in referable_items(output) {
            let Resource {
                name, namespace, ..
            } = &item.resource;
            names_in_use.push(ObjectKey::new(kind, namespace, name));

            let unhashed = without_hash(kind, name).unwrap_or(name);
            for earlier in trace.earlier_names(kind.name(), unhashed) {
                new_names.insert(ObjectKey::new(kind, namespace, earlier), name.to_string());
            }
        }
        RenamedObjects::new(new_names, &names_in_use)
    }

    fn new(
        mut new_names: HashMap<ObjectKey, String>,
        names_in_use: &[ObjectKey],
    ) -> RenamedObjects {
        // A name that some object still has is not lost.
        for key in names_in_use {
            new_names.remove(key);
        }
        RenamedObjects { new_names }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.new_names.is_empty()
    }

    /// Checks the outputs of one template, and blames the fields that their references come from.
    pub(super) fn check_expansion(&self, expansion: &Expansion<'_>) -> Vec<Finding> {
        if self.is_empty() {
            return Vec::new();
        }

        expansion
            .outputs
            .iter()
            .flat_map(|output| self.stale_references_in(output))
            .map(|stale| stale.finding_in_template(expansion))
            .collect()
    }

    /// Checks every Ray object in the output of a build. `place` is the root's kustomization.
    pub fn check_output(&self, output: &Input, place: &Place, settings: &Settings) -> Vec<Finding> {
        if self.is_empty() {
            return Vec::new();
        }

        let mut findings = Vec::new();
        for item in &output.items {
            if item.resource.group() != kuberay::GROUP {
                continue;
            }

            let root = item.root(&output.sources);
            for stale in self.stale_references_in(&root) {
                let finding = stale.finding_in_output(&item.resource, place);
                findings.extend(apply_severity(finding, &root, settings));
            }
        }
        findings
    }

    fn stale_references_in<'a>(&'a self, object: &'a Node) -> Vec<StaleReference<'a>> {
        let mut stale = Vec::new();
        for reference in references_in(object) {
            let key = ObjectKey::of_reference(&reference, object);
            if let Some(new_name) = self.new_names.get(&key) {
                stale.push(StaleReference {
                    reference,
                    new_name,
                });
            }
        }
        stale
    }
}

impl StaleReference<'_> {
    fn finding_in_template(&self, expansion: &Expansion<'_>) -> Finding {
        let message = format!(
            "kustomize renames the {} {} to {}, and would leave this reference as it is; \
             list rayform's Component under `components`",
            self.reference.kind.name(),
            code(self.reference.name.text()),
            code(self.new_name)
        );

        let whole_template = Field {
            document: expansion.template,
            path: Path::default(),
        };
        let Field { document, path } = expansion
            .field_at(self.reference.name.at)
            .unwrap_or(whole_template);

        Finding {
            resource: Some(Resource::of(document)),
            earlier_names: annotations::previous_names(&document["metadata"]["annotations"]),
            field: path,
            file: None,
            leaves_gap: false,
            ..Finding::about_file(&STALE_REFERENCE, "", message)
        }
    }

    fn finding_in_output(&self, holder: &Resource, place: &Place) -> Finding {
        // A job may be meant for the cluster that the base deploys under the old name.
        let rule = if self.reference.kind == ReferencedKind::RayCluster {
            &RENAMED_OBJECT
        } else {
            &STALE_REFERENCE
        };

        let message = format!(
            "{holder} refers to the {} {}, which this build calls {}; list rayform's Component under `components`",
            self.reference.kind.name(),
            code(self.reference.name.text()),
            code(self.new_name)
        );
        place.finding(rule, message)
    }
}
