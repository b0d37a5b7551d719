//! The plugins that a kustomization lists: builtin ones stay, rayform becomes this binary, others are refused.
//!
//! The copy holds each config under its own path and name, which `buildMetadata` prints, but only as
//! it was checked here.

use std::path::Path;

use super::fields;
use super::graph::{self, Layer, Scanner};
use super::steps::{Place, Step};
use crate::config;
use crate::config::settings::Config;
use crate::finding::{Finding, code};
use crate::hosts::files;
use crate::model::kubernetes::annotations::{self, FUNCTION};
use crate::pipeline;
use crate::pipeline::input::{Input, Item, Provenance, Source};
use crate::rules::input::{FOREIGN_CODE, KUSTOMIZE, SKIPPABLE};
use crate::template;
use crate::template::OWN_GROUP;
use crate::yaml::{self, Node, Origin, embedded_yaml, to_yaml};

/// Directories of plugin configs may list each other this deep.
const DEEPEST: usize = 8;
/// On a config in the copy, its index among the graph's wirings.
pub const INDEX: &str = "rayform.dev/wiring";
/// The name of the builtin patch that fails a build in which kustomize has skipped rayform.
const GUARD: &str = "rayform-has-run";

/// One listing of rayform.
pub struct Wiring {
    pub config: Config,
    /// Where it is an exec function that no guard follows.
    pub skippable: Option<Place>,
}

impl Wiring {
    pub fn warning(&self) -> Option<Finding> {
        let message = "without `--enable-exec`, kustomize skips this function and prints the templates unexpanded";
        Some(
            self.skippable
                .as_ref()?
                .finding(&SKIPPABLE, message.to_owned()),
        )
    }
}

/// The config with which a wrapped kustomization runs rayform.
pub fn wrapper() -> Node {
    let metadata = Node::map(Origin::BUILT_IN, [("name", Node::built_in("wrapper"))]);
    let fields = [
        ("apiVersion", Node::built_in(template::API_VERSION)),
        ("kind", Node::built_in(config::KIND)),
        ("metadata", metadata),
    ];
    Node::map(Origin::BUILT_IN, fields)
}

/// A config with nothing but its identity, so that kustomize looks for its plugin in the private directory.
fn stub(config: &Node, index: usize) -> Node {
    let mut stub = config.filter(|key, _| matches!(key, "apiVersion" | "kind"));
    stub.set(
        "metadata",
        config["metadata"].filter(|key, _| matches!(key, "name" | "namespace")),
    );
    annotations::set(&mut stub, INDEX, Node::built_in(index.to_string()));
    stub
}

/// One list of plugins in a kustomization.
struct List<'a> {
    /// The kustomization's file.
    file: &'a Path,
    is_transformers: bool,
    /// The index of the first wiring that the list may add.
    first_wiring: usize,
}

impl List<'_> {
    fn directory(&self) -> &Path {
        self.file.parent().unwrap_or(self.file)
    }
}

