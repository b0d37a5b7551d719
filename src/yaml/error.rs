//! What can be wrong with a text: errors that stop the reading, and flaws that do not.

use super::Origin;

pub(super) type Result<T> = std::result::Result<T, ReadError>;

/// Why a text cannot be read at all.
#[derive(Clone, Debug)]
pub struct ReadError {
    /// Where reading stopped.
    pub at: Origin,
    /// The cause. It never quotes the text, which may hold a secret.
    pub message: String,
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

impl ReadError {
    pub(super) fn invalid(at: Origin, message: &str) -> ReadError {
        ReadError {
            at,
            message: message.to_owned(),
            kind: ReadErrorKind::Invalid,
        }
    }

    pub(super) fn past_limit(at: Origin, message: String) -> ReadError {
        ReadError {
            at,
            message,
            kind: ReadErrorKind::PastLimit,
        }
    }
}

/// A mistake that leaves the rest of the document readable.
#[derive(Clone, Copy, Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    pub at: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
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
