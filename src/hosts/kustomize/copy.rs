//! The private directory of one build: a copy of the kustomization, and this binary as the only plugin.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, anyhow};

use super::plugin::{self, Request, Run};
use super::{Graph, component, wiring, wrap};
use crate::yaml::to_yaml;

/// Where the private directory holds the real root directory.
const COPY: &str = "copy";

pub struct PrivateCopy {
    directory: PathBuf,
    /// Removes the directory when it is dropped.
    _temporary: tempfile::TempDir,
}

impl PrivateCopy {
    pub fn new(graph: &Graph, request: &Request) -> Result<PrivateCopy> {
        let temporary = tempfile::Builder::new()
            .prefix("rayform-")
            .tempdir()
            .context("cannot create a temporary directory")?;
        let copy = PrivateCopy {
            directory: temporary.path().canonicalize()?,
            _temporary: temporary,
        };
        copy.fill(graph, request)
            .context("cannot copy the kustomization to a temporary directory")?;
        Ok(copy)
    }

    fn fill(&self, graph: &Graph, request: &Request) -> Result<()> {
        for (path, bytes) in &graph.files {
            self.write(path, bytes)?;
        }
        for (path, plugins) in &graph.plugins {
            self.write(path, wiring::to_stream(plugins).as_bytes())?;
        }
        for layer in graph.layers.values().filter(|layer| !layer.root.is_null()) {
            self.write(&layer.file, to_yaml(&layer.root).as_bytes())?;
        }
        if !graph.is_wired() {
            self.write(
                &graph.root.join(wrap::CONFIGURATION_FILE),
                component::configuration().as_bytes(),
            )?;
        }

        fs::write(
            self.directory.join(plugin::REQUEST_FILE),
            serde_json::to_vec(request)?,
        )?;
        plugin::install_for_build(&self.directory.join("plugins"))?;
        // Should anything get past the scan, these are the programs that kustomize would call.
        for program in ["docker", "git", "helm"] {
            plugin::link_to_self(&self.directory.join("bin").join(program))?;
        }
        Ok(())
    }

    fn write(&self, real: &Path, bytes: &[u8]) -> io::Result<()> {
        let path = self.path_of(real);
        fs::create_dir_all(path.parent().unwrap_or(&self.directory))?;
        fs::write(path, bytes)
    }

    /// Where the copy has a real path.
    pub fn path_of(&self, real: &Path) -> PathBuf {
        self.directory
            .join(COPY)
            .join(real.strip_prefix("/").unwrap_or(real))
    }

    pub fn run_kustomize(&self, root: &Path) -> Result<Output> {
        let users_path = std::env::var_os("PATH").unwrap_or_default();
        let search_path =
            std::iter::once(self.directory.join("bin")).chain(std::env::split_paths(&users_path));

        let mut command = Command::new("kustomize");
        command
            .args(["build", "--enable-alpha-plugins"])
            .arg(self.path_of(root))
            .stdin(Stdio::null())
            .env("PATH", std::env::join_paths(search_path)?)
            .env("KUSTOMIZE_PLUGIN_HOME", self.directory.join("plugins"))
            .env(plugin::BUILD_VARIABLE, &self.directory);
        command.output().map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                anyhow!("a kustomization needs the program `kustomize`, which is not on PATH")
            }
            _ => anyhow!("cannot run `kustomize`: {error}"),
        })
    }

    /// What the plugin has reported, in the order of its runs.
    pub fn runs(&self) -> Result<Vec<Run>> {
        let log = fs::read_to_string(self.directory.join(plugin::RUNS_FILE)).unwrap_or_default();
        log.lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()
            .context("cannot read the plugin's findings")
    }
}

/// The real path behind one in the copy that `directory` holds.
pub fn real_path(directory: &Path, copied: &Path) -> Option<PathBuf> {
    Some(Path::new("/").join(copied.strip_prefix(directory.join(COPY)).ok()?))
}
