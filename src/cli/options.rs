//! The options that several commands share.

use std::path::PathBuf;

use anyhow::Result;

use crate::config::settings::Settings;
use crate::finding::Severity;
use crate::hosts::files::Disk;
use crate::hosts::load::{Loader, Reading, configs};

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
    /// Reads the configs, and gives a loader that applies them.
    pub fn loader(&self) -> Result<Loader> {
        let disk = Disk::default();
        let repository = match &self.config {
            Some(path) => Some(configs::read(path, &disk)?),
            None => None,
        };

        let settings = Settings {
            ignores_own_configs: repository.is_some(),
            repository: Vec::from_iter(repository),
            fail_on: self.fail_on,
            ..configs::platform_settings()?
        };
        Ok(Loader {
            settings,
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
