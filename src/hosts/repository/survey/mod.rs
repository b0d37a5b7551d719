//! What lies under a command's paths: kustomizations, charts, and the files that have to do with Ray.
//!
//! Nothing here fails for a file that the user has not named.

pub mod beyond_reach;
mod contents;
mod exclusions;
mod search;
mod walk;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use contents::Contents;
pub use exclusions::Exclusions;
pub use walk::CHART_FILE;

use super::deployment::Site;
use super::progress::Progress;
use crate::hosts::files::{self, Disk};
use crate::hosts::kustomize;
use crate::hosts::load::{Reading, paths};
use crate::pipeline::input::{Provenance, Source};
use search::Searcher;
use walk::{Entry, GitIgnored};

/// All paths in it start with a real directory, but may end in a link.
pub struct Survey<'a> {
    /// The files that are of interest.
    pub files: BTreeMap<PathBuf, Contents>,
    /// The directories of kustomizations, and of charts.
    pub kustomizations: BTreeSet<PathBuf>,
    pub charts: BTreeSet<PathBuf>,
    pub unreadable: BTreeMap<PathBuf, io::ErrorKind>,
    /// The links to directories, each with its real path.
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// Standard input and other pipes, which can be read only once.
    pub piped: Vec<Source>,
    /// All YAML and JSON files, by directory.
    manifests: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The files and directories that the arguments name.
    named: HashMap<PathBuf, Named>,
    walked: HashSet<PathBuf>,
    exclusions: Exclusions,
    progress: &'a Progress,
}

struct Named {
    /// As the user wrote it.
    written: PathBuf,
    /// The index of its argument.
    argument: usize,
    /// Its place among all that are named, since a pattern names several.
    order: usize,
}

/// Making a survey.
impl<'a> Survey<'a> {
    pub fn of_arguments(
        arguments: &[PathBuf],
        exclusions: Exclusions,
        progress: &'a Progress,
    ) -> Result<Survey<'a>> {
        let mut survey = Survey {
            files: BTreeMap::new(),
            kustomizations: BTreeSet::new(),
            charts: BTreeSet::new(),
            unreadable: BTreeMap::new(),
            links: BTreeMap::new(),
            piped: Vec::new(),
            manifests: BTreeMap::new(),
            named: HashMap::new(),
            walked: HashSet::new(),
            exclusions,
            progress,
        };
        let disk = Disk::default();

