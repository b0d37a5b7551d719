//! Parser events to trees: anchors, merge keys, repeated keys and the limits on all of them.

use std::borrow::Cow;
use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use granit_parser::{ErrorKind, Event, Marker, Parser, ScalarStyle, Span, StrInput, Tag};

use super::{Entry, Node, Origin, Text, Value, scalar};
use crate::limits;

/// The value of each alias of a source, by offset, so that one item can be read again alone.
pub type Aliases = HashMap<usize, Node>;

/// Why a text cannot be read at all.
#[derive(Clone, Debug)]
pub struct ReadError {
    /// Where reading stopped.
    pub at: Origin,
    /// The cause. It never quotes the text.
    pub message: String,
    /// What kind of cause it is.
    pub kind: ReadErrorKind,
}

/// The causes of a [`ReadError`] that are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadErrorKind {
    /// The text is not YAML.
    Invalid,
    /// A comment has no space before it, as in `"a"#b`.
    GluedComment,
    /// The text is valid, but past a limit.
    PastLimit,
}

/// A fault that leaves the rest of the document readable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// A key stands twice in one map.
    RepeatedKey,
    /// A key stands before a `<<` that has it too.
    KeyBeforeMerge,
    /// `<<` with something other than maps.
    BadMerge,
    /// A key that is a map or list.
    CollectionKey,
    /// A scalar with a tag of its own, which is usually text that starts with `!`.
    UnknownTag,
    /// `.inf` or `.nan`.
    NotFinite,
}

/// A [`ProblemKind`] at a place.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    /// What is wrong.
    pub kind: ProblemKind,
    /// Where.
    pub at: Origin,
}

/// A tree and the problems met while reading it.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The tree.
    pub root: Node,
    /// The problems, in reading order for each map.
    pub problems: Vec<Problem>,
}

pub(super) type Located<'a> = (Event<'a>, Span);
pub(super) type Result<T> = std::result::Result<T, ReadError>;

struct Anchored {
    node: Node,
    offset: usize,
    weight: usize,
    height: usize,
}

/// What one node counts for beside its text.
const NODE_WEIGHT: usize = 4;

