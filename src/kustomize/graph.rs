//! A kustomization and everything that it refers to, as the files of a private copy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::aims::Aim;
use super::component;
use crate::files::{self, Disk};
use crate::finding::{Faults, Finding, Findings, Rule, code};
use crate::input::rules::{FOREIGN_CODE, KUSTOMIZE};
use crate::input::{self, Provenance, Source};
use crate::pipeline;
use crate::settings::Config;
use crate::yaml::{self, Node, to_yaml, visit};

/// What a scan found. Paths are real and absolute.
#[derive(Default)]
pub struct Graph {
    /// The directory that was scanned.
    pub root: PathBuf,
    /// Each kustomization as it stands in the copy, by directory.
    pub layers: BTreeMap<PathBuf, Node>,
    /// Every other file of the copy.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The files that hold resources.
    pub(super) resources: BTreeSet<PathBuf>,
    /// The configs with which the kustomizations wire rayform, and their files.
    pub(super) configs: Vec<(Config, String)>,
    pub(super) aims: Vec<Aim>,
    /// Why the kustomization cannot be built.
    pub(super) findings: Findings,
    /// Whether a patch is meant for KubeRay's kinds.
    pub(super) patches_ray_objects: bool,
}

impl Graph {
    /// Reads a kustomization and all below it.
    pub fn scan(root: &Path, disk: &Disk) -> Graph {
        let graph = Scanner::run(root, disk, false);
        // Patching what an inner rayform has emitted is the one thing that needs it to run where it is wired.
        if graph.patches_ray_objects && !graph.configs.is_empty() { Scanner::run(root, disk, true) } else { graph }
    }

    /// Whether any file names KubeRay's or rayform's API group.
    pub fn mentions_ray(&self) -> bool {
        !self.configs.is_empty()
            || self.patches_ray_objects
            || self.files.values().any(|bytes| Source::new("", Provenance::Host, bytes).mentions_ray())
    }

    /// Whether the root is a Component, which cannot be built alone.
    pub fn is_component(&self) -> bool {
        self.layers.get(&self.root).is_some_and(|layer| layer["kind"].text() == "Component")
    }
}

pub(super) struct Scanner<'a> {
    pub disk: &'a Disk,
    pub graph: Graph,
    pub keeps_wiring: bool,
    /// The text of inline patches and the like, in which group names may stand.
    pub texts: Vec<String>,
}

