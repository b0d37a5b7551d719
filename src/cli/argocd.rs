//! `rayform argocd generate`: `render`, driven by the environment that Argo CD gives a plugin.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::common::{self, Verdict};
use super::render;
use crate::finding::{Severity, code, did_you_mean};
use crate::hosts::files::{self, Disk};
use crate::hosts::load::{Loader, Reading};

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
    let repository = Repository::around_working_directory(&variable("ARGOCD_APP_SOURCE_PATH"))?;
    let disk = Disk::within(&repository.sent)?;
    let mut loader = Loader {
        settings: common::platform_settings()?,
        disk,
        reading: Reading::ArgoCd,
    };
    loader.settings.namespace = variable("ARGOCD_APP_NAMESPACE");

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
            ("paths", _, None) => {
                for path in &values {
                    paths.push(repository.place(path)?);
                }
            }
            ("config", [file], None) => {
                loader.settings.repository =
                    Some(common::config(&repository.place(file)?, &loader.disk)?);
            }
            ("failOn", [level], None) => {
                loader.settings.fail_on = Some(
                    Severity::parse(level)
                        .context("the parameter `failOn` is `error` or `warning`")?,
                )
            }
            (name @ ("paths" | "config" | "failOn"), ..) => {
                bail!(
                    "the parameter `{name}` takes {}",
                    if name == "paths" {
                        "an array"
                    } else {
                        "one string"
                    }
                )
            }
            (name, ..) => {
                bail!(
                    "unknown parameter {}{}",
                    code(name),
                    did_you_mean(name, ["paths", "config", "failOn"])
                )
            }
        }
    }
    // A pattern is refused before it can list what lies outside.
    for path in &paths {
        let is_inside = files::normalize(&std::path::absolute(path)?).starts_with(&repository.sent);
        ensure!(
            is_inside,
            "{} lies outside the repository",
            files::name(path)
        );
    }
    render::render(&loader, &paths)
}

fn parameters(json: &str) -> Result<Vec<Parameter>> {
    let parsed: Option<Vec<Parameter>> = if json.is_empty() {
        None
    } else {
        serde_json::from_str(json).context("cannot read ARGOCD_APP_PARAMETERS")?
    };
    Ok(parsed.unwrap_or_default())
}

/// The part of the repository that Argo CD has sent. With the `manifest-generate-paths` option, that is
/// only the deepest directory that holds the application and those paths (`getApplicationRootPath`).
struct Repository {
    /// Where the part lies on disk.
    sent: PathBuf,
    /// Where it lies in the repository. Empty if it is the whole.
    prefix: PathBuf,
}

impl Repository {
    /// The working directory ends with as much of the application's path as lies inside the part.
    fn around_working_directory(source_path: &str) -> Result<Repository> {
        let here = Disk::default().real_path(Path::new("."))?;
        let source = from_root(source_path);
        let real = Repository::at(&here, &source);

        // If the application's path is a link, Argo CD leaves the path that it used in PWD.
        let Some(logical) = std::env::var_os("PWD").map(PathBuf::from) else {
            return Ok(real);
        };
        if !logical.canonicalize().is_ok_and(|path| path == here) {
            return Ok(real);
        }
        let linked = Repository::at(&logical, &source);
        match linked.sent.canonicalize() {
            Ok(sent) if real.sent.starts_with(&sent) => Ok(Repository {
                sent,
                prefix: linked.prefix,
            }),
            _ => Ok(real),
        }
    }

    fn at(application: &Path, source: &Path) -> Repository {
        let mut repository = Repository {
            sent: application.to_owned(),
            prefix: source.to_owned(),
        };
        while repository
            .prefix
            .file_name()
            .is_some_and(|name| repository.sent.file_name() == Some(name))
        {
            repository.sent.pop();
            repository.prefix.pop();
        }
        repository
    }

    /// The path that a parameter names. As in Argo CD's other tools, a leading slash means the repository's root.
    fn place(&self, path: &str) -> Result<PathBuf> {
        let Some(rooted) = path.strip_prefix('/') else {
            return Ok(Path::new(".").join(path));
        };
        let inner = Path::new(rooted.trim_start_matches('/')).strip_prefix(&self.prefix).ok().with_context(|| {
            format!(
                "{} lies outside {}, which is all that Argo CD has sent; add it to `argocd.argoproj.io/manifest-generate-paths`",
                code(path),
                code(&format!("/{}", self.prefix.display()))
            )
        })?;
        Ok(self.sent.join(inner))
    }
}

/// A path in the repository, without `.`, `..` or a leading slash.
fn from_root(path: &str) -> PathBuf {
    let normal = files::normalize(&Path::new("/").join(path));
    normal
        .components()
        .filter(|component| matches!(component, Component::Normal(_)))
        .collect()
}
