//! One object of the input: who it is, and where its bytes lie.

use std::borrow::Cow;
use std::ops::Range;

use super::Source;
use crate::finding::{Faults, Resource};
use crate::model::kuberay;
use crate::model::kubernetes::annotations;
use crate::rules::input as rules;
use crate::template::{OWN_GROUP, OWN_KINDS};
use crate::yaml::{self, Layout, Node, Object, Origin, Parsed, Text};

/// An object of the input. Its tree is read again on demand unless it was kept, so that large
/// inputs cost little more memory than their bytes.
#[derive(Clone, Debug)]
pub struct Item {
    /// Its identity.
    pub resource: Resource,
    /// The origin of its root.
    pub at: Origin,
    /// Its bytes in the source.
    pub range: Range<usize>,
    /// How those bytes are laid out.
    pub layout: Layout,
    /// The offsets of anchors outside the item that it has aliases to.
    pub outside_anchors: Vec<usize>,
    /// What its annotations say to hosts, if anything.
    pub marks: Option<Box<Marks>>,
    /// Whether it has two kinds, as when `---` is missing, so that it may hide an object.
    pub is_two_objects: bool,
    tree: Option<Box<Parsed>>,
}

/// The annotations that matter before an item's tree is read.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// The item is not meant for the cluster.
    pub is_local_config: bool,
    /// kustomize sent the item to a transformer.
    pub is_from_kustomize: bool,
    /// The item's file, as an in-place host gave it.
    pub path: Text,
    /// The item's kpt package.
    pub package: Text,
    /// The template that the item was rendered from.
    pub template: Text,
    /// The item's place among all objects of its package, which kpt gives only when selectors hide some.
    pub number_in_package: Option<usize>,
}

static NO_MARKS: Marks = Marks {
    is_local_config: false,
    is_from_kustomize: false,
    path: Text::new_static(""),
    package: Text::new_static(""),
    template: Text::new_static(""),
    number_in_package: None,
};

impl From<Object> for Item {
    fn from(object: Object) -> Item {
        let root = &object.parsed.root;
        let found = &root["metadata"]["annotations"];
        let is_marked = found
            .entries()
            .iter()
            .any(|(key, _)| key == annotations::TEMPLATE || annotations::is_bookkeeping(key));
        let marks = || Marks {
            is_local_config: annotations::is_local_config(found),
            is_from_kustomize: found.has(annotations::KUSTOMIZE_ID),
            path: found[annotations::PATH]
                .or(&found[annotations::LEGACY_PATH])
                .text()
                .into(),
            package: found[annotations::PACKAGE_PATH].text().into(),
            template: found[annotations::TEMPLATE].text().into(),
            // The annotation's prefix differs between kpt's releases.
            number_in_package: found
                .fields()
                .find(|(key, _)| key.ends_with("/kpt-resource-id"))
                .map(|(_, number)| number.text().parse().unwrap_or(usize::MAX)),
        };
        Item {
            resource: Resource::of(root),
            at: root.at,
            is_two_objects: object
                .parsed
                .problems
                .iter()
                .any(|problem| problem.at == root["kind"].at),
            marks: is_marked.then(|| Box::new(marks())),
            range: object.range,
            layout: object.layout,
            outside_anchors: object.outside_anchors,
            tree: object.whole.then(|| Box::new(object.parsed)),
        }
    }
}

impl Item {
    /// An item for a tree that is part of another document.
    pub fn of_tree(root: Node) -> Item {
        yaml::without_text(Parsed {
            root,
            problems: Vec::new(),
        })
        .into()
    }

    /// Whether the item is meant for rayform, even under a misspelt group.
    pub fn is_for_rayform(&self) -> bool {
        let group = self.resource.group();
        let is_near = || group.to_lowercase().starts_with("ray") || !group.contains('.');
        group == OWN_GROUP || (OWN_KINDS.contains(&self.resource.kind.as_str()) && is_near())
    }

    /// The marks, or empty ones.
    pub fn marks(&self) -> &Marks {
        self.marks.as_deref().unwrap_or(&NO_MARKS)
    }

    /// Whether a command writes the item from its tree, and not from its bytes.
    pub fn is_rewritten(&self) -> bool {
        self.layout != Layout::Document || self.marks.is_some()
    }

    /// Whether the item is a list that may hide other objects.
    pub fn is_list(&self) -> bool {
        self.resource.kind == "List" && self.resource.group().is_empty()
    }

    /// Whether rayform reads and checks the item.
    pub fn is_checked(&self) -> bool {
        self.is_for_rayform()
            || (self.resource.group() == kuberay::GROUP && !self.marks().is_local_config)
    }

    /// The whole tree, or null, with what is wrong with it reported.
    pub fn read(&self, sources: &[Source], out: &mut Faults) -> Node {
        match self.parsed(sources) {
            Ok(parsed) => {
                rules::report(&parsed.problems, out);
                parsed.root.clone()
            }
            Err(error) => {
                let fault = super::unreadable(error);
                out.add_at(fault.rule, self.at, fault.message);
                Node::NULL
            }
        }
    }

    /// Whether the item has bytes that mean the same in another place. If not, it has only its tree.
    pub fn has_own_text(&self) -> bool {
        !self.range.is_empty()
    }

    /// The item's bytes.
    pub fn text<'a>(&self, sources: &'a [Source]) -> &'a str {
        &sources[self.at.source()].text[self.range.clone()]
    }

    /// The item as a YAML document of its own: its bytes, unless it is part of a list or JSON.
    pub fn document<'a>(&self, sources: &'a [Source]) -> Cow<'a, str> {
        let text = self.text(sources);
        let text = text
            .split_once('\n')
            .filter(|(first, _)| first.trim().is_empty())
            .map_or(text, |(_, rest)| rest);
        match self.layout {
            Layout::Document if text.ends_with('\n') && !text.contains('\r') => Cow::Borrowed(text),
            Layout::Document => Cow::Owned(text.lines().flat_map(|line| [line, "\n"]).collect()),
            _ => Cow::Owned(yaml::to_yaml(&self.root(sources))),
        }
    }

    /// The whole tree. Reading it can fail only on a limit that skimming did not meet.
    pub fn parsed(&self, sources: &[Source]) -> Result<Cow<'_, Parsed>, yaml::ReadError> {
        if let Some(tree) = &self.tree {
            return Ok(Cow::Borrowed(tree));
        }
        let source = &sources[self.at.source()];
        yaml::reparse(
            &source.text,
            self.at.source(),
            self.range.clone(),
            self.layout,
            &source.aliases,
        )
        .map(Cow::Owned)
    }

    /// The whole tree, or null where [`Item::parsed`] fails.
    pub fn root(&self, sources: &[Source]) -> Node {
        self.parsed(sources)
            .map(|parsed| parsed.root.clone())
            .unwrap_or_default()
    }
}
