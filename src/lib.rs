//! The inside of the `rayform` program. It promises nothing to other crates.
//! `docs/architecture.md` describes how the modules fit together.

pub mod cli;
pub mod config;
pub mod finding;
pub mod hosts;
pub mod limits;
pub mod model;
pub mod output;
pub mod parallel;
pub mod pipeline;
pub mod rules;
pub mod template;
pub mod tools;
pub mod yaml;
