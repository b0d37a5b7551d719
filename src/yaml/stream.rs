//! A text as Kubernetes objects: where each one's bytes lie, and as much of its tree as is wanted.
//! Most objects belong to someone else, so only their heads are built.

use std::ops::Range;

use granit_parser::{Event, ScalarStyle, StructureStyle};

use super::reader::{self, Aliases, Located, Parsed, Reader, Result};
use super::{Node, Origin, chunks};
use crate::parallel;

/// How an object's bytes stand in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A document in block style, without its `---`.
    Document,
    /// Whole lines of a block list, with the dash and the comments above it.
    BlockEntry,
    /// A `{...}` value, as in JSON, or anything else that cannot stand as a document as it is.
    Flow,
}

/// One object of a text.
pub struct Object {
    /// The tree; unless `whole`, only `apiVersion`, `kind`, `metadata` and a list's `functionConfig`.
    pub parsed: Parsed,
    /// Whether the tree is complete.
    pub whole: bool,
    /// The object's bytes. Empty for a list entry that cannot be read alone, whose tree is then whole.
    pub range: Range<usize>,
    /// How those bytes are laid out.
    pub layout: Layout,
    /// The offsets of anchors outside the object that it has aliases to.
    pub outside_anchors: Vec<usize>,
}

/// A document that is not empty.
pub struct Document<T> {
    /// The document itself.
    pub object: Object,
    /// The entries of its `items` list, if it has one.
    pub items: Option<Vec<T>>,
}

/// The documents of a text.
pub struct Stream<T> {
    /// The documents, in order.
    pub documents: Vec<Document<T>>,
    /// What [`reparse`] needs.
    pub aliases: Aliases,
}

/// The first document of a text, whole. An empty text is null.
pub fn parse(text: &str, source: usize) -> Result<Parsed> {
    first_document(Reader::new(text, source, 0, None))
}

/// The whole tree of an object that [`read_stream`] found.
pub fn reparse(
    text: &str,
    source: usize,
    range: Range<usize>,
    layout: Layout,
    aliases: &Aliases,
) -> Result<Parsed> {
    let mut parsed = reader::with_glued_comments(&text[range.clone()], range.start, |part| {
        first_document(Reader::new(part, source, range.start, Some(aliases)))
    })?;
    if layout == Layout::BlockEntry {
        parsed.root = parsed.root[0].clone();
    }
    Ok(parsed)
}

fn first_document(mut reader: Reader<'_>) -> Result<Parsed> {
    loop {
        match reader.next()? {
            (Event::StreamStart { .. } | Event::DocumentStart { .. }, _) => {}
            (Event::StreamEnd { .. }, _) => {
                return Ok(Parsed {
                    root: Node::NULL,
                    problems: Vec::new(),
                });
            }
            located => {
                let root = reader.node(located)?;
                // Text after the root is only refused when the document's end is asked for.
                reader.next()?;
                return Ok(Parsed {
                    root,
                    problems: reader.problems,
                });
            }
        }
    }
}

/// Reads every document. An object is built whole if `is_wanted` accepts its `apiVersion`.
pub fn read_stream<T: From<Object> + Send>(
    text: &str,
    source: usize,
    is_wanted: Option<fn(&str) -> bool>,
) -> Result<Stream<T>> {
    read_chunks(text, source, is_wanted, &chunks::of_yaml(text, 0)).or_else(|error| {
        // One JSON object is YAML too, so only a text that is not YAML pays for this second pass.
        let Some(chunks) = chunks::of_json_stream(text) else {
            return Err(error);
        };
        let stream = read_chunks(text, source, is_wanted, &chunks)?;
        let has_only_objects = stream
            .documents
            .iter()
            .all(|document| document.object.parsed.root.has("kind"));
        if has_only_objects {
            Ok(stream)
        } else {
            Err(error)
        }
    })
}

fn read_chunks<T: From<Object> + Send>(
    text: &str,
    source: usize,
    is_wanted: Option<fn(&str) -> bool>,
    chunks: &[Range<usize>],
) -> Result<Stream<T>> {
    let chunks = parallel::map_heavy(chunks, |chunk| {
        reader::with_glued_comments(&text[chunk.clone()], chunk.start, |part| {
            let mut splitter = Splitter {
                text: &text[..chunk.end],
                is_wanted,
                has_tag_directive: false,
            };
            splitter.documents(Reader::new(part, source, chunk.start, None), chunk.start)
        })
    });
    let mut stream = Stream {
        documents: Vec::new(),
        aliases: Aliases::new(),
    };
    let mut alias_weight = 0;
    for chunk in chunks {
        let (part, weight) = chunk?;
        alias_weight += weight;
        reader::check_alias_weight(Origin::new(source, 0), alias_weight)?;
        stream.documents.extend(part.documents);
        stream.aliases.extend(part.aliases);
    }
    Ok(stream)
}

