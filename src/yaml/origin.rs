//! The place where a node was written.

/// Where a node was written. A map's value is placed at its key.
///
/// Every node carries one, so it is packed into eight bytes. `limits::INPUT_BYTES` keeps offsets
/// small enough for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    source: u32,
    /// The byte offset, shifted left to make room for [`KEY_BIT`].
    place: u32,
}

/// A block map starts where its first key does, so this bit tells the two apart.
const KEY_BIT: u32 = 1;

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

    /// The origin of a key at the same offset.
    pub(super) fn of_key(self) -> Origin {
        Origin {
            place: self.place | KEY_BIT,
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
        self.source == Origin::BUILT_IN.source
    }
}
