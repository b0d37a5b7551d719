//! `rayform summary`: prints each cluster's size, resources and addresses.

use std::path::PathBuf;

use anyhow::Result;

use super::common::{self, Verdict};
use super::options::{Options, Presentation};
use crate::hosts::load::Manifest;
use crate::model::kuberay;
use crate::model::kubernetes::devices;
use crate::tools::summary::{Part, Summary};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files, directories, globs, kustomizations, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the summary
    #[arg(long, default_value = "text")]
    format: Presentation,
    /// The DNS domain of the Kubernetes cluster
    #[arg(long, value_name = "DOMAIN", default_value = "cluster.local")]
    cluster_domain: String,
    #[command(flatten)]
    options: Options,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let domain = &arguments.cluster_domain;
    let loader = arguments.options.loader()?;
    let loaded = loader.manifests(&arguments.paths, |manifest| part_of(manifest, domain))?;

    // Totals without some of the objects would mislead.
    common::show_findings(&loaded.findings);
    if loaded.is_complete {
        let summary = Summary::new(loaded.objects.into_iter().flatten().collect(), domain);
        let text = match arguments.format {
            Presentation::Text => summary.text(),
            Presentation::Json => format!("{:#}\n", summary.json()),
            Presentation::Markdown => summary.markdown(),
        };
        common::print([text])?;
    }
    Ok(Verdict::failed_if(loaded.failed))
}

fn part_of(manifest: Manifest<'_>, domain: &str) -> Option<Part> {
    // Other objects add nothing to a summary, so their trees are not worth reading.
    if let Manifest::Original(item, _) = &manifest
        && !matches!(item.resource.group(), kuberay::GROUP | devices::GROUP)
    {
        return None;
    }
    Part::of(manifest.tree(), domain)
}
