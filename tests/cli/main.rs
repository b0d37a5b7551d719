//! The program as users run it. These tests need only Rust; `tests/conformance` has those with real hosts.

mod corpus;
mod examples;
mod support;
