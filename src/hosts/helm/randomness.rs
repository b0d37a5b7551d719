//! Replaces a template's random strings and its clock, so that each run has the same findings.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// A comment or a string in a Go template.
const NOT_CODE: &str = r#"/\*.*?\*/|"(?:[^"\\]|\\.)*"|`[^`]*`"#;
/// Every call that is replaced has one of these.
const HINTS: [&str; 4] = ["randA", "randNumeric", "uuidv4", "now"];

static ACTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?s)\{{\{{(?:{NOT_CODE}|.)*?\}}\}}")));

/// A call, or else a piece of an action that must not be searched for one.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let length = r"[\w.$]+|\([^()\n]*\)";
    let random = format!(r"(?<random>rand(?:AlphaNum|Alpha|Ascii|Numeric)) +(?<length>{length})");
    pattern(&format!(r"(?s){NOT_CODE}|{random}|[\w.$]+"))
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The template with the same lines, in which such calls give fixed values of the same form.
/// `calls` counts them over a chart.
pub fn made_repeatable(template: &str, calls: &mut usize) -> String {
    if !HINTS.iter().any(|hint| template.contains(hint)) {
        return template.to_owned();
    }

    let replaced = ACTION.replace_all(template, |action: &Captures| {
        let replace = |token: &Captures| replacement(token, calls);
        TOKEN.replace_all(&action[0], replace).into_owned()
    });
    replaced.into_owned()
}

fn replacement(token: &Captures, calls: &mut usize) -> String {
    if let Some(function) = token.name("random") {
        let unwanted = match function.as_str() {
            "randNumeric" => "[a-f0]",
            _ => "[0-9]",
        };
        let characters = format!(r#"regexReplaceAll "{unwanted}" {} """#, next_hash(calls));
        return format!("trunc {} (repeat 64 ({characters}))", &token["length"]);
    }

    match &token[0] {
        "uuidv4" => format!(
            r#"(regexReplaceAll "(.{{8}})(.{{4}})(.{{4}})(.{{4}})(.{{12}}).*" {} "$1-$2-$3-$4-$5")"#,
            next_hash(calls)
        ),
        "now" => r#"(toDate "2006-01-02 15:04:05" "2025-11-22 12:34:56")"#.to_owned(),
        other => other.to_owned(),
    }
}

/// Differs from call to call, and from one turn of a loop to the next, so that names stay apart.
fn next_hash(calls: &mut usize) -> String {
    *calls += 1;
    format!("(sha256sum (print {calls} (toJson .)))")
}
