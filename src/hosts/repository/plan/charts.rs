//! The local Helm charts of a repository: what belongs to one, and whether it has to do with Ray.

use std::path::{Path, PathBuf};

use crate::hosts::files::Disk;
use crate::hosts::helm::{self, Release, Values};
use crate::hosts::repository::survey::beyond_reach::Form;
use crate::hosts::repository::survey::{CHART_FILE, Survey};
use crate::hosts::signs::Signs;
use crate::model::kuberay::operator;
use crate::pipeline::input::Provenance;
use crate::yaml::{self, to_yaml};

/// The folders of a chart whose files mean nothing without Helm.
const OWN_FOLDERS: [&str; 3] = ["templates", "crds", "charts"];

/// The outermost chart of which a path is a part. Other files may lie in a chart's directory too.
pub fn owner_of<'p>(path: &'p Path, survey: &Survey<'_>) -> Option<&'p Path> {
    let owns = |chart: &&Path| {
        let Ok(rest) = path.strip_prefix(chart) else {
            return false;
        };
        survey.charts.contains(*chart)
            && (OWN_FOLDERS.iter().any(|folder| rest.starts_with(folder))
                || rest == Path::new(CHART_FILE)
                || (path.parent() == Some(chart) && is_values_file(path)))
    };
    path.ancestors().skip(1).filter(owns).last()
}

fn is_values_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.contains("values") && (name.ends_with(".yaml") || name.ends_with(".yml"))
}

/// The files such as `values-prod.yaml` beside a chart's own values.
pub fn other_values(chart: &Path, survey: &Survey<'_>) -> Vec<PathBuf> {
    let mut files = survey.manifests_in(chart);
    files.retain(|file| is_values_file(file) && !file.ends_with("values.yaml"));
    files
}

/// Whether the chart has Ray objects, or the values bring some for it to print.
pub fn concerns_ray(release: &Release, survey: &Survey<'_>) -> bool {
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
    !helm::ray_files(&release.chart).is_empty() || release.values.iter().any(brings_objects)
}

/// The versions of the operator's chart that a chart is, or depends on.
pub fn operator_versions(chart: &Path, survey: &Survey<'_>) -> Vec<String> {
    let file = chart.join(CHART_FILE);
    if !survey.files.contains_key(&file) {
        return Vec::new();
    }
    let Ok(source) = Disk::default().source(&file, Provenance::Stray) else {
        return Vec::new();
    };
    let Ok(parsed) = yaml::parse(&source.text, 0) else {
        return Vec::new();
    };

    let charts = parsed.root["dependencies"]
        .items()
        .iter()
        .chain([&parsed.root]);
    charts
        .filter(|chart| chart["name"].text() == operator::CHART)
        .map(|chart| chart["version"].text().to_owned())
        .collect()
}
