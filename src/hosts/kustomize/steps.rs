//! What a kustomization does to the objects that pass through it, one step at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::fields;
use super::selector::{Identity, Pattern, Selector};
use crate::finding::{Finding, Position, Resource, Rule};
use crate::hosts::files;
use crate::pipeline;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::yaml::{self, Node};

/// The builtin transformer that does the work of an `images` entry.
pub const IMAGE_TRANSFORMER: &str = "ImageTagTransformer";

/// The keys that lead from an object's root to a field.
pub type Keys = Vec<String>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Step {
    Rename {
        prefix: String,
        suffix: String,
    },
    Move {
        namespace: String,
    },
    Label(BTreeMap<String, String>),
    Annotate(BTreeMap<String, String>),
    Patch(Patch),
    Image(ImageEntry),
    /// A run of rayform, which the kustomization in this directory lists.
    Expand {
        layer: PathBuf,
    },
    /// Any other builtin transformer.
    Other,
}

impl Step {
    /// Follows the step, as far as it changes what selectors see.
    pub fn apply(&self, object: &mut Identity) {
        let extend = |map: &mut Node, pairs: &BTreeMap<String, String>| {
            for (key, value) in pairs {
                map.set(key, Node::built_in(value.as_str()));
            }
        };
        match self {
            Step::Rename { prefix, suffix } => object
                .names
                .push(format!("{prefix}{}{suffix}", object.name())),
            Step::Move { namespace } => object.namespaces.push(namespace.clone()),
            Step::Label(pairs) => extend(&mut object.labels, pairs),
            Step::Annotate(pairs) => extend(&mut object.annotations, pairs),
            Step::Patch(_) | Step::Image(_) | Step::Expand { .. } | Step::Other => {}
        }
    }
}

/// Where the user wrote something.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub position: Option<Position>,
}

impl Place {
    pub fn of(node: &Node, source: &Source) -> Place {
        let position = pipeline::positions(std::slice::from_ref(source), &[(node.at, None)])
            .pop()
            .flatten();
        Place {
            file: source.name.clone(),
            position,
        }
    }

    /// A finding here. The build still has all its objects, so `diff` can show the change that mends it.
    pub fn finding(&self, rule: &Rule, message: String) -> Finding {
        Finding {
            position: self.position.clone(),
            leaves_gap: false,
            ..Finding::about_file(rule, &self.file, message)
        }
    }
}

/// A patch, one target of a replacement, or a list of field specs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Patch {
    pub place: Place,
    pub targets: Vec<Selector>,
    pub rejects: Vec<Selector>,
    pub edits: Vec<Edit>,
}

impl Patch {
    pub fn selects(&self, object: &Identity) -> bool {
        let selects = |selector: &Selector| selector.selects(object);
        self.targets.iter().any(selects) && !self.rejects.iter().any(selects)
    }
}

/// What a patch does to one field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Edit {
    /// A merge patch gives the field a value.
    Merge(Keys),
    /// A merge patch removes the field, with `null` or `$patch: delete`.
    Delete(Keys),
    /// The field and all below it are replaced or removed outright, as by a JSON patch.
    Overwrite(Keys),
}

/// One entry of `images`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImageEntry {
    pub place: Place,
    pub name: String,
    pattern: Pattern,
    new_name: String,
    new_tag: String,
    digest: String,
    pub tag_suffix: String,
    /// Whether `configurations` add to its fields. A builtin transformer has only its own.
    pub is_configured: bool,
    /// The fields that it reaches, apart from those in lists of containers.
    pub fields: BTreeSet<FieldSpec>,
}

impl ImageEntry {
    /// What the entry makes of an image. Mirrors `imageTagUpdater.SetImageValue`.
    pub fn rewrite(&self, image: &str) -> String {
        if !self.pattern.matches(image) {
            return image.to_owned();
        }

        let (rest, digest) = image.split_once('@').unwrap_or((image, ""));
        let (name, tag) = match rest.rsplit_once(':') {
            Some((name, tag)) if !tag.contains('/') => (name, tag),
            _ => (rest, ""),
        };
        let join = |tag: &str, digest: &str| {
            let mut image = if self.new_name.is_empty() {
                name.to_owned()
            } else {
                self.new_name.clone()
            };
            for (separator, part) in [(':', tag), ('@', digest)] {
                if !part.is_empty() {
                    image.push(separator);
                    image.push_str(part);
                }
            }
            image
        };

        if !self.new_tag.is_empty() || !self.digest.is_empty() {
            join(&self.new_tag, &self.digest)
        } else if !self.tag_suffix.is_empty() {
            join(&format!("{tag}{}", self.tag_suffix), "")
        } else {
            join(tag, digest)
        }
    }
}

/// A field of one kind, or of all kinds, as kustomize's configurations name it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FieldSpec {
    kind: String,
    path: String,
}

