//! The command line: one file a command.

mod argocd;
mod check;
mod common;
mod diff;
mod function;
mod import;
mod install_plugin;
mod plugin;
mod render;
mod rules;
mod schema;
mod summary;

use std::io::{IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::hosts::files::TooLarge;
use crate::hosts::kustomize;
use common::{Refused, Verdict};

/// Expands RayClusterTemplates into KubeRay objects, and refuses what would fail in the cluster.
///
/// Without a command, rayform is a KRM function: it reads a ResourceList on standard input and
/// writes one to standard output. Each RayClusterTemplate becomes a RayCluster, RayJobs or a
/// RayService; every Ray object is checked; all other items pass through unchanged.
#[derive(Parser)]
#[command(name = "rayform", version, after_long_help = include_str!("help.txt"))]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Print the plain manifests of files, directories or kustomizations
    Render(render::Arguments),
    /// Report what would fail, with file, line and fix
    Check(check::Arguments),
    /// Show each cluster's size, resources and addresses
    Summary(summary::Arguments),
    /// Show what a change does to live objects
    Diff(diff::Arguments),
    /// Turn existing Ray objects into templates
    Import(import::Arguments),
    /// Print the JSON Schema of templates, for editors
    Schema(schema::Arguments),
    /// List the rules, or explain one
    Rules(rules::Arguments),
    /// Register this binary in kustomize's plugin directory
    InstallPlugin(install_plugin::Arguments),
    /// Commands for the Argo CD sidecar
    #[command(subcommand)]
    Argocd(argocd::Command),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the program. The exit code is 0 if all is fine, 1 for findings, and 2 for wrong usage or failed I/O.
pub fn main() -> ExitCode {
    let code = match run() {
        Ok(Verdict::Passed) => 0,
        Ok(Verdict::Failed) => 1,
        Err(error) => match error.downcast_ref::<Refused>() {
            Some(Refused(findings)) => {
                common::show_findings(findings);
                1
            }
            None => {
                let _ = writeln!(std::io::stderr(), "rayform: {error:#}");
                if error.is::<TooLarge>() { 1 } else { 2 }
            }
        },
    };
    ExitCode::from(code)
}

fn run() -> Result<Verdict> {
    let mut words = std::env::args_os();
    let program = words.next().unwrap_or_default();
    if Path::new(&program)
        .file_name()
        .is_some_and(|name| kustomize::plugin::KINDS.iter().any(|kind| name == *kind))
    {
        return plugin::run(words.next());
    }
    // The function is the hot path, and needs no parser.
    if words.len() == 0 && !std::io::stdin().is_terminal() {
        return function::run();
    }
    match Arguments::parse().command {
        None => common::print([Arguments::command().render_long_help().to_string()]),
        Some(Command::Render(arguments)) => render::run(arguments),
        Some(Command::Check(arguments)) => check::run(arguments),
        Some(Command::Summary(arguments)) => summary::run(arguments),
        Some(Command::Diff(arguments)) => diff::run(arguments),
        Some(Command::Import(arguments)) => import::run(arguments),
        Some(Command::Schema(arguments)) => schema::run(arguments),
        Some(Command::Rules(arguments)) => rules::run(arguments),
        Some(Command::InstallPlugin(arguments)) => install_plugin::run(arguments),
        Some(Command::Argocd(argocd::Command::Generate)) => argocd::generate(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "rayform", &mut script);
            common::print([String::from_utf8_lossy(&script)])
        }
    }
}
