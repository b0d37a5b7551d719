//! The command with which a user can check a release.

use std::path::Path;

use super::chart::Chart;
use super::release::{Release, Values, kuberay_api_versions};
use super::values;
use crate::finding::printable;
use crate::hosts::files::relative_name;
use crate::model::shell::quote;

impl Release {
    /// A shell command. It has no inline value, parameter or URL, since those may hold secrets.
    pub fn command(&self) -> String {
        let chart = Chart::load(&self.chart).chart;
        let directory = quote(&path_argument(&self.chart));

        let mut command = String::new();
        let has_local_dependency = chart.subcharts.iter().any(|chart| chart.source.is_some());
        if has_local_dependency || !chart.missing_dependencies().is_empty() {
            command += &format!("helm dependency build {directory} && ");
        }

        // A name that Helm would take for a flag is not a valid one anyway.
        let name = self.name_or(chart.name());
        let name = quote(name.trim_start_matches('-'));
        command += &format!("helm template {name} {directory}");

        for (flag, value) in self.options(&chart) {
            command += &format!(" {flag} {value}");
        }
        printable(&(command + " | rayform check -"))
    }

    /// Flags and their quoted values.
    fn options(&self, chart: &Chart) -> Vec<(&'static str, String)> {
        let mut options = Vec::new();
        if !self.namespace.is_empty() {
            options.push(("-n", quote(&self.namespace)));
        }
        if !self.kube_version.is_empty() {
            options.push(("--kube-version", quote(&self.kube_version)));
        }

        let mut api_versions = self.api_versions.clone();
        api_versions.extend(kuberay_versions_asked_for(chart));
        if !api_versions.is_empty() {
            options.push(("--api-versions", quote(&api_versions.join(","))));
        }

        for values in &self.values {
            match values {
                Values::File(file) if !values::is_url(file) => {
                    options.push(("-f", quote(&csv_field(&path_argument(file)))));
                }
                Values::SetFile { path, file }
                    if values::is_one_key(path) && !values::is_url(file) =>
                {
                    let setting = format!("{path}={}", values::escaped(&relative_name(file)));
                    options.push(("--set-file", quote(&setting)));
                }
                _ => {}
            }
        }
        options
    }
}

fn kuberay_versions_asked_for(root: &Chart) -> Vec<String> {
    let mut asking = String::new();
    for (_, file) in root.with_subcharts().into_iter().flat_map(Chart::templates) {
        let text = file.text().unwrap_or_default();
        if text.contains(".APIVersions") {
            asking += &text;
        }
    }

    let mut versions = kuberay_api_versions();
    versions.retain(|version| asking.contains(&format!("\"{version}\"")));
    versions
}

fn path_argument(path: &Path) -> String {
    let name = relative_name(path);
    if name.starts_with('-') {
        return format!("./{name}");
    }
    name
}

/// Helm reads the value of `-f` as a line of CSV.
fn csv_field(text: &str) -> String {
    if !text.contains([',', '"']) {
        return text.to_owned();
    }
    format!("\"{}\"", text.replace('"', "\"\""))
}
