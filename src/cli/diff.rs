//! `rayform diff`.

use std::path::PathBuf;

use anyhow::Result;

use super::common::{self, Options, Presentation, Verdict};
use crate::tools::diff::Diff;

#[derive(clap::Args)]
pub struct Arguments {
    /// What runs now: a file, directory, glob, kustomization, or - for standard input
    old: PathBuf,
    /// What would run after the change
    new: PathBuf,
    /// How to print the changes
    #[arg(long, default_value = "text")]
    format: Presentation,
    #[command(flatten)]
    options: Options,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let load = |path: &PathBuf| {
        arguments
            .options
            .loader()?
            .manifests(std::slice::from_ref(path), |manifest| manifest.tree())
    };
    let (old, new) = (load(&arguments.old)?, load(&arguments.new)?);
    // The old side's faults matter only if they hide objects: the change may well be their fix.
    if !old.is_complete {
        common::show_findings(&old.findings);
    }
    common::show_findings(&new.findings);
    if !old.is_complete || !new.is_complete {
        return Ok(Verdict::Failed);
    }
    let diff = Diff::between(&old.objects, &new.objects);
    common::print([match arguments.format {
        Presentation::Text => diff.text(),
        Presentation::Json => format!("{:#}\n", diff.json()),
        Presentation::Markdown => diff.markdown(),
    }])?;
    Ok(Verdict::of(new.failed))
}
