//! Where kustomize runs: on a copy of the kustomization, with this binary as the only plugin.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, anyhow};

use crate::hosts::kustomize::graph::Graph;
use crate::hosts::kustomize::plugin::exchange::{BUILD_VARIABLE, BuildDirectory, PluginRequest};
use crate::hosts::kustomize::plugin::links;
use crate::hosts::kustomize::scan::auto_wiring;
use crate::hosts::kustomize::{component, documents};
use crate::yaml::to_yaml;

const PLUGIN_FOLDER: &str = "plugins";
/// The folder that comes first on kustomize's `PATH`.
const PROGRAM_FOLDER: &str = "bin";

/// The programs that kustomize would call, should anything get past the scan.
const BLOCKED_PROGRAMS: [&str; 3] = ["docker", "git", "helm"];

pub struct PrivateCopy {
    pub directory: BuildDirectory,
    /// Removes the directory when it is dropped.
    _temporary: tempfile::TempDir,
}

impl PrivateCopy {
    pub fn new(graph: &Graph, request: &PluginRequest) -> Result<PrivateCopy> {
        let temporary = tempfile::Builder::new()
            .prefix("rayform-")
            .tempdir()
            .context("cannot create a temporary directory")?;

        // Without links, so that it matches the plugin's working directory and kustomize's messages.
        let path = temporary.path().canonicalize()?;
        let copy = PrivateCopy {
            directory: BuildDirectory { path },
            _temporary: temporary,
        };

        copy.fill(graph, request)
            .context("cannot copy the kustomization to a temporary directory")?;
        Ok(copy)
    }

    fn fill(&self, graph: &Graph, request: &PluginRequest) -> Result<()> {
        self.write_graph(graph)?;
        self.directory.write_request(request)?;

        let home = &self.directory.path;
        links::install_for_build(&home.join(PLUGIN_FOLDER))?;
        for program in BLOCKED_PROGRAMS {
            links::link_to_self(&home.join(PROGRAM_FOLDER).join(program))?;
        }
        Ok(())
    }

    fn write_graph(&self, graph: &Graph) -> io::Result<()> {
        for (path, bytes) in &graph.files {
            self.write(path, bytes)?;
        }

        // These come later, so that the checked form of a file replaces any other.
        for (path, configs) in &graph.plugin_configs {
            self.write(path, documents::to_stream(configs).as_bytes())?;
        }
        for layer in graph.layers.values() {
            if !layer.kustomization.is_null() {
                self.write(&layer.file, to_yaml(&layer.kustomization).as_bytes())?;
            }
        }

        if !graph.is_wired() {
            let path = graph.root.join(auto_wiring::CONFIGURATION_FILE);
            self.write(&path, component::configuration().as_bytes())?;
        }
        Ok(())
    }

    fn write(&self, real: &Path, bytes: &[u8]) -> io::Result<()> {
        let path = self.directory.copied_path(real);
        fs::create_dir_all(path.parent().unwrap_or(&self.directory.path))?;
        fs::write(path, bytes)
    }

    /// Builds the copy of the kustomization whose real directory is `root`.
    pub fn run_kustomize(&self, root: &Path) -> Result<Output> {
        let home = &self.directory.path;
        let users_path = std::env::var_os("PATH").unwrap_or_default();
        let mut search_path = vec![home.join(PROGRAM_FOLDER)];
        search_path.extend(std::env::split_paths(&users_path));

        let output = Command::new("kustomize")
            .args(["build", "--enable-alpha-plugins"])
            .arg(self.directory.copied_path(root))
            .stdin(Stdio::null())
            .env("PATH", std::env::join_paths(search_path)?)
            .env("KUSTOMIZE_PLUGIN_HOME", home.join(PLUGIN_FOLDER))
            .env(BUILD_VARIABLE, home)
            .output();

        output.map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                anyhow!("a kustomization needs the program `kustomize`, which is not on PATH")
            }
            _ => anyhow!("cannot run `kustomize`: {error}"),
        })
    }
}
