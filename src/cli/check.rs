//! `rayform check`: prints the findings, and nothing else.

use std::path::PathBuf;

use anyhow::Result;

use super::common::{self, Verdict};
use super::options::Options;
use crate::hosts::load::configs::InvalidConfig;
use crate::output::Format;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, directories, globs, kustomizations, whole repositories, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    options: Options,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let loader = match arguments.options.loader() {
        Ok(loader) => loader,
        Err(error) => {
            // A config's findings come in the format that was asked for, like any others.
            let InvalidConfig(findings) = error.downcast()?;
            common::print_findings(&findings, arguments.format)?;
            return Ok(Verdict::Failed);
        }
    };

    let loaded = loader.check(&arguments.paths)?;
    common::print_findings(&loaded.findings, arguments.format)?;
    Ok(Verdict::failed_if(loaded.failed))
}
