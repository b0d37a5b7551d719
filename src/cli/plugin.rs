//! The binary as kustomize calls an installed plugin: a config file as argument, documents on standard input.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};

use super::common::{self, Refused, Verdict};
use crate::config::settings::Settings;
use crate::hosts::files::Disk;
use crate::hosts::krm;
use crate::hosts::krm::Inspector;
use crate::hosts::kustomize::plugin;
use crate::hosts::kustomize::traps::Traps;
use crate::hosts::load;
use crate::pipeline::input::{Input, Provenance, Source};

pub fn run(config_file: Option<OsString>) -> Result<Verdict> {
    let disk = Disk::default();
    let stream = Source::new("", Provenance::Host, &disk.stdin()?);
    let config_file = config_file.context("kustomize calls this plugin with a config file")?;
    if let Some(directory) = std::env::var_os(plugin::BUILD_VARIABLE) {
        return common::print([plugin::run_for_build(
            Path::new(&directory),
            Path::new(&config_file),
            stream,
        )?]);
    }

    let config = load::config(Path::new(&config_file), &disk)?.map_err(|mut findings| {
        // The file is kustomize's temporary copy.
        findings
            .shown
            .iter_mut()
            .for_each(|finding| (finding.file, finding.position) = (None, None));
        Refused(findings)
    })?;
    let settings = Settings {
        repository: Some(config),
        ..common::platform_settings()?
    };

    let input = Input::of_manifests(vec![stream]);
    let traps = Traps::in_working_directory(&input);
    let (output, findings) = krm::kustomize::transform(&input, &settings, |template, outputs| {
        traps
            .as_ref()
            .map(|traps| traps.inspect(template, outputs))
            .unwrap_or_default()
    });
    common::show_findings(&findings);
    if findings.reach(settings.threshold()) {
        Ok(Verdict::Failed)
    } else {
        common::print([output])
    }
}