impl FieldSpec {
    pub fn all_in(list: &Node) -> impl Iterator<Item = FieldSpec> {
        list.items().iter().map(|spec| FieldSpec {
            kind: spec["kind"].text().to_owned(),
            path: spec["path"]
                .text()
                .trim_start_matches('/')
                .replace("[]", "")
                .replace(r"\/", "/"),
        })
    }

    pub fn covers(&self, kind: &str, keys: &[String]) -> bool {
        (self.kind.is_empty() || self.kind == kind) && self.path == keys.join("/")
    }
}

/// Reads the steps of one kustomization or builtin config.
pub struct StepReader<'a> {
    /// The text that holds the kustomization or config.
    pub source: &'a Source,
    /// The directory in which its paths start.
    pub directory: &'a Path,
    /// The files that it may name.
    pub files: &'a BTreeMap<PathBuf, Vec<u8>>,
    pub steps: &'a mut Vec<Step>,
}

impl StepReader<'_> {
    /// The order is that of `KustTarget.configureBuiltinTransformers`.
    pub fn kustomization(&mut self, layer: &Node) {
        self.merge_patches(layer["patchesStrategicMerge"].items());
        layer["patches"]
            .items()
            .iter()
            .for_each(|entry| self.patch(entry));
        self.namespace(&layer["namespace"]);
        self.rename(&layer["namePrefix"], &layer["nameSuffix"]);

        for entry in layer["labels"].items() {
            self.steps.push(Step::Label(pairs(&entry["pairs"])));
            self.field_specs(&entry["fields"]);
        }
        self.steps
            .extend(layer.get("commonLabels").map(pairs).map(Step::Label));
        self.steps.extend(
            layer
                .get("commonAnnotations")
                .map(pairs)
                .map(Step::Annotate),
        );

        layer["patchesJson6902"]
            .items()
            .iter()
            .for_each(|entry| self.patch(entry));
        for entry in layer["images"]
            .items()
            .iter()
            .chain(layer["imageTags"].items())
        {
            self.image(entry, None);
        }
        self.replacements(&layer["replacements"]);
    }

    pub fn builtin(&mut self, config: &Node) {
        match config["kind"].text() {
            IMAGE_TRANSFORMER => {
                return self.image(&config["imageTag"], Some(&config["fieldSpecs"]));
            }
            "PatchTransformer" | "PatchJson6902Transformer" => self.patch(config),
            "PatchStrategicMergeTransformer" => {
                self.merge_patches(config["paths"].items());
                self.merge_patches(config.get("patches").map_or(&[], std::slice::from_ref));
            }
            "ReplacementTransformer" => self.replacements(&config["replacements"]),
            "NamespaceTransformer" => self.namespace(&config["metadata"]["namespace"]),
            "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
                self.rename(&config["prefix"], &config["suffix"]);
            }
            "LabelTransformer" => self.steps.push(Step::Label(pairs(&config["labels"]))),
            "AnnotationsTransformer" => self
                .steps
                .push(Step::Annotate(pairs(&config["annotations"]))),
            _ => self.steps.push(Step::Other),
        }
        self.field_specs(&config["fieldSpecs"]);
    }

    fn namespace(&mut self, namespace: &Node) {
        if !namespace.text().is_empty() {
            self.steps.push(Step::Move {
                namespace: namespace.text().to_owned(),
            });
        }
    }

    fn rename(&mut self, prefix: &Node, suffix: &Node) {
        if !prefix.text().is_empty() || !suffix.text().is_empty() {
            self.steps.push(Step::Rename {
                prefix: prefix.text().to_owned(),
                suffix: suffix.text().to_owned(),
            });
        }
    }

    fn file(&self, entry: &Node) -> Option<&[u8]> {
        self.files
            .get(&files::normalize(&self.directory.join(entry.as_str()?)))
            .map(Vec::as_slice)
    }

    fn push_patch(
        &mut self,
        entry: &Node,
        targets: Vec<Selector>,
        rejects: Vec<Selector>,
        edits: Vec<Edit>,
    ) {
        self.steps.push(Step::Patch(Patch {
            place: Place::of(entry, self.source),
            targets,
            rejects,
            edits,
        }));
    }

    /// Entries that are either a file's name or the patches themselves.
    fn merge_patches(&mut self, entries: &[Node]) {
        for entry in entries {
            let documents = objects_in(self.file(entry).unwrap_or(entry.text().as_bytes()));
            self.untargeted_patches(entry, &documents);
        }
    }

    fn untargeted_patches(&mut self, entry: &Node, documents: &[Node]) {
        for document in documents {
            let target = Selector::of_object(&Resource::of(document));
            self.push_patch(entry, vec![target], Vec::new(), merge_edits(document));
        }
    }

    fn patch(&mut self, entry: &Node) {
        let text = self
            .file(&entry["path"])
            .unwrap_or(entry["patch"].or(&entry["jsonOp"]).text().as_bytes());
        let Some(target) = entry.get("target") else {
            let documents = objects_in(text);
            return self.untargeted_patches(entry, &documents);
        };

        let body = first_document(text);
        let edits = if body.is_list() {
            json_edits(&body)
        } else {
            merge_edits(&body)
        };
        self.push_patch(entry, vec![Selector::of_target(target)], Vec::new(), edits);
    }

    fn replacements(&mut self, entries: &Node) {
        for entry in entries.items() {
            let body = self.file(&entry["path"]).map_or(entry.clone(), |text| {
                fields::respelled(&first_document(text))
            });
            let replacements = if body.is_list() {
                body.items()
            } else {
                std::slice::from_ref(&body)
            };

            for target in replacements
                .iter()
                .flat_map(|replacement| replacement["targets"].items())
            {
                let rejects = target["reject"]
                    .items()
                    .iter()
                    .map(Selector::of_replacement)
                    .collect();
                let edit = |path: &Node| {
                    Edit::Overwrite(path.text().split('.').map(str::to_owned).collect())
                };
                let edits = target["fieldPaths"].items().iter().map(edit).collect();
                self.push_patch(
                    entry,
                    vec![Selector::of_replacement(&target["select"])],
                    rejects,
                    edits,
                );
            }
        }
    }

    /// A spec for every kind says nothing about what the list is meant for.
    fn field_specs(&mut self, specs: &Node) {
        let typed = specs
            .items()
            .iter()
            .filter(|spec| spec.has("kind") || spec.has("group"));
        let targets: Vec<Selector> = typed.map(Selector::of_target).collect();
        if !targets.is_empty() {
            self.push_patch(specs, targets, Vec::new(), Vec::new());
        }
    }

    fn image(&mut self, entry: &Node, own_fields: Option<&Node>) {
        // What `IsImageMatched` allows after the name.
        const TAG_AND_DIGEST: &str = r"(:[\w.{}-]*)?(@[\w.+-]+:[\w.{}-]*)?";

        let text = |field: &str| entry[field].text().to_owned();
        self.steps.push(Step::Image(ImageEntry {
            place: Place::of(entry, self.source),
            name: text("name"),
            pattern: Pattern::new(&(text("name") + TAG_AND_DIGEST)),
            new_name: text("newName"),
            new_tag: text("newTag"),
            digest: text("digest"),
            tag_suffix: text("tagSuffix"),
            is_configured: own_fields.is_none(),
            fields: own_fields.into_iter().flat_map(FieldSpec::all_in).collect(),
        }));
    }
}

