//! Checks what Helm makes of a local chart, and warns of the Ray templates that gave nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::outcome::{Outcome, Rendered};
use super::task::{Convert, Run, Task};
use super::texts::Contexts;
use crate::finding::{Finding, code};
use crate::hosts::helm::{self, Release};
use crate::hosts::repository::deployment::Site;
use crate::hosts::repository::plan::Standing;
use crate::hosts::repository::survey::CHART_FILE;
use crate::hosts::signs;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::rules::input::UNCHECKED;

pub fn check<T: Send>(
    run: &Run<'_>,
    task: &Task<'_>,
    release: &Release,
    contexts: &Contexts,
    convert: &impl Convert<T>,
) -> Outcome<T> {
    let rendering = match helm::render(release) {
        Ok(rendering) => rendering,
        Err(failure) => {
            return Outcome {
                rendering: Some(Rendered::Failed(failure.reason)),
                ..Outcome::empty()
            };
        }
    };

    let mut sources = Vec::new();
    for file in &rendering.files {
        // Faults in the chart's other objects are not ours to tell.
        let has_ray = signs::Signs::of(&file.text).may_define_ray();
        let provenance = if has_ray {
            Provenance::Rendered
        } else {
            Provenance::Stray
        };
        sources.push(Source::new(
            run.survey.name_of(&file.template),
            provenance,
            file.text.as_bytes(),
        ));
    }
    sources.extend(contexts.sources_for(task, run));
    let input = Input::of_manifests_with(sources, &task.settings.placeholders);

    // A text that cannot be read has its own finding.
    let with_ray = input
        .items
        .iter()
        .filter(|item| item.is_checked())
        .map(|item| item.at);
    let indices = with_ray
        .chain(input.faults.iter().map(|fault| fault.at))
        .map(|at| at.source());
    let files = indices.filter_map(|index| rendering.files.get(index));
    let templates = files.map(|file| file.template.clone()).collect();

    let mut outcome = Outcome::of_input(input, task, convert);
    outcome.rendering = Some(Rendered::Templates(templates));

    for name in rendering
        .left_out
        .iter()
        .filter(|name| signs::is_cluster_chart(name))
    {
        let message = format!(
            "the dependency {} was not checked, because it is not in the repository",
            code(name)
        );
        outcome.add(
            unchecked(run, &release.chart.join(CHART_FILE), message, release),
            &task.settings,
        );
    }
    outcome
}

/// A chart may be rendered with several sets of values, so each is judged beside the others.
pub fn warn_of_unrendered<T>(run: &Run<'_>, tasks: &[Task<'_>], outcomes: &mut [Outcome<T>]) {
    let mut by_chart: BTreeMap<&Path, Vec<(usize, &Release)>> = BTreeMap::new();
    for (index, task) in tasks.iter().enumerate() {
        if let Site::Chart(release) = &task.build.deployment.site {
            by_chart
                .entry(&release.chart)
                .or_default()
                .push((index, release));
        }
    }

    for (chart, releases) in by_chart {
        let ray_files = helm::ray_files(chart);
        let mut templates = Vec::new();
        let mut first_rendered = None;
        for &(index, release) in &releases {
            if let Some(Rendered::Templates(files)) = &outcomes[index].rendering {
                templates.extend(files.iter().cloned());
                first_rendered.get_or_insert((index, release));
            }
        }

        for &(index, release) in &releases {
            let Some(Rendered::Failed(reason)) = &outcomes[index].rendering else {
                continue;
            };
            // A chart that requires values fails without them, which says nothing once it has had some.
            let task = &tasks[index];
            let has_only_defaults = task.build.deployment.deployer.is_none()
                && task.build.standing == Standing::Deployed;
            if !has_only_defaults || first_rendered.is_none() {
                let file = ray_files
                    .iter()
                    .find(|file| is_manifest_template(file))
                    .or(ray_files.first());
                let file = file.cloned().unwrap_or_else(|| chart.join(CHART_FILE));
                let finding = unchecked(
                    run,
                    &file,
                    format!("this chart was not checked: {reason}"),
                    release,
                );
                outcomes[index].add(finding, &task.settings);
            }
        }

        if let Some((index, release)) = first_rendered {
            for file in silent_files(&ray_files, &templates) {
                let message = "this was not checked, because the chart makes no Ray object of it with the values in the repository";
                let help = format!(
                    "Add the values that turn it on to this command: `{}`.",
                    release.command()
                );
                let finding = unchecked(run, file, message.to_owned(), release).with_help(help);
                outcomes[index].add(finding, &tasks[index].settings);
            }
        }
    }
}

/// The Ray files of a chart that have had no part in any Ray object.
fn silent_files<'a>(ray_files: &'a [PathBuf], rendered: &[PathBuf]) -> Vec<&'a PathBuf> {
    let mut silent = Vec::new();
    for file in ray_files {
        // Helpers and values come out through other templates. A missing dependency has its own warning.
        let is_used = if is_manifest_template(file) {
            rendered.contains(file)
        } else {
            !rendered.is_empty() || file.ends_with(CHART_FILE)
        };
        if !is_used {
            silent.push(file);
        }
    }

    if silent.iter().any(|file| is_manifest_template(file)) {
        silent.retain(|file| is_manifest_template(file));
    }
    silent
}

/// Helm prints each file under `templates`, unless its name starts with an underscore.
fn is_manifest_template(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_printed = !name.starts_with('_') && name != "NOTES.txt";
    is_printed && !name.contains("values") && file.iter().any(|folder| folder == "templates")
}

fn unchecked(run: &Run<'_>, file: &Path, message: String, release: &Release) -> Finding {
    Finding::about_file(&UNCHECKED, &run.survey.name_of(file), message)
        .with_help(format!("Check it with `{}`.", release.command()))
}
