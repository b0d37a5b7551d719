//! Source lines that show no secret.
//!
//! A line is not copied and then masked. It is cut where its nodes start, and of each piece only
//! what is known to be harmless is kept.

use std::ops::Range;

use super::mask::{writing_of, zone_of};
use crate::finding::SourceLine;
use crate::finding::{MASK, Zone, printable};
use crate::pipeline::input::Source;
use crate::yaml::{Node, Text, resolve};

/// The most bytes of a long line to show on each side of a finding.
const CONTEXT_BYTES: usize = 80;
/// What can stand before the first node of a line, and tells nothing.
const OPENING: [char; 4] = [' ', '-', '[', '{'];
/// What can follow a value in flow style.
const CLOSING: [char; 4] = [' ', ',', ']', '}'];
/// What can stand between nodes, and tells nothing.
const PUNCTUATION: [char; 9] = [' ', ',', '[', ']', '{', '}', '-', '|', '>'];

/// Where the nodes of one object start, in the order of the text.
pub struct Outline {
    starts: Vec<NodeStart>,
}

/// Where a node starts, and what may be shown of the text from there to the next node.
struct NodeStart {
    offset: usize,
    key: Option<Key>,
    /// The value, if it is a scalar that may be shown.
    shown_value: Option<Node>,
}

struct Key {
    text: Text,
    /// What to show in its place, if it may be a secret.
    mask: Option<String>,
}

/// A text cut after the spelling of a key or value.
struct Spelling<'a> {
    written: &'a str,
    rest: &'a str,
}

impl Outline {
    pub fn of(sources: &[Source], root: &Node) -> Outline {
        let mut outline = Outline { starts: Vec::new() };
        outline.add(sources, root, None, zone_of(root));

        // Of the nodes at one offset, only the last gets any text. A block map starts where its first key
        // does, and through an alias one text can be two fields, of which the more secret must win.
        outline.starts.sort_by_key(|start| {
            let is_key_masked = start.key.as_ref().map(|key| key.mask.is_some());
            (start.offset, is_key_masked, start.shown_value.is_none())
        });
        outline
    }

    fn add(&mut self, sources: &[Source], node: &Node, key: Option<Key>, zone: Zone) {
        self.starts.push(NodeStart {
            offset: node.at.offset(),
            key,
            shown_value: if zone.shows(node) {
                Some(node.clone())
            } else {
                None
            },
        });

        for item in node.items() {
            self.add(sources, item, None, zone.item());
        }
        for (name, value) in node.entries() {
            let key = Key {
                text: name.clone(),
                mask: zone.mask_of_key(name, value, writing_of(sources, name, value)),
            };
            self.add(sources, value, Some(key), zone.child(name, value));
        }
    }

    /// The masked line of the node that starts at an offset, and the bytes of it to underline.
    pub fn snippet(&self, text: &str, offset: usize) -> Option<SourceLine> {
        let bounds = line_around(text, offset);
        let on_line = self.starts_within(&bounds);
        if !on_line.iter().any(|start| start.offset == offset) {
            return None;
        }

        // The line may begin with the end of a value from the line before.
        let lead = &text[bounds.start..on_line[0].offset];
        let is_harmless = lead.chars().all(|c| OPENING.contains(&c));
        let mut line = String::from(if is_harmless { lead } else { "... " });

        let mut underline = 0..0;
        for (index, start) in on_line.iter().enumerate() {
            let end = match on_line.get(index + 1) {
                Some(next) => next.offset,
                None => bounds.end,
            };
            if start.offset == end {
                continue;
            }

            let column = line.len();
            let first_word_length = push_node(&mut line, &text[start.offset..end], start);
            if start.offset == offset {
                underline = column..column + first_word_length;
            }
        }
        Some(SourceLine {
            text: line,
            underline,
        })
    }

    fn starts_within(&self, bounds: &Range<usize>) -> &[NodeStart] {
        let first = self
            .starts
            .partition_point(|start| start.offset < bounds.start);
        let end = self
            .starts
            .partition_point(|start| start.offset < bounds.end);
        &self.starts[first..end.max(first)]
    }
}

/// The line that an offset lies in, or the part of a long one that is near it.
fn line_around(text: &str, offset: usize) -> Range<usize> {
    let mut start = text.ceil_char_boundary(offset.saturating_sub(CONTEXT_BYTES));
    if let Some(line_break) = text[start..offset].rfind(['\n', '\r']) {
        start += line_break + 1;
    }

    let mut end = text.floor_char_boundary(offset + CONTEXT_BYTES);
    if let Some(line_break) = text[offset..end].find(['\n', '\r']) {
        end = offset + line_break;
    }
    start..end
}

/// Adds the text of one node to a line, and returns the length of its key or else its value.
///
/// Only text that spells the node's own key or value is copied. The rest could be anything: a
/// comment, an anchor, a tag, or an entry that the tree has dropped.
fn push_node(line: &mut String, text: &str, node: &NodeStart) -> usize {
    let column = line.len();

    let Some(key) = &node.key else {
        push_value(line, text, node);
        return line[column..].trim_end_matches(CLOSING).len().max(1);
    };
    let Some(Spelling { written, rest }) = split_string(text, &key.text) else {
        push_masked(line, text);
        return line.len() - column;
    };

    line.push_str(&printable(key.mask.as_deref().unwrap_or(written)));
    let key_length = line.len() - column;

    let value_text = rest.trim_start_matches([':', ' ', '\t']);
    let separator = &rest[..rest.len() - value_text.len()];
    line.push_str(&separator.replace('\t', " "));
    push_value(line, value_text, node);
    key_length
}

fn push_value(line: &mut String, text: &str, node: &NodeStart) {
    if let Some(value) = &node.shown_value
        && let Some(Spelling { written, rest }) = split_scalar(text, value)
    {
        line.push_str(&printable(written));
        push_masked(line, rest);
    } else {
        push_masked(line, text);
    }
}

/// Adds the punctuation of a text, with a mask for anything else but a comment.
fn push_masked(line: &mut String, text: &str) {
    let text = without_comment(text);
    if text.chars().all(|c| PUNCTUATION.contains(&c)) {
        line.push_str(text);
        return;
    }

    line.push_str(MASK);

    // Closing brackets would stand alone if the mask has swallowed an opening one.
    if !text.contains(['{', '[']) {
        let masked = text.trim_end_matches(CLOSING);
        line.push_str(&text[masked.len()..]);
    }
}

fn without_comment(text: &str) -> &str {
    if text.starts_with('#') {
        return "";
    }
    text.split(" #").next().unwrap_or_default()
}

/// Splits the spelling of a string, bare or in quotes, off the start of a text.
fn split_string<'a>(text: &'a str, string: &str) -> Option<Spelling<'a>> {
    let rest = ["", "\"", "'"].into_iter().find_map(|quote| {
        text.strip_prefix(quote)?
            .strip_prefix(string)?
            .strip_prefix(quote)
    })?;
    Some(Spelling {
        written: &text[..text.len() - rest.len()],
        rest,
    })
}

/// Splits the spelling of a scalar off the start of a text.
fn split_scalar<'a>(text: &'a str, value: &Node) -> Option<Spelling<'a>> {
    match value.as_str() {
        // A bare empty string would match any text.
        Some("") => split_string(text, "\"\"").or_else(|| split_string(text, "''")),
        Some(string) => split_string(text, string),
        None => {
            let (written, rest) = text.split_at(text.find(CLOSING).unwrap_or(text.len()));
            if resolve(written) != value.value {
                return None;
            }
            Some(Spelling { written, rest })
        }
    }
}
