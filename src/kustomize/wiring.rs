//! The plugins that a kustomization lists: builtin ones stay, rayform's config is taken, others are refused.

use std::path::Path;

use super::fields;
use super::graph::Scanner;
use crate::files;
use crate::finding::{Finding, code};
use crate::input::rules::FOREIGN_CODE;
use crate::input::{Input, OWN_GROUP, Provenance, Source};
use crate::kubernetes::annotations::FUNCTION;
use crate::yaml::embedded_yaml;
use crate::yaml::{Node, Origin};
use crate::{config, pipeline, template};

/// Directories of plugin configs may list each other this deep.
const DEEPEST: usize = 8;

/// The config with which a layer runs rayform from the private plugin directory.
pub fn stub(name: &str) -> Node {
    let metadata = Node::map(Origin::BUILT_IN, [("name", Node::built_in(name))]);
    Node::map(
        Origin::BUILT_IN,
        [
            ("apiVersion", Node::built_in(template::API_VERSION)),
            ("kind", Node::built_in(config::KIND)),
            ("metadata", metadata),
        ],
    )
}

impl Scanner<'_> {
    /// Replaces each list of plugins by one file that holds only what was checked here.
    pub(super) fn rewire(&mut self, layer: &mut Node, mut marker: Option<Node>, file: &Path) {
        for field in ["generators", "transformers", "validators"] {
            let mut kept = Vec::from_iter(marker.take_if(|_| field == "transformers"));
            // kustomize runs inline entries before files.
            let (inline, named): (Vec<&Node>, Vec<&Node>) =
                layer[field].items().iter().partition(|entry| entry.text().contains(['\n', '{']));
            let mut sources: Vec<Source> = inline
                .iter()
                .map(|entry| Source::new(files::relative_name(file), Provenance::Built, entry.text().as_bytes()))
                .collect();
            named.iter().for_each(|entry| self.plugin_files(entry.text(), file, DEEPEST, &mut sources));
            self.sort_plugins(Input::of_manifests(sources), field, file, &mut kept);

            let name = format!(".rayform-{field}.yaml");
            layer.set(
                field,
                Node::list(layer.at, (!kept.is_empty()).then(|| Node::built_in(name.as_str()))).unless_empty(),
            );
            self.graph.plugins.insert(file.with_file_name(name), kept);
        }
    }

    fn plugin_files(&mut self, entry: &str, file: &Path, depth: usize, sources: &mut Vec<Source>) {
        let Some(real) = self.resolve(entry, file) else { return };
        if !real.is_dir() {
            sources.extend(
                self.read(&real, file).map(|bytes| Source::new(files::relative_name(&real), Provenance::File, &bytes)),
            );
            // Listed, so that `check` does not take the file for a loose manifest.
            self.graph.files.entry(real).or_default();
            return;
        }
        let Some((inner_file, inner)) = self.kustomization(&real) else { return };
        self.graph.layers.entry(real).or_default();
        // A patch could turn a checked config into any other.
        if depth == 0 || inner.fields().any(|(key, _)| !matches!(key, "apiVersion" | "kind" | "metadata" | "resources"))
        {
            return self.refuse(
                &FOREIGN_CODE,
                &inner_file,
                "a directory of plugin configs may only list `resources`".to_owned(),
            );
        }
        inner["resources"]
            .items()
            .iter()
            .for_each(|entry| self.plugin_files(entry.text(), &inner_file, depth - 1, sources));
    }

    fn sort_plugins(&mut self, input: Input, field: &str, file: &Path, kept: &mut Vec<Node>) {
        self.graph.findings.merge(pipeline::findings_of(&input.sources, input.faults.clone()));
        for item in &input.items {
            let (root, source) = (item.root(&input.sources), &input.sources[item.at.source()]);
            let declaration = FUNCTION.into_iter().find_map(|key| root["metadata"]["annotations"].get(key));
            let function = declaration.and_then(|declaration| embedded_yaml(declaration).ok()).unwrap_or_default();
            let program = function["container"]["image"].or(&function["exec"]["path"]).text();
            let names_rayform = program.rsplit('/').next().is_some_and(|name| name.starts_with("rayform"));
            if item.resource.group() == OWN_GROUP || (item.resource.kind == "ConfigMap" && names_rayform) {
                match pipeline::read_config(&input.sources, item) {
                    Ok(config) => self.graph.configs.push((config, source.name.clone())),
                    Err(findings) => self.graph.findings.merge(findings),
                }
                kept.extend((field == "transformers").then(|| stub(&format!("wired-{}", kept.len()))));
            } else if item.resource.api_version == "builtin" && declaration.is_none() {
                let root = fields::respelled(&root);
                kept.extend(self.take_in(&root, file).filter(|_| field == "transformers"));
                kept.push(root);
            } else {
                let message = match program {
                    "" => format!("{} is a plugin of another program", item.resource),
                    _ => format!("{} would run {}", item.resource, code(program)),
                };
                self.graph.findings.shown.push(Finding::about_file(&FOREIGN_CODE, &source.name, message));
            }
        }
    }
}
