//! Texts as a list of items. This module does no I/O.

mod item;

use std::borrow::Cow;

pub use item::Item;

use crate::finding::{Fault, Faults, api_group};
use crate::model::kuberay;
use crate::parallel;
use crate::rules::input as rules;
use crate::template::OWN_GROUP;
use crate::yaml::{self, Aliases, Document, Layout, Origin, ReadError, ReadErrorKind};

/// Where a text came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Provenance {
    /// A file as its author wrote it, so that its lines mean something.
    #[default]
    File,
    /// A file that `check` came across, which may be anything.
    Stray,
    /// A host's rewriting of files.
    Host,
    /// The output of a kustomization, which was checked while it was built.
    Built,
}

/// One text.
#[derive(Debug, Default)]
pub struct Source {
    /// The file's name, as users gave it.
    pub name: String,
    /// Where it came from.
    pub provenance: Provenance,
    /// The text.
    pub text: String,
    aliases: Aliases,
    is_text: bool,
}

impl Source {
    /// Decodes UTF-8, or UTF-16 with a byte order mark.
    pub fn new<'a>(
        name: impl Into<String>,
        provenance: Provenance,
        bytes: impl Into<Cow<'a, [u8]>>,
    ) -> Source {
        let bytes = bytes.into();
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
        let text = match text {
            // The bytes are the text, and a large one is not worth copying.
            Cow::Borrowed(text) if text.len() == bytes.len() => {
                String::from_utf8(bytes.into_owned()).unwrap_or_default()
            }
            text => text.into_owned(),
        };
        Source {
            name: name.into(),
            provenance,
            text,
            aliases: Aliases::new(),
            is_text: !has_errors,
        }
    }

    /// Whether the text names KubeRay's or rayform's API group.
    pub fn mentions_ray(&self) -> bool {
        self.text.contains("ray.io/v") || self.text.contains("rayform.dev/v")
    }

    /// Skims the documents. With `keeps_trees`, those of Ray objects and templates are built at once.
    pub fn read(&self, index: usize, keeps_trees: bool) -> Result<yaml::Stream<Item>, Fault> {
        if !self.is_text || self.text.starts_with('\0') || self.text.as_bytes().get(1) == Some(&0) {
            let at = Origin::new(
                index,
                self.text.find(['\u{fffd}', '\0']).unwrap_or_default(),
            );
            return Err(unreadable(ReadError {
                at,
                message: "this is not UTF-8; save the file as UTF-8".into(),
                kind: ReadErrorKind::Invalid,
            }));
        }
        let is_checked: fn(&str) -> bool =
            |version| matches!(api_group(version), kuberay::GROUP | OWN_GROUP);
        yaml::read_stream(&self.text, index, keeps_trees.then_some(is_checked))
            .map_err(|error| unreadable(self.with_hint(error)))
    }

    /// Text copied from a web page has spaces that only look like spaces.
    fn with_hint(&self, mut error: ReadError) -> ReadError {
        let (before, after) = self
            .text
            .split_at(self.text.floor_char_boundary(error.at.offset()));
        if before
            .rsplit('\n')
            .take(2)
            .chain(after.lines().take(1))
            .any(|line| line.contains(['\u{a0}', '\u{3000}']))
        {
            error.message += "; this line or the one before has a no-break or wide space, which YAML reads as a letter";
        }
        error
    }

    /// Keeps what items of this source need to be read again.
    pub fn remember(&mut self, aliases: Aliases) {
        self.aliases = aliases;
    }
}

/// The fault for a text that cannot be read.
pub fn unreadable(error: ReadError) -> Fault {
    let rule = if error.kind == ReadErrorKind::PastLimit {
        &rules::LIMIT
    } else {
        &rules::SYNTAX
    };
    Fault::new(rule, error.at, error.message)
}

/// The items of one run.
#[derive(Debug, Default)]
pub struct Input {
    /// The texts.
    pub sources: Vec<Source>,
    /// The objects, in the order of the texts.
    pub items: Vec<Item>,
    /// What kept a text or document from becoming items.
    pub faults: Vec<Fault>,
}

impl Input {
    /// Reads plain manifests. A `List` stands for its items.
    pub fn of_manifests(sources: Vec<Source>) -> Input {
        let numbered: Vec<(usize, &Source)> = sources.iter().enumerate().collect();
        let streams = parallel::map(&numbered, |(index, source)| source.read(*index, true));
        let mut input = Input {
            sources,
            ..Input::default()
        };
        for (index, stream) in streams.into_iter().enumerate() {
            let first_fault = input.faults.len();
            match stream {
                Ok(stream) => {
                    input.sources[index].remember(stream.aliases);
                    stream
                        .documents
                        .into_iter()
                        .for_each(|document| input.add_document(document));
                }
                Err(fault) => input.faults.push(fault),
            }
            let source = &input.sources[index];
            if source.provenance == Provenance::Stray
                && input.faults.len() > first_fault
                && !source.mentions_ray()
            {
                input.faults.truncate(first_fault);
            }
        }
        let faults = parallel::map(&input.items, |item| input.faults_of_rewriting(item));
        input.faults.extend(faults.into_iter().flatten());
        input
    }

    /// Someone else's object is only read to be written again, and must not change on the way.
    fn faults_of_rewriting(&self, item: &Item) -> Vec<Fault> {
        let mut out = Faults::default();
        if self.sources[item.at.source()].provenance == Provenance::File
            && item.is_rewritten()
            && !item.is_checked()
        {
            item.read(&self.sources, &mut out);
        }
        out.take()
    }

    fn add_document(&mut self, document: Document<Item>) {
        let root = &document.object.parsed.root;
        if !root["kind"].text().ends_with("List") || root.entry("items").is_none() {
            return self.add_item(document.object.into());
        }
        let mut out = Faults::default();
        rules::report(&document.object.parsed.problems, &mut out);
        if document.items.is_none() && root.has("items") {
            out.add(
                &rules::NOT_AN_OBJECT,
                &root["items"],
                "the `items` of a list must be written as a list",
            );
        }
        self.faults.extend(out.take());
        document
            .items
            .into_iter()
            .flatten()
            .for_each(|item| self.add_item(item));
    }

    fn add_item(&mut self, item: Item) {
        let (resource, mut out) = (&item.resource, Faults::default());
        if item.is_list() {
            out.add_at(
                &rules::NOT_AN_OBJECT,
                item.at,
                "a `List` needs `items`, and cannot stand inside another",
            );
        } else if !resource.api_version.is_empty() && !resource.kind.is_empty() {
            return self.items.push(item);
        } else {
            let root = item.root(&self.sources);
            let is_meant = ["apiVersion", "kind", "metadata", "spec"]
                .iter()
                .any(|key| root.has(key))
                || item.layout == Layout::BlockEntry;
            if is_meant || item.text(&self.sources).contains("apiVersion") {
                let field = if resource.kind.is_empty() {
                    "kind"
                } else {
                    "apiVersion"
                };
                out.add_at(
                    &rules::NOT_AN_OBJECT,
                    item.at,
                    format!("this object has no `{field}`"),
                );
            } else {
                out.add_at(
                    &rules::SKIPPED,
                    item.at,
                    "this document has neither `apiVersion` nor `kind`",
                );
            }
        }
        self.faults.extend(out.take());
    }
}
