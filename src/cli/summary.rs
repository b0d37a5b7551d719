//! `rayform summary`.

use std::path::PathBuf;

use anyhow::Result;

use super::common::{self, Options, Presentation, Verdict};
use crate::load::Manifest;
use crate::summary::{ClusterSummary, Summary};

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
    let summarize = |manifest: Manifest<'_>| {
        manifest.ray_tree().and_then(|root| ClusterSummary::of(&root, &arguments.cluster_domain))
    };
    let loaded = arguments.options.loader()?.manifests(&arguments.paths, summarize)?;
    common::show_findings(&loaded.findings);
    if loaded.is_complete {
        let summary = Summary::new(loaded.objects.into_iter().flatten().collect());
        common::print([match arguments.format {
            Presentation::Text => summary.text(),
            Presentation::Json => format!("{:#}\n", summary.json()),
            Presentation::Markdown => summary.markdown(),
        }])?;
    }
    Ok(Verdict::of(loaded.failed))
}
