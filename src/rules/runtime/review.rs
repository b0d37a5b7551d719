//! Reads a Serve config or a runtime environment as one version of Ray does.
//!
//! These documents often hold secrets, so a message repeats only Ray's own words, never a key or value of the user's.

use crate::finding::{Faults, Rule, closest, rules};
use crate::model::ray::Minor;
use crate::model::ray::python::{Reader, is_truthy};
use crate::model::ray::shape::{Key, Model, OtherKeys, Shape};
use crate::yaml::{Node, Value};

rules! {
    group: Runtime;

    DOUBTFUL = Warning "runtime/doubtful-value",
        "Ray will probably fail on part of a Serve config or runtime environment, but that depends on a Ray version that rayform does not know, or Ray does not validate it.",
        "Correct it. If the image's tag does not show the Ray version, state it in `rayVersion`.";
}

/// The rules under which one kind of document is reported.
#[derive(Clone, Copy)]
pub struct Topic {
    /// For what Ray refuses.
    pub refused: &'static Rule,
    /// For what Ray ignores.
    pub ignored: &'static Rule,
}

/// What a version of Ray makes of a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// It fails.
    Refused,
    /// It fails on a key or format that it does not know. Such lists grow with every few versions.
    Unsupported,
    /// It takes the value, and probably fails when it uses it.
    Doubtful,
    /// It goes on without it.
    Ignored,
}

struct Remark<'a> {
    topic: Topic,
    verdict: Verdict,
    node: &'a Node,
    /// What follows `Ray <version>` in the message.
    predicate: String,
}

/// What one version of Ray has to say about a document.
pub struct Review<'a> {
    /// The version.
    pub version: Minor,
    topic: Topic,
    remarks: Vec<Remark<'a>>,
}

/// Reports what `read` finds for a version.
///
/// If the version is unknown, the newest is assumed. An error then needs the oldest tested one to refuse the node too.
pub fn report<'a>(
    version: Option<Minor>,
    topic: Topic,
    out: &mut Faults,
    read: impl Fn(&mut Review<'a>),
) {
    let remarks_of = |version| {
        let mut review = Review {
            version,
            topic,
            remarks: Vec::new(),
        };
        read(&mut review);
        review.remarks
    };

    let remarks = remarks_of(version.unwrap_or(Minor::NEWEST));
    if remarks.is_empty() {
        return;
    }

    let (subject, in_oldest) = match version {
        Some(version) => (format!("Ray {version}"), Vec::new()),
        None => (
            format!("Ray {} (assumed)", Minor::NEWEST),
            remarks_of(Minor::OLDEST_TESTED),
        ),
    };

    for remark in remarks {
        let oldest_refuses = || {
            in_oldest
                .iter()
                .any(|old| old.verdict == Verdict::Refused && std::ptr::eq(old.node, remark.node))
        };

        let rule = match remark.verdict {
            Verdict::Ignored => remark.topic.ignored,
            Verdict::Refused | Verdict::Unsupported if version.is_some() => remark.topic.refused,
            Verdict::Refused if oldest_refuses() => remark.topic.refused,
            _ => &DOUBTFUL,
        };
        out.add(rule, remark.node, format!("{subject} {}", remark.predicate));
    }
}

impl<'a> Review<'a> {
    /// Notes what Ray makes of a node. The message is `Ray <version>`, followed by the predicate.
    pub fn note(&mut self, verdict: Verdict, node: &'a Node, predicate: impl Into<String>) {
        self.remarks.push(Remark {
            topic: self.topic,
            verdict,
            node,
            predicate: predicate.into(),
        });
    }

    /// Notes that Ray fails on a node.
    pub fn refuse(&mut self, node: &'a Node, predicate: impl Into<String>) {
        self.note(Verdict::Refused, node, predicate);
    }

