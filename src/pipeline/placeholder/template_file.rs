//! Tells a template, whose very structure is made later, from YAML in which only values are missing.

use super::syntax::{Form, Placeholder, find, is_free_text_key, is_one_placeholder};

/// What follows `#@` on the lines that only ytt has.
const YTT_STATEMENTS: [&str; 9] = [
    " load(",
    " if ",
    " if/end ",
    " for ",
    " for/end ",
    " def ",
    "data/",
    "overlay/",
    "yaml/",
];

/// The offset of what shows that a text is a template. `is_yaml` says whether it could be read with
/// its placeholders set aside. If not, any placeholder that a shell cannot account for shows it.
pub fn sign_of_template(text: &str, is_yaml: bool) -> Option<usize> {
    if let Some(offset) = sign_of_ytt(text) {
        return Some(offset);
    }
    find(text).next()?;
    // Telling structure from scalars is slow, and most texts have only a shell's variables.
    if is_yaml && !may_make_structure(text) {
        return None;
    }

    let mut first_in_value = None;
    let mut previous = "---";
    for line in structural_lines(text).filter(Line::is_content) {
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

/// Whether there is control flow, or a placeholder on a line of its own.
fn may_make_structure(text: &str) -> bool {
    find(text).any(|found| found.form == Form::Directive)
        || text.lines().map(str::trim).any(is_one_placeholder)
}

/// The offset of the first placeholder that neither a shell nor kustomize can account for.
pub(super) fn first_sure_placeholder(text: &str) -> Option<usize> {
    let mut lines = structural_lines(text).filter(Line::is_content);
    lines.find_map(|line| {
        let found = find(line.text).find(|found| {
            let before = &line.text[..found.range.start];
            found.form != Form::Parenthesized
                && !before.contains(" #")
                && is_sure_placeholder(found, before)
        })?;
        Some(line.offset + found.range.start)
    })
}

/// ytt has its code in comments that start with `#@`.
fn sign_of_ytt(text: &str) -> Option<usize> {
    if !text.contains("#@") {
        return None;
    }

    structural_lines(text).find_map(|line| {
        let (before, code) = line.text.split_once("#@")?;
        let is_code = if before.is_empty() {
            YTT_STATEMENTS.iter().any(|start| code.starts_with(start))
        } else {
            let lacks_value = before.trim_end().ends_with(':') || before.trim_end() == "-";
            lacks_value && !before.contains('#') && code.starts_with(' ')
        };
        is_code.then_some(line.offset + before.len())
    })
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

impl Line<'_> {
    /// Whether it is more than a comment.
    fn is_content(&self) -> bool {
        !self.text.starts_with('#') || self.text.starts_with("#{")
    }
}

/// The lines that are not blank or inside a block scalar or quotes.
fn structural_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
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

        let is_in_scalar = scalar_owner_indent.is_some_and(|owner| indent > owner);
        if line.text.is_empty() || is_in_scalar {
            continue;
        }

        if line.is_content() {
            scalar_owner_indent =
                starts_long_scalar(line.text).then(|| indent + key_column(line.text));
        }
        lines.push(line);
    }
    lines.into_iter()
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
