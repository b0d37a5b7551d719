//! The patches, generator inputs and other files that a kustomization or builtin config names.
//!
//! One that is not at hand is taken out of the field that names it, so that the rest can be built.

use super::placeholders;
use super::scanner::{Listing, Scanner, path_of_entry};
use crate::finding::Resource;
use crate::hosts::kustomize::documents;
use crate::hosts::kustomize::fields::{self, GENERATORS};
use crate::hosts::kustomize::gap::{Part, Relevance};
use crate::hosts::kustomize::steps::Selector;
use crate::model::kuberay::{self, Kind};
use crate::template::{self, OWN_KINDS};
use crate::yaml::Node;

pub fn keep_available(scanner: &mut Scanner<'_>, kustomization: &mut Node, listing: Listing<'_>) {
    let mut files = NamedFiles { scanner, listing };

    for field in ["patches", "patchesJson6902", "replacements"] {
        fields::retain(kustomization, field, |entry| files.has_edit(entry));
    }
    fields::retain(kustomization, "patchesStrategicMerge", |entry| {
        files.has_merge_patches(entry)
    });

    for field in ["configurations", "crds"] {
        fields::retain(kustomization, field, |entry| files.has_configuration(entry));
    }
    if !files.has_configuration(&kustomization["openapi"]["path"]) {
        kustomization.remove("openapi");
    }

    for generator in &GENERATORS {
        fields::retain(kustomization, generator.field, |entry| {
            files.keep_available_inputs(entry, generator.kind);
            true
        });
    }
}

/// Whether a builtin config can still run.
pub fn keep_available_in_config(
    scanner: &mut Scanner<'_>,
    config: &mut Node,
    listing: Listing<'_>,
) -> bool {
    let mut files = NamedFiles { scanner, listing };

    if let Some(kind) = fields::kind_generated_by(config) {
        files.keep_available_inputs(config, kind);
        return true;
    }

    match config["kind"].text() {
        "PatchTransformer" | "PatchJson6902Transformer" => files.has_edit(config),
        "PatchStrategicMergeTransformer" => {
            fields::retain(config, "paths", |entry| files.has_merge_patches(entry));
            !config["paths"].is_empty() || config.has("patches")
        }
        "ReplacementTransformer" => {
            fields::retain(config, "replacements", |entry| files.has_edit(entry));
            true
        }
        _ => true,
    }
}

struct NamedFiles<'a, 'disk> {
    scanner: &'a mut Scanner<'disk>,
    listing: Listing<'a>,
}

impl NamedFiles<'_, '_> {
    /// A patch or replacement, which may have a `path`.
    fn has_edit(&mut self, entry: &Node) -> bool {
        let relevance = match entry.get("target") {
            Some(target) if !may_select_ray(target) => Relevance::Unrelated,
            _ => Relevance::Unknown,
        };
        self.has_edit_file(&entry["path"], relevance)
    }

    fn has_merge_patches(&mut self, entry: &Node) -> bool {
        documents::is_inline(entry) || self.has_edit_file(entry, Relevance::Unknown)
    }

    fn has_edit_file(&mut self, name: &Node, relevance: Relevance) -> bool {
        self.has_file(name, Part::Edit, relevance)
            && placeholders::admit_file(self.scanner, name, self.listing, Part::Edit)
    }

    fn has_configuration(&mut self, entry: &Node) -> bool {
        self.has_file(entry, Part::Configuration, Relevance::Unlikely)
    }

    /// The generator stays even without any input, so that references still get its hash.
    fn keep_available_inputs(&mut self, generator: &mut Node, kind: &str) {
        let object = fields::generated_object(generator, kind);

        fields::retain(generator, "envs", |entry| self.has_input(entry, &object));
        if !self.has_input(&generator["env"], &object) {
            generator.remove("env");
        }

        fields::retain(generator, "files", |entry| {
            let path = match entry.text().split_once('=') {
                // An address may have a query, and then it has no key.
                Some((key, path)) if !key.contains("://") => entry.derive(path),
                _ => entry.clone(),
            };
            self.has_input(&path, &object)
        });
    }

    fn has_input(&mut self, entry: &Node, object: &Resource) -> bool {
        if !self.has_file(entry, Part::Data(object.clone()), Relevance::Unrelated) {
            return false;
        }

        if !entry.text().is_empty() {
            let path = path_of_entry(entry.text(), self.listing.file);
            self.scanner.graph.generator_inputs.insert(path);
        }
        true
    }

    /// An entry that is no path at all is kustomize's to refuse.
    fn has_file(&mut self, entry: &Node, part: Part, relevance: Relevance) -> bool {
        entry.text().is_empty() || self.scanner.has_file(entry, self.listing, part, relevance)
    }
}

fn may_select_ray(target: &Node) -> bool {
    // Any version will do.
    let selector = Selector::of_target(&target.filter(|key, _| key != "version"));
    let ray_version = format!("{}/v1", kuberay::GROUP);

    let selects_ray = |kind: &Kind| selector.selects_type(&ray_version, kind.name());
    let selects_own = |kind: &&str| selector.selects_type(template::API_VERSION, kind);
    Kind::ALL.iter().any(selects_ray) || OWN_KINDS.iter().any(selects_own)
}
