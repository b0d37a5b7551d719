//! Users' text in Markdown, where it must stay text.

use crate::finding::printable;

/// Text for a line or table cell. Anything that could be markup, a link or a mention becomes code.
pub fn markdown_text(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || " -+.,/()".contains(character);

    // GitHub makes a link of what starts with `www.`.
    if text.chars().all(is_plain) && !text.contains("www.") {
        text.to_owned()
    } else {
        markdown_code(text)
    }
}

/// Text as a code span that it cannot leave, even in a table.
pub fn markdown_code(text: &str) -> String {
    let text = printable(text).replace('|', "\\|");
    let fence = "`".repeat(most_backticks_in_a_row(&text) + 1);

    // Without a space, the fence would join a backtick of the text, or the other fence.
    if text.contains('`') || text.is_empty() {
        format!("{fence} {text} {fence}")
    } else {
        format!("{fence}{text}{fence}")
    }
}

fn most_backticks_in_a_row(text: &str) -> usize {
    let runs = text.split(|character| character != '`');
    runs.map(str::len).max().unwrap_or_default()
}
