//! How Ray's Python reads a JSON value as a number, a string or a map.

use super::Minor;
use crate::yaml::{Node, Value};

/// What converts a value before Ray sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    /// Nothing: Ray asks `isinstance`.
    Plain,
    /// Pydantic 1, which calls `int`, `float`, `str` or `dict` on the value.
    Pydantic1,
    /// Pydantic 2, which reads numbers and booleans from strings, but drops no fraction and makes no strings.
    Pydantic2,
}

impl Reader {
    /// The reader of Serve's schemas. Before 2.55 they use `pydantic.v1`, whichever Pydantic is installed.
    pub fn of_serve(version: Minor) -> Reader {
        if version < Minor(55) {
            Reader::Pydantic1
        } else {
            Reader::Pydantic2
        }
    }

    /// The reader for a value that Pydantic 2 leaves as it is, while Pydantic 1 still converts it.
    pub fn without_pydantic2(self) -> Reader {
        match self {
            Reader::Pydantic2 => Reader::Plain,
            Reader::Plain | Reader::Pydantic1 => self,
        }
    }

    /// The value as a `float`.
    pub fn number(self, node: &Node) -> Option<f64> {
        match &node.value {
            // A `bool` is an `int` in Python.
            Value::Bool(is_true) => Some(f64::from(*is_true)),
            Value::Str(text) if self != Reader::Plain => without_separators(text).parse().ok(),
            _ => node.as_number(),
        }
    }

    /// The value as an `int`.
    pub fn integer(self, node: &Node) -> Option<i64> {
        match (&node.value, self) {
            (Value::Bool(is_true), _) => Some(i64::from(*is_true)),
            (Value::Float(number), Reader::Pydantic1) => Some(*number as i64),
            (Value::Str(text), Reader::Pydantic1) => without_separators(text).parse().ok(),
            (Value::Str(text), Reader::Pydantic2) => parse_whole_decimal(text),
            _ => node.as_int(),
        }
    }

    /// The value as a `bool`.
    pub fn boolean(self, node: &Node) -> Option<bool> {
        match &node.value {
            Value::Bool(is_true) => Some(*is_true),
            _ if self == Reader::Plain => None,
            Value::Int(0) => Some(false),
            Value::Int(1) => Some(true),
            Value::Str(text) => parse_boolean(text),
            _ => None,
        }
    }

    /// Whether the value can be a `str`.
    pub fn is_text(self, node: &Node) -> bool {
        match node.value {
            Value::Str(_) => true,
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => self == Reader::Pydantic1,
            _ => false,
        }
    }

    /// Whether the value can be a `dict`.
    pub fn is_map(self, node: &Node) -> bool {
        node.is_map() || (self == Reader::Pydantic1 && converts_to_dict(node))
    }
}

/// `dict(value)` takes anything that yields pairs, or nothing at all.
fn converts_to_dict(node: &Node) -> bool {
    let is_pair = |item: &Node| item.items().len() == 2 || item.entries().len() == 2;

    match &node.value {
        Value::Str(text) => text.is_empty(),
        Value::List(items) => items.iter().all(is_pair),
        _ => false,
    }
}

/// Reads the words that both Pydantic and Click take for a boolean.
pub fn parse_boolean(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "1" | "on" | "t" | "true" | "y" | "yes" => Some(true),
        "0" | "off" | "f" | "false" | "n" | "no" => Some(false),
        _ => None,
    }
}

/// Whether `if value:` holds.
pub fn is_truthy(node: &Node) -> bool {
    !node.is_empty() && Reader::Plain.number(node) != Some(0.0)
}

/// Reads `2` and `2.0`, but not `2.5`.
fn parse_whole_decimal(text: &str) -> Option<i64> {
    let text = without_separators(text);
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));

    if fraction.bytes().any(|digit| digit != b'0') {
        return None;
    }
    whole.parse().ok()
}

/// Python allows spaces around a number, and `_` between its digits.
fn without_separators(number: &str) -> String {
    number.trim().replace('_', "")
}
