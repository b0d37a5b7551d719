//! A kustomization and everything that it refers to, as the files of a private copy.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::aims::{self, Aim, IMAGE_TRANSFORMER};
use super::{component, fields};
use crate::files::{self, Disk};
use crate::finding::{Faults, Finding, Findings, Rule, code};
use crate::input::rules::{FOREIGN_CODE, KUSTOMIZE};
use crate::input::{self, Provenance, Source};
use crate::settings::Config;
use crate::yaml::{self, Node, to_yaml, visit};
use crate::{pipeline, template};

/// What a scan found. Paths are real and absolute.
#[derive(Default)]
pub struct Graph {
    /// The directory that was scanned.
    pub root: PathBuf,
    /// Each kustomization as it stands in the copy, by directory.
    pub layers: BTreeMap<PathBuf, Node>,
    /// Every other file of the copy.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// The checked plugin configs, by the file of the copy that is to hold them.
    pub(super) plugins: BTreeMap<PathBuf, Vec<Node>>,
    /// The files that hold resources.
    pub(super) resources: BTreeSet<PathBuf>,
    /// The configs with which the kustomizations wire rayform, and their files.
    pub(super) configs: Vec<(Config, String)>,
    pub(super) aims: Vec<Aim>,
    /// Why the kustomization cannot be built.
    pub(super) findings: Findings,
}

impl Graph {
    /// Reads a kustomization and all below it.
    pub fn scan(root: &Path, disk: &Disk) -> Graph {
        let graph = Graph { root: root.to_owned(), ..Graph::default() };
        let mut scanner = Scanner { disk, graph, texts: Vec::new() };
        scanner.layer(root);
        scanner.let_images_reach_templates();
        scanner.graph
    }

    /// Whether any file names KubeRay's or rayform's API group.
    pub fn mentions_ray(&self) -> bool {
        !self.configs.is_empty()
            || self.aims.iter().any(Aim::names_ray_kind)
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
    /// The text of inline patches and the like, in which group names may stand.
    pub texts: Vec<String>,
}

impl Scanner<'_> {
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
            Ok(parsed) if parsed.problems.is_empty() => return Some((file, fields::respelled(&parsed.root))),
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
            self.refuse_remote(entry, file);
            return None;
        }
        let real = self.disk.real_path(&path);
        real.map_err(|error| {
            self.refuse(&KUSTOMIZE, file, format!("cannot use {}: {}", code(entry), error.root_cause()))
        })
        .ok()
    }

    fn refuse_remote(&mut self, url: &str, file: &Path) {
        // A URL may carry a login or a token.
        let shown = url.rsplit('@').next().unwrap_or_default().split('?').next().unwrap_or_default();
        self.refuse(&FOREIGN_CODE, file, format!("{} is remote", code(shown)));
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
        let marker = self.take_in(
            &root.filter(|key, _| {
                !matches!(key, "resources" | "bases" | "components" | "transformers" | "generators" | "validators")
            }),
            &file,
        );
        self.rewire(&mut root, marker, &file);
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

    /// Copies the files that a kustomization or builtin config names, and gives a transformer that
    /// notes its aims on the objects that it goes by.
    pub fn take_in(&mut self, document: &Node, file: &Path) -> Option<Node> {
        let (first, name) = (self.graph.aims.len(), files::relative_name(file));
        self.graph.aims.extend(Aim::all_in(document, &name));
        visit(document, &mut |path, node| {
            let Some(text) = node.as_str() else { return };
            let section = path.keys().next().unwrap_or_default();
            self.note_aims(text, section, &name);
            self.texts.push(text.to_owned());
            // Files are named in many fields, so every string that names one counts.
            let entries = [text].into_iter().chain(text.split_once('=').map(|(_, after_key)| after_key));
            for entry in entries.filter(|_| !text.contains('\n') && text.len() <= 4096) {
                if is_url(entry) && fields::names_a_file(path) {
                    self.refuse_remote(entry, file);
                } else if let Some(copied) = self.copy_if_file(entry, file) {
                    let contents = String::from_utf8_lossy(&self.graph.files[&copied]).into_owned();
                    self.note_aims(&contents, section, &name);
                }
            }
        });
        (self.graph.aims.len() > first).then(|| aims::marker(first..self.graph.aims.len()))
    }

    /// Notes the aims that stand in a text of their own, inline or in a file.
    fn note_aims(&mut self, text: &str, section: &str, file: &str) {
        if section == "replacements" {
            let root = yaml::parse(text, 0).map(|parsed| fields::respelled(&parsed.root)).unwrap_or_default();
            self.graph.aims.extend(Aim::all_in(&root, file));
        } else if section.starts_with("pat") && text.contains(template::API_VERSION) && text.contains(template::PROFILE)
        {
            // A profile outlasts the expansion, so kustomize would not refuse a late patch of it.
            self.graph.aims.push(Aim::at_kind(template::PROFILE, file));
        }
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
        if !self.graph.aims.iter().any(|aim| aim.is_image) {
            return;
        }
        let contents = self.graph.files.values().map(|bytes| Source::new("", Provenance::Host, bytes).text);
        let names: BTreeSet<String> =
            contents.chain(self.texts.drain(..)).flat_map(|text| component::group_names(&text)).collect();
        let paths = component::image_paths(&names);
        let config = to_yaml(&Node::map(yaml::Origin::BUILT_IN, [("images", paths.clone())]));
        let Graph { layers, files, plugins, .. } = &mut self.graph;
        for (directory, layer) in layers.iter_mut().filter(|(_, layer)| layer.has("images") || layer.has("imageTags")) {
            files.insert(directory.join(FILE), config.clone().into_bytes());
            layer.child_mut("configurations").items_mut().push(Node::built_in(FILE));
        }
        for plugin in plugins.values_mut().flatten().filter(|plugin| plugin["kind"].text() == IMAGE_TRANSFORMER) {
            // A path that stands twice would get a `tagSuffix` twice.
            let own = plugin["fieldSpecs"].clone();
            let missing = paths.items().iter().filter(|path| !own.items().iter().any(|spec| covers(spec, path)));
            plugin.child_mut("fieldSpecs").items_mut().extend(missing.cloned());
        }
    }
}

fn covers(field_spec: &Node, other: &Node) -> bool {
    field_spec["path"] == other["path"] && field_spec["kind"].filled().is_none_or(|kind| *kind == other["kind"])
}

fn is_url(entry: &str) -> bool {
    entry.split_once("://").is_some_and(|(scheme, _)| matches!(scheme.to_lowercase().as_str(), "http" | "https"))
}
