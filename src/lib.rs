//! The inside of the `rayform` program. It promises nothing to other crates.
//! `docs/architecture.md` describes how the modules fit together.

pub mod catalogue;
pub mod cli;
pub mod config;
pub mod diff;
pub mod expand;
pub mod files;
pub mod finding;
pub mod import;
pub mod input;
pub mod krm;
pub mod kuberay;
pub mod kubernetes;
pub mod kustomize;
pub mod limits;
pub mod load;
pub mod parallel;
pub mod pipeline;
pub mod ray;
pub mod report;
pub mod rules;
pub mod schema;
pub mod settings;
pub mod shell;
pub mod summary;
pub mod template;
pub mod yaml;
