//! rayform as a plugin in kustomize's plugin directory, installed there or lent for one build.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::aims::{Aim, Judge};
use crate::finding::Findings;
use crate::input::{Input, Provenance, Source};
use crate::settings::Settings;
use crate::{config, krm, template};

/// Names the private directory of the build that started kustomize.
pub const BUILD_VARIABLE: &str = "RAYFORM_BUILD_DIRECTORY";
pub(super) const ORDER_FILE: &str = "order.json";
pub(super) const FINDINGS_FILE: &str = "findings.jsonl";

/// The kinds under whose names kustomize may call the binary. The template's is there to explain itself.
pub const KINDS: [&str; 2] = [config::KIND, template::TEMPLATE];

/// What a build asks of the plugin.
#[derive(Serialize, Deserialize)]
pub(super) struct Order {
    pub settings: Settings,
    pub aims: Vec<Aim>,
    /// The names and texts of files outside the kustomization whose profiles it may use.
    pub lent_files: Vec<(String, String)>,
}

/// Links this binary into a plugin directory, and gives the links.
pub fn install(home: &Path) -> Result<Vec<PathBuf>> {
    let install_kind = |kind: &str| {
        let link = home.join(template::API_VERSION).join(kind.to_lowercase()).join(kind);
        link_to_self(&link).with_context(|| format!("cannot create {}", link.display()))?;
        Ok(link)
    };
    KINDS.into_iter().map(install_kind).collect()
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
pub fn run_for_build(directory: &Path, stream: Source) -> Result<String> {
    let order: Order = serde_json::from_slice(&fs::read(directory.join(ORDER_FILE))?)?;
    let lent = order.lent_files.iter().map(|(name, text)| Source::new(name, Provenance::File, text.as_bytes()));
    let mut input = Input::of_manifests(std::iter::once(stream).chain(lent).collect());
    input.items.retain(|item| item.at.source() == 0 || item.resource.kind == template::PROFILE);
    input.faults.retain(|fault| fault.at.source() == 0);

    let judge = Judge::new(&order.aims, &input);
    let (output, mut missed, mut findings) =
        krm::kustomize::transform(&input, &order.settings, |template, outputs| judge.too_early(template, outputs));
    missed.extend(judge.too_late());
    findings.merge(Findings::from(missed));
    let mut log = fs::OpenOptions::new().create(true).append(true).open(directory.join(FINDINGS_FILE))?;
    writeln!(log, "{}", serde_json::to_string(&findings)?)?;
    Ok(output)
}
