//! rayform as a plugin in kustomize's plugin directory, installed there or lent for one build.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::trace::Trace;
use super::traps::Traps;
use super::{copy, steps, wiring};
use crate::config;
use crate::config::settings::{Config, Settings};
use crate::finding::{Findings, Resource};
use crate::hosts::krm;
use crate::hosts::krm::Inspector;
use crate::model::kuberay;
use crate::model::kubernetes::annotations::{self, ORIGIN};
use crate::pipeline::input::{Input, Provenance, Source};
use crate::template;

/// Names the private directory of the build that started kustomize.
pub const BUILD_VARIABLE: &str = "RAYFORM_BUILD_DIRECTORY";
pub(super) const REQUEST_FILE: &str = "request.json";
pub(super) const RUNS_FILE: &str = "runs.jsonl";

/// The kinds under whose names kustomize may call the binary. The template's is there to explain
/// itself. A ConfigMap calls it only in a private copy, where it stands in for a function.
pub const KINDS: [&str; 3] = [config::KIND, template::TEMPLATE, "ConfigMap"];

/// What a build asks of the plugin.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub settings: Settings,
    /// The config of each wiring.
    pub configs: Vec<Config>,
    pub trace: Trace,
    /// The names and texts of files outside the kustomization whose profiles it may use.
    pub lent_files: Vec<(String, String)>,
}

impl Request {
    /// The settings of a wiring's runs. A config from the command line takes the place of its own.
    pub fn settings_of(&self, wiring: Option<usize>) -> Settings {
        let mut settings = self.settings.clone();
        if settings.repository.is_none() {
            settings.repository = wiring.and_then(|index| self.configs.get(index)).cloned();
        }
        settings
    }
}

/// What one run of the plugin reports.
#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    /// The wiring that started it, or `None` in a wrapped build.
    pub wiring: Option<usize>,
    /// The Ray objects that it has checked.
    pub objects: Vec<Resource>,
    pub findings: Findings,
    pub failed: bool,
}

impl Run {
    pub fn new(findings: Findings, settings: &Settings) -> Run {
        Run {
            wiring: None,
            objects: Vec::new(),
            failed: findings.reach(settings.threshold()),
            findings,
        }
    }
}

/// Links this binary into a plugin directory, and gives the links.
pub fn install(home: &Path) -> Result<Vec<PathBuf>> {
    [config::KIND, template::TEMPLATE]
        .into_iter()
        .map(|kind| install_as(home, template::API_VERSION, kind))
        .collect()
}

pub(super) fn install_for_build(home: &Path) -> Result<()> {
    install_as(home, template::API_VERSION, config::KIND)?;
    install_as(home, "v1", "ConfigMap")?;
    Ok(())
}

fn install_as(home: &Path, api_version: &str, kind: &str) -> Result<PathBuf> {
    let link = home.join(api_version).join(kind.to_lowercase()).join(kind);
    link_to_self(&link).with_context(|| format!("cannot create {}", link.display()))?;
    Ok(link)
}

pub(super) fn link_to_self(link: &Path) -> std::io::Result<()> {
    let binary = std::env::current_exe()?;
    fs::create_dir_all(link.parent().unwrap_or(link))?;
    if link.symlink_metadata().is_ok() {
        fs::remove_file(link)?;
    }
    std::os::unix::fs::symlink(binary, link)
}

/// Transforms a stream for the build in `directory`, which judges the findings itself.
pub fn run_for_build(directory: &Path, config_file: &Path, stream: Source) -> Result<String> {
    let request: Request = serde_json::from_slice(&fs::read(directory.join(REQUEST_FILE))?)?;
    let stub = steps::first_document(&fs::read(config_file)?);
    let wiring = stub["metadata"]["annotations"][wiring::INDEX]
        .text()
        .parse()
        .ok();
    let settings = request.settings_of(wiring);

    let lent = request
        .lent_files
        .iter()
        .map(|(name, text)| Source::new(name, Provenance::File, text.as_bytes()));
    let mut input = Input::of_manifests(std::iter::once(stream).chain(lent).collect());
    input
        .items
        .retain(|item| item.at.source() == 0 || item.resource.kind == template::PROFILE);
    input.faults.retain(|fault| fault.at.source() == 0);

    let layer = copy::real_path(directory, &std::env::current_dir()?)
        .context("kustomize has left the private copy")?;
    let traps = Traps::new(request.trace, layer, &input, &settings.namespace);
    let objects = Mutex::new(Vec::from_iter(
        input.items.iter().map(|item| item.resource.clone()),
    ));
    let (output, findings) = krm::kustomize::transform(&input, &settings, |template, outputs| {
        let findings = traps.inspect(template, outputs);
        objects
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(outputs.iter().map(Resource::of));

        // kustomize would give the wrapper as their origin, a file that the user does not have.
        if let (None, Some(origin)) = (wiring, template["metadata"]["annotations"].get(ORIGIN)) {
            outputs
                .iter_mut()
                .for_each(|output| annotations::set(output, ORIGIN, origin.clone()));
        }
        findings
    });

    let mut objects = objects.into_inner().unwrap_or_else(PoisonError::into_inner);
    objects.retain(|resource| resource.group() == kuberay::GROUP);
    let run = Run {
        wiring,
        objects,
        ..Run::new(findings, &settings)
    };
    let mut log = fs::OpenOptions::new()
        .create(true)
        .append(true)
        .open(directory.join(RUNS_FILE))?;
    writeln!(log, "{}", serde_json::to_string(&run)?)?;
    Ok(output)
}
