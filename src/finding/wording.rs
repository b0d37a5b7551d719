//! Users' text inside messages.

use super::MASK;

/// The text with control and invisible characters escaped, so that it stays one visible line.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        let is_invisible = matches!(c, '\u{a0}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
        if c.is_control() || is_invisible {
            out.extend(c.escape_default())
        } else {
            out.push(c)
        }
    }
    out
}

/// A name or short value in backticks.
pub fn code(text: &str) -> String {
    const LONGEST: usize = 100;
    // A name typed as `NAME=value` would give its value away.
    let text = text
        .split_once('=')
        .map_or_else(|| text.to_owned(), |(name, _)| format!("{name}={MASK}"));
    let shown = &text[..text.floor_char_boundary(LONGEST)];
    format!(
        "`{}{}`",
        printable(shown),
        if shown.len() < text.len() { "..." } else { "" }
    )
}

/// Names in backticks, with commas.
pub fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().map(code).collect::<Vec<_>>().join(", ")
}

/// How many known words a suggestion considers, which bounds the work for each finding.
pub const CANDIDATES: usize = 500;

/// The known word that a misspelt one most likely stands for.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| {
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .take(64)
            .collect::<String>()
            .to_lowercase()
    };
    let word = fold(word);
    let allowed = (word.len() / 3).clamp(1, 3);
    let scored = known
        .into_iter()
        .take(CANDIDATES)
        .map(|candidate| (strsim::osa_distance(&word, &fold(candidate)), candidate));
    scored
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// `; did you mean ...?`, or nothing.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    closest(word, known)
        .map(|guess| format!("; did you mean {}?", code(guess)))
        .unwrap_or_default()
}