    /// Reads a part of the document that has rules of its own.
    pub fn under(&mut self, topic: Topic, read: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.topic, topic);
        read(self);
        self.topic = outer;
    }

    /// A map's value for a key of its model, or null if this version lacks the key.
    pub fn value(&self, map: &'a Node, model: &Model, key: &str) -> &'a Node {
        static ABSENT: Node = Node::NULL;
        if model.key(key, self.version).is_some() {
            &map[key]
        } else {
            &ABSENT
        }
    }

    /// Checks a value, and all that is inside it.
    pub fn shape(&mut self, node: &'a Node, shape: &Shape, reader: Reader) {
        match shape {
            Shape::Optional(_) if node.is_null() => {}
            Shape::OrFalsy(_) if !is_truthy(node) => {}
            Shape::Optional(inner) | Shape::OrFalsy(inner) => self.shape(node, inner, reader),
            Shape::Plain(inner) => self.shape(node, inner, Reader::Plain),
            Shape::Unvalidated(inner) => {
                let start = self.remarks.len();
                self.shape(node, inner, reader);
                for remark in &mut self.remarks[start..] {
                    remark.verdict = Verdict::Doubtful;
                }
            }
            _ if !shape.admits(node, reader) => {
                self.refuse(
                    node,
                    format!("needs {}{}", shape.describe(), advice(node, shape, reader)),
                );
            }
            Shape::Either(choices) => {
                if let Some(choice) = choices.iter().find(|choice| choice.admits(node, reader)) {
                    self.shape(node, choice, reader);
                }
            }
            Shape::List(inner) => {
                for item in node.items() {
                    self.shape(item, inner, reader);
                }
            }
            Shape::Map(inner) => {
                for (_, value) in node.entries() {
                    self.shape(value, inner, reader);
                }
            }
            Shape::Model(model) => self.model(node, model, reader),
            _ => {}
        }
    }

    /// Checks a map's keys, and their values.
    pub fn model(&mut self, map: &'a Node, model: &Model, reader: Reader) {
        let is_missing = |key: &&Key| key.is_required && map.entry(key.name).is_none();
        let mut missing: Vec<&str> = model
            .keys_in(self.version)
            .filter(is_missing)
            .map(|key| key.name)
            .collect();

        for (name, value) in map.entries() {
            if let Some(key) = model.key(name, self.version) {
                self.shape(value, &key.shape, reader);
            } else if let Some(meant) = closest(name, missing.iter().copied()) {
                // One mistake gives one finding, and points at the key to change.
                missing.retain(|required| *required != meant);
                self.refuse(value, format!("needs this key to be `{meant}`"));
            } else {
                self.other_key(name, value, model);
            }
        }

        for name in missing {
            self.refuse(map, format!("needs `{name}` here"));
        }
    }

    fn other_key(&mut self, name: &str, value: &'a Node, model: &Model) {
        let advice = if let Some(key) = model.keys.iter().find(|key| key.name == name) {
            format!("; {}", key.versions.explain_absence(self.version))
        } else if let Some(guess) = closest(name, model.keys_in(self.version).map(|key| key.name)) {
            format!("; did you mean `{guess}`?")
        } else {
            String::new()
        };

        match model.other_keys {
            OtherKeys::Ignored => {
                self.note(Verdict::Ignored, value, format!("ignores this key{advice}"))
            }
            OtherKeys::Refused => self.note(
                Verdict::Unsupported,
                value,
                format!("refuses this key{advice}"),
            ),
        }
    }
}

/// How to get from a value to the shape that it misses, for the usual mistakes.
fn advice(node: &Node, shape: &Shape, reader: Reader) -> &'static str {
    match (&node.value, shape) {
        (Value::Null, _) => ", not null",
        (Value::Bool(_) | Value::Int(_) | Value::Float(_), Shape::Text) => "; add quotes",
        (Value::Str(_), Shape::Integer(_) | Shape::Number(_))
            if Reader::Pydantic2.number(node).is_none() =>
        {
            ", without a unit"
        }
        (Value::Str(_), Shape::Bool | Shape::Number(_)) if reader == Reader::Plain => {
            ", without quotes"
        }
        (Value::List(_), Shape::Map(_) | Shape::Model(_)) => {
            "; write `name: value` entries, without dashes"
        }
        _ => "",
    }
}
