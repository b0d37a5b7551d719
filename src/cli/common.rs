//! What the commands share: options, configs and output.

use std::io::{BufWriter, StdoutLock, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::config::settings::{Config, Settings};
use crate::finding::{Findings, Severity};
use crate::hosts::files::Disk;
use crate::hosts::load::{self, Loader, Reading};
use crate::output::{self, Format};

/// Names the platform's config file.
const PLATFORM_VARIABLE: &str = "RAYFORM_CONFIG";

/// How a command ended, if it ran.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
}

impl Verdict {
    pub fn of(failed: bool) -> Verdict {
        if failed {
            Verdict::Failed
        } else {
            Verdict::Passed
        }
    }
}

/// Findings that stop a command before it starts.
#[derive(Debug)]
pub struct Refused(pub Findings);

impl std::fmt::Display for Refused {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&output::render(&self.0, Format::Text))
    }
}

impl std::error::Error for Refused {}

/// The options of every command that checks.
#[derive(clap::Args)]
pub struct Options {
    /// A RayformConfig, in place of any that a kustomization has
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The least severity that fails the run [default: the config's, or error]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
}

impl Options {
    pub fn loader(&self) -> Result<Loader> {
        let disk = Disk::default();
        let repository = self
            .config
            .as_deref()
            .map(|path| config(path, &disk))
            .transpose()?;
        Ok(Loader {
            settings: Settings {
                repository,
                fail_on: self.fail_on,
                ..platform_settings()?
            },
            disk,
            reading: Reading::Plain,
        })
    }
}

/// The format of a command whose output is not findings.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Presentation {
    /// For a terminal
    Text,
    /// For programs
    Json,
    /// For a pull request comment
    Markdown,
}

pub fn config(path: &Path, disk: &Disk) -> Result<Config> {
    Ok(load::config(path, disk)?.map_err(Refused)?)
}

/// Settings with the platform's config, if there is one.
pub fn platform_settings() -> Result<Settings> {
    let path = std::env::var_os(PLATFORM_VARIABLE).filter(|path| !path.is_empty());
    let platform = path
        .map(|path| config(Path::new(&path), &Disk::default()).context(PLATFORM_VARIABLE))
        .transpose()?;
    Ok(Settings {
        platform,
        ..Settings::default()
    })
}

/// Writes to standard output. A closed pipe or a full disk is an error, since objects would be missing.
pub fn write_output(
    write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> std::io::Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, std::io::stdout().lock());
    write(&mut out)
        .and_then(|()| out.flush())
        .context("cannot write the output")
}

pub fn print(parts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Verdict> {
    write_output(|out| {
        parts
            .into_iter()
            .try_for_each(|part| out.write_all(part.as_ref().as_bytes()))
    })?;
    Ok(Verdict::Passed)
}

/// Prints YAML documents as a stream.
pub fn print_documents(documents: &[String]) -> Result<Verdict> {
    print(
        documents
            .iter()
            .flat_map(|document| ["---\n", document])
            .skip(1),
    )
}

/// Shows findings on standard error, which nobody can be told about if it fails.
pub fn show_findings(findings: &Findings) {
    if !findings.shown.is_empty() {
        let _ = anstream::stderr().write_all(output::render(findings, Format::Text).as_bytes());
    }
}
