//! One run of the plugin within a build that rayform has started.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::exchange::{BuildDirectory, LentFile, RunReport};
use crate::config::settings::Settings;
use crate::finding::Resource;
use crate::hosts::inspection::Inspector;
use crate::hosts::krm;
use crate::hosts::kustomize::documents;
use crate::hosts::kustomize::graph::Wiring;
use crate::hosts::kustomize::traps::Traps;
use crate::model::kuberay;
use crate::model::kubernetes::annotations::{self, ORIGIN};
use crate::pipeline::input::{Input, Provenance, Source};
use crate::template;
use crate::yaml::Node;

/// Among the sources of a run, the index of the stream from kustomize.
const STREAM: usize = 0;

/// Transforms a stream for the build in `directory`.
///
/// Findings do not fail the run. They are reported to the build, which judges them itself.
pub fn run_for_build(directory: &Path, config_file: &Path, stream: Source) -> Result<String> {
    let directory = BuildDirectory {
        path: directory.to_owned(),
    };
    let request = directory.read_request()?;
    let wiring = wiring_index(&fs::read(config_file)?);
    let settings = request.settings_of(wiring);
    let input = with_lent_profiles(stream, &request.lent_files, &settings);

    // kustomize runs a plugin in the directory of the kustomization that lists it.
    let layer = directory
        .real_path(&std::env::current_dir()?)
        .context("kustomize has left the private copy")?;
    let traps = Traps::new(request.trace, layer, &input, &settings.namespace);

    // Templates are expanded on several threads.
    let emitted = Mutex::new(Vec::new());
    let (output, findings) = krm::kustomize::transform(&input, &settings, |template, outputs| {
        let findings = traps.inspect(template, outputs);
        if wiring.is_none() {
            inherit_origin(template, outputs);
        }

        let mut emitted = emitted.lock().unwrap_or_else(PoisonError::into_inner);
        emitted.extend(outputs.iter().map(Resource::of));
        findings
    });

    let mut ray_objects = emitted.into_inner().unwrap_or_else(PoisonError::into_inner);
    ray_objects.extend(input.items.iter().map(|item| item.resource.clone()));
    ray_objects.retain(|resource| resource.group() == kuberay::GROUP);

    directory.append_report(&RunReport {
        wiring,
        ray_objects,
        ..RunReport::new(findings, &settings)
    })?;
    Ok(output)
}

/// The index that the scan has left on a config. One from auto-wiring has none.
fn wiring_index(config: &[u8]) -> Option<usize> {
    let config = documents::first_in(config);
    let index = &config["metadata"]["annotations"][Wiring::INDEX_ANNOTATION];
    index.text().parse().ok()
}

fn with_lent_profiles(stream: Source, lent_files: &[LentFile], settings: &Settings) -> Input {
    let mut sources = vec![stream];
    for file in lent_files {
        sources.push(Source::new(
            &file.name,
            Provenance::File,
            file.text.as_bytes(),
        ));
    }

    // All else in a lent file is checked by the command that has lent it.
    let mut input = Input::of_manifests_with(sources, &settings.placeholders);
    input
        .items
        .retain(|item| item.at.source() == STREAM || item.resource.kind == template::PROFILE);
    input.faults.retain(|fault| fault.at.source() == STREAM);
    input
}

/// After auto-wiring, kustomize would give the outputs the added config as their origin, a file
/// that the user does not have.
fn inherit_origin(template: &Node, outputs: &mut [Node]) {
    let Some(origin) = template["metadata"]["annotations"].get(ORIGIN) else {
        return;
    };
    for output in outputs {
        annotations::set(output, ORIGIN, origin.clone());
    }
}
