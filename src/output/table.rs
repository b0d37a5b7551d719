//! Tables for terminals and for Markdown.

use unicode_width::UnicodeWidthStr;

use super::markdown::markdown_text;
use crate::finding::printable;

const SPACES_BETWEEN_COLUMNS: usize = 2;

/// Rows under a header.
#[derive(Debug, Default)]
pub struct Table {
    /// The first is the header.
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Table {
        let mut table = Table::default();
        table.push(header);
        table
    }

    /// Adds a row.
    pub fn push(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        let row = cells.into_iter().map(|cell| printable(&cell.into()));
        self.rows.push(row.collect());
    }

    /// Aligned columns, each line after `indent`.
    pub fn text(&self, indent: &str) -> String {
        let widths = self.column_widths();

        let mut text = String::new();
        for row in &self.rows {
            let mut line = String::new();
            for (cell, width) in row.iter().zip(&widths) {
                line += cell;
                line += &" ".repeat(width - cell.width() + SPACES_BETWEEN_COLUMNS);
            }
            text += &format!("{indent}{}\n", line.trim_end());
        }
        text
    }

    /// In a terminal's cells, of which an East Asian character takes two.
    fn column_widths(&self) -> Vec<usize> {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or_default();

        let mut widths = vec![0; columns];
        for row in &self.rows {
            for (cell, width) in row.iter().zip(&mut widths) {
                *width = cell.width().max(*width);
            }
        }
        widths
    }

    pub fn markdown(&self) -> String {
        let Some((header, body)) = self.rows.split_first() else {
            return String::new();
        };

        let mut text = markdown_row(header);
        text += &format!("|{}\n", "---|".repeat(header.len()));
        for row in body {
            text += &markdown_row(row);
        }
        text
    }
}

fn markdown_row(row: &[String]) -> String {
    let cells: Vec<String> = row.iter().map(|cell| markdown_text(cell)).collect();
    format!("| {} |\n", cells.join(" | "))
}

#[cfg(test)]
mod tests {
    use super::Table;

    #[test]
    fn wide_characters_keep_the_columns_aligned() {
        let mut table = Table::new(["NAME", "PODS"]);
        table.push(["学習用", "2"]);

        assert_eq!(table.text(""), "NAME    PODS\n学習用  2\n");
    }
}
