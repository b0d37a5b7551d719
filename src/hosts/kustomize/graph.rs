//! A kustomization and everything that it refers to, as the files of a private copy.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::fields;
use super::steps::{Step, StepReader};
use super::wiring::Wiring;
use crate::config;
use crate::finding::{Faults, Finding, Findings, Rule, Severity, code};
use crate::hosts::files::{self, Disk};
use crate::pipeline;
use crate::pipeline::input::{self, Provenance, Source};
use crate::rules;
use crate::rules::input::{FOREIGN_CODE, KUSTOMIZE};
use crate::yaml::{self, Node, visit};

/// What a scan found. Paths are real and absolute.
#[derive(Default)]
pub struct Graph {
    /// The directory that was scanned.
    pub root: PathBuf,
    /// The kustomizations, by directory.
    pub layers: BTreeMap<PathBuf, Layer>,
    /// Every other file of the copy.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The checked plugin configs, by the file of the copy that is to hold them.
    pub(super) plugins: BTreeMap<PathBuf, Vec<Node>>,
    /// The files that hold resources.
    pub(super) resources: BTreeSet<PathBuf>,
    /// The configs with which the kustomizations run rayform.
    pub(super) wirings: Vec<Wiring>,
    /// What the kustomizations do. Each layer has a range of these.
    pub(super) steps: Vec<Step>,
    /// The text of inline patches and the like, in which group names may stand.
    pub(super) inline_texts: Vec<String>,
    /// Why the kustomization cannot be built, and warnings about its wiring.
    pub(super) findings: Findings,
    /// Whether it names a file that kustomize reads only without its load restrictions.
    has_unread_files: bool,
}

/// One kustomization.
#[derive(Default)]
pub struct Layer {
    pub(super) file: PathBuf,
    /// The kustomization as it stands in the copy, or null if it cannot be read.
    pub(super) root: Node,
    /// Its resource files and bases.
    pub(super) resources: Vec<PathBuf>,
    pub(super) components: Vec<PathBuf>,
    pub(super) steps: Range<usize>,
}

impl Layer {
    pub(super) fn is_component(&self) -> bool {
        self.root["kind"].text() == "Component"
    }
}

impl Graph {
    /// Reads a kustomization and all below it, and wraps it unless it wires rayform.
    pub fn scan(root: &Path, disk: &Disk) -> Graph {
        let mut graph = Graph::scan_as_written(root, disk);
        if !graph.is_wired() {
            super::wrap::wrap(&mut graph);
        }
        graph
    }

    pub(super) fn scan_as_written(root: &Path, disk: &Disk) -> Graph {
        let graph = Graph {
            root: root.to_owned(),
            ..Graph::default()
        };
        let mut scanner = Scanner {
            disk,
            graph,
            detours: Vec::new(),
        };
        scanner.layer(root);
        scanner.refuse_unfaithful_copy();
        scanner.graph
    }

    /// Whether any of its kustomizations lists rayform.
    pub(super) fn is_wired(&self) -> bool {
        !self.wirings.is_empty()
    }

    /// Whether the scan has seen everything that kustomize would use.
    pub(super) fn is_fully_known(&self) -> bool {
        !self.has_unread_files && !self.findings.reach(Severity::Error)
    }

    /// Whether any file names KubeRay's or rayform's API group.
    pub fn mentions_ray(&self) -> bool {
        let patches_ray = |step: &Step| matches!(step, Step::Patch(patch) if patch.targets.iter().any(|target| target.asks_for_ray_kind()));
        self.is_wired()
            || self.steps.iter().any(patches_ray)
            || self
                .files
                .values()
                .any(|bytes| Source::new("", Provenance::Host, bytes).mentions_ray())
    }

    /// Whether the root is a Component, which cannot be built alone.
    pub fn is_component(&self) -> bool {
        self.layers.get(&self.root).is_some_and(Layer::is_component)
    }

    /// The root's kustomization file, as findings name it.
    pub(super) fn root_file(&self) -> String {
        files::relative_name(&super::file_in(&self.root).unwrap_or_else(|| self.root.clone()))
    }
}

/// A directory that the copy names by another path than the user did.
struct Detour {
    entry: String,
    file: PathBuf,
}

pub(super) struct Scanner<'a> {
    pub disk: &'a Disk,
    pub graph: Graph,
    detours: Vec<Detour>,
}

