//! Reads config files: the repository's, and the platform's that an environment variable names.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::config::settings::{Config, Settings};
use crate::finding::{Finding, Findings};
use crate::hosts::files::Disk;
use crate::output;
use crate::pipeline;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::rules::input::{CONFIG, GENERATOR};

/// Names the platform's config file.
const PLATFORM_VARIABLE: &str = "RAYFORM_CONFIG";

/// The findings in a config, which stop a command before it starts.
#[derive(Debug)]
pub struct InvalidConfig(pub Findings);

impl fmt::Display for InvalidConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&output::text_with_totals(&self.0))
    }
}

impl std::error::Error for InvalidConfig {}

/// Settings with the platform's config, if there is one.
pub fn platform_settings() -> Result<Settings> {
    let mut settings = Settings::default();
    if let Some(path) = path_in_variable(PLATFORM_VARIABLE) {
        settings.platform = Some(read(&path, &Disk::default()).context(PLATFORM_VARIABLE)?);
    }
    Ok(settings)
}

/// The path in an environment variable, unless that is unset or empty.
pub fn path_in_variable(name: &str) -> Option<PathBuf> {
    let value = std::env::var_os(name)?;
    if value.is_empty() {
        None
    } else {
        Some(value.into())
    }
}

/// Reads a config file that the user has named.
pub fn read(path: &Path, disk: &Disk) -> Result<Config> {
    parse(disk.source(path, Provenance::File)?).map_err(|mut findings| {
        // The rule's own advice is about a kustomization, and none is involved.
        for finding in &mut findings.shown {
            if finding.rule == GENERATOR.id {
                finding.fix = "Name a file with `kind: RayformConfig` as the config, and give the template as input.".into();
            }
        }
        InvalidConfig(findings).into()
    })
}

/// Reads the config that kustomize hands to a plugin.
pub fn read_kustomizes_copy(path: &Path, disk: &Disk) -> Result<Config> {
    parse(disk.source(path, Provenance::File)?).map_err(|mut findings| {
        // The file is a temporary one, whose name and lines mean nothing to the user.
        for finding in &mut findings.shown {
            finding.file = None;
            finding.position = None;
        }
        InvalidConfig(findings).into()
    })
}

fn parse(source: Source) -> Result<Config, Findings> {
    let input = Input::of_manifests(vec![source]);
    if input.faults.iter().any(|fault| fault.rule.is_mandatory()) {
        return Err(pipeline::findings_of(&input.sources, input.faults));
    }

    let [item] = input.items.as_slice() else {
        let message = format!("a config file holds one object, not {}", input.items.len());
        let finding = Finding::about_file(&CONFIG, &input.sources[0].name, message)
            .with_help("Put one RayformConfig in the file, and nothing else.");
        return Err(vec![finding].into());
    };
    pipeline::read_config(&input.sources, item)
}
