//! Reads the steps of a kustomization, or of a builtin transformer's config.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Step;
use super::change::{Action, Change, WrittenText};
use super::field_spec::FieldSpec;
use super::image::{IMAGE_TRANSFORMER, ImageEntry};
use super::patch::{self, Edit, Patch};
use super::selector::Selector;
use crate::finding::Resource;
use crate::hosts::files;
use crate::hosts::kustomize::place::Place;
use crate::hosts::kustomize::{documents, fields};
use crate::pipeline::input::Source;
use crate::yaml::Node;

const LABELS: &str = "metadata/labels";
const ANNOTATIONS: &str = "metadata/annotations";

pub struct StepReader<'a> {
    /// The text that holds the kustomization or config.
    pub source: &'a Source,
    /// The directory in which its paths start.
    pub directory: &'a Path,
    /// The files that it may name.
    pub files: &'a BTreeMap<PathBuf, Vec<u8>>,
    /// The list to which the steps are added.
    pub steps: &'a mut Vec<Step>,
}

impl StepReader<'_> {
    /// Mirrors the order of `KustTarget.configureBuiltinTransformers`.
    pub fn read_kustomization(&mut self, kustomization: &Node) {
        for entry in kustomization["patchesStrategicMerge"].items() {
            self.read_merge_patches(entry, "");
        }
        for entry in kustomization["patches"].items() {
            self.read_patch(entry);
        }

        self.read_namespace(&kustomization["namespace"]);
        self.read_rename(&kustomization["namePrefix"], &kustomization["nameSuffix"]);

        for entry in kustomization["labels"].items() {
            self.steps.push(Step::Label(string_map(&entry["pairs"])));
            self.add_pairs(&entry["pairs"], Some(LABELS), &entry["fields"]);
            self.read_field_specs(&entry["fields"]);
        }
        if let Some(labels) = kustomization.get("commonLabels") {
            self.steps.push(Step::Label(string_map(labels)));
            self.add_pairs(labels, Some(LABELS), &Node::NULL);
        }
        if let Some(annotations) = kustomization.get("commonAnnotations") {
            self.steps.push(Step::Annotate(string_map(annotations)));
            self.add_pairs(annotations, Some(ANNOTATIONS), &Node::NULL);
        }

        for entry in kustomization["patchesJson6902"].items() {
            self.read_patch(entry);
        }
        for field in ["images", "imageTags"] {
            for entry in kustomization[field].items() {
                let image = ImageEntry::new(entry, self.place_of(entry));
                self.steps.push(Step::Image(image));
            }
        }
        self.read_replacements(&kustomization["replacements"]);
    }

    pub fn read_builtin_transformer(&mut self, config: &Node) {
        match config["kind"].text() {
            IMAGE_TRANSFORMER => {
                let image = ImageEntry::of_transformer(config, self.place_of(&config["imageTag"]));
                self.steps.push(Step::Image(image));
                // Its field specs are part of the entry.
                return;
            }
            "PatchTransformer" | "PatchJson6902Transformer" => self.read_patch(config),
            "PatchStrategicMergeTransformer" => {
                for path in config["paths"].items() {
                    self.read_merge_patches(path, "");
                }
                if let Some(patches) = config.get("patches") {
                    self.read_merge_patches(patches, "patches");
                }
            }
            "ReplacementTransformer" => self.read_replacements(&config["replacements"]),
            "NamespaceTransformer" => self.read_namespace(&config["metadata"]["namespace"]),
            "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
                self.read_rename(&config["prefix"], &config["suffix"]);
            }
            "LabelTransformer" => {
                self.steps.push(Step::Label(string_map(&config["labels"])));
                self.add_pairs(&config["labels"], None, &config["fieldSpecs"]);
            }
            "AnnotationsTransformer" => {
                let annotations = string_map(&config["annotations"]);
                self.steps.push(Step::Annotate(annotations));
                self.add_pairs(&config["annotations"], None, &config["fieldSpecs"]);
            }
            _ => self.steps.push(Step::Other),
        }
        self.read_field_specs(&config["fieldSpecs"]);
    }

    fn read_namespace(&mut self, namespace: &Node) {
        if !namespace.text().is_empty() {
            self.steps
                .push(Step::SetNamespace(namespace.text().to_owned()));
            self.add_write(Action::Namespace(namespace.clone()));
        }
    }

    fn read_rename(&mut self, prefix: &Node, suffix: &Node) {
        if !prefix.text().is_empty() || !suffix.text().is_empty() {
            self.steps.push(Step::Rename {
                prefix: prefix.text().to_owned(),
                suffix: suffix.text().to_owned(),
            });
            self.add_write(Action::Affixes {
                prefix: prefix.clone(),
                suffix: suffix.clone(),
            });
        }
    }

    /// An entry that is either a file's name or the patches themselves. In a list it has no `key`.
    fn read_merge_patches(&mut self, entry: &Node, key: &'static str) {
        let text = self
            .named_text(entry)
            .unwrap_or_else(|| WrittenText::within(self.source, key, entry));
        self.read_untargeted_patches(entry, &text);
    }

    fn read_untargeted_patches(&mut self, entry: &Node, text: &Arc<WrittenText>) {
        for document in documents::objects_in(text.bytes()) {
            let target = Selector::of_object(&Resource::of(&document));
            let edits = patch::merge_patch_edits(&document);
            let change = Change::new(text, Action::merge(document, &entry["options"]));
            self.add_patch(entry, vec![target], edits, change);
        }
    }

    /// An entry that has a merge patch or JSON patch inline or in a file, and may have a `target`.
    fn read_patch(&mut self, entry: &Node) {
        let key = if entry.has("patch") {
            "patch"
        } else {
            "jsonOp"
        };
        let text = self
            .named_text(&entry["path"])
            .unwrap_or_else(|| WrittenText::within(self.source, key, &entry[key]));
        let Some(target) = entry.get("target") else {
            self.read_untargeted_patches(entry, &text);
            return;
        };

        let body = documents::first_in(text.bytes());
        let (edits, action) = if body.is_list() {
            (patch::json_patch_edits(&body), Action::JsonPatch(body))
        } else {
            (
                patch::merge_patch_edits(&body),
                Action::merge(body, &entry["options"]),
            )
        };
        let change = Change::new(&text, action);
        self.add_patch(entry, vec![Selector::of_target(target)], edits, change);
    }

    fn read_replacements(&mut self, entries: &Node) {
        for entry in entries.items() {
            let (body, text) = match self.named_text(&entry["path"]) {
                Some(text) => (
                    fields::with_usual_spelling(&documents::first_in(text.bytes())),
                    text,
                ),
                None => (entry.clone(), WrittenText::whole(self.source)),
            };

            // A file holds one replacement or a list of them.
            if body.is_list() {
                for replacement in body.items() {
                    self.read_replacement(entry, replacement, &text);
                }
            } else {
                self.read_replacement(entry, &body, &text);
            }
        }
    }

    fn read_replacement(&mut self, entry: &Node, replacement: &Node, text: &Arc<WrittenText>) {
        for target in replacement["targets"].items() {
            let rejects = target["reject"].items();
            let patch = Patch {
                place: self.place_of(entry),
                targets: vec![Selector::of_replacement(&target["select"])],
                rejects: rejects.iter().map(Selector::of_replacement).collect(),
                edits: patch::replacement_edits(target),
                change: Change::new(text, Action::Replacement(target.clone())),
            };
            self.steps.push(Step::Patch(patch));
        }
    }

    /// Labels or annotations, which go into the `usual` map and those that `specs` name.
    fn add_pairs(&mut self, pairs: &Node, usual: Option<&str>, specs: &Node) {
        let usual = usual.map(FieldSpec::for_all_kinds);
        self.add_write(Action::Pairs {
            pairs: pairs.clone(),
            maps: FieldSpec::all_in(specs).chain(usual).collect(),
        });
    }

    fn add_write(&mut self, action: Action) {
        let change = Change::new(&WrittenText::whole(self.source), action);
        self.steps.push(Step::Write(change));
    }

    /// Field specs are aimed at kinds, so they can miss as a patch can.
    fn read_field_specs(&mut self, specs: &Node) {
        // A spec for every kind says nothing about what the list is meant for.
        let targets: Vec<Selector> = specs
            .items()
            .iter()
            .filter(|spec| spec.has("kind") || spec.has("group"))
            .map(Selector::of_target)
            .collect();

        if !targets.is_empty() {
            self.add_patch(specs, targets, Vec::new(), Change::default());
        }
    }

    fn add_patch(
        &mut self,
        entry: &Node,
        targets: Vec<Selector>,
        edits: Vec<Edit>,
        change: Change,
    ) {
        let patch = Patch {
            place: self.place_of(entry),
            targets,
            rejects: Vec::new(),
            edits,
            change,
        };
        self.steps.push(Step::Patch(patch));
    }

    fn named_text(&self, name: &Node) -> Option<Arc<WrittenText>> {
        let path = files::normalize(&self.directory.join(name.as_str()?));
        Some(WrittenText::of_file(&path, self.files.get(&path)?))
    }

    fn place_of(&self, node: &Node) -> Place {
        Place::of(node, self.source)
    }
}

fn string_map(map: &Node) -> BTreeMap<String, String> {
    map.fields()
        .map(|(key, value)| (key.to_owned(), value.text().to_owned()))
        .collect()
}
