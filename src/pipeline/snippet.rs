//! Lines, columns and source lines that show no secret.

use std::collections::HashMap;
use std::ops::Range;

use crate::finding::{Position, is_sensitive, printable};
use crate::input::{Provenance, Source};
use crate::yaml::{Node, Origin, Step, visit};

/// The most bytes of a long line to show on each side of a finding.
const CONTEXT: usize = 80;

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
        let breaks = passed.matches('\n').count() + passed.matches('\r').count() - passed.matches("\r\n").count();
        let column = match passed.rfind(['\n', '\r']) {
            Some(newline) => passed[newline..].chars().count(),
            None => cursor.2 + passed.chars().count(),
        };
        cursor = (Origin::new(at.source(), offset), cursor.1 + breaks, column);
        let marks = root.map(|root| &*marks_by_root.entry(root.at).or_insert_with(|| marks(root)));
        Some(Position { line: cursor.1, column, snippet: marks.and_then(|marks| snippet(&source.text, offset, marks)) })
    };
    wanted.iter().map(position).collect()
}

/// Where a node starts, and whether the text from there to the next node may hold a secret.
struct Mark {
    offset: usize,
    is_key: bool,
    is_secret: bool,
    /// How many colons the key and value account for.
    colons: usize,
}

fn marks(root: &Node) -> Vec<Mark> {
    let mut marks = Vec::new();
    visit(root, &mut |path, node| {
        let key = if let Some(Step::Key(key)) = path.0.last() { Some(key) } else { None };
        let colons = key.map_or(0, |key| key.matches(':').count() + 1) + node.text().matches(':').count();
        marks.push(Mark {
            offset: node.at.offset(),
            is_key: key.is_some(),
            is_secret: is_sensitive(path, node),
            colons,
        });
    });
    // Through an alias one text can be two fields; the secret one must come last, and win.
    marks.sort_by_key(|mark| (mark.offset, mark.is_secret));
    marks
}

fn snippet(text: &str, offset: usize, marks: &[Mark]) -> Option<(String, Range<usize>)> {
    let window = text.ceil_char_boundary(offset.saturating_sub(CONTEXT))..text.floor_char_boundary(offset + CONTEXT);
    let start =
        text[window.start..offset].rfind(['\n', '\r']).map_or(window.start, |newline| window.start + newline + 1);
    let end = text[offset..window.end].find(['\n', '\r']).map_or(window.end, |newline| offset + newline);
    let first = marks.partition_point(|mark| mark.offset < start);
    let on_line = &marks[first..marks.partition_point(|mark| mark.offset < end).max(first)];
    on_line.iter().find(|mark| mark.offset == offset)?;

    let lead = &text[start..on_line[0].offset];
    let mut line = if lead.chars().all(|c| " -[{".contains(c)) { lead.to_owned() } else { "... ".to_owned() };
    let mut underline = 0..0;
    for (index, mark) in on_line.iter().enumerate() {
        let piece = &text[mark.offset..on_line.get(index + 1).map_or(end, |next| next.offset)];
        let piece = piece.find(" #").map_or(piece, |comment| &piece[..comment]);
        let key_length = if mark.is_key { key_length(piece) } else { 0 };
        // More colons mean an entry that the tree has dropped, such as a repeated key, and that may hold anything.
        let is_known = !piece.contains('=') && piece.matches(':').count() <= mark.colons;
        let shown = match piece[key_length..].strip_prefix(':').filter(|_| mark.is_key) {
            _ if is_known && !mark.is_secret => printable(&piece.replace('\t', " ")),
            Some(_) => format!("{}: ***{}", printable(&piece[..key_length]), closing(piece)),
            None => format!("***{}", closing(piece)),
        };
        if mark.offset == offset {
            let length = if mark.is_key && shown.starts_with(&piece[..key_length]) {
                key_length
            } else {
                shown.trim_end_matches([' ', ',', ']', '}']).len()
            };
            underline = line.len()..line.len() + length;
        }
        line.push_str(&shown);
    }
    Some((line, underline))
}

fn key_length(piece: &str) -> usize {
    let after_quotes = piece.strip_prefix('"').and_then(|rest| rest.find('"')).map_or(0, |quote| quote + 2);
    let length = piece[after_quotes..].find(':').map_or(0, |colon| after_quotes + colon);
    if piece[..length].contains('=') { 0 } else { length }
}

/// The punctuation that ends a value in flow style.
fn closing(piece: &str) -> &str {
    let rest = &piece[piece.trim_end_matches([' ', ',', ']', '}']).len()..];
    if piece.contains(['{', '[']) { "" } else { rest }
}
