//! `rayform install-plugin`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::common::{self, Verdict};
use crate::hosts::kustomize::plugin;

#[derive(clap::Args)]
pub struct Arguments {
    /// kustomize's plugin directory [default: $KUSTOMIZE_PLUGIN_HOME, or kustomize/plugin under $XDG_CONFIG_HOME or ~/.config]
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let variable = |name: &str| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let config_home =
        || variable("XDG_CONFIG_HOME").or_else(|| Some(variable("HOME")?.join(".config")));
    let home = arguments
        .directory
        .or_else(|| variable("KUSTOMIZE_PLUGIN_HOME"))
        .or_else(|| Some(config_home()?.join("kustomize/plugin")));
    let links = plugin::install(
        &home.context("HOME is not set; name the plugin directory with --directory")?,
    )?;
    common::print(
        links
            .iter()
            .map(|link| format!("linked {}\n", link.display())),
    )
}
