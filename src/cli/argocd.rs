//! `rayform argocd generate`: `render`, driven by the environment that Argo CD gives a plugin.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::common::{self, Verdict};
use super::render;
use crate::files::{self, Disk};
use crate::finding::{Severity, code, did_you_mean};
use crate::load::Loader;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Render the application in the working directory, with the parameters `paths`, `config` and `failOn`
    Generate,
}

#[derive(Deserialize)]
struct Parameter {
    name: String,
    string: Option<String>,
    array: Option<Vec<String>>,
    map: Option<serde_json::Value>,
}

pub fn generate() -> Result<Verdict> {
    let variable = |name: &str| std::env::var(name).unwrap_or_default();
    let repository = repository(&variable("ARGOCD_APP_SOURCE_PATH"))?;
    let mut loader = Loader { settings: common::platform_settings()?, disk: Disk::within(&repository)? };
    loader.settings.namespace = variable("ARGOCD_APP_NAMESPACE");

    // As in Argo CD's other tools, a leading slash means the repository's root.
    let place = |path: &str| {
        path.strip_prefix('/')
            .map_or_else(|| Path::new(".").join(path), |inner| repository.join(inner.trim_start_matches('/')))
    };
    let mut paths = vec![PathBuf::from(".")];
    for parameter in parameters(&variable("ARGOCD_APP_PARAMETERS"))? {
        let values: Vec<String> = parameter
            .string
            .into_iter()
            .chain(parameter.array.into_iter().flatten())
            .filter(|value| !value.is_empty())
            .collect();
        match (parameter.name.as_str(), &values[..], parameter.map) {
            ("paths" | "config" | "failOn", [], None) => {}
            ("paths", _, None) => paths.extend(values.iter().map(|path| place(path))),
            ("config", [file], None) => loader.settings.repository = Some(common::config(&place(file), &loader.disk)?),
            ("failOn", [level], None) => {
                loader.settings.fail_on =
                    Some(Severity::parse(level).context("the parameter `failOn` is `error` or `warning`")?)
            }
            (name @ ("paths" | "config" | "failOn"), ..) => {
                bail!("the parameter `{name}` takes {}", if name == "paths" { "an array" } else { "one string" })
            }
            (name, ..) => {
                bail!("unknown parameter {}{}", code(name), did_you_mean(name, ["paths", "config", "failOn"]))
            }
        }
    }
    // A pattern is refused before it can list what lies outside.
    for path in &paths {
        let is_inside = files::normalize(&std::path::absolute(path)?).starts_with(&repository);
        ensure!(is_inside, "{} lies outside the repository", files::name(path));
    }
    render::render(&loader, &paths)
}

fn parameters(json: &str) -> Result<Vec<Parameter>> {
    let parsed: Option<Vec<Parameter>> =
        if json.is_empty() { None } else { serde_json::from_str(json).context("cannot read ARGOCD_APP_PARAMETERS")? };
    Ok(parsed.unwrap_or_default())
}

/// The root of the repository's copy: the working directory without the application's path.
fn repository(source_path: &str) -> Result<PathBuf> {
    let here = Disk::default().real_path(Path::new("."))?;
    let source = files::normalize(&Path::new("/").join(source_path));
    let inner: PathBuf = source.components().filter(|component| matches!(component, Component::Normal(_))).collect();
    if here.ends_with(&inner) {
        return Ok(here.ancestors().nth(inner.components().count()).unwrap_or(&here).to_owned());
    }
    // The application's path is a link. Argo CD leaves the path that it used in PWD.
    let logical = std::env::var_os("PWD")
        .map(PathBuf::from)
        .filter(|path| path.ends_with(&inner) && path.canonicalize().is_ok_and(|real| real == here));
    let root = logical.and_then(|path| path.ancestors().nth(inner.components().count())?.canonicalize().ok());
    Ok(root.unwrap_or(here))
}
