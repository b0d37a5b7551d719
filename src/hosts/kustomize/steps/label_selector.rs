//! Label selectors in their text form, such as `tier=gpu,team in (a, b)`.

use std::cmp::Ordering;

use crate::yaml::Node;

/// Mirrors apimachinery's `labels.Parse` and `Requirement.Matches`.
pub fn matches(selector: &str, labels: &Node) -> bool {
    // A comma between parentheses separates values, not requirements.
    let mut is_in_parentheses = false;
    let ends_requirement = |character: char| {
        match character {
            '(' => is_in_parentheses = true,
            ')' => is_in_parentheses = false,
            _ => {}
        }
        character == ',' && !is_in_parentheses
    };

    selector
        .split(ends_requirement)
        .all(|requirement| is_met(requirement.trim(), labels))
}

fn is_met(requirement: &str, labels: &Node) -> bool {
    if requirement.is_empty() {
        return true;
    }
    if let Some(key) = requirement.strip_prefix('!') {
        return !labels.has(key.trim());
    }

    let key_end = requirement
        .find(|character: char| character.is_whitespace() || "!=<>".contains(character))
        .unwrap_or(requirement.len());
    let (key, condition) = requirement.split_at(key_end);
    let condition = condition.trim();
    let value = labels[key].as_str();

    if let Some(list) = after_operator(condition, ["notin", "!="]) {
        !is_among(value, list)
    } else if let Some(list) = after_operator(condition, ["in", "="]) {
        // `==` means the same as `=`.
        is_among(value, list.trim_start_matches('='))
    } else if let Some(bound) = condition.strip_prefix('>') {
        compare_as_numbers(value, bound) == Some(Ordering::Greater)
    } else if let Some(bound) = condition.strip_prefix('<') {
        compare_as_numbers(value, bound) == Some(Ordering::Less)
    } else {
        value.is_some()
    }
}

fn after_operator<'a>(condition: &'a str, operators: [&str; 2]) -> Option<&'a str> {
    operators
        .into_iter()
        .find_map(|operator| condition.strip_prefix(operator))
}

/// `list` is one value, or several in parentheses.
fn is_among(value: Option<&str>, list: &str) -> bool {
    let mut candidates = list.trim().trim_matches(['(', ')']).split(',');
    candidates.any(|candidate| Some(candidate.trim()) == value)
}

fn compare_as_numbers(value: Option<&str>, bound: &str) -> Option<Ordering> {
    let value: i64 = value?.parse().ok()?;
    let bound: i64 = bound.trim().parse().ok()?;
    Some(value.cmp(&bound))
}
