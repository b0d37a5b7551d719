//! Ray as rayform knows it: what each version takes as start flags, Serve config and runtime environment.

pub mod flags;
pub mod python;
pub mod runtime_env;
pub mod serve;
pub mod shape;
pub mod uri;
mod version;

pub use version::{Minor, Span};
