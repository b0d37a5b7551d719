//! The forms of text that tell a name, a figure or an address from what may be a secret.

use crate::model::kubernetes::Quantity;

/// Whether text is a number, a quantity or a switch.
pub fn is_figure(text: &str) -> bool {
    matches!(text, "auto" | "false" | "true") || Quantity::parse(text).is_some()
}

/// Whether the text of a harmless field is free of a URL's credentials and of other fields.
pub fn is_plain_text(text: &str) -> bool {
    let is_url = text.contains("://");
    !is_url && !has_login(text) && !has_query(text) && !has_map_entry(text) && !is_assignment(text)
}

fn has_login(text: &str) -> bool {
    // A schedule starts with `@`, and an image's digest follows one.
    text.match_indices('@')
        .any(|(index, _)| index > 0 && !text[index..].starts_with("@sha256:"))
}

fn has_query(text: &str) -> bool {
    text.split_once('?')
        .is_some_and(|(_, query)| query.starts_with(char::is_alphanumeric))
}

/// A misplaced quote makes the entries that follow part of the text.
fn has_map_entry(text: &str) -> bool {
    // JSON has its keys in quotes.
    text.match_indices(": ")
        .any(|(index, _)| !text[..index].ends_with('"'))
}

/// Whether text is `NAME=value`.
fn is_assignment(text: &str) -> bool {
    // A schedule may start with `CRON_TZ=`.
    text.split_once('=')
        .is_some_and(|(name, _)| is_variable_name(name) && !name.ends_with("TZ"))
}

/// Whether text is `host:port` and at most a scheme, with no login, path or query.
pub fn is_address(text: &str) -> bool {
    let address = match text.split_once("://") {
        Some((scheme, rest)) if is_words(scheme) => rest,
        _ => text,
    };
    let Some((host, port)) = address.split_once(':') else {
        return false;
    };

    let is_host = host
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
    is_host && port.parse::<u16>().is_ok()
}

/// Whether text has only the characters of a label's key.
pub fn is_name(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '/'))
}

/// Whether text reads as words, like `tolerrations`, `s3-bucket` or `src/train.py`, and not as a token.
pub fn is_words(text: &str) -> bool {
    const LONGEST_WORD: usize = 32;
    const LONGEST_WORD_WITH_DIGITS: usize = 4;
    const MOST_WORDS_WITH_DIGITS: usize = 2;

    let mut words_with_digits = 0;
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        let mut longest = LONGEST_WORD;
        if word.contains(char::is_numeric) {
            longest = LONGEST_WORD_WITH_DIGITS;
            words_with_digits += 1;
        }
        if word.len() > longest {
            return false;
        }
    }

    words_with_digits <= MOST_WORDS_WITH_DIGITS && !text.contains([':', '=', '@', '?'])
}

/// Whether text reads as the name of an object, a key in it or a pod's field.
pub fn is_reference(text: &str) -> bool {
    match text.rsplit_once('-') {
        Some((name, suffix)) if is_kustomize_hash(suffix) => is_words(name),
        _ => is_words(text),
    }
}

/// Whether text could be the suffix that kustomize's generators add to a name.
fn is_kustomize_hash(suffix: &str) -> bool {
    const LENGTH: usize = 10;
    const ALPHABET: &str = "2456789bcdfghkmt";

    suffix.len() == LENGTH && suffix.chars().all(|c| ALPHABET.contains(c))
}

/// Whether text is spelt as variables are: in capitals, apart from Ray's own and those for proxies.
pub fn is_variable_name(text: &str) -> bool {
    let has_usual_case =
        !text.contains(char::is_lowercase) || text.starts_with("RAY_") || text.ends_with("_proxy");
    let has_usual_start = text.starts_with(|c: char| c.is_alphabetic() || c == '_');

    has_usual_case && has_usual_start && is_name(text) && is_words(text)
}
