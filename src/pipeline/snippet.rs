//! Lines, columns and source lines that show no secret.

use std::collections::HashMap;
use std::ops::Range;

use super::mask::{writing_of, zone_of};
use crate::finding::{MASK, Position, Zone, printable};
use crate::pipeline::input::{Provenance, Source};
use crate::yaml::{Node, Origin, Text, resolve};

/// The most bytes of a long line to show on each side of a finding.
const CONTEXT: usize = 80;

/// What can follow a value in flow style.
const CLOSING: [char; 4] = [' ', ',', ']', '}'];

/// The position of each origin in a file. With the tree that holds it, it gets a snippet too.
/// Rising origins take one pass over the text.
pub fn positions(sources: &[Source], wanted: &[(Origin, Option<&Node>)]) -> Vec<Option<Position>> {
    let mut cursor = (Origin::BUILT_IN, 1, 1);
    let mut marks_by_root = HashMap::new();
    let position = |(at, root): &(Origin, Option<&Node>)| {
        let source = sources
            .get(at.source())
            .filter(|source| matches!(source.provenance, Provenance::File | Provenance::Stray))?;
        let offset = source.text.floor_char_boundary(at.offset());
        if cursor.0.source() != at.source() || cursor.0.offset() > offset {
            cursor = (Origin::new(at.source(), 0), 1, 1);
        }
        let passed = &source.text[cursor.0.offset()..offset];
        let breaks = passed.matches('\n').count() + passed.matches('\r').count()
            - passed.matches("\r\n").count();
        let column = match passed.rfind(['\n', '\r']) {
            Some(newline) => passed[newline..].chars().count(),
            None => cursor.2 + passed.chars().count(),
        };
        cursor = (Origin::new(at.source(), offset), cursor.1 + breaks, column);
        let marks = root.map(|root| {
            &*marks_by_root
                .entry(root.at)
                .or_insert_with(|| marks(sources, root))
        });
        Some(Position {
            line: cursor.1,
            column,
            snippet: marks.and_then(|marks| snippet(&source.text, offset, marks)),
        })
    };
    wanted.iter().map(position).collect()
}

/// Where a node starts, and what may be shown of the text from there to the next node.
struct Mark {
    offset: usize,
    key: Option<Key>,
    /// The value, if it is a scalar that may be shown.
    shown: Option<Node>,
}

struct Key {
    text: Text,
    mask: Option<String>,
}

fn marks(sources: &[Source], root: &Node) -> Vec<Mark> {
    fn collect(
        sources: &[Source],
        node: &Node,
        key: Option<Key>,
        zone: Zone,
        marks: &mut Vec<Mark>,
    ) {
        marks.push(Mark {
            offset: node.at.offset(),
            key,
            shown: zone.shows(node).then(|| node.clone()),
        });
        for item in node.items() {
            collect(sources, item, None, zone.item(), marks);
        }
        for (text, value) in node.entries() {
            let key = Key {
                text: text.clone(),
                mask: zone.mask_of_key(text, value, writing_of(sources, text, value)),
            };
            collect(sources, value, Some(key), zone.child(text, value), marks);
        }
    }

    let mut marks = Vec::new();
    collect(sources, root, None, zone_of(root), &mut marks);

    // Of the marks at one offset, only the last gets any text. A block map starts where its first key
    // does, and through an alias one text can be two fields, of which the more secret must win.
    marks.sort_by_key(|mark| {
        (
            mark.offset,
            mark.key.as_ref().map(|key| key.mask.is_some()),
            mark.shown.is_none(),
        )
    });
    marks
}

fn snippet(text: &str, offset: usize, marks: &[Mark]) -> Option<(String, Range<usize>)> {
    let window = text.ceil_char_boundary(offset.saturating_sub(CONTEXT))
        ..text.floor_char_boundary(offset + CONTEXT);
    let start = text[window.start..offset]
        .rfind(['\n', '\r'])
        .map_or(window.start, |newline| window.start + newline + 1);
    let end = text[offset..window.end]
        .find(['\n', '\r'])
        .map_or(window.end, |newline| offset + newline);
    let first = marks.partition_point(|mark| mark.offset < start);
    let on_line = &marks[first..marks.partition_point(|mark| mark.offset < end).max(first)];
    on_line.iter().find(|mark| mark.offset == offset)?;

    let lead = &text[start..on_line[0].offset];
    let mut line = if lead.chars().all(|c| " -[{".contains(c)) {
        lead.to_owned()
    } else {
        "... ".to_owned()
    };
    let mut underline = 0..0;
    for (index, mark) in on_line.iter().enumerate() {
        let piece = &text[mark.offset..on_line.get(index + 1).map_or(end, |next| next.offset)];
        if piece.is_empty() {
            continue;
        }

        let start = line.len();
        let first_word = push_piece(&mut line, piece, mark);
        if mark.offset == offset {
            underline = start..start + first_word;
        }
    }
    Some((line, underline))
}

/// Adds the text of one node to a line, and returns the length of its key or else its value.
///
/// Only text that spells the node's own key or value is copied. The rest could be anything: a
/// comment, an anchor, a tag, or an entry that the tree has dropped.
fn push_piece(line: &mut String, piece: &str, mark: &Mark) -> usize {
    let start = line.len();
    let mut rest = piece;
    let mut key_length = None;

    if let Some(key) = &mark.key {
        let Some((written, after)) = split_spelling(rest, &key.text) else {
            push_rest(line, rest);
            return line.len() - start;
        };
        line.push_str(&printable(key.mask.as_deref().unwrap_or(written)));
        key_length = Some(line.len() - start);

        rest = after.trim_start_matches([':', ' ', '\t']);
        line.push_str(&after[..after.len() - rest.len()].replace('\t', " "));
    }

    if let Some((written, after)) = mark
        .shown
        .as_ref()
        .and_then(|value| split_value(rest, value))
    {
        line.push_str(&printable(written));
        rest = after;
    }
    push_rest(line, rest);
    key_length.unwrap_or_else(|| line[start..].trim_end_matches(CLOSING).len().max(1))
}

/// Adds the punctuation of a text, with a mask for anything else but a comment.
fn push_rest(line: &mut String, rest: &str) {
    let rest = if rest.starts_with('#') {
        ""
    } else {
        rest.split(" #").next().unwrap_or_default()
    };
    if rest.chars().all(|c| " ,[]{}-|>".contains(c)) {
        line.push_str(rest);
        return;
    }

    line.push_str(MASK);
    if !rest.contains(['{', '[']) {
        line.push_str(&rest[rest.trim_end_matches(CLOSING).len()..]);
    }
}

/// Splits the spelling of a string, bare or in quotes, off the start of a text.
fn split_spelling<'a>(text: &'a str, string: &str) -> Option<(&'a str, &'a str)> {
    let after = ["", "\"", "'"].into_iter().find_map(|quote| {
        text.strip_prefix(quote)?
            .strip_prefix(string)?
            .strip_prefix(quote)
    })?;
    Some(text.split_at(text.len() - after.len()))
}

/// Splits the spelling of a scalar off the start of a text.
fn split_value<'a>(text: &'a str, value: &Node) -> Option<(&'a str, &'a str)> {
    match value.as_str() {
        Some("") => ["\"\"", "''"]
            .into_iter()
            .find_map(|empty| split_spelling(text, empty)),
        Some(string) => split_spelling(text, string),
        None => {
            let (word, after) = text.split_at(text.find(CLOSING).unwrap_or(text.len()));
            (resolve(word) == value.value).then_some((word, after))
        }
    }
}