impl Scanner<'_> {
    fn run(root: &Path, disk: &Disk, keeps_wiring: bool) -> Graph {
        let mut scanner = Scanner {
            disk,
            graph: Graph { root: root.to_owned(), ..Graph::default() },
            keeps_wiring,
            texts: Vec::new(),
        };
        scanner.layer(root);
        scanner.let_images_reach_templates();
        scanner.graph
    }

    pub fn refuse(&mut self, rule: &Rule, file: &Path, message: String) {
        self.graph.findings.shown.push(Finding::about_file(rule, &files::relative_name(file), message));
    }

    pub fn read(&mut self, path: &Path, named_in: &Path) -> Option<Vec<u8>> {
        self.disk.read(path).map_err(|error| self.refuse(&KUSTOMIZE, named_in, format!("{error:#}"))).ok()
    }

    /// The kustomization of a directory, and its file.
    pub fn kustomization(&mut self, directory: &Path) -> Option<(PathBuf, Node)> {
        let Some(file) = super::file_in(directory) else {
            self.refuse(&KUSTOMIZE, directory, "this directory has no kustomization.yaml".to_owned());
            return None;
        };
        let source = Source::new(files::relative_name(&file), Provenance::File, &self.read(&file, &file)?);
        let mut out = Faults::default();
        let faults = match yaml::parse(&source.text, 0) {
            Ok(parsed) if parsed.problems.is_empty() => return Some((file, parsed.root)),
            Ok(parsed) => {
                input::rules::report(&parsed.problems, &mut out);
                out.take()
            }
            Err(error) => vec![input::unreadable(error)],
        };
        self.graph.findings.merge(pipeline::findings_of(&[source], faults));
        None
    }

    /// The real path of an entry that names a file or directory.
    pub fn resolve(&mut self, entry: &str, file: &Path) -> Option<PathBuf> {
        let path = files::normalize(&file.parent()?.join(entry));
        let is_remote =
            entry.contains("://") || entry.starts_with("git@") || (entry.starts_with("github.com") && !path.exists());
        if is_remote {
            // A URL may carry a login or a token.
            let shown = entry.rsplit('@').next().unwrap_or_default().split('?').next().unwrap_or_default();
            self.refuse(&FOREIGN_CODE, file, format!("{} is remote", code(shown)));
            return None;
        }
        let real = self.disk.real_path(&path);
        real.map_err(|error| {
            self.refuse(&KUSTOMIZE, file, format!("cannot use {}: {}", code(entry), error.root_cause()))
        })
        .ok()
    }

    fn layer(&mut self, directory: &Path) {
        self.graph.layers.insert(directory.to_owned(), Node::NULL);
        let Some((file, mut root)) = self.kustomization(directory) else { return };
        for field in ["resources", "bases", "components"] {
            let entries: Vec<Node> = root[field].items().iter().map(|entry| self.member(entry, &file)).collect();
            if !entries.is_empty() {
                root.set(field, Node::list(root.at, entries));
            }
        }
        self.copy_named_files(
            &root.filter(|key, _| {
                !matches!(key, "resources" | "bases" | "components" | "transformers" | "generators" | "validators")
            }),
            &file,
        );
        self.rewire(&mut root, &file);
        self.graph.layers.insert(directory.to_owned(), root);
    }

    /// Follows one entry of `resources`, and gives it as it must stand in the copy.
    fn member(&mut self, entry: &Node, file: &Path) -> Node {
        let (Some(real), Some(directory)) = (entry.as_str().and_then(|entry| self.resolve(entry, file)), file.parent())
        else {
            return entry.clone();
        };
        if !real.is_dir() {
            let copied = self.copy_if_file(entry.text(), file);
            self.graph.resources.extend(copied);
            return entry.clone();
        }
        if !self.graph.layers.contains_key(&real) {
            self.layer(&real);
        }
        // Links and absolute paths would lead out of the copy.
        entry.derive(
            Path::new(".").join(pathdiff::diff_paths(&real, directory).unwrap_or_default()).to_string_lossy().as_ref(),
        )
    }

    /// Files are named in many fields, so every string that names one counts.
    pub fn copy_named_files(&mut self, document: &Node, file: &Path) {
        visit(document, &mut |_, node| match node.as_str() {
            Some(text) if text.contains('\n') || text.len() > 4096 => self.note_patch(text),
            Some(text) => {
                let after_key = text.split_once('=').map(|(_, path)| path);
                for path in [text]
                    .into_iter()
                    .chain(after_key)
                    .filter_map(|entry| self.copy_if_file(entry, file))
                    .collect::<Vec<_>>()
                {
                    self.graph.patches_ray_objects |= is_ray_patch(&String::from_utf8_lossy(&self.graph.files[&path]));
                }
                self.note_patch(text);
            }
            None => {}
        });
    }

    fn note_patch(&mut self, text: &str) {
        self.graph.patches_ray_objects |= is_ray_patch(text);
        self.texts.push(text.to_owned());
    }

    fn copy_if_file(&mut self, entry: &str, file: &Path) -> Option<PathBuf> {
        let directory = file.parent()?;
        let path = files::normalize(&directory.join(entry));
        if Path::new(entry).is_absolute() || !path.is_file() || super::is_kustomization(&path) {
            return None;
        }
        if !path.starts_with(directory) {
            // kustomize refuses the file in its own words, without reading it.
            self.graph.files.entry(path.clone()).or_default();
        } else if !path.canonicalize().is_ok_and(|real| real.starts_with(directory)) {
            self.refuse(
                &KUSTOMIZE,
                file,
                format!("{} is a link that leads out of the kustomization's directory", code(entry)),
            );
            return None;
        } else if self.graph.files.get(&path).is_none_or(Vec::is_empty) {
            let bytes = self.read(&path, file)?;
            self.graph.files.insert(path.clone(), bytes);
        }
        Some(path)
    }

    /// kustomize has no wildcard for map keys, so each group's image needs a path of its own.
    fn let_images_reach_templates(&mut self) {
        const FILE: &str = ".rayform-images.yaml";
        let directories: Vec<PathBuf> = self
            .graph
            .layers
            .iter()
            .filter(|(_, layer)| layer.has("images") || layer.has("imageTags"))
            .map(|(directory, _)| directory.clone())
            .collect();
        if directories.is_empty() {
            return;
        }
        let contents = self.graph.files.values().map(|bytes| Source::new("", Provenance::Host, bytes).text);
        let names: BTreeSet<String> =
            contents.chain(self.texts.drain(..)).flat_map(|text| component::group_names(&text)).collect();
        let config = to_yaml(&Node::map(yaml::Origin::BUILT_IN, [("images", component::image_paths(&names))]));
        for directory in directories {
            self.graph.files.insert(directory.join(FILE), config.clone().into_bytes());
            self.graph
                .layers
                .entry(directory)
                .or_default()
                .child_mut("configurations")
                .items_mut()
                .push(Node::built_in(FILE));
        }
    }
}

fn is_ray_patch(text: &str) -> bool {
    text.contains("apiVersion") && text.contains("ray.io/v1")
}