        for (argument, pattern) in arguments.iter().enumerate() {
            if pattern == Path::new("-") {
                if !arguments[..argument].contains(pattern) {
                    survey.piped.push(disk.stdin_source()?);
                }
                continue;
            }

            let mut has_files = false;
            for path in paths::expand_glob(pattern, Reading::Plain)? {
                // The user has named the pattern, and not each of its matches.
                if path != *pattern && survey.is_excluded_by_option(&path) {
                    has_files = true;
                    continue;
                }
                has_files |= survey.add_named(&path, argument, &disk)?;
            }
            // A repository may have no manifest yet. Any other path without one is a mistake.
            ensure!(
                has_files || pattern == Path::new("."),
                "{} matches no .yaml, .yml or .json file",
                files::name(pattern)
            );
        }
        Ok(survey)
    }

    /// Adds what the user has named, and says whether there is any file in it.
    fn add_named(&mut self, path: &Path, argument: usize, disk: &Disk) -> Result<bool> {
        if paths::is_pipe(path) {
            self.piped.push(disk.source(path, Provenance::File)?);
            return Ok(true);
        }

        let stands_for_directory = kustomize::is_kustomization(path) || path.ends_with(CHART_FILE);
        let written = if stands_for_directory && path.is_file() {
            paths::directory_of(path)
        } else {
            path
        };
        let real = disk.real_path(written)?;

        let named = Named {
            written: written.to_owned(),
            argument,
            order: self.named.len(),
        };
        self.named.entry(real.clone()).or_insert(named);

        if real.is_dir() {
            self.exclusions.start_option_in(&real)?;
            return Ok(self.add_named_directory(&real));
        }

        // A named file is a manifest whatever its extension, and its faults are told whatever it holds.
        let contents = Contents::of_manifest(disk.source(path, Provenance::File)?);
        self.add_entries(vec![Entry::Manifest(real, Some(contents))]);
        Ok(true)
    }

    fn add_named_directory(&mut self, real: &Path) -> bool {
        let mut entries = walk::walk(real, &self.exclusions, GitIgnored::Skip, self.progress);

        // Who names a directory of which nothing is left wants it checked all the same.
        let is_here = self.named[real].written == Path::new(".");
        if entries.is_empty() && !is_here {
            let exclusions = self.exclusions.without_config();
            entries = walk::walk(real, &exclusions, GitIgnored::Include, self.progress);
        }

        let has_files = !entries.is_empty();
        self.walked.insert(real.to_owned());
        self.add_entries(entries);
        has_files || self.exclusions.has_option()
    }

    fn is_excluded_by_option(&self, path: &Path) -> bool {
        let exclusions = self.exclusions.without_config();
        exclusions.has_option()
            && path
                .canonicalize()
                .is_ok_and(|real| exclusions.cover_on_the_way_to(&real))
    }

    /// Makes sure that a real path which something deploys is surveyed, unless it is excluded.
    pub fn extend_to(&mut self, real: &Path) {
        let is_walked = real.ancestors().any(|above| self.walked.contains(above));
        if (!is_walked || !self.has_seen_anything_at(real))
            && !self.exclusions.cover_on_the_way_to(real)
        {
            self.add_context(real);
        }
    }

    fn has_seen_anything_at(&self, real: &Path) -> bool {
        let beside = self.manifests.get(paths::directory_of(real));

        self.kustomizations.contains(real)
            || entries_under(&self.manifests, real).next().is_some()
            || beside.is_some_and(|files| files.iter().any(|file| file == real))
    }

    /// Surveys a real path that something names, even if Git ignores all of it.
    pub fn add_context(&mut self, real: &Path) {
        if !self.walked.insert(real.to_owned()) {
            return;
        }
        if !real.is_dir() {
            self.add_entries(Vec::from_iter(walk::look_at_file(
                real.to_owned(),
                &mut Searcher::new(),
            )));
            return;
        }

        let mut entries = walk::walk(real, &self.exclusions, GitIgnored::Skip, self.progress);
        if entries.is_empty() {
            entries = walk::walk(real, &self.exclusions, GitIgnored::Include, self.progress);
        }
        self.add_entries(entries);
    }

    fn add_entries(&mut self, entries: Vec<Entry>) {
        // A large repository has many files in each directory, and hashing those is cheaper than ordering.
        let mut manifests: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();

        for entry in entries {
            match entry {
                Entry::Kustomization(file) => {
                    self.kustomizations
                        .extend(paths::directory_of(&file).canonicalize());
                }
                Entry::Manifest(file, contents) => {
                    let directory = paths::directory_of(&file);
                    if file.ends_with(CHART_FILE) {
                        self.charts.extend(directory.canonicalize());
                    }
                    if let Some(contents) = contents {
                        self.add_file(file.clone(), contents);
                    }
                    manifests
                        .entry(directory.to_owned())
                        .or_default()
                        .push(file);
                }
                Entry::Other(file, contents) => self.add_file(file, contents),
                Entry::Link { path, real } => {
                    self.links.insert(path, real);
                }
                Entry::Unreadable(path, cause) => {
                    self.unreadable.insert(path, cause);
                }
            }
        }

        for (directory, files) in manifests {
            self.manifests.entry(directory).or_default().extend(files);
        }
    }

    fn add_file(&mut self, file: PathBuf, contents: Contents) {
        self.files.entry(file).or_insert(contents);
    }
}

