//! Tells a template, whose very structure is made later, from YAML in which only values are missing.

use super::syntax::{Form, Placeholder, find, is_free_text_key};

/// The offset of what shows that a text is a template. `is_yaml` says whether it could be read with
/// its placeholders set aside. If not, any placeholder that a shell cannot account for shows it.
pub fn sign_of_template(text: &str, is_yaml: bool) -> Option<usize> {
    find(text).next()?;

    let mut first_in_value = None;
    let mut previous = "---";
    for line in structural_lines(text) {
        for found in find(line.text) {
            let before = &line.text[..found.range.start];
            if before.contains(" #") {
                break;
            }

            let offset = line.offset + found.range.start;
            if found.form == Form::Directive && !before.contains(['"', '\'']) {
                return Some(offset);
            }

            // A command that goes on over several lines may have one with only `$ARGS`.
            let may_continue_text = is_yaml && !previous.ends_with(':') && previous != "---";
            let is_alone = found.range.len() == line.text.len();
            if is_alone && !(found.is_variable() && may_continue_text) {
                return Some(offset);
            }

            if !is_yaml && is_sure_placeholder(&found, before) {
                first_in_value.get_or_insert(offset);
            }
        }
        previous = line.text;
    }
    first_in_value
}

/// Whether a placeholder is one by its line alone. `before` is the line up to it.
fn is_sure_placeholder(found: &Placeholder, before: &str) -> bool {
    let before = before.trim_start_matches(['-', ' ']);
    let Some((key, _)) = before.split_once(": ") else {
        return before.is_empty() && found.form == Form::DoubleBraced;
    };

    // A variable's name has capitals at its start, and a line of flow style may hold any field.
    let is_field = key.starts_with(char::is_lowercase) && !key.contains([' ', '/']);
    is_field && !before.split([' ', ':', '{']).any(is_free_text_key) && !before.contains("env:")
}

/// A line without its indentation.
struct Line<'a> {
    text: &'a str,
    offset: usize,
}

/// The lines that are not blank, a comment or inside a block scalar or quotes.
fn structural_lines(text: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    let mut scalar_owner_indent = None;
    let mut next_offset = 0;

    for whole in text.split_inclusive('\n') {
        let indent = whole.len() - whole.trim_start().len();
        let line = Line {
            text: whole.trim(),
            offset: next_offset + indent,
        };
        next_offset += whole.len();

        let is_comment = line.text.starts_with('#') && !line.text.starts_with("#{");
        let is_in_scalar = scalar_owner_indent.is_some_and(|owner| indent > owner);
        if line.text.is_empty() || is_comment || is_in_scalar {
            continue;
        }

        scalar_owner_indent = starts_long_scalar(line.text).then(|| indent + key_column(line.text));
        lines.push(line);
    }
    lines
}

fn starts_long_scalar(line: &str) -> bool {
    let entry = line.trim_start_matches(['-', ' ']);
    let value = entry.split_once(": ").map_or(entry, |(_, value)| value);
    let opens_quotes = |quote: char| {
        value.starts_with(quote) && value.replace("\\\"", "").matches(quote).count() % 2 == 1
    };
    opens_quotes('"') || opens_quotes('\'') || starts_block_scalar(line)
}

fn starts_block_scalar(line: &str) -> bool {
    let content = line.split(" #").next().unwrap_or_default().trim_end();
    let last_word = content.rsplit(' ').next().unwrap_or_default();
    last_word.starts_with(['|', '>']) && last_word.len() <= "|2-".len()
}

/// How far the key of `- key: |` stands from the dash.
fn key_column(line: &str) -> usize {
    if !line.contains(": ") {
        return 0;
    }
    line.len() - line.trim_start_matches(['-', ' ']).len()
}
