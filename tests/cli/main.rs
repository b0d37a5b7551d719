//! The program as users run it. These tests need only Rust; `tests/conformance` has those with real hosts.

mod agreement;
mod config;
mod corpus;
mod diff;
mod docs;
mod examples;
mod expand;
mod files;
mod function;
mod import;
mod in_place;
mod jobs;
mod kubectl_forms;
mod limits;
mod profiles;
mod properties;
mod released;
mod report;
mod rules;
mod secrets;
mod summary;
mod support;
