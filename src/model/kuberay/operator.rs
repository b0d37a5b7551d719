//! The release of an operator that is installed from the same inputs as the Ray objects.

use super::Release;
use crate::yaml::Node;

const CHART: &str = "kuberay-operator";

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
    let mut releases = objects
        .iter()
        .flat_map(versions)
        .map(|version| Release::parse(version).ok());
    let first = releases.next()??;
    releases.all(|other| other == Some(first)).then_some(first)
}

/// The operator's image tags and chart versions in an object.
fn versions(root: &Node) -> Vec<&str> {
    let spec = &root["spec"];
    let containers = spec["template"]["spec"]["containers"].items();
    let mut versions: Vec<&str> = containers
        .iter()
        .filter_map(|container| operator_tag(container["image"].text()))
        .collect();

    // Argo CD
    for source in spec["sources"].items().iter().chain([&spec["source"]]) {
        if source["chart"].text() == CHART || source["path"].text() == "helm-chart/kuberay-operator"
        {
            versions.push(source["targetRevision"].text());
        }
    }
    // Flux
    let chart = &spec["chart"]["spec"];
    if chart["chart"].text() == CHART {
        versions.push(chart["version"].text());
    }
    versions
}

fn operator_tag(image: &str) -> Option<&str> {
    let (repository, tag) = image.split('@').next()?.rsplit_once(':')?;
    repository.ends_with("kuberay/operator").then_some(tag)
}
