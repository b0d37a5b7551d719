//! A chart, and what it is rendered with.

use std::path::PathBuf;

use crate::model::kuberay::{self, Kind};
use crate::yaml::Node;

/// Names of Ray objects start with the release's, and must stay short.
const LONGEST_PICKED_NAME: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Release {
    /// The real path of the chart's directory.
    pub chart: PathBuf,
    /// If it is empty, a short one is made of the chart's name.
    pub name: String,
    /// If it is empty, templates see `default`.
    pub namespace: String,
    /// A later one overrides those before it.
    pub values: Vec<Values>,
    /// What the cluster serves, besides Kubernetes' and KubeRay's own APIs.
    pub api_versions: Vec<String>,
    /// If it is empty, templates see the version that Helm was built for.
    pub kube_version: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    File(PathBuf),
    Inline(Node),
    /// As `--set`, but a comma in the value is text, unless the value is a `{list}`.
    Set {
        path: String,
        value: String,
    },
    SetString {
        path: String,
        value: String,
    },
    SetFile {
        path: String,
        file: PathBuf,
    },
}

impl Release {
    pub fn with_defaults(chart: impl Into<PathBuf>) -> Release {
        Release {
            chart: chart.into(),
            name: String::new(),
            namespace: String::new(),
            values: Vec::new(),
            api_versions: Vec::new(),
            kube_version: String::new(),
        }
    }

    /// The release's name, or else a valid one that is made of the chart's.
    pub(super) fn name_or(&self, chart_name: &str) -> String {
        if !self.name.is_empty() {
            return self.name.clone();
        }

        let plain = chart_name
            .to_ascii_lowercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let from_letter = plain.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        let short = &from_letter[..from_letter.len().min(LONGEST_PICKED_NAME)];
        match short.trim_end_matches('-') {
            "" => "ray".to_owned(),
            name => name.to_owned(),
        }
    }
}

/// What `.Capabilities.APIVersions` gains in a cluster that has KubeRay.
pub fn kuberay_api_versions() -> Vec<String> {
    let version = format!("{}/v1", kuberay::GROUP);
    let kinds = Kind::ALL.map(|kind| format!("{version}/{}", kind.name()));
    [version].into_iter().chain(kinds).collect()
}
