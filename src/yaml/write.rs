//! Trees to block YAML and to JSON, written so that kubectl, kustomize and kpt read back the same values.

use std::fmt::Write;

use super::{Entry, Node, Value, scalar};

/// Parsers look this far for a key's colon.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// Ranks a key, given the key of the map that it is in.
type Rank = fn(parent: &str, key: &str) -> usize;

/// The node as a YAML document with sorted keys.
pub fn to_yaml(node: &Node) -> String {
    let mut out = String::new();
    Writer {
        out: &mut out,
        rank: None,
    }
    .block(node, 0, "");
    out
}

/// Appends the node as a YAML document, with keys in the order of `rank` and then by name.
pub fn write_ordered(out: &mut String, node: &Node, rank: Rank) {
    Writer {
        out,
        rank: Some(rank),
    }
    .block(node, 0, "");
}

/// Appends the node as an entry of a block list whose dashes stand at `indent`.
pub fn write_list_entry(out: &mut String, node: &Node, indent: usize, comment: Option<&str>) {
    let mut writer = Writer { out, rank: None };
    writer.indent(indent);
    writer.out.push_str("- ");
    if let Some(comment) = comment {
        let _ = writeln!(writer.out, "# {}", comment.escape_debug());
        writer.indent(indent + 2);
    }
    writer.block(node, indent + 2, "");
}

/// The node as compact JSON that a YAML parser reads too.
pub fn to_json(node: &Node) -> String {
    let mut out = String::new();
    flow(&mut out, node);
    out
}

struct Writer<'a> {
    out: &'a mut String,
    rank: Option<Rank>,
}

impl Writer<'_> {
    /// Writes from the current position, which is at column `indent`.
    fn block(&mut self, node: &Node, indent: usize, parent: &str) {
        match (&node.value, self.rank) {
            (Value::Map(entries), None) if !entries.is_empty() => {
                self.entries(entries.iter(), indent)
            }
            (Value::Map(entries), Some(rank)) if !entries.is_empty() => {
                let mut ranked: Vec<&Entry> = entries.iter().collect();
                ranked.sort_by_key(|(key, _)| rank(parent, key));
                self.entries(ranked.into_iter(), indent);
            }
            (Value::List(items), _) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    self.indent(if index == 0 { 0 } else { indent });
                    self.out.push_str("- ");
                    self.block(item, indent + 2, parent);
                }
            }
            _ => self.leaf(node, indent.max(2)),
        }
    }

    fn entries<'e>(&mut self, entries: impl Iterator<Item = &'e Entry>, indent: usize) {
        for (index, (key, node)) in entries.enumerate() {
            self.indent(if index == 0 { 0 } else { indent });
            self.key(key, indent);
            if node.items().is_empty() && node.entries().is_empty() {
                self.out.push(' ');
                self.leaf(node, indent + 2);
            } else {
                let inner = if node.is_list() { indent } else { indent + 2 };
                self.out.push('\n');
                self.indent(inner);
                self.block(node, inner, key);
            }
        }
    }

    fn key(&mut self, key: &str, indent: usize) {
        let start = self.out.len();
        self.string(key);
        if self.out.len() - start > LONGEST_SIMPLE_KEY {
            self.out.insert_str(start, "? ");
            self.out.push('\n');
            self.indent(indent);
        }
        self.out.push(':');
    }

    fn leaf(&mut self, node: &Node, indent: usize) {
        match &node.value {
            Value::Str(text) if scalar::is_safe_unquoted(text) => self.out.push_str(text),
            Value::Str(text) if fits_literal_block(text) => {
                return self.literal_block(text, indent);
            }
            _ => flow(self.out, node),
        }
        self.out.push('\n');
    }

    fn string(&mut self, text: &str) {
        if scalar::is_safe_unquoted(text) {
            self.out.push_str(text)
        } else {
            quoted(self.out, text)
        }
    }

    fn literal_block(&mut self, text: &str, indent: usize) {
        self.out
            .push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
        for line in text.lines() {
            self.indent(if line.is_empty() { 0 } else { indent });
            self.out.push_str(line);
            self.out.push('\n');
        }
    }

    fn indent(&mut self, mut width: usize) {
        const SPACES: &str = "                                ";
        while width > 0 {
            let step = width.min(SPACES.len());
            self.out.push_str(&SPACES[..step]);
            width -= step;
        }
    }
}

fn fits_literal_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && text.split('\n').all(|line| !line.ends_with([' ', '\t']))
        && text
            .chars()
            .all(|c| matches!(c, '\n' | '\t') || !needs_escape(c))
}

fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

fn quoted(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            c if needs_escape(c) => _ = write!(out, "\\u{:04x}", c as u32),
            c => out.push(c),
        }
    }
    out.push('"');
}

fn flow(out: &mut String, node: &Node) {
    match &node.value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => _ = write!(out, "{flag}"),
        Value::Int(number) => _ = write!(out, "{number}"),
        Value::Float(number) => _ = write!(out, "{number}"),
        Value::Str(text) => quoted(out, text),
        Value::List(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                flow(out, item);
            }
            out.push(']');
        }
        Value::Map(entries) => {
            out.push('{');
            for (index, (key, child)) in entries.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                quoted(out, key);
                out.push(':');
                flow(out, child);
            }
            out.push('}');
        }
    }
}