/// Asking a survey.
impl Survey<'_> {
    pub fn is_named(&self, path: &Path) -> bool {
        self.named.contains_key(path)
    }

    /// Whether the user has named a path as something in particular, and not as `.`.
    pub fn is_singled_out(&self, path: &Path) -> bool {
        self.named
            .get(path)
            .is_some_and(|named| named.written != Path::new("."))
    }

    pub fn named_paths(&self) -> Vec<&Path> {
        let mut paths: Vec<&Path> = self.named.keys().map(PathBuf::as_path).collect();
        paths.sort_by_key(|&path| self.named[path].order);
        paths
    }

    /// The named directories, and those of the named files.
    pub fn named_directories(&self) -> Vec<PathBuf> {
        let mut directories = Vec::new();
        for path in self.named_paths() {
            if self.walked.contains(path) {
                directories.push(path.to_owned());
            } else {
                directories.push(paths::directory_of(path).to_owned());
            }
        }
        directories
    }

    /// The nearest named path at or above one.
    fn named_above<'p>(&self, path: &'p Path) -> Option<(&'p Path, &Named)> {
        path.ancestors()
            .find_map(|above| Some((above, self.named.get(above)?)))
    }

    /// Whether the arguments lead to a path. Others were surveyed only because something refers to them.
    pub fn is_asked_for(&self, path: &Path) -> bool {
        self.named_above(path).is_some()
    }

    /// Whether the arguments lead to a path without passing a name that starts with a dot.
    pub fn is_in_sight(&self, path: &Path) -> bool {
        self.named_above(path)
            .is_some_and(|(above, _)| !is_hidden_below(above, path))
    }

    /// The index of the argument that leads to a path.
    pub fn argument_of(&self, path: &Path) -> Option<usize> {
        Some(self.named_above(path)?.1.argument)
    }

    /// Puts files in the order of the arguments, and then of their names.
    pub fn sort(&self, files: &mut [PathBuf]) {
        files.sort_by_cached_key(|file| {
            let order = self.named_above(file).map(|(_, named)| named.order);
            (order, file.clone())
        });
    }

    /// A path as the user would have gone on writing its argument.
    pub fn written_path(&self, path: &Path) -> PathBuf {
        let Some((above, named)) = self.named_above(path) else {
            return files::relative_path(path);
        };
        match path.strip_prefix(above) {
            Ok(rest) if path != above => named.written.join(rest),
            _ => named.written.clone(),
        }
    }

    /// A path as findings name it.
    pub fn name_of(&self, path: &Path) -> String {
        files::name(&self.written_path(path))
    }

    /// Whether a site is in the survey. One that is excluded is not.
    pub fn is_surveyed(&self, site: &Site) -> bool {
        match site {
            Site::Kustomization {
                directory,
                adjustments,
            } => self.kustomizations.contains(directory) || !adjustments.generated.is_empty(),
            Site::Chart(release) => self.charts.contains(&release.chart),
            Site::Files(files) => !files.is_empty(),
        }
    }

    /// The files that may have a profile.
    pub fn profile_files(&self) -> impl Iterator<Item = &PathBuf> {
        let has_profiles =
            |contents: &Contents| contents.has_ray_objects && contents.may_have_profiles;
        let files = self
            .files
            .iter()
            .filter(move |(_, contents)| has_profiles(contents));
        files.map(|(file, _)| file)
    }

    pub fn has_ray_objects(&self, file: &Path) -> bool {
        self.files
            .get(file)
            .is_some_and(|contents| contents.has_ray_objects)
    }

    pub fn may_deploy(&self, file: &Path) -> bool {
        self.files
            .get(file)
            .is_some_and(|contents| contents.may_deploy)
    }

    /// The files of interest at or below a path.
    pub fn files_under<'s>(
        &'s self,
        path: &'s Path,
    ) -> impl Iterator<Item = (&'s PathBuf, &'s Contents)> {
        entries_under(&self.files, path)
    }

    /// The YAML and JSON files of one directory, in the order of their names.
    pub fn manifests_in(&self, directory: &Path) -> Vec<PathBuf> {
        let files = self.manifests.get(directory).into_iter().flatten();
        visible_below(directory, files)
    }

    /// The YAML and JSON files below a directory, in the order of their names.
    pub fn manifests_under(&self, directory: &Path) -> Vec<PathBuf> {
        let files = entries_under(&self.manifests, directory).flat_map(|(_, files)| files);
        visible_below(directory, files)
    }

    /// All YAML and JSON files that the arguments lead to.
    pub fn all_manifests(&self) -> impl Iterator<Item = &PathBuf> {
        self.manifests
            .values()
            .flatten()
            .filter(|file| self.is_in_sight(file))
    }
}

/// Paths are ordered by their parts, so all that lie below one follow it.
fn entries_under<'m, V>(
    map: &'m BTreeMap<PathBuf, V>,
    top: &'m Path,
) -> impl Iterator<Item = (&'m PathBuf, &'m V)> {
    map.range::<Path, _>((Bound::Included(top), Bound::Unbounded))
        .take_while(move |(path, _)| path.starts_with(top))
}

fn visible_below<'p>(top: &Path, files: impl Iterator<Item = &'p PathBuf>) -> Vec<PathBuf> {
    let visible: BTreeSet<&PathBuf> = files.filter(|file| !is_hidden_below(top, file)).collect();
    visible.into_iter().cloned().collect()
}

fn is_hidden_below(top: &Path, path: &Path) -> bool {
    let below = path.strip_prefix(top).unwrap_or(path);
    below
        .iter()
        .any(|name| name.as_encoded_bytes().starts_with(b"."))
}
