//! The binary as kustomize calls an installed plugin.

use std::path::Path;

use anyhow::Result;

use super::common::{self, Verdict};
use crate::hosts::exec_plugin;

pub fn run(config_file: Option<&Path>) -> Result<Verdict> {
    let transformed = exec_plugin::run(config_file)?;

    common::show_findings(&transformed.findings);
    if transformed.failed {
        return Ok(Verdict::Failed);
    }
    common::print([transformed.output])
}
