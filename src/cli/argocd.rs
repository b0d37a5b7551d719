//! `rayform argocd generate`: `render`, driven by the environment that Argo CD gives a plugin.

use anyhow::Result;

use super::common::Verdict;
use super::render;
use crate::hosts::argocd::Application;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Render the application in the working directory, with the parameters `paths`, `config` and `failOn`
    Generate,
}

pub fn generate() -> Result<Verdict> {
    let application = Application::from_environment()?;
    render::render(&application.loader, &application.paths)
}
