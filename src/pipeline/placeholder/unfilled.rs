//! Makes YAML of a text with placeholders, for a program that knows nothing of them.

use std::ops::Range;

use super::stand_ins::StandIns;
use super::syntax::find;
use super::template_file::{first_sure_placeholder, sign_of_template};
use crate::yaml::{self, Node, visit};

/// A text in which something may be filled in later.
pub struct Unfilled<'a> {
    text: &'a str,
    stand_ins: Option<StandIns>,
}

impl<'a> Unfilled<'a> {
    pub fn new(text: &'a str) -> Unfilled<'a> {
        let stand_ins = StandIns::of(text);
        Unfilled { text, stand_ins }
    }

    /// The offset of the first placeholder that cannot be meant as text.
    pub fn first_placeholder(&self) -> Option<usize> {
        first_sure_placeholder(self.text)
    }

    /// The offset of what shows that the text is a template.
    pub fn sign_of_template(&self) -> Option<usize> {
        // Parsing is slow, and few texts get past this.
        sign_of_template(self.text, false)?;

        let readable = self.readable_text();
        let mut documents = documents_of(readable).into_iter();
        let is_yaml = documents.all(|range| yaml::parse(&readable[range], 0).is_ok());
        sign_of_template(self.text, is_yaml)
    }

    /// The first document, with its placeholders as strings. `None` if it has any fault.
    pub fn document(&self) -> Option<Node> {
        let parsed = yaml::parse(self.readable_text(), 0).ok()?;
        parsed.flaws.is_empty().then(|| self.restore(&parsed.root))
    }

    /// The first document of a template without the lines that start with a placeholder, or null.
    pub fn skeleton(&self) -> Node {
        let starts_with_one = |line: &str| {
            let first = find(line.trim_start()).next();
            first.is_some_and(|found| found.range.start == 0)
        };
        let blanked: String = self
            .text
            .split_inclusive('\n')
            .map(|line| {
                if starts_with_one(line) {
                    " ".repeat(line.len() - 1) + "\n"
                } else {
                    line.to_owned()
                }
            })
            .collect();

        let rest = Unfilled::new(&blanked);
        let parsed = yaml::parse(rest.readable_text(), 0);
        parsed.map_or(Node::NULL, |parsed| rest.restore(&parsed.root))
    }

    /// The text with quotes around each value that needs them, on the same lines. `None` if none does.
    pub fn quoted(&self) -> Option<String> {
        let readable = &self.stand_ins.as_ref()?.text;

        let mut values = Vec::new();
        for document in documents_of(readable) {
            let Ok(parsed) = yaml::parse(&readable[document.clone()], 0) else {
                continue;
            };
            visit(&parsed.root, &mut |_, node| {
                if node.text().is_ascii() {
                    return;
                }

                // A field's origin is its key.
                let origin = document.start + node.at.offset();
                let line = readable[origin..].lines().next().unwrap_or_default();
                let Some(column) = line.find(node.text()) else {
                    return;
                };

                let range = origin + column..origin + column + node.text().len();
                if self.text[range.clone()] != *node.text() && self.needs_quotes(&range) {
                    values.push(range);
                }
            });
        }
        if values.is_empty() {
            return None;
        }

        // An alias repeats its anchor's values.
        values.sort_by_key(|range| range.start);
        values.dedup_by(|later, earlier| later.start < earlier.end);

        let mut quoted = String::new();
        let mut copied = 0;
        for range in values {
            quoted += &self.text[copied..range.start];
            copied = range.end;
            quoted += &format!("'{}'", self.text[range].replace('\'', "''"));
        }
        Some(quoted + &self.text[copied..])
    }

    fn needs_quotes(&self, value: &Range<usize>) -> bool {
        let readable = self.readable_text();
        let before = readable[..value.start]
            .rsplit('\n')
            .next()
            .unwrap_or_default();
        let is_in_flow = readable[value.end..]
            .trim_start()
            .starts_with([',', '}', ']']);

        // With nothing before it, it may be the content of a block scalar.
        if before.ends_with(['"', '\'']) || (before.trim().is_empty() && !is_in_flow) {
            return false;
        }

        let written = &self.text[value.clone()];
        is_in_flow
            || written.starts_with(['{', '[', '@', '%', '#'])
            || written.contains(": ")
            || written.contains(" #")
    }

    fn readable_text(&self) -> &str {
        match &self.stand_ins {
            Some(stand_ins) => &stand_ins.text,
            None => self.text,
        }
    }

    fn restore(&self, node: &Node) -> Node {
        match &self.stand_ins {
            Some(stand_ins) => stand_ins.restore(node),
            None => node.clone(),
        }
    }
}

/// The bytes of each document of a stream.
fn documents_of(text: &str) -> Vec<Range<usize>> {
    let mut documents = Vec::new();
    let mut start = 0;
    for (line_break, _) in text.match_indices("\n---") {
        documents.push(start..line_break + 1);
        start = line_break + 1;
    }
    documents.push(start..text.len());
    documents
}
