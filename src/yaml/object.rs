//! What reading gives: an object's tree, and where its bytes lie.

use std::ops::Range;

use super::{Flaw, Node};

/// A tree and the flaws met while reading it.
#[derive(Clone, Debug)]
pub struct Parsed {
    pub root: Node,
    /// In reading order for each map.
    pub flaws: Vec<Flaw>,
}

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
    /// Unless `whole`, only `apiVersion`, `kind`, `metadata` and a list's `functionConfig`.
    pub parsed: Parsed,
    /// Whether the tree is complete.
    pub whole: bool,
    /// The object's bytes. Empty for a list entry that cannot be read alone, whose tree is then whole.
    pub range: Range<usize>,
    pub layout: Layout,
    /// The offsets of anchors outside the object that it has aliases to.
    pub outside_anchors: Vec<usize>,
}

/// A document that is not empty.
pub struct Document<T> {
    pub object: Object,
    /// The entries of its `items` list, if it has one.
    pub items: Option<Vec<T>>,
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
