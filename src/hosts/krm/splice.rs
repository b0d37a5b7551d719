//! Writes a list's items: the original bytes wherever possible, and new entries in the same style.

use std::io::{self, Write};
use std::ops::Range;

use crate::finding::Resource;
use crate::pipeline::input::{Input, Item};
use crate::pipeline::seal_of;
use crate::yaml::{Layout, Node, Object, to_json, write_list_entry};

/// What stands in the output for one item.
pub enum Piece {
    Original,
    /// Entries in the list's style, after the original or in its place.
    New {
        keeps_original: bool,
        text: String,
    },
}

/// How the input list is written.
#[derive(Clone, Copy)]
pub struct Style {
    pub envelope: Layout,
    /// The column of the dashes, or `None` for `[...]`.
    indent: Option<usize>,
    has_crlf: bool,
}

impl Default for Style {
    fn default() -> Style {
        Style {
            envelope: Layout::Document,
            indent: None,
            has_crlf: false,
        }
    }
}

impl Style {
    pub fn of(text: &str, list: &Object, items: &[Item]) -> Style {
        let first = items
            .first()
            .filter(|item| item.layout == Layout::BlockEntry);
        let dash_line = first.and_then(|item| {
            text[item.range.clone()]
                .split(['\n', '\r'])
                .find(|line| line.trim_start().starts_with('-'))
        });
        Style {
            envelope: list.layout,
            indent: dash_line.map(|line| line.len() - line.trim_start().len()),
            has_crlf: text
                .split('\n')
                .next()
                .is_some_and(|line| line.ends_with('\r')),
        }
    }

    pub fn with_line_ends(self, text: String) -> String {
        if self.has_crlf {
            text.replace('\n', "\r\n")
        } else {
            text
        }
    }

    /// Adds an object to a run of entries. A generated one has a comment, which ends with its seal.
    pub fn append(self, entries: &mut String, object: &Node, comment: Option<&str>) {
        let comment =
            comment.map(|comment| format!("{comment} {}", seal_of(&Resource::of(object))));
        let comment = comment.as_deref();

        entries.push_str(self.separator(entries));
        match self.indent {
            None => entries.push_str(&to_json(object)),
            Some(indent) if !self.has_crlf => write_list_entry(entries, object, indent, comment),
            Some(indent) => {
                let mut entry = String::new();
                write_list_entry(&mut entry, object, indent, comment);
                entries.push_str(&self.with_line_ends(entry));
            }
        }
    }

    /// What must stand between these entries and the next.
    fn separator(self, entries: &str) -> &'static str {
        match self.indent {
            _ if entries.is_empty() => "",
            None => ",",
            Some(_) if entries.ends_with(['\n', '\r']) => "",
            Some(_) => self.line_end(),
        }
    }

    fn line_end(self) -> &'static str {
        if self.has_crlf { "\r\n" } else { "\n" }
    }
}

/// Writes the value of `items`.
pub fn write_items(
    out: &mut impl Write,
    input: &Input,
    pieces: &[Piece],
    style: Style,
) -> io::Result<()> {
    let is_empty = pieces.iter().all(
        |piece| matches!(piece, Piece::New { keeps_original: false, text } if text.is_empty()),
    );
    let is_flow = is_empty || style.indent.is_none();
    out.write_all(if is_flow { " [" } else { style.line_end() }.as_bytes())?;
    let mut separator = "";
    let mut write = |entries: &str| {
        if !entries.is_empty() {
            out.write_all(separator.as_bytes())?;
            separator = style.separator(entries);
        }
        out.write_all(entries.as_bytes())
    };
    let mut verbatim: Vec<&Range<usize>> = Vec::new();
    for (item, piece) in input.items.iter().zip(pieces) {
        if !matches!(
            piece,
            Piece::New {
                keeps_original: false,
                ..
            }
        ) {
            // An alias is only safe while its anchor is in the output as it came.
            let survives = |anchor: &usize| {
                verbatim
                    .get(verbatim.partition_point(|range| range.end <= *anchor))
                    .is_some_and(|range| range.start < *anchor)
            };
            if item.has_own_text() && item.outside_anchors.iter().all(survives) {
                verbatim.push(&item.range);
                write(item.text(&input.sources))?;
            } else {
                let parsed = item
                    .parsed(&input.sources)
                    .map_err(|error| io::Error::other(error.message))?;
                let mut entry = String::new();
                style.append(&mut entry, &parsed.root, None);
                write(&entry)?;
            }
        }
        if let Piece::New { text, .. } = piece {
            write(text)?;
        }
    }
    match style.envelope {
        _ if !is_flow => Ok(()),
        Layout::Flow => out.write_all(b"]"),
        _ => write!(out, "]{}", style.line_end()),
    }
}
