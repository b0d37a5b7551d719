//! A `.helmignore`, as Helm's `pkg/ignore` reads it. It differs from Git's, above all in `!`.

use glob::{MatchOptions, Pattern};

/// Helm's `AddDefaults`.
const DEFAULT_RULE: &str = "templates/.?*";

pub struct Helmignore {
    rules: Vec<Rule>,
}

struct Rule {
    pattern: Pattern,
    is_negated: bool,
    wants_directory: bool,
    /// Whether the pattern is for the whole path, and not for its last part.
    is_anchored: bool,
}

impl Helmignore {
    /// The rules of a text, or the number of a line that Helm refuses.
    pub fn parse(text: &str) -> Result<Helmignore, usize> {
        let mut rules = Vec::new();
        for (index, line) in text.lines().chain([DEFAULT_RULE]).enumerate() {
            let line = line.trim();
            if !line.is_empty() && !line.starts_with('#') {
                rules.push(Rule::parse(line).ok_or(index + 1)?);
            }
        }
        Ok(Helmignore { rules })
    }

    pub fn without_rules() -> Helmignore {
        Helmignore { rules: Vec::new() }
    }

    /// `path` starts in the chart's directory, and has `/` between its parts.
    pub fn ignores(&self, path: &str, is_directory: bool) -> bool {
        // A negated rule brings nothing back. It ignores all that it does not match.
        self.rules
            .iter()
            .any(|rule| rule.matches(path, is_directory) != rule.is_negated)
    }
}

impl Rule {
    fn parse(line: &str) -> Option<Rule> {
        if line.contains("**") {
            return None;
        }

        let positive = line.strip_prefix('!').unwrap_or(line);
        let path = positive.strip_suffix('/').unwrap_or(positive);
        Some(Rule {
            pattern: go_pattern(path.strip_prefix('/').unwrap_or(path))?,
            is_negated: line.starts_with('!'),
            wants_directory: positive.ends_with('/'),
            is_anchored: path.contains('/'),
        })
    }

    fn matches(&self, path: &str, is_directory: bool) -> bool {
        if self.wants_directory && !is_directory {
            return false;
        }

        let subject = match path.rsplit_once('/') {
            Some((_, name)) if !self.is_anchored => name,
            _ => path,
        };
        let options = MatchOptions {
            require_literal_separator: true,
            ..MatchOptions::new()
        };
        self.pattern.matches_with(subject, options)
    }
}

/// A pattern of Go's `filepath.Match`, which escapes with `\` and negates a class with `^`.
fn go_pattern(text: &str) -> Option<Pattern> {
    let mut translated = String::new();
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\\' => translated += &Pattern::escape(&characters.next()?.to_string()),
            '[' if characters.next_if_eq(&'^').is_some() => translated += "[!",
            _ => translated.push(character),
        }
    }
    Pattern::new(&translated).ok()
}
