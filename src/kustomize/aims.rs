//! Patches and `images` entries that run before or after what they are meant for exists. kustomize
//! would apply them to nothing and succeed, so each object notes which ones have gone by it.

use std::collections::BTreeMap;
use std::ops::Range;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Resource, code};
use crate::input::rules::{KUSTOMIZE, MISSED_PATCH};
use crate::input::{Input, Item, OWN_GROUP};
use crate::kuberay::{self, Kind};
use crate::kubernetes::annotations::{self, PREVIOUS_NAMESPACES};
use crate::template::{PROFILE, TEMPLATE};
use crate::yaml::{Node, Origin, Text, visit};

const PASSED: &str = "internal.config.kubernetes.io/rayform-passed-";
/// The names that an output's template has had, with commas.
const EXPANDED_FROM: &str = "internal.config.kubernetes.io/rayform-from";

/// The builtin transformer that does the work of an `images` entry.
pub const IMAGE_TRANSFORMER: &str = "ImageTagTransformer";

/// The target of one patch, replacement or field spec, or one `images` entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aim {
    file: String,
    target: BTreeMap<String, String>,
    pub is_image: bool,
}

impl Aim {
    /// The aims of a kustomization, builtin config or file of replacements.
    pub fn all_in(document: &Node, file: &str) -> Vec<Aim> {
        let mut aims = Vec::new();
        visit(document, &mut |path, node| {
            let is_image = match path.keys().next_back() {
                Some("images" | "imageTags" | "imageTag") => true,
                Some("target" | "select") => false,
                Some("fields" | "fieldSpecs") if document["kind"].text() != IMAGE_TRANSFORMER => false,
                _ => return,
            };
            let target = node.fields().map(|(key, value)| (key.to_owned(), value.text().to_owned())).collect();
            aims.extend(node.is_map().then(|| Aim { file: file.to_owned(), target, is_image }));
        });
        aims
    }

    /// The aim of a merge patch that has no target but itself.
    pub fn at_kind(kind: &str, file: &str) -> Aim {
        Aim { file: file.to_owned(), target: [("kind".to_owned(), kind.to_owned())].into(), is_image: false }
    }

    /// Whether the target names one of KubeRay's kinds, or its group.
    pub fn names_ray_kind(&self) -> bool {
        Kind::ALL.into_iter().any(|kind| self.names_kind(kind.name())) || self.field("group") == kuberay::GROUP
    }

    fn field(&self, name: &str) -> &str {
        self.target.get(name).map_or("", String::as_str)
    }

    fn names_kind(&self, kind: &str) -> bool {
        !self.field("kind").is_empty() && self.accepts("kind", [kind])
    }

    fn accepts<'a>(&self, field: &str, values: impl IntoIterator<Item = &'a str>) -> bool {
        let pattern = Some(self.field(field)).filter(|pattern| !pattern.is_empty());
        let compiled = pattern.and_then(|pattern| Regex::new(&format!("^(?:{pattern})$")).ok());
        compiled.is_none_or(|regex| values.into_iter().any(|value| regex.is_match(value)))
    }

    fn selects(&self, field: &str, entries: &Node) -> bool {
        let mut is_in_set = false;
        let ends_term = |c: char| {
            is_in_set = c == '(' || (is_in_set && c != ')');
            c == ',' && !is_in_set
        };
        self.field(field).split(ends_term).all(|term| holds(term, entries))
    }

    fn matches(&self, object: &Node) -> bool {
        let (resource, metadata) = (Resource::of(object), &object["metadata"]);
        let namespace = if resource.namespace.is_empty() { "default" } else { &resource.namespace };
        self.accepts("kind", [resource.kind.as_str()])
            && self.accepts("group", [resource.group()])
            && self.accepts("version", resource.api_version.rsplit('/').next())
            && self.accepts("name", names(object).iter().map(Text::as_str))
            && self
                .accepts("namespace", metadata["annotations"][PREVIOUS_NAMESPACES].text().split(',').chain([namespace]))
            && self.selects("labelSelector", &metadata["labels"])
            && self.selects("annotationSelector", &metadata["annotations"])
    }

    /// Whether this `images` entry would change an image.
    fn rewrites(&self, image: &str) -> bool {
        let end = image.find('@').unwrap_or(image.len());
        let (name, tag) =
            image[..end].rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((&image[..end], ""));
        let parts = [("newName", name), ("newTag", tag), ("digest", image[end..].trim_start_matches('@'))];
        let changes = |(field, part): (&str, &str)| !self.field(field).is_empty() && self.field(field) != part;
        self.accepts("name", [name, image]) && (parts.into_iter().any(changes) || !self.field("tagSuffix").is_empty())
    }
}

/// Whether one term of a label selector holds.
fn holds(term: &str, entries: &Node) -> bool {
    let mut words = term.split(|c: char| c.is_whitespace() || "!=(),".contains(c)).filter(|word| !word.is_empty());
    let Some(key) = words.next() else { return true };
    let operator = if term.contains('(') { words.next() } else { None };
    let values: Vec<&str> = words.collect();
    let is_met = entries.get(key).is_some_and(|value| values.is_empty() || values.contains(&value.text()));
    is_met != (term.contains('!') || operator == Some("notin"))
}

