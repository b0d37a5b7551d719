//! `rayform import`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::common::{self, Options, Verdict};
use crate::pipeline;
use crate::tools::import;

#[derive(clap::Args)]
#[command(mut_arg("fail_on", |argument| argument.hide(true)))]
pub struct Arguments {
    /// Files, directories, globs, kustomizations, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let loader = arguments.options.loader()?;
    let (input, builds) = loader.input(&arguments.paths)?;
    let mut findings = pipeline::findings_of(&input.sources, input.faults.clone());
    builds
        .into_iter()
        .filter(|built| built.output.is_none() || built.findings.leave_gaps())
        .for_each(|built| findings.merge(built.findings));
    common::show_findings(&findings);
    if findings.leave_gaps() {
        return Ok(Verdict::Failed);
    }
    ensure!(
        !input.items.is_empty(),
        "found no Kubernetes object to import"
    );
    let imported = import::all(&input, &loader.settings);
    let _ = std::io::stderr().write_all(imported.notes.as_bytes());
    common::print_documents(&imported.documents)
}
