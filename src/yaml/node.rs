//! The tree. Every node remembers where it was written, and keeps that when it is copied into
//! an emitted object: that is how a finding on the output points at the user's own field.

use std::ops::Index;
use std::sync::Arc;

use serde::{Serialize, Serializer};

/// A string that is cheap to copy.
pub type Text = smol_str::SmolStr;

/// A key and its value.
pub type Entry = (Text, Node);

/// Where a node was written. A map's value is placed at its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    source: u32,
    // A block map starts where its first key does, so the low bit tells the two apart.
    place: u32,
}

impl Origin {
    /// The origin of what no user wrote.
    pub const BUILT_IN: Origin = Origin {
        source: u32::MAX,
        place: 0,
    };

    /// A document or list entry at a byte offset of a source.
    pub fn new(source: usize, offset: usize) -> Origin {
        Origin {
            source: source as u32,
            place: (offset as u32) << 1,
        }
    }

    pub(super) fn of_key(self) -> Origin {
        Origin {
            place: self.place | 1,
            ..self
        }
    }

    /// The index of the source text.
    pub fn source(self) -> usize {
        self.source as usize
    }

    /// The byte offset in the source text.
    pub fn offset(self) -> usize {
        (self.place >> 1) as usize
    }

    /// Whether no user wrote the node.
    pub fn is_built_in(self) -> bool {
        self.source == u32::MAX
    }
}

/// What a node holds. Collections are shared until they are changed.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `null`, or a field that is not there.
    Null,
    /// A boolean.
    Bool(bool),
    /// A whole number, however it was spelt.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// A string.
    Str(Text),
    /// A list.
    List(Arc<Vec<Node>>),
    /// A map, sorted by key.
    Map(Arc<Vec<Entry>>),
}

/// A value and its origin. Readers are lenient: a value of the wrong type reads as absent,
/// because the schema check has reported it and the other rules should still run.
#[derive(Clone, Debug)]
pub struct Node {
    /// The value.
    pub value: Value,
    /// Where it was written.
    pub at: Origin,
}

static ABSENT: Node = Node::NULL;

impl Node {
    /// An absent value.
    pub const NULL: Node = Node {
        value: Value::Null,
        at: Origin::BUILT_IN,
    };

    /// A scalar or list at an origin.
    pub fn new(at: Origin, value: impl Into<Value>) -> Node {
        Node {
            value: value.into(),
            at,
        }
    }

    /// A scalar or list that no user wrote.
    pub fn built_in(value: impl Into<Value>) -> Node {
        Node::new(Origin::BUILT_IN, value)
    }

    /// A map of the entries that are not null. Of two with one key, the later wins.
    pub fn map<K: Into<Text>>(at: Origin, entries: impl IntoIterator<Item = (K, Node)>) -> Node {
        let entries = entries.into_iter();
        let mut kept = Vec::with_capacity(entries.size_hint().0);
        kept.extend(
            entries
                .filter(|(_, node)| !node.is_null())
                .map(|(key, node)| (key.into(), node)),
        );
        Node::map_with_nulls(at, kept)
    }

    /// A map of all the entries. Of two with one key, the later wins.
    pub fn map_with_nulls(at: Origin, entries: Vec<Entry>) -> Node {
        Node::map_noting_repeats(at, entries, |_| ())
    }

