//! Marks a template, profile or config as not meant for the cluster, and keeps the user's text.

use super::style::Style;
use crate::model::kubernetes::annotations::{self, LOCAL_CONFIG};
use crate::pipeline::input::{Item, Source};
use crate::yaml::{self, Aliases, Node};

/// The object with the annotation.
pub fn marked_tree(root: &Node) -> Node {
    let mut marked = root.clone();
    annotations::set(&mut marked, LOCAL_CONFIG, Node::built_in("true"));
    marked
}

/// The item with the annotation, as an entry of the list. Where it can be inserted, every other byte stays.
pub fn marked_entry(item: &Item, root: &Node, sources: &[Source], style: Style) -> String {
    let expected = marked_tree(root);

    // YAML has many ways to write a map, so an edit counts only if it reads back right.
    insertions(item, root, sources, style)
        .into_iter()
        .find(|edited| reads_as(edited, item, &expected))
        .unwrap_or_else(|| style.entry(&expected))
}

/// The item's text with the annotation before its first one, in each spelling that may fit.
fn insertions(item: &Item, root: &Node, sources: &[Source], style: Style) -> Vec<String> {
    let existing = root["metadata"]["annotations"].entries();
    let Some(first_key) = existing.iter().map(|(_, value)| value.at.offset()).min() else {
        return Vec::new();
    };
    // Through an alias, the annotations may lie in another item.
    if !item.range.contains(&first_key) {
        return Vec::new();
    }

    let (before, after) = item.text(sources).split_at(first_key - item.range.start);
    let indent = before.rsplit('\n').next().unwrap_or_default();

    let mut edits = Vec::new();
    if indent.trim().is_empty() {
        let line = style.with_line_ends(format!("{LOCAL_CONFIG}: \"true\"\n{indent}"));
        edits.push(format!("{before}{line}{after}"));
    }
    edits.push(format!("{before}\"{LOCAL_CONFIG}\": \"true\", {after}"));
    edits
}

fn reads_as(text: &str, item: &Item, expected: &Node) -> bool {
    yaml::reparse(text, 0, 0..text.len(), item.layout, &Aliases::new())
        .is_ok_and(|parsed| parsed.root == *expected && parsed.flaws.is_empty())
}
