//! Writes a list's items: the original bytes wherever possible, and new entries between them.

use std::io::{self, Write};
use std::ops::Range;

use super::style::{ListStyle, Style};
use crate::pipeline::input::{Input, Item};
use crate::yaml::Layout;

/// What stands in the output for one item. The texts are entries in the list's style.
pub enum Piece {
    Original,
    /// The original, and then these entries.
    Extended(String),
    /// These entries in place of the original. There may be none.
    Replaced(String),
}

impl Piece {
    fn is_empty(&self) -> bool {
        matches!(self, Piece::Replaced(entries) if entries.is_empty())
    }
}

/// Writes the value of `items`.
pub fn write_items(
    out: &mut impl Write,
    input: &Input,
    pieces: &[Piece],
    style: Style,
) -> io::Result<()> {
    // Block style has no way to write an empty list.
    let is_block = style.items != ListStyle::Flow && !pieces.iter().all(Piece::is_empty);
    if is_block {
        out.write_all(style.line_end().as_bytes())?;
        return write_entries(out, input, pieces, style);
    }

    out.write_all(b" [")?;
    write_entries(out, input, pieces, style)?;
    out.write_all(b"]")?;
    if style.envelope != Layout::Flow {
        out.write_all(style.line_end().as_bytes())?;
    }
    Ok(())
}

fn write_entries(
    out: &mut impl Write,
    input: &Input,
    pieces: &[Piece],
    style: Style,
) -> io::Result<()> {
    let mut writer = EntryWriter {
        out,
        input,
        style,
        separator: "",
        copied: Vec::new(),
    };

    for (item, piece) in input.items.iter().zip(pieces) {
        match piece {
            Piece::Original => writer.write_original(item)?,
            Piece::Extended(entries) => {
                writer.write_original(item)?;
                writer.write(entries)?;
            }
            Piece::Replaced(entries) => writer.write(entries)?,
        }
    }
    Ok(())
}

struct EntryWriter<'a, W> {
    out: &'a mut W,
    input: &'a Input,
    style: Style,
    /// What must come before the next entry.
    separator: &'static str,
    /// The bytes of the input that are in the output as they came, in rising order.
    copied: Vec<&'a Range<usize>>,
}

impl<'a, W: Write> EntryWriter<'a, W> {
    fn write(&mut self, entries: &str) -> io::Result<()> {
        if entries.is_empty() {
            return Ok(());
        }

        self.out.write_all(self.separator.as_bytes())?;
        self.separator = self.style.separator_after(entries);
        self.out.write_all(entries.as_bytes())
    }

    fn write_original(&mut self, item: &'a Item) -> io::Result<()> {
        let sources = &self.input.sources;

        // An alias is only safe while its anchor is in the output as it came.
        let has_its_anchors = item
            .outside_anchors
            .iter()
            .all(|anchor| self.has_copied(*anchor));
        if item.has_own_text() && has_its_anchors {
            self.copied.push(&item.range);
            return self.write(item.text(sources));
        }

        let parsed = item
            .parsed(sources)
            .map_err(|error| io::Error::other(error.message))?;
        self.write(&self.style.entry(&parsed.root))
    }

    fn has_copied(&self, offset: usize) -> bool {
        let index = self.copied.partition_point(|range| range.end <= offset);
        self.copied
            .get(index)
            .is_some_and(|range| range.start < offset)
    }
}
