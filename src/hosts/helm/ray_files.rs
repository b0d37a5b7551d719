//! Which files of a chart may define Ray objects, told without Helm.

use std::path::{Path, PathBuf};

use super::chart::{CHART_FILE, Chart, TEMPLATES};
use super::listing::ChartFile;
use crate::hosts::signs::{Signs, is_cluster_chart};

const NOTES: &str = "NOTES.txt";
const VALUES_FILE: &str = "values.yaml";

/// The real paths of the files of a chart and its subcharts that may define Ray objects.
/// An archive is one file. A `Chart.yaml` counts if it depends on KubeRay's chart for a cluster.
pub fn ray_files(chart: &Path) -> Vec<PathBuf> {
    let loaded = Chart::load(chart);
    let found = defining_ray(&loaded.chart).into_iter();

    let mut paths: Vec<PathBuf> = found.map(|(_, file)| file.path.clone()).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// Those files, each with its name in its chart.
pub fn defining_ray(root: &Chart) -> Vec<(&String, &ChartFile)> {
    let mut found = Vec::new();
    for chart in root.with_subcharts() {
        let mut file_readers = String::new();
        for (name, file) in chart.templates() {
            let text = file.text().unwrap_or_default();
            if !name.ends_with(NOTES) && Signs::of(&text).may_define_ray() {
                found.push((name, file));
            }
            if text.contains(".Files") {
                file_readers += &text;
            }
        }

        for (name, file) in &chart.files {
            let is_input = name == VALUES_FILE || is_read_by(&file_readers, name);
            if is_input && Signs::of(&file.text().unwrap_or_default()).may_define_ray() {
                found.push((name, file));
            }
        }

        let mut dependencies = chart.dependencies().iter();
        if dependencies.any(|dependency| is_cluster_chart(dependency["name"].text())) {
            found.extend(chart.files.get_key_value(CHART_FILE));
        }
    }
    found
}

/// Whether templates that use `.Files` name a file, or the directory that it lies in.
fn is_read_by(templates: &str, name: &str) -> bool {
    if name.starts_with(TEMPLATES) {
        return false;
    }

    let start = name.split_inclusive('/').next().unwrap_or(name);
    templates.contains(&format!("\"{start}"))
}
