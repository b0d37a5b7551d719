//! The local Helm charts of a repository: what belongs to one, and whether it has to do with Ray.

use std::path::{Path, PathBuf};

use crate::hosts::files;
use crate::hosts::helm::CHART_FILE;
use crate::hosts::helm::{Release, Values};
use crate::hosts::repository::survey::Survey;
use crate::hosts::repository::survey::beyond_reach::Form;
use crate::hosts::signs::Signs;
use crate::model::kuberay::operator;
use crate::yaml::to_yaml;

const VALUES_FOLDER: &str = "values";

/// The chart of which a file is a part. Other files may lie in a chart's directory too.
pub fn owner_of<'p>(file: &'p Path, survey: &Survey<'_>) -> Option<&'p Path> {
    file.ancestors().skip(1).find(|chart| {
        let rest = file.strip_prefix(chart).unwrap_or(file);
        survey.charts.contains(*chart)
            && (rest.starts_with("templates")
                || rest == Path::new(CHART_FILE)
                || is_values_file(rest))
    })
}

/// Whether a chart lies where another keeps its dependencies.
pub fn is_vendored(chart: &Path, survey: &Survey<'_>) -> bool {
    let Some(folder) = chart.parent() else {
        return false;
    };
    folder.ends_with("charts")
        && folder
            .parent()
            .is_some_and(|outer| survey.charts.contains(outer))
}

/// `path` starts in the chart's directory.
fn is_values_file(path: &Path) -> bool {
    let is_yaml = path
        .extension()
        .is_some_and(|extension| extension == "yaml" || extension == "yml");
    match path.parent() {
        Some(folder) if folder == Path::new("") => {
            is_yaml && path.to_string_lossy().contains("values")
        }
        Some(folder) => is_yaml && folder == Path::new(VALUES_FOLDER),
        None => false,
    }
}

/// The files such as `values-prod.yaml` or `values/prod.yaml` beside a chart's own values.
pub fn other_values(chart: &Path, survey: &Survey<'_>) -> Vec<PathBuf> {
    let mut files = survey.manifests_in(chart);
    files.retain(|file| !file.ends_with("values.yaml"));
    files.extend(survey.manifests_in(&chart.join(VALUES_FOLDER)));
    files.retain(|file| file.strip_prefix(chart).is_ok_and(is_values_file));
    files
}

/// Whether a release's values hold Ray objects for its chart to print.
pub fn values_bring_objects(release: &Release, survey: &Survey<'_>) -> bool {
    let brings_objects = |values: &Values| match values {
        Values::Inline(node) => Signs::of(&to_yaml(node)).may_define_ray(),
        Values::File(file) => survey.files.get(file).is_some_and(|contents| {
            contents
                .beyond_reach
                .iter()
                .any(|found| found.form == Form::Embedded)
        }),
        _ => false,
    };
    release.values.iter().any(brings_objects)
}

/// The versions of the operator's chart that a chart is, or depends on.
pub fn operator_versions(chart: &Path, survey: &Survey<'_>) -> Vec<String> {
    let file = chart.join(CHART_FILE);
    if !survey.files.contains_key(&file) {
        return Vec::new();
    }
    let root = files::document_in(&file).unwrap_or_default();

    let charts = root["dependencies"].items().iter().chain([&root]);
    charts
        .filter(|chart| chart["name"].text() == operator::CHART)
        .map(|chart| chart["version"].text().to_owned())
        .collect()
}
