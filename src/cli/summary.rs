//! `rayform summary`.

use std::path::PathBuf;

use anyhow::Result;

use super::common::{self, Options, Presentation, Verdict};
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
    let part = |manifest: Manifest<'_>| match manifest {
        Manifest::Original(item, _)
            if ![kuberay::GROUP, devices::GROUP].contains(&item.resource.group()) =>
        {
            None
        }
        _ => Part::of(manifest.tree(), domain),
    };
    let loaded = arguments
        .options
        .loader()?
        .manifests(&arguments.paths, part)?;
    common::show_findings(&loaded.findings);
    if loaded.is_complete {
        let summary = Summary::new(loaded.objects.into_iter().flatten().collect(), domain);
        common::print([match arguments.format {
            Presentation::Text => summary.text(),
            Presentation::Json => format!("{:#}\n", summary.json()),
            Presentation::Markdown => summary.markdown(),
        }])?;
    }
    Ok(Verdict::of(loaded.failed))
}
