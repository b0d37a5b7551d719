//! Turns byte offsets into lines and columns.

use std::collections::HashMap;

use super::snippet::Outline;
use crate::finding::Position;
use crate::pipeline::input::Source;
use crate::yaml::{Node, Origin};

/// The position of each origin in a file. With the tree that holds it, it gets a snippet too.
/// Rising origins take one pass over the text.
pub fn positions(sources: &[Source], wanted: &[(Origin, Option<&Node>)]) -> Vec<Option<Position>> {
    let mut cursor = Cursor::at_start_of(0);
    let mut outlines = HashMap::new();

    let mut positions = Vec::with_capacity(wanted.len());
    for (at, root) in wanted {
        let source = sources.get(at.source());
        let Some(source) = source.filter(|source| source.provenance.is_as_written()) else {
            positions.push(None);
            continue;
        };
        cursor.move_to(*at, &source.text);

        let snippet = root.and_then(|root| {
            let outline = outlines
                .entry(root.at)
                .or_insert_with(|| Outline::of(sources, root));
            outline.snippet(&source.text, cursor.offset)
        });
        positions.push(Some(Position {
            line: cursor.line,
            column: cursor.column,
            snippet,
        }));
    }
    positions
}

/// A place in a text, from which a later one can be counted.
struct Cursor {
    source: usize,
    offset: usize,
    line: usize,
    column: usize,
}

impl Cursor {
    fn at_start_of(source: usize) -> Cursor {
        Cursor {
            source,
            offset: 0,
            line: 1,
            column: 1,
        }
    }

    /// `text` is that of the origin's source.
    fn move_to(&mut self, at: Origin, text: &str) {
        let offset = text.floor_char_boundary(at.offset());
        if self.source != at.source() || self.offset > offset {
            *self = Cursor::at_start_of(at.source());
        }

        let passed = &text[self.offset..offset];
        self.offset = offset;
        self.line += count_line_breaks(passed);
        self.column = match passed.rfind(['\n', '\r']) {
            // Counting the break too makes the first column 1.
            Some(last_break) => passed[last_break..].chars().count(),
            None => self.column + passed.chars().count(),
        };
    }
}

/// YAML ends a line with a line feed, a carriage return, or both.
fn count_line_breaks(text: &str) -> usize {
    text.matches('\n').count() + text.matches('\r').count() - text.matches("\r\n").count()
}
