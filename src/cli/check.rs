//! `rayform check`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::common::{Options, Refused, Verdict};
use crate::output::{self, Format};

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
    let (findings, failed) = match arguments.options.loader() {
        Ok(loader) => loader
            .check(&arguments.paths)
            .map(|loaded| (loaded.findings, loaded.failed))?,
        Err(error) => (error.downcast::<Refused>()?.0, true),
    };
    let mut out = anstream::stdout().lock();
    out.write_all(output::render(&findings, arguments.format).as_bytes())
        .and_then(|()| out.flush())
        .context("cannot write the output")?;
    Ok(Verdict::of(failed))
}