    pub(super) fn map_noting_repeats(
        at: Origin,
        mut entries: Vec<Entry>,
        mut note: impl FnMut(Origin),
    ) -> Node {
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            entries.dedup_by(|later, earlier| {
                let repeated = later.0 == earlier.0;
                if repeated {
                    note(later.1.at);
                    std::mem::swap(later, earlier);
                }
                repeated
            });
        }
        Node {
            value: Value::Map(Arc::new(entries)),
            at,
        }
    }

    /// A map without entries.
    pub fn empty_map(at: Origin) -> Node {
        Node::map_with_nulls(at, Vec::new())
    }

    /// A list.
    pub fn list(at: Origin, items: impl IntoIterator<Item = Node>) -> Node {
        Node {
            value: Value::List(Arc::new(items.into_iter().collect())),
            at,
        }
    }

    /// Another value at this node's origin.
    pub fn derive(&self, value: impl Into<Value>) -> Node {
        Node::new(self.at, value)
    }

    /// Whether the value is null or absent.
    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// Whether the value is a map.
    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    /// Whether the value is a list.
    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    /// Whether the value is `true`.
    pub fn is_true(&self) -> bool {
        matches!(self.value, Value::Bool(true))
    }

    /// Whether the value is `false`.
    pub fn is_false(&self) -> bool {
        matches!(self.value, Value::Bool(false))
    }

    /// Whether the value is null, or a string, list or map of length zero.
    pub fn is_empty(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::Str(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(entries) => entries.is_empty(),
            _ => false,
        }
    }

    /// This node unless it is null.
    pub fn present(&self) -> Option<&Node> {
        (!self.is_null()).then_some(self)
    }

    /// This node unless it is empty, which is how Go reads most optional fields.
    pub fn filled(&self) -> Option<&Node> {
        (!self.is_empty()).then_some(self)
    }

    /// This node, or the other if this one is null.
    pub fn or<'a>(&'a self, other: &'a Node) -> &'a Node {
        self.present().unwrap_or(other)
    }

    /// Null in place of an empty value, so that [`Node::map`] leaves it out.
    pub fn unless_empty(self) -> Node {
        if self.is_empty() { Node::NULL } else { self }
    }

    /// The string, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The string, or an empty one.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    /// The whole number, if it is one.
    pub fn as_int(&self) -> Option<i64> {
        match self.value {
            Value::Int(number) => Some(number),
            _ => None,
        }
    }

    /// The number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        match self.value {
            Value::Int(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The items of a list, or none.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// The entries of a map, nulls included, or none.
    pub fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The entries of a map that are not null.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Node)> + Clone {
        let entries = self.entries().iter().filter(|(_, node)| !node.is_null());
        entries.map(|(key, node)| (key.as_str(), node))
    }

    /// A map's value, even a null.
    #[inline]
    pub fn entry(&self, key: &str) -> Option<&Node> {
        let entries = self.entries();
        if entries.len() <= 16 {
            return entries
                .iter()
                .find(|(name, _)| name.as_str() == key)
                .map(|(_, node)| node);
        }
        position(entries, key).ok().map(|index| &entries[index].1)
    }

    /// A map's value, unless it is null.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key)?.present()
    }

    /// Whether a map has a value other than null for the key.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The first map in a list whose `key` is `value`.
    pub fn find(&self, key: &str, value: &str) -> Option<&Node> {
        self.items()
            .iter()
            .find(|item| item[key].as_str() == Some(value))
    }

    /// The map with only the entries that `keep` accepts.
    pub fn filter(&self, keep: impl Fn(&str, &Node) -> bool) -> Node {
        let kept = self.entries().iter().filter(|(key, node)| keep(key, node));
        Node::map_with_nulls(self.at, kept.cloned().collect())
    }

    /// A map's value for changing. The map and the entry are made if they are not there.
    pub fn child_mut(&mut self, key: &str) -> &mut Node {
        let at = self.at;
        let entries = self.entries_mut();
        let index = position(entries, key).unwrap_or_else(|index| {
            entries.insert(index, (key.into(), Node::new(at, Value::Null)));
            index
        });
        &mut entries[index].1
    }

    /// Sets a map's value; a null removes the key.
    pub fn set(&mut self, key: &str, node: Node) {
        if node.is_null() {
            self.remove(key);
        } else {
            *self.child_mut(key) = node;
        }
    }

    /// Takes a map's value out.
    pub fn remove(&mut self, key: &str) -> Node {
        match position(self.entries(), key) {
            Ok(index) => self.entries_mut().remove(index).1,
            Err(_) => Node::NULL,
        }
    }

    /// The items of a list for changing. Any other value becomes an empty list first.
    pub fn items_mut(&mut self) -> &mut Vec<Node> {
        if !self.is_list() {
            self.value = Value::List(Arc::default());
        }
        let Value::List(items) = &mut self.value else {
            unreachable!("made a list above")
        };
        Arc::make_mut(items)
    }

    fn entries_mut(&mut self) -> &mut Vec<Entry> {
        if !self.is_map() {
            self.value = Value::Map(Arc::default());
        }
        let Value::Map(entries) = &mut self.value else {
            unreachable!("made a map above")
        };
        Arc::make_mut(entries)
    }

    /// About as many bytes as the value takes in JSON.
    pub fn weight(&self) -> usize {
        match &self.value {
            Value::Str(text) => text.len() + 3,
            Value::List(items) => 3 + items.iter().map(Node::weight).sum::<usize>(),
            Value::Map(entries) => {
                3 + entries
                    .iter()
                    .map(|(key, node)| key.len() + 3 + node.weight())
                    .sum::<usize>()
            }
            _ => 4,
        }
    }

    /// The value's type, for messages.
    pub fn type_name(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Float(_) => "a number",
            Value::Str(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }
}

fn position(entries: &[Entry], key: &str) -> Result<usize, usize> {
    entries.binary_search_by(|(name, _)| name.as_str().cmp(key))
}

impl Default for Node {
    fn default() -> Node {
        Node::NULL
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        self.value == other.value
    }
}

impl Index<&str> for Node {
    type Output = Node;

    #[inline]
    fn index(&self, key: &str) -> &Node {
        self.entry(key).unwrap_or(&ABSENT)
    }
}

impl Index<usize> for Node {
    type Output = Node;

    fn index(&self, index: usize) -> &Node {
        self.items().get(index).unwrap_or(&ABSENT)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Str(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::Str(text.into())
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Value {
        Value::Int(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value::Bool(flag)
    }
}

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Int(number) => serializer.serialize_i64(*number),
            Value::Float(number) => serializer.serialize_f64(*number),
            Value::Str(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items.iter()),
            Value::Map(entries) => serializer.collect_map(entries.iter().map(|(k, v)| (k, v))),
        }
    }
}
