//! The net under the rules, so that none can die unnoticed.

mod fixtures;
mod keys;
#[path = "../cli/support.rs"]
#[allow(dead_code, reason = "the tests of the program use the rest")]
mod support;
