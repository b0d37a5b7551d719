//! How a host has written its list, so that new entries can be written the same way.

use crate::finding::Resource;
use crate::pipeline::input::Item;
use crate::pipeline::seal_of;
use crate::yaml::{Layout, Node, Object, to_json, write_list_entry};

#[derive(Clone, Copy)]
pub struct Style {
    /// The layout of the ResourceList itself.
    pub envelope: Layout,
    pub items: ListStyle,
    has_crlf: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ListStyle {
    /// Each entry follows a dash in this column.
    Block { indent: usize },
    /// `[...]`, as in JSON.
    Flow,
}

impl Default for Style {
    fn default() -> Style {
        Style {
            envelope: Layout::Document,
            items: ListStyle::Flow,
            has_crlf: false,
        }
    }
}

impl Style {
    pub fn of(text: &str, list: &Object, items: &[Item]) -> Style {
        let first_line = text.split('\n').next().unwrap_or_default();
        Style {
            envelope: list.layout,
            items: match items.first().and_then(|first| dash_column(text, first)) {
                Some(indent) => ListStyle::Block { indent },
                None => ListStyle::Flow,
            },
            has_crlf: first_line.ends_with('\r'),
        }
    }

    pub fn line_end(self) -> &'static str {
        if self.has_crlf { "\r\n" } else { "\n" }
    }

    pub fn with_line_ends(self, text: String) -> String {
        if self.has_crlf {
            text.replace('\n', "\r\n")
        } else {
            text
        }
    }

    /// An object as one entry of the list.
    pub fn entry(self, object: &Node) -> String {
        let mut entry = String::new();
        self.append(&mut entry, object, None);
        entry
    }

    /// Adds an object to a run of entries. A generated one has a comment, which ends with its seal.
    pub fn append(self, entries: &mut String, object: &Node, comment: Option<&str>) {
        entries.push_str(self.separator_after(entries));

        let ListStyle::Block { indent } = self.items else {
            entries.push_str(&to_json(object));
            return;
        };

        let sealed = comment.map(|comment| format!("{comment} {}", seal_of(&Resource::of(object))));
        if self.has_crlf {
            let mut entry = String::new();
            write_list_entry(&mut entry, object, indent, sealed.as_deref());
            entries.push_str(&self.with_line_ends(entry));
        } else {
            write_list_entry(entries, object, indent, sealed.as_deref());
        }
    }

    /// What must stand between these entries and the next.
    pub fn separator_after(self, entries: &str) -> &'static str {
        if entries.is_empty() {
            ""
        } else if self.items == ListStyle::Flow {
            ","
        } else if entries.ends_with(['\n', '\r']) {
            ""
        } else {
            self.line_end()
        }
    }
}

fn dash_column(text: &str, item: &Item) -> Option<usize> {
    if item.layout != Layout::BlockEntry {
        return None;
    }

    // An entry's bytes start with the comments above its dash.
    let mut lines = text[item.range.clone()].split(['\n', '\r']);
    let line = lines.find(|line| line.trim_start().starts_with('-'))?;
    Some(line.len() - line.trim_start().len())
}
