//! What a step writes into an object, as the user wrote it. The plugin has no need of this.

use std::path::Path;
use std::sync::Arc;

use super::field_spec::FieldSpec;
use crate::finding::{Finding, Position};
use crate::hosts::files;
use crate::pipeline;
use crate::pipeline::input::{Provenance, Source};
use crate::yaml::{Node, Origin};

#[derive(Clone, Debug, Default)]
pub struct Change {
    /// The text that the action's nodes were read from.
    pub text: Arc<WrittenText>,
    pub action: Action,
}

#[derive(Clone, Debug, Default)]
pub enum Action {
    #[default]
    Nothing,
    MergePatch {
        document: Node,
        may_rename: bool,
    },
    /// A list of operations.
    JsonPatch(Node),
    /// One of a replacement's `targets`.
    Replacement(Node),
    Namespace(Node),
    Affixes {
        prefix: Node,
        suffix: Node,
    },
    /// Labels or annotations.
    Pairs {
        pairs: Node,
        maps: Vec<FieldSpec>,
    },
}

impl Change {
    pub fn new(text: &Arc<WrittenText>, action: Action) -> Change {
        Change {
            text: Arc::clone(text),
            action,
        }
    }
}

impl Action {
    pub fn merge(document: Node, options: &Node) -> Action {
        Action::MergePatch {
            document,
            may_rename: options["allowNameChange"].is_true(),
        }
    }
}

/// A file, or a string in one.
#[derive(Debug, Default)]
pub struct WrittenText {
    source: Source,
    holder: Option<Holder>,
}

/// The field that has a text as its string.
#[derive(Debug)]
struct Holder {
    file: Source,
    /// Empty for a list's entry.
    key: &'static str,
    offset: usize,
}

impl WrittenText {
    pub fn of_file(path: &Path, bytes: &[u8]) -> Arc<WrittenText> {
        Arc::new(WrittenText {
            source: Source::new(files::relative_name(path), Provenance::File, bytes),
            holder: None,
        })
    }

    pub fn whole(file: &Source) -> Arc<WrittenText> {
        Arc::new(WrittenText {
            source: copy_of(file),
            holder: None,
        })
    }

    pub fn within(file: &Source, key: &'static str, string: &Node) -> Arc<WrittenText> {
        Arc::new(WrittenText {
            source: Source::new(&file.name, Provenance::File, string.text().as_bytes()),
            holder: Some(Holder {
                file: copy_of(file),
                key,
                offset: string.at.offset(),
            }),
        })
    }

    pub fn bytes(&self) -> &[u8] {
        self.source.text.as_bytes()
    }

    /// Moves a finding to an offset of the text. It gets a snippet only with the `object` that
    /// stands there, whose kind says what may be shown.
    pub fn take(&self, finding: &mut Finding, offset: usize, object: Option<&Node>) {
        finding.file = Some(self.source.name.clone());
        let own = position_in(&self.source, offset, object);

        let Some(holder) = &self.holder else {
            finding.position = own;
            return;
        };
        let in_file = holder.offset_in_file(&self.source.text, offset);
        finding.position = position_in(&holder.file, in_file.unwrap_or(holder.offset), None);

        // A block keeps the lines of its string, and only indents them.
        if let Some(position) = &mut finding.position
            && let Some(own) = own
            && let Some(mut snippet) = own.snippet
            && let Some(indent) = position.column.checked_sub(own.column)
            && in_file.is_some()
            && holder.spelling().starts_with('|')
        {
            snippet.text.insert_str(0, &" ".repeat(indent));
            snippet.underline = snippet.underline.start + indent..snippet.underline.end + indent;
            position.snippet = Some(snippet);
        }
    }
}

impl Holder {
    /// The file's text from where the string starts.
    fn spelling(&self) -> &str {
        let mut rest = self.file.text.get(self.offset..).unwrap_or_default();
        if !self.key.is_empty() {
            rest = rest.split_once(':').unwrap_or_default().1;
        }

        // An anchor, a tag or a comment may come first.
        loop {
            rest = rest.trim_start();
            let end = match rest.chars().next() {
                Some('&' | '!') => rest.find(char::is_whitespace),
                Some('#') => rest.find(['\n', '\r']),
                _ => return rest,
            };
            rest = &rest[end.unwrap_or(rest.len())..];
        }
    }

    /// Every style of string keeps the characters that are not white space, in their order. So these
    /// are counted off in the file, past any quotes and backslashes.
    fn offset_in_file(&self, string: &str, offset: usize) -> Option<usize> {
        let spelling = self.spelling();
        let style = spelling.chars().next()?;
        let mut rest = match style {
            // An alias has its text elsewhere.
            '*' => return None,
            '|' | '>' => &spelling[spelling.find(['\n', '\r'])?..],
            '"' | '\'' => &spelling[1..],
            _ => spelling,
        };

        let characters = string.char_indices();
        for (index, wanted) in characters.filter(|(_, character)| !character.is_whitespace()) {
            rest = skip_to(wanted, rest, style)?;
            if index >= offset {
                return Some(self.file.text.len() - rest.len());
            }

            let is_doubled = style == '\'' && wanted == '\'';
            rest = rest.get(wanted.len_utf8() + usize::from(is_doubled)..)?;
        }
        None
    }
}

/// The text from its next character on, or `None` if that is another, as after an escape by number.
fn skip_to(wanted: char, mut text: &str, style: char) -> Option<&str> {
    loop {
        text = text.trim_start();
        if style == '"'
            && let Some(escaped) = text.strip_prefix('\\')
        {
            if let Some(rest) = escaped.strip_prefix(['n', 'r', 't', ' ', '\n', '\r']) {
                text = rest;
                continue;
            }
            text = escaped;
        }
        return text.starts_with(wanted).then_some(text);
    }
}

fn copy_of(source: &Source) -> Source {
    Source::new(&source.name, source.provenance, source.text.as_bytes())
}

fn position_in(source: &Source, offset: usize, object: Option<&Node>) -> Option<Position> {
    let wanted = [(Origin::new(0, offset), object)];
    pipeline::positions(std::slice::from_ref(source), &wanted).pop()?
}
