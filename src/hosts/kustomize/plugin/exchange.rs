//! What a build and the plugin tell each other. kustomize stands between the two processes, so
//! they use files in the build's private directory.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::config::settings::{Config, Settings};
use crate::finding::{Findings, Resource};
use crate::hosts::kustomize::trace::Trace;

/// Names the private directory of the build that started kustomize.
pub const BUILD_VARIABLE: &str = "RAYFORM_BUILD_DIRECTORY";

const REQUEST_FILE: &str = "request.json";
const REPORTS_FILE: &str = "runs.jsonl";
/// The folder that stands for `/`. Below it, each copied file has its real path.
const COPY_FOLDER: &str = "copy";

/// What a build asks of the plugin.
#[derive(Serialize, Deserialize)]
pub struct PluginRequest {
    pub settings: Settings,
    /// The config of each wiring.
    pub configs: Vec<Config>,
    pub trace: Trace,
    pub lent_files: Vec<LentFile>,
}

/// A file outside the kustomization whose profiles its templates may use.
#[derive(Serialize, Deserialize)]
pub struct LentFile {
    pub name: String,
    pub text: String,
}

impl PluginRequest {
    /// The settings of a wiring's runs. A config from the command line takes the place of its own.
    pub fn settings_of(&self, wiring: Option<usize>) -> Settings {
        let mut settings = self.settings.clone();
        if !settings.ignores_own_configs
            && let Some(index) = wiring
        {
            settings.own = self.configs.get(index).cloned();
        }
        settings
    }

    /// The settings for findings that belong to no single run: those of the outermost config that
    /// says anything.
    pub fn overall_settings(&self) -> Settings {
        let empty = Config::default();
        let outermost = self.configs.iter().rposition(|config| *config != empty);
        self.settings_of(outermost)
    }
}

/// What one run of the plugin reports, or one later check of the build's output.
#[derive(Serialize, Deserialize)]
pub struct RunReport {
    /// The index of the wiring that started it. `None` if the user has listed none for it.
    pub wiring: Option<usize>,
    /// The Ray objects that it has checked.
    pub ray_objects: Vec<Resource>,
    pub findings: Findings,
    pub failed: bool,
}

impl RunReport {
    pub fn new(findings: Findings, settings: &Settings) -> RunReport {
        RunReport {
            wiring: None,
            ray_objects: Vec::new(),
            failed: findings.reach(settings.threshold()),
            findings,
        }
    }
}

/// The private directory of one build.
pub struct BuildDirectory {
    pub path: PathBuf,
}

impl BuildDirectory {
    pub fn write_request(&self, request: &PluginRequest) -> Result<()> {
        fs::write(self.path.join(REQUEST_FILE), serde_json::to_vec(request)?)?;
        Ok(())
    }

    pub fn read_request(&self) -> Result<PluginRequest> {
        let bytes = fs::read(self.path.join(REQUEST_FILE))?;
        Ok(serde_json::from_slice(&bytes)?)
    }

    pub fn append_report(&self, report: &RunReport) -> Result<()> {
        let mut log = fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(self.path.join(REPORTS_FILE))?;
        writeln!(log, "{}", serde_json::to_string(report)?)?;
        Ok(())
    }

    /// What the plugin has reported, in the order of its runs.
    pub fn read_reports(&self) -> Result<Vec<RunReport>> {
        // There is no file if kustomize has failed before the first run.
        let log = fs::read_to_string(self.path.join(REPORTS_FILE)).unwrap_or_default();
        log.lines()
            .map(|line| serde_json::from_str(line).context("cannot read the plugin's findings"))
            .collect()
    }

    /// Where the copy has a real path.
    pub fn copied_path(&self, real: &Path) -> PathBuf {
        let relative = real.strip_prefix("/").unwrap_or(real);
        self.path.join(COPY_FOLDER).join(relative)
    }

    /// The real path behind one in the copy.
    pub fn real_path(&self, copied: &Path) -> Option<PathBuf> {
        let relative = copied.strip_prefix(self.path.join(COPY_FOLDER)).ok()?;
        Some(Path::new("/").join(relative))
    }
}
