//! An entry of `images`, and what it makes of an image.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::field_spec::FieldSpec;
use super::pattern::Pattern;
use crate::hosts::kustomize::place::Place;
use crate::yaml::Node;

/// The builtin transformer that does the work of an `images` entry.
pub const IMAGE_TRANSFORMER: &str = "ImageTagTransformer";

/// The lists in which kustomize finds images in any kind and at any depth.
pub const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];

/// What kustomize's `IsImageMatched` allows after the name.
const TAG_AND_DIGEST: &str = r"(:[\w.{}-]*)?(@[\w.+-]+:[\w.{}-]*)?";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImageEntry {
    pub place: Place,
    pub name: String,
    pattern: Pattern,
    new_name: String,
    pub new_tag: String,
    digest: String,
    pub tag_suffix: String,
    /// Whether `configurations` add to its fields. A builtin transformer has only its own.
    pub takes_configurations: bool,
    /// The fields that it reaches, apart from those in lists of containers.
    pub fields: BTreeSet<FieldSpec>,
}

impl ImageEntry {
    /// An entry of a kustomization's `images`.
    pub fn new(entry: &Node, place: Place) -> ImageEntry {
        let name = entry["name"].text();
        ImageEntry {
            place,
            name: name.to_owned(),
            pattern: Pattern::new(&format!("{name}{TAG_AND_DIGEST}")),
            new_name: entry["newName"].text().to_owned(),
            new_tag: entry["newTag"].text().to_owned(),
            digest: entry["digest"].text().to_owned(),
            tag_suffix: entry["tagSuffix"].text().to_owned(),
            takes_configurations: true,
            fields: BTreeSet::new(),
        }
    }

    /// The entry in the config of an [`IMAGE_TRANSFORMER`].
    pub fn of_transformer(config: &Node, place: Place) -> ImageEntry {
        ImageEntry {
            takes_configurations: false,
            fields: FieldSpec::all_in(&config["fieldSpecs"]).collect(),
            ..ImageEntry::new(&config["imageTag"], place)
        }
    }

    /// Whether the entry looks at the field that these keys lead to.
    pub fn reaches(&self, kind: &str, keys: &[String]) -> bool {
        let is_in_container = matches!(
            keys,
            [.., list, field] if field == "image" && CONTAINER_LISTS.contains(&list.as_str())
        );
        is_in_container || self.fields.iter().any(|spec| spec.covers(kind, keys))
    }

    /// What the entry makes of an image. Mirrors `imageTagUpdater.SetImageValue`.
    pub fn rewrite(&self, image: &str) -> String {
        if !self.pattern.matches(image) {
            return image.to_owned();
        }

        let mut parts = ImageParts::split(image);
        if !self.new_name.is_empty() {
            parts.name = &self.new_name;
        }

        let suffixed_tag;
        if !self.new_tag.is_empty() || !self.digest.is_empty() {
            parts.tag = &self.new_tag;
            parts.digest = &self.digest;
        } else if !self.tag_suffix.is_empty() {
            suffixed_tag = format!("{}{}", parts.tag, self.tag_suffix);
            parts.tag = &suffixed_tag;
            parts.digest = "";
        }
        parts.join()
    }
}

/// `name:tag@digest`. A part that is absent is empty.
struct ImageParts<'a> {
    name: &'a str,
    tag: &'a str,
    digest: &'a str,
}

impl<'a> ImageParts<'a> {
    fn split(image: &'a str) -> ImageParts<'a> {
        let (rest, digest) = image.split_once('@').unwrap_or((image, ""));
        match rest.rsplit_once(':') {
            // A colon before a slash starts a registry's port.
            Some((name, tag)) if !tag.contains('/') => ImageParts { name, tag, digest },
            _ => ImageParts {
                name: rest,
                tag: "",
                digest,
            },
        }
    }

    fn join(&self) -> String {
        let mut image = self.name.to_owned();
        if !self.tag.is_empty() {
            image.push(':');
            image.push_str(self.tag);
        }
        if !self.digest.is_empty() {
            image.push('@');
            image.push_str(self.digest);
        }
        image
    }
}
