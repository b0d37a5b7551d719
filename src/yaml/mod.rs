//! Text to trees with positions, and back. No other module knows the parser.

mod chunks;
mod embedded;
mod node;
mod path;
mod reader;
mod scalar;
mod stream;
mod write;

pub use embedded::embedded_yaml;
pub use node::{Entry, Node, Origin, Text, Value};
pub use path::{Path, Step, visit};
pub use reader::{Aliases, Parsed, Problem, ProblemKind, ReadError, ReadErrorKind};
pub use scalar::resolve;
pub use stream::{Document, Layout, Object, Stream, parse, read_stream, reparse, without_text};
pub use write::{to_json, to_yaml, write_list_entry, write_ordered};
