//! Tables for terminals and for Markdown, in which users' text stays text.

use crate::finding::printable;

/// Rows under a header.
#[derive(Debug, Default)]
pub struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    /// A table with this header.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Table {
        let mut table = Table::default();
        table.push(header);
        table
    }

    /// Adds a row.
    pub fn push(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        self.rows.push(
            cells
                .into_iter()
                .map(|cell| printable(&cell.into()))
                .collect(),
        );
    }

    /// Aligned columns, each line after `indent`.
    pub fn text(&self, indent: &str) -> String {
        let width = |column: usize| {
            self.rows
                .iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.chars().count())
                .max()
        };
        let widths: Vec<usize> = (0..).map_while(width).collect();
        let line = |row: &Vec<String>| {
            let cells: String = row
                .iter()
                .zip(&widths)
                .map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count()))
                .collect();
            format!("{indent}{}\n", cells.trim_end())
        };
        self.rows.iter().map(line).collect()
    }

    /// A Markdown table.
    pub fn markdown(&self) -> String {
        let line = |row: &Vec<String>| {
            format!(
                "| {} |\n",
                row.iter()
                    .map(|cell| markdown_text(cell))
                    .collect::<Vec<_>>()
                    .join(" | ")
            )
        };
        let mut lines: Vec<String> = self.rows.iter().map(line).collect();
        lines.insert(1, format!("|{}\n", "---|".repeat(self.rows[0].len())));
        lines.concat()
    }
}

/// Text for a line or table cell of Markdown. Anything that could be markup, a link or a mention becomes code.
pub fn markdown_text(text: &str) -> String {
    let is_inert = text
        .chars()
        .all(|c| c.is_alphanumeric() || " -+.,/()".contains(c))
        && !text.contains("www.");
    if is_inert {
        text.to_owned()
    } else {
        markdown_code(text)
    }
}

/// Text as a code span that it cannot leave, even in a table.
pub fn markdown_code(text: &str) -> String {
    let text = printable(text).replace('|', "\\|");
    let fence = "`".repeat(
        text.split(|c| c != '`')
            .map(str::len)
            .max()
            .unwrap_or_default()
            + 1,
    );
    let pad = if text.contains('`') || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}
