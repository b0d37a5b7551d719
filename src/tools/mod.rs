//! What is made of checked objects: diffs, summaries and imported templates.

pub mod diff;
pub mod import;
pub mod summary;
mod usage;