struct Splitter<'a> {
    text: &'a str,
    is_wanted: Option<fn(&str) -> bool>,
    /// Whether the current document follows a `%TAG`, without which its bytes mean something else.
    has_tag_directive: bool,
}

impl<'a> Splitter<'a> {
    fn documents<T: From<Object>>(
        &mut self,
        mut reader: Reader<'a>,
        mut start: usize,
    ) -> Result<(Stream<T>, usize)> {
        let mut documents = Vec::new();
        loop {
            match reader.next()? {
                (Event::StreamStart { .. }, _) => {}
                (Event::StreamEnd { .. }, _) => {
                    return Ok((
                        Stream {
                            documents,
                            aliases: reader.aliases,
                        },
                        reader.alias_weight,
                    ));
                }
                (Event::DocumentStart { explicit, .. }, span) => {
                    let prologue = self
                        .text
                        .get(start..reader.offset(&span.end))
                        .unwrap_or_default();
                    self.has_tag_directive =
                        explicit && prologue.lines().any(|line| line.starts_with("%TAG"));
                    if explicit && !self.has_tag_directive {
                        start = reader.offset(&span.end);
                    }
                }
                located => {
                    let mut items = None;
                    let mut object = self.object(&mut reader, located, Some(&mut items))?;
                    let (_, end) = reader.next()?;
                    object.range = start..reader.offset(&end.start).max(start);
                    start = reader.offset(&end.end);
                    if self.has_tag_directive {
                        object.layout = Layout::Flow;
                    }
                    if !object.parsed.root.is_null() {
                        documents.push(Document { object, items });
                    }
                }
            }
        }
    }

    /// Reads one object. A document passes `items` to receive the entries of its list.
    fn object<T: From<Object>>(
        &self,
        reader: &mut Reader<'a>,
        located: Located<'a>,
        mut items: Option<&mut Option<Vec<T>>>,
    ) -> Result<Object> {
        let at = reader.origin(&located.1);
        let (first_problem, first_alias) = (reader.problems.len(), reader.anchors_used.len());
        let is_flow = matches!(
            located.0,
            Event::MappingStart {
                style: StructureStyle::Flow,
                ..
            }
        );
        let mut whole = self.is_wanted.is_some();
        reader.begin_object();
        let root = match located.0 {
            Event::MappingStart { anchor_id, .. } if anchor_id == 0 || items.is_some() => {
                reader.map(at, |reader, key, value| match (key, &value.0, &mut items) {
                    ("items", Event::SequenceStart { style, .. }, Some(items @ None)) => {
                        // In `? items` and `: - a`, the first dash does not start its line.
                        let offset = reader.offset(&value.1.start);
                        let is_compact = *style != StructureStyle::Flow
                            && self.text[line_start(self.text, offset)..offset].trim() == ":";
                        **items = Some(if is_compact || self.has_tag_directive {
                            whole_entries(reader)?
                        } else {
                            self.entries(reader, *style)?
                        });
                        whole = false;
                        reader.begin_object();
                        Ok(Some(Node::list(at, [])))
                    }
                    ("apiVersion", ..) => {
                        let version = reader.node(value)?;
                        whole &= self
                            .is_wanted
                            .is_some_and(|is_wanted| is_wanted(version.text()));
                        Ok(Some(version))
                    }
                    ("kind" | "metadata", ..)
                    | ("functionConfig" | "items" | "results", _, Some(_)) => {
                        reader.node(value).map(Some)
                    }
                    _ if whole => reader.node(value).map(Some),
                    _ => reader.skip(value).map(|()| None),
                })?
            }
            _ => reader.node(located)?,
        };

        let mut outside_anchors = reader.anchors_used.split_off(first_alias);
        outside_anchors.retain(|anchor| *anchor < at.offset());
        Ok(Object {
            parsed: Parsed {
                root,
                problems: reader.problems.split_off(first_problem),
            },
            whole,
            range: at.offset()..reader.offset(&reader.last_end).max(at.offset()),
            layout: if is_flow {
                Layout::Flow
            } else {
                Layout::Document
            },
            outside_anchors,
        })
    }

