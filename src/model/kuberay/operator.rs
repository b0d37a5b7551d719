//! The release of an operator that is installed from the same inputs as the Ray objects.

use super::Release;
use crate::yaml::Node;

pub const CHART: &str = "kuberay-operator";
/// Where the chart lies in KubeRay's Git repository.
const CHART_PATH: &str = "helm-chart/kuberay-operator";
/// The end of the image's repository, in any registry.
const IMAGE: &str = "kuberay/operator";

/// Whether an object of this kind can install the operator.
pub fn may_install(group: &str, kind: &str) -> bool {
    matches!(
        (group, kind),
        ("apps", "Deployment")
            | ("argoproj.io", "Application")
            | ("helm.toolkit.fluxcd.io", "HelmRelease")
    )
}

/// The release that these objects install, if they name exactly one and rayform knows it.
pub fn installed_release(objects: &[Node]) -> Option<Release> {
    let mut installed = None;

    for version in objects.iter().flat_map(operator_versions) {
        let release = Release::parse(version).ok()?;
        if installed.is_some_and(|earlier| earlier != release) {
            return None;
        }
        installed = Some(release);
    }
    installed
}

/// The operator's image tags and chart versions in an object.
fn operator_versions(root: &Node) -> Vec<&str> {
    let spec = &root["spec"];
    let mut versions = Vec::new();

    // A Deployment.
    for container in spec["template"]["spec"]["containers"].items() {
        if let Some(tag) = operator_tag(container["image"].text()) {
            versions.push(tag);
        }
    }

    // An Argo CD Application, with several sources or one.
    for source in spec["sources"].items().iter().chain([&spec["source"]]) {
        if source["chart"].text() == CHART || source["path"].text() == CHART_PATH {
            versions.push(source["targetRevision"].text());
        }
    }

    // A Flux HelmRelease.
    let chart = &spec["chart"]["spec"];
    if chart["chart"].text() == CHART {
        versions.push(chart["version"].text());
    }

    versions
}

/// The image's tag, if it is the operator's.
fn operator_tag(image: &str) -> Option<&str> {
    let without_digest = image.split('@').next()?;
    let (repository, tag) = without_digest.rsplit_once(':')?;
    if repository.ends_with(IMAGE) {
        Some(tag)
    } else {
        None
    }
}
