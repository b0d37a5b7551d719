//! Reads plain files: those that are checked, those beside them, and those that are only context.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::accounting;
use super::outcome::Outcome;
use super::task::{Convert, Run, Task};
use crate::config::settings::Placeholders;
use crate::finding::Findings;
use crate::hosts::files::Disk;
use crate::hosts::kustomize::LentFile;
use crate::hosts::repository::deployment::Site;
use crate::hosts::repository::plan::Standing;
use crate::model::kubernetes::devices;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::{parallel, pipeline, template};

/// The texts of each target's `context` that a template or Ray object can refer to.
pub struct Contexts {
    by_path: HashMap<PathBuf, Vec<LentFile>>,
    /// What is wrong with the files that a config names one by one.
    pub findings: Findings,
}

impl Contexts {
    pub fn read(run: &Run<'_>) -> Result<Contexts> {
        let mut contexts = Contexts {
            by_path: HashMap::new(),
            findings: Findings::default(),
        };

        let mut paths: BTreeSet<&PathBuf> = BTreeSet::new();
        for (index, target) in run.targets.all.iter().enumerate() {
            if run.targets.is_wanted(Some(index)) {
                paths.extend(&target.context);
            }
        }

        for path in paths {
            let input = Input::of_manifests(read_context(run, path)?);
            let mut faults = input.faults;
            faults.retain(|fault| fault.rule.is_mandatory());
            contexts
                .findings
                .merge(pipeline::findings_of(&input.sources, faults));

            let lent = input.sources.into_iter().filter(can_be_referred_to);
            contexts
                .by_path
                .insert(path.clone(), lent.map(lent_file).collect());
        }
        Ok(contexts)
    }

    /// All that a build may refer to besides its own objects.
    pub fn lent_to(&self, task: &Task<'_>, run: &Run<'_>) -> Vec<LentFile> {
        let deployment = &task.build.deployment;
        let own_files = match &deployment.site {
            Site::Files(files) => files.as_slice(),
            _ => &[],
        };

        let disk = Disk::default();
        let mut lent = Vec::new();
        for file in &deployment.options.lent_files {
            if !own_files.contains(file)
                && let Some(mut source) = disk.neighbour(file)
                && can_be_referred_to(&source)
            {
                source.name = run.survey.name_of(file);
                lent.push(lent_file(source));
            }
        }

        for path in run
            .targets
            .get(deployment.target)
            .iter()
            .flat_map(|target| &target.context)
        {
            lent.extend(self.by_path[path].iter().cloned());
        }
        lent
    }

    /// The same, as sources of an input.
    pub fn sources_for(&self, task: &Task<'_>, run: &Run<'_>) -> impl Iterator<Item = Source> {
        let lent = self.lent_to(task, run).into_iter();
        lent.map(|file| Source::new(file.name, Provenance::Context, file.text.into_bytes()))
    }
}

fn read_context(run: &Run<'_>, path: &Path) -> Result<Vec<Source>> {
    let disk = Disk::default();
    if !path.is_dir() {
        let source = disk.source(path, Provenance::Context)?;
        return Ok(vec![named(source, path, run)]);
    }

    let read = |file: PathBuf| Some(named(disk.neighbour(&file)?, &file, run));
    Ok(run
        .survey
        .manifests_under(path)
        .into_iter()
        .filter_map(read)
        .collect())
}

pub fn can_be_referred_to(source: &Source) -> bool {
    source.text.contains(template::PROFILE) || source.text.contains(devices::GROUP)
}

fn lent_file(source: Source) -> LentFile {
    LentFile {
        name: source.name,
        text: source.text,
    }
}

fn named(mut source: Source, path: &Path, run: &Run<'_>) -> Source {
    source.name = run.survey.name_of(path);
    source
}

/// Checks a set of files, and standard input if they are the loose ones.
pub fn check<T: Send>(
    run: &Run<'_>,
    task: &Task<'_>,
    files: &[PathBuf],
    contexts: &Contexts,
    convert: &impl Convert<T>,
) -> Result<Outcome<T>> {
    let mut sources = read_files(run, files)?;
    let mut task = task.clone();

    let piped = run.piped_into(task.build);
    // What is piped in has been through whatever fills it in.
    if !piped.is_empty() && !files.iter().any(|file| run.survey.has_ray_objects(file)) {
        task.settings.placeholders = Placeholders::Text;
    }
    sources.extend(piped.iter().cloned());
    sources.extend(contexts.sources_for(&task, run));

    let input = Input::of_manifests_with(sources, &task.settings.placeholders);
    let mut outcome = Outcome::of_input(input, &task, convert);

    if task.build.standing == Standing::Unlisted {
        for file in files {
            outcome.add(accounting::unlisted(file, run), &task.settings);
        }
    }
    Ok(outcome)
}

/// The files that have nothing to do with Ray have a limit of their own, and are left out past it.
fn read_files(run: &Run<'_>, files: &[PathBuf]) -> Result<Vec<Source>> {
    let ray_disk = Disk::default();
    let other_disk = Disk::default();

    let sources = parallel::map(files, |file| {
        let source = if run.survey.has_ray_objects(file) || run.survey.is_named(file) {
            Some(ray_disk.source(&run.survey.written_path(file), Provenance::File)?)
        } else {
            other_disk.neighbour(file)
        };
        Ok(source.map(|source| named(source, file, run)))
    });
    sources.into_iter().filter_map(Result::transpose).collect()
}