    fn entries<T: From<Object>>(
        &self,
        reader: &mut Reader<'a>,
        style: StructureStyle,
    ) -> Result<Vec<T>> {
        let mut entries = Vec::new();
        // A block entry ends where the next begins, so each waits for its successor.
        let mut waiting: Option<Object> = None;
        loop {
            let located = reader.next()?;
            let offset = reader.offset(&located.1.start);
            let is_end = matches!(located.0, Event::SequenceEnd { .. });
            let floor = waiting
                .as_ref()
                .map_or(0, |object| object.parsed.root.at.offset())
                .min(offset);
            let boundary = match style {
                StructureStyle::Flow => offset,
                _ if is_end => end_of_block_list(self.text, offset),
                // The event is at the scalar's first line, which may look like an entry.
                _ if is_block_scalar(&located.0) => {
                    let header_end = self.text[floor..offset].trim_end().len();
                    floor + start_of_block_entry(&self.text[floor..], header_end)
                }
                _ => floor + start_of_block_entry(&self.text[floor..], offset - floor),
            };
            if let Some(mut object) = waiting.take() {
                object.range.end = boundary.max(object.range.start);
                entries.push(object.into());
            }
            if is_end {
                return Ok(entries);
            }
            let object = self.object::<T>(reader, located, None)?;
            match style {
                // The event of a scalar starts after its tag.
                StructureStyle::Flow if !object.parsed.root.is_map() => {
                    entries.push(without_text(object.parsed).into())
                }
                StructureStyle::Flow => entries.push(
                    Object {
                        layout: Layout::Flow,
                        ..object
                    }
                    .into(),
                ),
                _ => {
                    waiting = Some(Object {
                        range: boundary..boundary,
                        layout: Layout::BlockEntry,
                        ..object
                    });
                }
            }
        }
    }
}

/// The entries of a list whose bytes cannot be read one entry at a time.
fn whole_entries<T: From<Object>>(reader: &mut Reader<'_>) -> Result<Vec<T>> {
    let mut entries = Vec::new();
    loop {
        let located = reader.next()?;
        if matches!(located.0, Event::SequenceEnd { .. }) {
            return Ok(entries);
        }

        let first_problem = reader.problems.len();
        reader.begin_object();
        let root = reader.node(located)?;
        entries.push(
            without_text(Parsed {
                root,
                problems: reader.problems.split_off(first_problem),
            })
            .into(),
        );
    }
}

/// An object that has only its tree.
pub fn without_text(parsed: Parsed) -> Object {
    Object {
        parsed,
        whole: true,
        range: 0..0,
        layout: Layout::Flow,
        outside_anchors: Vec::new(),
    }
}

fn is_block_scalar(event: &Event<'_>) -> bool {
    matches!(
        event,
        Event::Scalar {
            style: ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. },
            ..
        }
    )
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset]
        .rfind(['\n', '\r'])
        .map_or(0, |newline| newline + 1)
}

/// The parser reports the end of a block list at the token after it.
fn end_of_block_list(text: &str, offset: usize) -> usize {
    if offset == text.len() {
        offset
    } else {
        line_start(text, offset)
    }
}

/// There is no event for a dash, so walk back from the node to it, then over the comments above.
fn start_of_block_entry(text: &str, node: usize) -> usize {
    let above = |line: usize| {
        let before = text[..line].strip_suffix('\n').unwrap_or(&text[..line]);
        let end = before.strip_suffix('\r').unwrap_or(before).len();
        Some(line_start(text, end)).filter(|above| *above > 0)
    };
    let indented = |line: usize| {
        let content = text[line..].trim_start_matches(' ');
        (text.len() - line - content.len(), content.as_bytes())
    };
    let is_dash = |content: &[u8]| {
        content.first() == Some(&b'-') && content.get(1).is_none_or(u8::is_ascii_whitespace)
    };
    let mut start = line_start(text, node);
    while let Some(line) = above(start).filter(|_| !is_dash(indented(start).1)) {
        start = line;
    }
    let dash_column = indented(start).0;
    while let Some(line) = above(start) {
        // A deeper `#` may be the last line of a block scalar, and one with a quote that of a string.
        let (column, content) = indented(line);
        if column > dash_column
            || content.first() != Some(&b'#')
            || text[line..start].contains(['"', '\'', ']', '}'])
        {
            break;
        }
        start = line;
    }
    start
}
