//! A diff as text, JSON and Markdown.

use serde_json::{Value, json};

use super::{Change, Diff, FieldChange};
use crate::finding::printable;
use crate::output::{Table, markdown_code, markdown_text};
use crate::tools::summary::{Span, cell};

const NOTHING: &str = "No changes.\n";
/// GitHub takes 65,536 characters in a comment.
const COMMENT_BYTES: usize = 60_000;

impl FieldChange {
    /// The change as one line.
    pub fn line(&self) -> String {
        printable(&match (&self.old, &self.new) {
            (Some(old), Some(new)) => format!("~ {}: {old} -> {new}", self.path),
            (None, new) => format!("+ {}: {}", self.path, new.as_deref().unwrap_or_default()),
            (Some(old), None) => format!("- {}: {old}", self.path),
        })
    }
}

impl Change {
    /// The effects in words.
    pub fn effects_in_words(&self) -> String {
        self.effects
            .iter()
            .map(|effect| effect.words())
            .collect::<Vec<_>>()
            .join("; ")
    }
}

/// The pods and resources that differ, each with its figures before and after.
fn usage_changes((old, new): &(Span, Span)) -> Vec<[String; 3]> {
    let pods =
        (old.pods() != new.pods()).then(|| ["pods".to_owned(), cell(old.pods()), cell(new.pods())]);
    let changed = Span::resource_names([old, new])
        .into_iter()
        .filter(|name| old.amounts(name) != new.amounts(name));
    pods.into_iter()
        .chain(changed.map(|name| [name.clone(), old.cell(&name), new.cell(&name)]))
        .collect()
}

fn usage_json((old, new): &(Span, Span)) -> Value {
    json!({"old": old.json(), "new": new.json()})
}

impl Diff {
    fn totals(&self) -> Option<Table> {
        let rows = usage_changes(&self.usage);
        let mut table = Table::new(["all clusters (min / desired / max)", "before", "after"]);
        rows.iter().for_each(|row| table.push(row));
        (!rows.is_empty()).then_some(table)
    }

    /// The diff for a terminal.
    pub fn text(&self) -> String {
        let section = |change: &Change| {
            let usage = usage_changes(&change.usage)
                .into_iter()
                .map(|[name, old, new]| printable(&format!("= {name}: {old} -> {new}")));
            let lines: String = change
                .fields
                .iter()
                .map(FieldChange::line)
                .chain(usage)
                .map(|line| format!("  {line}\n"))
                .collect();
            format!(
                "{}: {}\n{lines}",
                change.resource,
                change.effects_in_words()
            )
        };
        let sections: Vec<String> = self
            .changes
            .iter()
            .map(section)
            .chain(self.totals().map(|table| table.text("")))
            .collect();
        if sections.is_empty() {
            NOTHING.to_owned()
        } else {
            sections.join("\n")
        }
    }

    /// The diff for programs.
    pub fn json(&self) -> Value {
        let change = |change: &Change| {
            let fields = change.fields.iter().map(
                |field| json!({"path": field.path.to_string(), "old": field.old, "new": field.new}),
            );
            json!({"resource": change.resource, "effects": change.effects, "fields": fields.collect::<Vec<_>>(), "usage": usage_json(&change.usage)})
        };
        json!({"changes": self.changes.iter().map(change).collect::<Vec<_>>(), "usage": usage_json(&self.usage)})
    }

    /// The diff as a pull request comment: the gravest changes first, and as many details as fit.
    pub fn markdown(&self) -> String {
        if self.changes.is_empty() {
            return NOTHING.to_owned();
        }
        let mut changes: Vec<&Change> = self.changes.iter().collect();
        changes.sort_by_key(|change| change.effects.first());
        let mut table = Table::new(["object", "effect", "resources (min / desired / max)"]);
        let mut size = 0;
        let listed = changes.iter().take_while(|change| {
            let usage: Vec<String> = usage_changes(&change.usage)
                .into_iter()
                .map(|[name, old, new]| format!("{name} {old} to {new}"))
                .collect();
            let row = [
                change.resource.to_string(),
                change.effects_in_words().replace(';', ","),
                usage.join(", "),
            ];
            size += row.iter().map(|cell| cell.len() + 8).sum::<usize>();
            (size < COMMENT_BYTES * 3 / 4)
                .then(|| table.push(row))
                .is_some()
        });
        let unlisted = changes.len() - listed.count();
        let disruptive = changes.iter().filter(|change| change.restarts()).count();
        let mut page = format!(
            "### Objects changed: {}, of which deleted, restarted or replaced: {disruptive}\n\n{}",
            changes.len(),
            table.markdown()
        );
        if unlisted > 0 {
            page += &format!("\n{unlisted} more objects do not fit in a comment.\n");
        }
        page.extend(self.totals().map(|table| format!("\n{}", table.markdown())));
        for change in changes.iter().filter(|change| !change.fields.is_empty()) {
            let lines: String = change
                .fields
                .iter()
                .map(|field| format!("- {}\n", markdown_code(&field.line())))
                .collect();
            let section = format!(
                "\n#### {}\n\n{lines}",
                markdown_text(&change.resource.to_string())
            );
            if page.len() + section.len() > COMMENT_BYTES {
                return page + "\nThe remaining fields do not fit in a comment.\n";
            }
            page += &section;
        }
        page
    }
}