fn names(object: &Node) -> Vec<Text> {
    let mut names = annotations::previous_names(&object["metadata"]["annotations"]);
    names.push(object["metadata"]["name"].text().into());
    names
}

/// A builtin transformer that notes these aims on every template, profile and Ray object.
pub fn marker(aims: Range<usize>) -> Node {
    let at = Origin::BUILT_IN;
    let field_spec = |group: &str| {
        let (group, path) = (Node::built_in(group), Node::built_in("metadata/annotations"));
        Node::map(at, [("group", group), ("path", path), ("create", Node::built_in(true))])
    };
    Node::map(
        at,
        [
            ("apiVersion", Node::built_in("builtin")),
            ("kind", Node::built_in("AnnotationsTransformer")),
            ("metadata", Node::map(at, [("name", Node::built_in(format!("rayform-passed-{}", aims.start)))])),
            ("annotations", Node::map(at, aims.map(|index| (format!("{PASSED}{index}"), Node::built_in("true"))))),
            ("fieldSpecs", Node::list(at, [OWN_GROUP, kuberay::GROUP].map(field_spec))),
        ],
    )
}

/// Judges what has gone by the items of one run of the plugin.
pub struct Judge<'a> {
    aims: &'a [Aim],
    input: &'a Input,
    profiles: Vec<(&'a Item, Node)>,
}

impl<'a> Judge<'a> {
    pub fn new(aims: &'a [Aim], input: &'a Input) -> Judge<'a> {
        let profiles = input.items.iter().filter(|item| item.resource.kind == PROFILE);
        Judge { aims, input, profiles: profiles.map(|item| (item, item.root(&input.sources))).collect() }
    }

    fn passed(&self, object: &Node) -> impl Iterator<Item = (String, &'a Aim)> {
        let (marks, aims) = (object["metadata"]["annotations"].fields(), self.aims);
        marks.filter_map(|(key, _)| Some((key.to_owned(), aims.get(key.strip_prefix(PASSED)?.parse::<usize>().ok()?)?)))
    }

    /// What went by a template without effect, and would have changed its outputs. Notes the
    /// template on those for [`Judge::too_late`].
    pub fn too_early(&self, template: &Node, outputs: &mut [Node]) -> Vec<Finding> {
        let judge = |(mark, aim): (String, &Aim)| match aim.is_image {
            true => self.missed_image(aim, &mark, template, outputs),
            false => missed_output(aim, template, outputs),
        };
        let findings = self.passed(template).filter_map(judge).collect();
        let from = Node::built_in(names(template).join(","));
        outputs.iter_mut().for_each(|output| annotations::set(output, EXPANDED_FROM, from.clone()));
        findings
    }

    fn missed_image(&self, aim: &Aim, mark: &str, template: &Node, outputs: &[Node]) -> Option<Finding> {
        let mut images = Vec::new();
        for output in outputs {
            visit(output, &mut |_, node| {
                images.extend(node.get("image").filter(|image| aim.rewrites(image.text())).map(|image| image.at));
            });
        }
        let (profile, _) = self.profiles.iter().find(|(item, root)| {
            let is_its_own = |at: &Origin| at.source() == item.at.source() && item.range.contains(&at.offset());
            !root["metadata"]["annotations"].has(mark) && images.iter().any(is_its_own)
        })?;
        let message = format!(
            "the `images` entry {} cannot reach the image that {} has from {}; list the profile under `resources` here, or set `image` in the template",
            code(aim.field("name")),
            Resource::of(template),
            profile.resource
        );
        Some(Finding::about_file(&KUSTOMIZE, &aim.file, message))
    }

    /// The patches for a template or profile that ran after an inner layer had expanded it.
    pub fn too_late(&self) -> Vec<Finding> {
        let sources = &self.input.sources;
        let outputs = self.input.items.iter().filter(|item| item.text(sources).contains(EXPANDED_FROM));
        let judge = |item: &Item| {
            let output = item.root(sources);
            let (own, from) = (names(&output), output["metadata"]["annotations"][EXPANDED_FROM].text());
            let is_late = |aim: &Aim| {
                let is_for_template = aim.names_kind(TEMPLATE)
                    && aim.accepts("name", from.split(',').chain(own.iter().map(Text::as_str)));
                (is_for_template || aim.names_kind(PROFILE)) && !aim.matches(&output)
            };
            let (_, aim) = self.passed(&output).find(|(_, aim)| is_late(aim))?;
            let message = format!(
                "a patch of a template or profile runs after rayform has emitted {}, which other patches are aimed at",
                item.resource
            );
            Some(Finding::about_file(&MISSED_PATCH, &aim.file, message))
        };
        outputs.filter_map(judge).collect()
    }
}

fn missed_output(aim: &Aim, template: &Node, outputs: &[Node]) -> Option<Finding> {
    let output = outputs.iter().find(|output| aim.matches(output)).filter(|_| !aim.matches(template))?;
    let message = format!(
        "a patch is aimed at {}, which comes from {} only after the patch has run",
        Resource::of(output),
        Resource::of(template)
    );
    Some(Finding::about_file(&MISSED_PATCH, &aim.file, message))
}
