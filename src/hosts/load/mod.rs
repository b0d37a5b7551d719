//! Files, directories and kustomizations through the pipeline, for every command that takes paths.

mod paths;

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::config::settings::{Config, Settings};
use crate::finding::{Finding, Findings};
use crate::hosts::files::{self, Disk};
use crate::hosts::krm;
use crate::hosts::kustomize::traps::PipedObjects;
use crate::hosts::kustomize::{self, Built, Graph};
use crate::model::kubernetes::annotations;
use crate::parallel;
use crate::pipeline::input::{Input, Item, Provenance, Source};
use crate::pipeline::{self, Handled};
use crate::rules;
use crate::template;
use crate::yaml::{Node, to_yaml};
pub use paths::Reading;
use paths::{Found, Paths};

/// An object that is meant for the cluster.
pub enum Manifest<'a> {
    /// As it was read.
    Original(&'a Item, &'a [Source]),
    /// Emitted, or cleaned of bookkeeping.
    Tree(Node),
}

impl<'a> Manifest<'a> {
    /// An item that rayform passes on, unless it is not meant for the cluster.
    fn of_kept(item: &'a Item, sources: &'a [Source]) -> Option<Manifest<'a>> {
        if item.marks().is_local_config {
            return None;
        }
        // What a build leaves on its objects, such as their origins, was asked for.
        if item.marks.is_none() || sources[item.at.source()].provenance == Provenance::Built {
            return Some(Manifest::Original(item, sources));
        }
        Some(Manifest::Tree(annotations::without(
            &item.root(sources),
            annotations::is_bookkeeping,
        )))
    }

    /// The object's tree.
    pub fn tree(&self) -> Node {
        match self {
            Manifest::Original(item, sources) => item.root(sources),
            Manifest::Tree(root) => root.clone(),
        }
    }

    /// The object as a YAML document.
    pub fn document(&self) -> Cow<'_, str> {
        match self {
            Manifest::Original(item, sources) => item.document(sources),
            Manifest::Tree(root) => Cow::Owned(to_yaml(root)),
        }
    }
}

/// The result of loading.
pub struct Loaded<T> {
    /// What the caller made of each object, in order.
    pub objects: Vec<T>,
    /// The findings.
    pub findings: Findings,
    /// Whether they fail the run.
    pub failed: bool,
    /// Whether every object is there, whatever is wrong with it.
    pub is_complete: bool,
}

/// Loads paths under one set of settings.
pub struct Loader {
    /// The settings. A kustomization's own config fills an empty `repository`.
    pub settings: Settings,
    /// Where files come from.
    pub disk: Disk,
    /// Which files count.
    pub reading: Reading,
}