impl Scanner<'_> {
    /// Checks a kustomization's plugins, and leaves their entries as they must stand in the copy.
    pub(super) fn check_plugins(&mut self, layer: &mut Node, file: &Path) {
        for field in ["generators", "transformers", "validators"] {
            if !layer[field].is_list() {
                continue;
            }
            let list = List {
                file,
                is_transformers: field == "transformers",
                first_wiring: self.graph.wirings.len(),
            };

            // kustomize runs inline entries before files.
            let (inline, named): (Vec<&Node>, Vec<&Node>) = layer[field]
                .items()
                .iter()
                .partition(|entry| is_inline(entry));
            let mut entries = Vec::new();
            for entry in inline {
                let source = Source::new(
                    files::relative_name(file),
                    Provenance::Built,
                    entry.text().as_bytes(),
                );
                entries.push(entry.derive(to_stream(&self.plugins_in(source, &list))));
            }
            for entry in named {
                entries.extend(self.plugin_entry(entry, file, &list, DEEPEST));
            }
            layer.set(field, Node::list(layer.at, entries));
        }
    }

    /// Follows an entry of the kustomization in `file` to a file or directory of configs.
    fn plugin_entry(
        &mut self,
        entry: &Node,
        file: &Path,
        list: &List<'_>,
        depth: usize,
    ) -> Option<Node> {
        let real = self.resolve(entry.text(), file)?;
        if real.is_dir() {
            self.plugin_directory(&real, list, depth)?;
            let rewritten = self.directory_entry(entry, &real, file);
            // kustomize would take such a name for a config, which nobody has checked.
            if is_inline(&rewritten) {
                self.refuse(
                    &KUSTOMIZE,
                    file,
                    format!(
                        "{} leads to a directory whose name reads as YAML",
                        code(entry.text())
                    ),
                );
                return None;
            }
            return Some(rewritten);
        }

        let path = files::normalize(&file.with_file_name(entry.text()));
        if !self.stays_inside(&path, entry.text(), file) {
            return None;
        }
        let source = Source::new(
            files::relative_name(&real),
            Provenance::File,
            self.read(&real, file)?,
        );
        let plugins = self.plugins_in(source, list);
        self.graph.plugins.insert(path.clone(), plugins);
        // Listed, so that `check` does not take the file for a loose manifest.
        self.graph.files.entry(real).or_default();
        Some(entry.derive(graph::relative_entry(&path, file)))
    }

    fn plugin_directory(&mut self, directory: &Path, list: &List<'_>, depth: usize) -> Option<()> {
        let (file, _, mut root) = self.kustomization(directory)?;
        // A patch could turn a checked config into any other.
        let does_more = root
            .fields()
            .any(|(key, _)| !matches!(key, "apiVersion" | "kind" | "metadata" | "resources"));
        if depth == 0 || does_more {
            self.graph.layers.entry(directory.to_owned()).or_default();
            self.refuse(
                &FOREIGN_CODE,
                &file,
                "a directory of plugin configs may only list `resources`".to_owned(),
            );
            return None;
        }

        let entries = root["resources"]
            .items()
            .iter()
            .filter_map(|entry| self.plugin_entry(entry, &file, list, depth - 1));
        let entries = Node::list(root.at, entries);
        root.set("resources", entries);
        self.graph
            .layers
            .entry(directory.to_owned())
            .or_insert(Layer {
                file,
                root,
                ..Layer::default()
            });
        Some(())
    }

    /// The configs of one text, as they may stand in the copy.
    fn plugins_in(&mut self, source: Source, list: &List<'_>) -> Vec<Node> {
        let input = Input::of_manifests(vec![source]);
        self.graph
            .findings
            .merge(pipeline::findings_of(&input.sources, input.faults.clone()));
        input
            .items
            .iter()
            .filter_map(|item| self.plugin(item, &input.sources, list))
            .collect()
    }

    fn plugin(&mut self, item: &Item, sources: &[Source], list: &List<'_>) -> Option<Node> {
        let root = item.root(sources);
        let source = &sources[item.at.source()];
        let declaration = FUNCTION
            .into_iter()
            .find_map(|key| root["metadata"]["annotations"].get(key));
        let function = declaration
            .and_then(|declaration| embedded_yaml(declaration).ok())
            .unwrap_or_default();
        let program = function["container"]["image"]
            .or(&function["exec"]["path"])
            .text();

        let names_rayform = program
            .rsplit('/')
            .next()
            .is_some_and(|name| name.starts_with("rayform"));
        if item.resource.group() == OWN_GROUP
            || (item.resource.kind == "ConfigMap" && names_rayform)
        {
            if declaration.is_some() && program.is_empty() {
                let message = "the function annotation needs `exec.path` or `container.image`; kustomize would run nothing";
                self.graph.findings.shown.push(Finding::about_file(
                    &KUSTOMIZE,
                    &source.name,
                    message.to_owned(),
                ));
                return None;
            }
            let config = match pipeline::read_config(sources, item) {
                Ok(config) => config,
                Err(findings) => {
                    self.graph.findings.merge(findings);
                    return None;
                }
            };

            let is_exec = function.has("exec") && !function["container"].has("image");
            let skippable = if is_exec {
                declaration.map(|node| Place::of(node, source))
            } else {
                None
            };
            self.graph.wirings.push(Wiring { config, skippable });
            if list.is_transformers {
                self.graph.steps.push(Step::Expand {
                    layer: list.directory().to_owned(),
                });
            }
            return Some(stub(&root, self.graph.wirings.len() - 1));
        }

        if item.resource.api_version == "builtin" && declaration.is_none() {
            let root = fields::respelled(&root);
            self.copy_named_files(&root, list.file);
            if is_guard(&root) {
                self.graph.wirings[list.first_wiring..]
                    .iter_mut()
                    .for_each(|wiring| wiring.skippable = None);
            } else if list.is_transformers {
                self.step_reader(source, list.directory()).builtin(&root);
            }
            return Some(root);
        }

        let message = match program {
            "" => format!("{} is a plugin of another program", item.resource),
            _ => format!("{} would run {}", item.resource, code(program)),
        };
        self.graph
            .findings
            .shown
            .push(Finding::about_file(&FOREIGN_CODE, &source.name, message));
        None
    }
}

/// Whether an entry is the configs themselves, and not a path.
pub fn is_inline(entry: &Node) -> bool {
    entry.text().contains('\n')
        || yaml::parse(entry.text(), 0).is_ok_and(|parsed| parsed.root.is_map())
}

fn is_guard(config: &Node) -> bool {
    config["metadata"]["name"].text() == GUARD
        && config["kind"].text() == "PatchTransformer"
        && config["target"]["kind"].text() == template::TEMPLATE
}

pub fn to_stream(documents: &[Node]) -> String {
    documents
        .iter()
        .map(|document| format!("---\n{}", to_yaml(document)))
        .collect()
}