fn pairs(map: &Node) -> BTreeMap<String, String> {
    map.fields()
        .map(|(key, value)| (key.to_owned(), value.text().to_owned()))
        .collect()
}

/// The first document of a file, or null. kustomize reports what is wrong with it.
pub fn first_document(bytes: &[u8]) -> Node {
    yaml::parse(&Source::new("", Provenance::Host, bytes).text, 0)
        .map(|parsed| parsed.root)
        .unwrap_or_default()
}

/// The objects of a file.
pub fn objects_in(bytes: &[u8]) -> Vec<Node> {
    let input = Input::of_manifests(vec![Source::new("", Provenance::Host, bytes)]);
    input
        .items
        .iter()
        .map(|item| item.root(&input.sources))
        .collect()
}

fn json_edits(operations: &Node) -> Vec<Edit> {
    let unescape = |key: &str| key.replace("~1", "/").replace("~0", "~");
    let edit = |operation: &Node| {
        Edit::Overwrite(
            operation["path"]
                .text()
                .split('/')
                .skip(1)
                .map(unescape)
                .collect(),
        )
    };
    operations
        .items()
        .iter()
        .filter(|operation| operation["op"].text() != "test")
        .map(edit)
        .collect()
}

fn merge_edits(patch: &Node) -> Vec<Edit> {
    fn collect(node: &Node, keys: Keys, edits: &mut Vec<Edit>) {
        match node["$patch"].text() {
            "delete" => edits.push(Edit::Delete(keys)),
            "replace" => edits.push(Edit::Overwrite(keys)),
            _ if node.is_null() => edits.push(Edit::Delete(keys)),
            _ if node.entries().is_empty() => edits.push(Edit::Merge(keys)),
            _ => {
                for (key, child) in node.entries() {
                    collect(child, [&keys[..], &[key.to_string()]].concat(), edits);
                }
            }
        }
    }

    let mut edits = Vec::new();
    if let Some(spec) = patch.get("spec") {
        collect(spec, vec!["spec".to_owned()], &mut edits);
    }
    edits
}