impl Loader {
    /// Everything under the paths as one set of objects, each turned into a `T`.
    pub fn manifests<T: Send>(
        &self,
        arguments: &[PathBuf],
        each: impl Fn(Manifest<'_>) -> T + Sync + Send,
    ) -> Result<Loaded<T>> {
        let (input, builds) = self.input(arguments)?;
        let mut loaded = self.run(&input, &each);
        builds.into_iter().for_each(|built| loaded.absorb(built));
        ensure!(
            loaded.failed || !input.items.is_empty(),
            "found no Kubernetes object in {}",
            arguments
                .iter()
                .map(|path| files::name(path))
                .collect::<Vec<_>>()
                .join(", ")
        );
        // The process is about to end, and freeing a large input would only take time.
        std::mem::forget(input);
        Ok(loaded)
    }

    /// The items under the paths, with kustomizations built but plain files as they are.
    pub fn input(&self, arguments: &[PathBuf]) -> Result<(Input, Vec<Built>)> {
        let paths = Paths::find(arguments, false, self.reading, &self.disk)?;
        let graphs: Vec<Graph> = paths
            .kustomizations
            .iter()
            .map(|found| Graph::scan(&found.real, &self.disk))
            .collect();
        let loose = loose_files(&paths, &graphs);
        let mut sources = self.read(&loose, paths.has_stdin, Provenance::File)?;
        let mut builds = self.build(
            paths.kustomizations.iter().zip(&graphs).collect(),
            &loose,
            &sources,
        )?;
        sources.extend(
            builds
                .iter_mut()
                .filter_map(|built| built.output.as_mut().map(std::mem::take)),
        );
        Ok((Input::of_manifests(sources), builds))
    }

    /// The findings under the paths. Each kustomization that no other includes is a unit of its own.
    pub fn check(&self, arguments: &[PathBuf]) -> Result<Loaded<()>> {
        let paths = Paths::find(arguments, true, self.reading, &self.disk)?;
        // Bases are read once for each overlay, so each scan has the size limit to itself.
        let graphs: Vec<Graph> = parallel::map(&paths.kustomizations, |found| {
            Graph::scan(&found.real, &Disk::default())
        });
        let included = included(&graphs);
        let is_unit = |(found, graph): &(&Found, &Graph)| {
            let is_named = !found.is_met || arguments[found.argument] == found.path;
            !included.contains(&graph.root)
                && !graph.is_component()
                && (is_named || graph.mentions_ray())
        };
        let loose = loose_files(&paths, &graphs);
        let sources = self.read(&loose, paths.has_stdin, Provenance::Stray)?;
        let builds = self.build(
            paths
                .kustomizations
                .iter()
                .zip(&graphs)
                .filter(is_unit)
                .collect(),
            &loose,
            &sources,
        )?;
        let input = Input::of_manifests(sources);
        let mut loaded = self.run(&input, &|_| ());
        builds.into_iter().for_each(|built| loaded.absorb(built));
        std::mem::forget(input);
        Ok(loaded)
    }

    /// Expands and checks an input.
    pub fn run<T: Send>(
        &self,
        input: &Input,
        each: &(impl Fn(Manifest<'_>) -> T + Sync + Send),
    ) -> Loaded<T> {
        let piped = PipedObjects::new(input);
        let mut outcome = pipeline::run(input, &self.settings, |item, handled| match handled {
            Handled::Expanded { root, outputs, .. } => {
                let stale = piped.check(root, &outputs, &self.settings);
                (
                    outputs
                        .into_iter()
                        .map(|output| each(Manifest::Tree(output)))
                        .collect(),
                    stale,
                )
            }
            Handled::Kept => (
                Vec::from_iter(Manifest::of_kept(item, &input.sources).map(each)),
                Vec::new(),
            ),
            Handled::Superseded | Handled::Local(_) => (Vec::new(), Vec::new()),
        });

        let (objects, stale): (Vec<Vec<T>>, Vec<Vec<Finding>>) =
            outcome.results.into_iter().unzip();
        outcome
            .findings
            .merge(krm::kustomize::distinct(stale.into_iter().flatten()));
        Loaded {
            objects: objects.into_iter().flatten().collect(),
            failed: outcome.findings.reach(self.settings.threshold()),
            is_complete: !outcome.findings.leave_gaps(),
            findings: outcome.findings,
        }
    }

    fn read(&self, loose: &[&Found], has_stdin: bool, when_met: Provenance) -> Result<Vec<Source>> {
        let read = |found: &&Found| {
            let provenance = if found.is_met {
                when_met
            } else {
                Provenance::File
            };
            let source = self.disk.source(&found.path, provenance)?;
            // A file that does not count keeps its place, so that sources and files stay side by side.
            Ok(if self.reading.takes(&source)? {
                source
            } else {
                Source::new(source.name, provenance, Vec::new())
            })
        };
        let mut sources = parallel::map(loose, read)
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        if has_stdin {
            let source = Source::new("<stdin>", Provenance::File, &self.disk.stdin()?);
            ensure!(!source.text.trim().is_empty(), "standard input is empty");
            sources.push(source);
        }
        Ok(sources)
    }

    /// Builds kustomizations. Each sees the profiles that other arguments name.
    fn build(
        &self,
        units: Vec<(&Found, &Graph)>,
        loose: &[&Found],
        sources: &[Source],
    ) -> Result<Vec<Built>> {
        let build = |(unit, graph): &(&Found, &Graph)| {
            // Standard input is the one source without a file.
            let is_elsewhere = |index: usize| {
                loose
                    .get(index)
                    .is_none_or(|found| found.argument != unit.argument)
            };
            let others = sources.iter().enumerate().filter(|(index, source)| {
                is_elsewhere(*index) && source.text.contains(template::PROFILE)
            });
            kustomize::build(
                graph,
                &self.settings,
                others
                    .map(|(_, source)| (source.name.clone(), source.text.clone()))
                    .collect(),
            )
        };
        parallel::map_heavy(&units, build).into_iter().collect()
    }
}

impl<T> Loaded<T> {
    /// Adds what a kustomization's build found.
    fn absorb(&mut self, built: Built) {
        self.failed |= built.failed;
        self.is_complete &= built.output.is_some() && !built.findings.leave_gaps();
        self.findings.merge(built.findings);
    }
}

/// The kustomizations that are built as part of another. Those in a cycle are not, or none would report it.
fn included(graphs: &[Graph]) -> HashSet<&PathBuf> {
    let outer = graphs.iter().filter(|graph| !graph.is_component());
    let pairs: HashSet<(&PathBuf, &PathBuf)> = outer
        .flat_map(|graph| graph.layers.keys().map(|inner| (&graph.root, inner)))
        .collect();
    pairs
        .iter()
        .filter(|(outer, inner)| !pairs.contains(&(inner, outer)))
        .map(|(_, inner)| *inner)
        .collect()
}

/// The files that belong to no kustomization.
fn loose_files<'a>(paths: &'a Paths, graphs: &[Graph]) -> Vec<&'a Found> {
    let members: HashSet<&PathBuf> = graphs.iter().flat_map(|graph| graph.files.keys()).collect();
    let directories: HashSet<&Path> = graphs.iter().map(|graph| graph.root.as_path()).collect();
    let is_beside_one = |found: &Found| {
        found.is_met
            && found
                .real
                .parent()
                .is_some_and(|parent| directories.contains(parent))
    };
    paths
        .files
        .iter()
        .filter(|found| !members.contains(&found.real) && !is_beside_one(found))
        .collect()
}

/// Reads a config file.
pub fn config(path: &Path, disk: &Disk) -> Result<Result<Config, Findings>> {
    let input = Input::of_manifests(vec![disk.source(path, Provenance::File)?]);
    Ok(match &input.items[..] {
        _ if input.faults.iter().any(|fault| fault.rule.is_mandatory()) => {
            Err(pipeline::findings_of(&input.sources, input.faults.clone()))
        }
        [item] => pipeline::read_config(&input.sources, item),
        items => {
            let message = format!("a config file holds one object, not {}", items.len());
            Err(vec![Finding::about_file(
                &rules::input::CONFIG,
                &files::name(path),
                message,
            )]
            .into())
        }
    })
}
