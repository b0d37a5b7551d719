//! Builds the kustomizations of a plan.

use anyhow::Result;

use super::outcome::Outcome;
use super::task::{Convert, Run, Task};
use super::texts::{self, Contexts};
use crate::finding::{Finding, Severity};
use crate::hosts::files;
use crate::hosts::kustomize::{self, Built, Graph, Job, LentFile, NotInstalled};
use crate::hosts::repository::deployment::Site;
use crate::model::shell;
use crate::parallel;
use crate::pipeline::input::Input;
use crate::rules::input::UNCHECKED;

/// One outcome for each task that is a kustomization, in their order.
pub fn check_all<T: Send>(
    run: &Run<'_>,
    tasks: &[Task<'_>],
    contexts: &Contexts,
    convert: &impl Convert<T>,
) -> Result<Vec<Outcome<T>>> {
    let scanned = parallel::map_heavy(tasks, |task| {
        let Site::Kustomization {
            directory,
            adjustments,
        } = &task.build.deployment.site
        else {
            return None;
        };
        let mut graph = Graph::scan_available(directory, &run.checkout.root, adjustments);
        graph.render_charts();
        Some(graph)
    });
    let with_graphs = tasks.iter().zip(&scanned);
    let wanted: Vec<(&Task<'_>, &Graph)> = with_graphs
        .filter_map(|(task, graph)| Some((task, graph.as_ref()?)))
        .collect();

    let mut jobs = Vec::new();
    for (task, graph) in &wanted {
        let mut lent_files = contexts.lent_to(task, run);
        lent_files.extend(piped_profiles(run));
        jobs.push(Job {
            graph,
            settings: task.settings.clone(),
            lent_files,
        });
    }

    let builds = match kustomize::build_all(&jobs, &|| run.progress.builds_done.add(1)) {
        Ok(builds) => builds,
        // Who names a kustomization can want nothing else.
        Err(error)
            if error.is::<NotInstalled>()
                && !wanted
                    .iter()
                    .any(|(_, graph)| run.survey.is_singled_out(&graph.root)) =>
        {
            return Ok(wanted
                .iter()
                .map(|(task, graph)| without_kustomize(task, graph))
                .collect());
        }
        Err(error) => return Err(error),
    };

    let outcomes = wanted.iter().zip(builds);
    Ok(outcomes
        .map(|((task, _), built)| outcome_of(built, task, convert))
        .collect())
}

fn piped_profiles<'a>(run: &'a Run<'_>) -> impl Iterator<Item = LentFile> + 'a {
    let piped = run
        .survey
        .piped
        .iter()
        .filter(|source| texts::can_be_referred_to(source));
    piped.map(|source| LentFile {
        name: source.name.clone(),
        text: source.text.clone(),
    })
}

fn outcome_of<T: Send>(built: Built, task: &Task<'_>, convert: &impl Convert<T>) -> Outcome<T> {
    let is_complete = match built.output {
        Some(_) => !built.findings.leave_gaps(),
        // A failure that a part left out explains has its warning.
        None => !built.findings.reach(Severity::Error),
    };

    // The build has checked its output already, so this only keeps the objects.
    let input = Input::of_manifests_with(Vec::from_iter(built.output), &task.settings.placeholders);
    Outcome {
        is_complete,
        findings: built.findings,
        failed: built.failed,
        coverage: built.coverage,
        ..Outcome::of_input(input, task, convert)
    }
}

fn without_kustomize<T>(task: &Task<'_>, graph: &Graph) -> Outcome<T> {
    let mut outcome = Outcome::empty();

    // What the scan has found needs no kustomize.
    if graph.is_broken() {
        outcome.findings = graph.findings.clone();
        outcome.failed = true;
        outcome.is_complete = false;
        return outcome;
    }

    let directory = shell::quote(&files::relative_name(&graph.root));
    let message =
        "this kustomization was not checked, because the program `kustomize` is not on PATH";
    let finding = Finding::about_file(&UNCHECKED, &task.kustomization_file(), message.to_owned())
        .with_help(format!(
            "Install kustomize 5, and run `rayform check {directory}`."
        ));
    outcome.add(finding, &task.settings);
    outcome
}