pub(super) struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    source: usize,
    /// The offset in the source at which the parser's text starts.
    base: usize,
    earlier_aliases: Option<&'a Aliases>,
    anchors: HashMap<usize, Anchored>,
    /// The entries of the maps that are open, so that each finished map is allocated once, at its size.
    open_entries: Vec<Entry>,
    depth: usize,
    deepest: usize,
    /// The weight at which the current object began.
    object_start: usize,
    /// The size of all nodes built so far, with aliases expanded.
    weight: usize,
    /// Where the last node ended.
    pub last_end: Marker,
    pub alias_weight: usize,
    pub aliases: Aliases,
    /// The offsets of the anchors that aliases have named.
    pub anchors_used: Vec<usize>,
    pub problems: Vec<Problem>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str, source: usize, base: usize, earlier: Option<&'a Aliases>) -> Self {
        let options = granit_parser::options! { emit_unresolved_aliases: true };
        Reader {
            parser: Parser::new_from_str_with_options(text, options),
            source,
            base,
            earlier_aliases: earlier,
            anchors: HashMap::new(),
            open_entries: Vec::new(),
            depth: 0,
            deepest: 0,
            object_start: 0,
            weight: 0,
            last_end: Marker::new(0, 0, 0),
            alias_weight: 0,
            aliases: Aliases::new(),
            anchors_used: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub fn offset(&self, marker: &Marker) -> usize {
        self.base + marker.byte_offset().unwrap_or_default()
    }

    pub fn origin(&self, span: &Span) -> Origin {
        Origin::new(self.source, self.offset(&span.start))
    }

    pub fn begin_object(&mut self) {
        self.object_start = self.weight;
    }

    #[inline(always)]
    pub fn next(&mut self) -> Result<Located<'a>> {
        match self.parser.next_event() {
            Some(Ok(located)) => Ok(located),
            Some(Err(error)) => Err(ReadError {
                at: Origin::new(self.source, self.offset(error.marker())),
                message: error.info(),
                kind: match error.kind() {
                    ErrorKind::CommentNotSeparated => ReadErrorKind::GluedComment,
                    _ => ReadErrorKind::Invalid,
                },
            }),
            None => Err(invalid(
                Origin::new(self.source, self.base),
                "the text ends too early",
            )),
        }
    }

    /// Builds the node that starts with this event.
    pub fn node(&mut self, (event, span): Located<'a>) -> Result<Node> {
        self.last_end = span.end;
        let at = self.origin(&span);
        let (weight_before, deepest_before) = (self.weight, self.deepest);
        self.deepest = self.depth;
        self.charge(at, NODE_WEIGHT)?;
        let (node, anchor) = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                self.weight += value.len();
                if tag
                    .as_ref()
                    .is_some_and(|tag| tag.handle() == "!" && !tag.suffix().is_empty())
                {
                    self.problems.push(Problem {
                        kind: ProblemKind::UnknownTag,
                        at,
                    });
                }
                (Node::new(at, scalar_value(&value, style, tag)), anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => (self.list(at)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (
                self.map(at, |reader, _, value| reader.node(value).map(Some))?,
                anchor_id,
            ),
            Event::Alias { anchor_id, .. } => (self.alias(at, anchor_id)?, 0),
            _ => match self
                .earlier_aliases
                .and_then(|aliases| aliases.get(&at.offset()))
            {
                Some(node) => (node.clone(), 0),
                None => {
                    return Err(invalid(
                        at,
                        "an alias without an anchor; quote text that starts with `*`",
                    ));
                }
            },
        };
        if anchor != 0 {
            let (weight, height) = (self.weight - weight_before, self.deepest - self.depth);
            let anchored = Anchored {
                node: node.clone(),
                offset: at.offset(),
                weight,
                height,
            };
            self.anchors.insert(anchor, anchored);
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    /// Passes over the node that starts with this event. Only what has an anchor is built.
    pub fn skip(&mut self, mut located: Located<'a>) -> Result<()> {
        let depth = self.depth;
        loop {
            match located.0 {
                Event::Scalar { anchor_id: 0, .. } => {}
                Event::SequenceStart { anchor_id: 0, .. }
                | Event::MappingStart { anchor_id: 0, .. } => {
                    self.descend(self.origin(&located.1))?
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.depth -= 1,
                _ => drop(self.node(located)?),
            }
            if self.depth == depth {
                return Ok(());
            }
            located = self.next()?;
        }
    }

    fn list(&mut self, at: Origin) -> Result<Node> {
        self.descend(at)?;
        let mut items = Vec::with_capacity(1);
        self.last_end = loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, span) => break span.end,
                located => {
                    let item = self.node(located)?;
                    self.note_not_finite(&item);
                    items.push(item);
                }
            }
        };
        self.depth -= 1;
        Ok(Node::list(at, items))
    }

    /// Reads a map after its start. `value` reads each value,
    /// or consumes it and gives `None` to leave the entry out.
    pub fn map(
        &mut self,
        at: Origin,
        mut value: impl FnMut(&mut Self, &str, Located<'a>) -> Result<Option<Node>>,
    ) -> Result<Node> {
        self.descend(at)?;
        let first_entry = self.open_entries.len();
        let mut merges = Vec::new();
        self.last_end = loop {
            let located = self.next()?;
            let key_at = self.origin(&located.1).of_key();
            let key = match located {
                (Event::MappingEnd { .. }, span) => break span.end,
                (
                    Event::Scalar {
                        value,
                        style: ScalarStyle::Plain { .. },
                        ..
                    },
                    _,
                ) if value == "<<" => {
                    let first = self.next()?;
                    merges.push(Node {
                        at: key_at,
                        ..self.node(first)?
                    });
                    continue;
                }
                (
                    Event::Scalar {
                        value,
                        anchor_id: 0,
                        ..
                    },
                    _,
                ) => Some(Text::new(value)),
                located => key_text(&self.node(located)?),
            };
            let first = self.next()?;
            let Some(key) = key else {
                self.problems.push(Problem {
                    kind: ProblemKind::CollectionKey,
                    at,
                });
                self.skip(first)?;
                continue;
            };
            if let Some(node) = value(self, &key, first)? {
                if let Some(problem) = self.problems.last_mut().filter(|problem| {
                    problem.kind == ProblemKind::UnknownTag && problem.at == node.at
                }) {
                    problem.at = key_at;
                }
                let node = Node { at: key_at, ..node };
                self.weight += key.len() + NODE_WEIGHT;
                self.note_not_finite(&node);
                self.open_entries.push((key, node));
            }
        };
        self.depth -= 1;
        let entries = self.open_entries.drain(first_entry..).collect();
        Ok(self.finish_map(at, entries, &merges))
    }

    fn finish_map(&mut self, at: Origin, entries: Vec<Entry>, merges: &[Node]) -> Node {
        let own = Node::map_noting_repeats(at, entries, |at| {
            self.problems.push(Problem {
                kind: ProblemKind::RepeatedKey,
                at,
            })
        });
        if merges.is_empty() {
            return own;
        }
        let mut merged = Vec::new();
        for merge in merges {
            let maps = if merge.is_list() {
                merge.items()
            } else {
                std::slice::from_ref(merge)
            };
            if !maps.iter().all(Node::is_map) {
                self.problems.push(Problem {
                    kind: ProblemKind::BadMerge,
                    at,
                });
            }
            for (key, node) in maps.iter().rev().flat_map(Node::entries) {
                if let Some(earlier) = own
                    .entry(key)
                    .filter(|own| own.at < merge.at && *own != node)
                {
                    self.problems.push(Problem {
                        kind: ProblemKind::KeyBeforeMerge,
                        at: earlier.at,
                    });
                }
                merged.push((key.clone(), node.clone()));
            }
        }
        merged.extend_from_slice(own.entries());
        Node::map_with_nulls(at, merged)
    }

    fn alias(&mut self, at: Origin, anchor: usize) -> Result<Node> {
        let Some(anchored) = self.anchors.get(&anchor) else {
            return Err(invalid(at, "an alias names a node that contains it"));
        };
        let (node, weight) = (
            Node {
                at,
                ..anchored.node.clone()
            },
            anchored.weight,
        );
        self.deepest = self.depth + anchored.height;
        self.anchors_used.push(anchored.offset);
        self.alias_weight += weight;
        check_alias_weight(at, self.alias_weight)?;
        check_depth(at, self.deepest)?;
        self.charge(at, weight)?;
        self.aliases.insert(at.offset(), node.clone());
        Ok(node)
    }

    fn descend(&mut self, at: Origin) -> Result<()> {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        check_depth(at, self.depth)
    }

    #[inline]
    fn charge(&mut self, at: Origin, weight: usize) -> Result<()> {
        self.weight += weight;
        if self.weight - self.object_start > limits::PARSED_OBJECT_BYTES {
            let limit = limits::describe(limits::PARSED_OBJECT_BYTES);
            return Err(past_limit(at, format!("one object is larger than {limit}")));
        }
        Ok(())
    }

    fn note_not_finite(&mut self, node: &Node) {
        if matches!(node.value, Value::Float(number) if !number.is_finite()) {
            self.problems.push(Problem {
                kind: ProblemKind::NotFinite,
                at: node.at,
            });
        }
    }
}

/// Runs `read` on a text that starts at the offset `base` of its source.
///
/// Go's parser takes a comment without a space before it, and ours has no option for that. So each
/// such comment is blanked in a copy, which keeps all offsets.
pub(super) fn with_glued_comments<T>(
    text: &str,
    base: usize,
    read: impl Fn(&str) -> Result<T>,
) -> Result<T> {
    // Each costs another pass.
    const MOST_COMMENTS: usize = 20;

    let mut text = Cow::Borrowed(text);
    for _ in 0..MOST_COMMENTS {
        let start = match read(&text) {
            Err(error) if error.kind == ReadErrorKind::GluedComment => error.at.offset() - base,
            result => return result,
        };
        let length = text[start..]
            .find(['\n', '\r'])
            .unwrap_or(text.len() - start);
        text.to_mut()
            .replace_range(start..start + length, &" ".repeat(length));
    }
    read(&text)
}

fn scalar_value(text: &str, style: ScalarStyle, tag: Option<Cow<'_, Tag>>) -> Value {
    match tag.as_deref().map(Tag::core_suffix) {
        None if matches!(style, ScalarStyle::Plain { .. }) => scalar::resolve(text),
        Some(Some("int" | "float" | "bool" | "null")) => scalar::resolve(text),
        Some(_) if tag.as_ref().is_some_and(|tag| tag.suffix() == "binary") => {
            let bytes = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
            bytes.map_or_else(
                |_| text.into(),
                |bytes| String::from_utf8_lossy(&bytes).as_ref().into(),
            )
        }
        _ => text.into(),
    }
}

fn key_text(key: &Node) -> Option<Text> {
    match &key.value {
        Value::List(_) | Value::Map(_) => None,
        Value::Str(text) => Some(text.clone()),
        _ => Some(super::to_json(key).into()),
    }
}

pub(super) fn check_alias_weight(at: Origin, weight: usize) -> Result<()> {
    if weight > limits::ALIAS_BYTES {
        let limit = limits::describe(limits::ALIAS_BYTES);
        return Err(past_limit(
            at,
            format!("aliases expand to more than {limit}"),
        ));
    }
    Ok(())
}

fn check_depth(at: Origin, depth: usize) -> Result<()> {
    if depth > limits::NESTING {
        return Err(past_limit(
            at,
            format!("maps and lists nest deeper than {} levels", limits::NESTING),
        ));
    }
    Ok(())
}

fn invalid(at: Origin, message: &str) -> ReadError {
    ReadError {
        at,
        message: message.to_owned(),
        kind: ReadErrorKind::Invalid,
    }
}

fn past_limit(at: Origin, message: String) -> ReadError {
    ReadError {
        at,
        message,
        kind: ReadErrorKind::PastLimit,
    }
}