impl Scanner<'_> {
    pub fn refuse(&mut self, rule: &Rule, file: &Path, message: String) {
        self.graph.findings.shown.push(Finding::about_file(
            rule,
            &files::relative_name(file),
            message,
        ));
    }

    pub fn read(&mut self, path: &Path, named_in: &Path) -> Option<Vec<u8>> {
        self.disk
            .read(path)
            .map_err(|error| self.refuse(&KUSTOMIZE, named_in, format!("{error:#}")))
            .ok()
    }

    /// The kustomization of a directory, its file and its text.
    pub fn kustomization(&mut self, directory: &Path) -> Option<(PathBuf, Source, Node)> {
        let mut found = super::files_in(directory);
        let Some(file) = found.next() else {
            self.refuse(
                &KUSTOMIZE,
                directory,
                "this directory has no kustomization.yaml".to_owned(),
            );
            return None;
        };
        if let Some(other) = found.next() {
            self.refuse(
                &KUSTOMIZE,
                &other,
                "this directory has more than one kustomization file".to_owned(),
            );
            return None;
        }

        let source = Source::new(
            files::relative_name(&file),
            Provenance::File,
            &self.read(&file, &file)?,
        );
        let mut out = Faults::default();
        let faults = match yaml::parse(&source.text, 0) {
            Ok(parsed) if parsed.problems.is_empty() => {
                return Some((file, source, fields::respelled(&parsed.root)));
            }
            Ok(parsed) => {
                rules::input::report(&parsed.problems, &mut out);
                out.take()
            }
            Err(error) => vec![input::unreadable(error)],
        };
        self.graph
            .findings
            .merge(pipeline::findings_of(&[source], faults));
        None
    }

    /// The real path of an entry that names a file or directory.
    pub fn resolve(&mut self, entry: &str, file: &Path) -> Option<PathBuf> {
        let path = files::normalize(&file.parent()?.join(entry));
        let is_remote = entry.contains("://")
            || entry.starts_with("git@")
            || (entry.starts_with("github.com") && !path.exists());
        if is_remote {
            self.refuse_remote(entry, file);
            return None;
        }
        let real = self.disk.real_path(&path);
        real.map_err(|error| {
            self.refuse(
                &KUSTOMIZE,
                file,
                format!("cannot use {}: {}", code(entry), error.root_cause()),
            )
        })
        .ok()
    }

    fn refuse_remote(&mut self, url: &str, file: &Path) {
        // A URL may carry a login or a token.
        let shown = url
            .rsplit('@')
            .next()
            .unwrap_or_default()
            .split('?')
            .next()
            .unwrap_or_default();
        self.refuse(&FOREIGN_CODE, file, format!("{} is remote", code(shown)));
    }

    fn layer(&mut self, directory: &Path) {
        self.graph
            .layers
            .insert(directory.to_owned(), Layer::default());
        let Some((file, source, mut root)) = self.kustomization(directory) else {
            return;
        };

        let mut resources = self.members(&mut root, "resources", &file);
        resources.extend(self.members(&mut root, "bases", &file));
        let components = self.members(&mut root, "components", &file);

        let own_fields = root.filter(|key, _| {
            !matches!(
                key,
                "resources" | "bases" | "components" | "transformers" | "generators" | "validators"
            )
        });
        self.copy_named_files(&own_fields, &file);

        let first_step = self.graph.steps.len();
        self.step_reader(&source, directory).kustomization(&root);
        self.check_plugins(&mut root, &file);
        let steps = first_step..self.graph.steps.len();

        self.graph.layers.insert(
            directory.to_owned(),
            Layer {
                file,
                root,
                resources,
                components,
                steps,
            },
        );
    }

    pub fn step_reader<'a>(
        &'a mut self,
        source: &'a Source,
        directory: &'a Path,
    ) -> StepReader<'a> {
        StepReader {
            source,
            directory,
            files: &self.graph.files,
            steps: &mut self.graph.steps,
        }
    }

    /// Follows the entries of a list such as `resources`, and leaves them as they must stand in the copy.
    fn members(&mut self, root: &mut Node, field: &str, file: &Path) -> Vec<PathBuf> {
        let mut members = Vec::new();
        if !root[field].is_list() {
            return members;
        }

        for entry in root.child_mut(field).items_mut() {
            let Some(real) = entry.as_str().and_then(|entry| self.resolve(entry, file)) else {
                continue;
            };
            if real.is_dir() {
                if !self.graph.layers.contains_key(&real) {
                    self.layer(&real);
                }
                *entry = self.directory_entry(entry, &real, file);
                members.push(real);
            } else if let Some(copied) = self.copy_if_file(entry.text(), file) {
                self.graph.resources.insert(copied.clone());
                members.push(copied);
            }
        }
        members
    }

    /// A directory as the copy must name it, since links and absolute paths would lead out of the copy.
    pub fn directory_entry(&mut self, entry: &Node, real: &Path, file: &Path) -> Node {
        if Path::new(entry.text()).is_absolute()
            || files::normalize(&file.with_file_name(entry.text())) != real
        {
            self.detours.push(Detour {
                entry: entry.text().to_owned(),
                file: file.to_owned(),
            });
        }
        entry.derive(relative_entry(real, file))
    }

    /// Refuses the few things in which a build of the copy would differ from one of the original.
    fn refuse_unfaithful_copy(&mut self) {
        let shows_paths = self.graph.layers[&self.graph.root].root["buildMetadata"]
            .items()
            .iter()
            .any(|option| option.text().ends_with("Annotations"));
        let detours = if self.graph.is_wired() {
            std::mem::take(&mut self.detours)
        } else {
            Vec::new()
        };
        for Detour { entry, file } in detours {
            if Path::new(&entry).is_absolute() {
                self.refuse(
                    &KUSTOMIZE,
                    &file,
                    format!(
                        "{} is absolute; kustomize takes only relative directories",
                        code(&entry)
                    ),
                );
            } else if shows_paths {
                self.refuse(
                    &KUSTOMIZE,
                    &file,
                    format!(
                        "{} is a link; with `buildMetadata`, name its target",
                        code(&entry)
                    ),
                );
            }
        }

        // The copy has a plugin's file only in its checked form. kustomize prints no RayformConfig, so that may differ.
        let is_also_data = |(path, plugins): &(&PathBuf, &Vec<Node>)| {
            let is_dropped = self.graph.resources.contains(*path)
                && plugins
                    .iter()
                    .all(|plugin| plugin["kind"].text() == config::KIND);
            !is_dropped
                && self
                    .graph
                    .files
                    .get(*path)
                    .is_some_and(|bytes| !bytes.is_empty())
        };
        let shared: Vec<PathBuf> = self
            .graph
            .plugins
            .iter()
            .filter(is_also_data)
            .map(|(path, _)| path.clone())
            .collect();
        for path in shared {
            let message = "this file is both a plugin's config and an input of the build; give each a file of its own";
            self.refuse(&KUSTOMIZE, &path, message.to_owned());
        }
    }

    /// Copies the files that a kustomization or builtin config names.
    pub fn copy_named_files(&mut self, document: &Node, file: &Path) {
        visit(document, &mut |path, node| {
            let Some(text) = node.as_str() else { return };
            self.graph.inline_texts.push(text.to_owned());
            if text.contains('\n') || text.len() > 4096 {
                return;
            }

            // Files are named in many fields, so every string that names one counts.
            let after_key = text.split_once('=').map(|(_, after_key)| after_key);
            for entry in std::iter::once(text).chain(after_key) {
                if is_url(entry) && fields::names_a_file(path) {
                    self.refuse_remote(entry, file);
                } else {
                    self.copy_if_file(entry, file);
                }
            }
        });
    }

    /// Refuses a link that leads out of the kustomization's directory, as kustomize would. The copy has no links.
    pub fn stays_inside(&mut self, path: &Path, entry: &str, file: &Path) -> bool {
        let directory = file.parent().unwrap_or(file);
        let stays = !path.starts_with(directory)
            || path
                .canonicalize()
                .is_ok_and(|real| real.starts_with(directory));
        if !stays {
            let message = format!(
                "{} is a link that leads out of the kustomization's directory",
                code(entry)
            );
            self.refuse(&KUSTOMIZE, file, message);
        }
        stays
    }

    fn copy_if_file(&mut self, entry: &str, file: &Path) -> Option<PathBuf> {
        let directory = file.parent()?;
        let path = files::normalize(&directory.join(entry));
        if !path.is_file() || super::is_kustomization(&path) {
            return None;
        }
        if Path::new(entry).is_absolute() {
            self.graph.has_unread_files = true;
            return None;
        }
        if !self.stays_inside(&path, entry, file) {
            return None;
        }

        if !path.starts_with(directory) {
            // kustomize refuses the file in its own words, without reading it.
            self.graph.has_unread_files = true;
            self.graph.files.entry(path.clone()).or_default();
        } else if self.graph.files.get(&path).is_none_or(Vec::is_empty) {
            let bytes = self.read(&path, file)?;
            self.graph.files.insert(path.clone(), bytes);
        }
        Some(path)
    }
}

/// A path as an entry of the kustomization in `file`. The leading `./` keeps kustomize from taking it for a URL.
pub(super) fn relative_entry(path: &Path, file: &Path) -> String {
    let relative = pathdiff::diff_paths(path, file.parent().unwrap_or(file)).unwrap_or_default();
    Path::new(".").join(relative).to_string_lossy().into_owned()
}

fn is_url(entry: &str) -> bool {
    entry
        .split_once("://")
        .is_some_and(|(scheme, _)| matches!(scheme.to_lowercase().as_str(), "http" | "https"))
}
