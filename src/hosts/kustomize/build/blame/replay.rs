//! Takes the objects of a build through their steps.
//!
//! The source of an origin is a resource file or, past the last of those, a step.

use std::collections::HashMap;
use std::path::Path;

use super::object::{Object, with_origins};
use super::schema::{self, Schema};
use super::{json_patch, merge_patch, replacement};
use crate::finding::Resource;
use crate::hosts::files;
use crate::hosts::kustomize::documents;
use crate::hosts::kustomize::graph::Graph;
use crate::hosts::kustomize::plugin::exchange::RunReport;
use crate::hosts::kustomize::steps::{Action, ImageEntry, Step};
use crate::hosts::kustomize::trace::Trace;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::template::TEMPLATE;
use crate::yaml::{self, Node, Origin};

pub struct Replay<'a> {
    trace: &'a Trace,
    reports: &'a [RunReport],
    /// The resource files, one for each source of `input`.
    paths: Vec<&'a Path>,
    input: Input,
    definitions: Node,
}

pub enum Writer<'a> {
    File(&'a Path),
    Step(&'a Step),
    Rayform,
}

impl<'a> Replay<'a> {
    pub fn new(graph: &'a Graph, trace: &'a Trace, reports: &'a [RunReport]) -> Replay<'a> {
        let paths: Vec<&Path> = graph
            .resource_files
            .iter()
            .map(|path| path.as_path())
            .collect();
        let sources = paths.iter().map(|&path| {
            Source::new(
                files::relative_name(path),
                Provenance::Stray,
                &graph.files[path],
            )
        });

        Replay {
            trace,
            reports,
            input: Input::of_manifests(sources.collect()),
            paths,
            definitions: schema::definitions_in(graph),
        }
    }

    pub fn sources(&self) -> &[Source] {
        &self.input.sources
    }

    pub fn writer_of(&self, at: Origin) -> Writer<'a> {
        if at.is_built_in() {
            return Writer::Rayform;
        }
        match self.paths.get(at.source()) {
            Some(path) => Writer::File(path),
            None => Writer::Step(&self.trace.steps[at.source() - self.paths.len()]),
        }
    }

    /// The objects as rayform gets them in a layer, or without one as they leave the build.
    pub fn objects_at(&self, layer: Option<&Path>) -> Vec<Object> {
        let mut items = HashMap::new();
        for item in &self.input.items {
            let path = self.paths[item.at.source()];
            items.entry((path, &item.resource)).or_insert(item);
        }

        let mut objects = Vec::new();
        for route in &self.trace.routes {
            if let Some(item) = items.get(&(route.file.as_path(), &route.resource)) {
                let object = Object::new(item.root(self.sources()));
                self.follow(object, &route.steps, layer, &mut objects);
            }
        }
        objects
    }

    /// Adds to `arrived` what becomes of an object on its way.
    fn follow(
        &self,
        mut object: Object,
        steps: &[usize],
        end: Option<&Path>,
        arrived: &mut Vec<Object>,
    ) {
        for (position, &index) in steps.iter().enumerate() {
            let Step::Expand { layer } = &self.trace.steps[index] else {
                self.apply_step(&mut object, index);
                continue;
            };

            if Some(layer.as_path()) == end {
                arrived.push(object);
                return;
            }
            if object.kind() == TEMPLATE
                && let Some(outputs) = self.outputs_of(&object, layer)
            {
                for output in outputs {
                    self.follow(output, &steps[position + 1..], end, arrived);
                }
                return;
            }
        }

        // A layer that lists rayform as a validator has no step for it, and sees the objects like this too.
        arrived.push(object);
    }

    fn outputs_of(&self, template: &Object, layer: &Path) -> Option<Vec<Object>> {
        let mut reports = self.reports.iter();
        let report = reports.find(|report| report.layer.as_deref() == Some(layer))?;

        let emitted = report.emitted.iter();
        let own = emitted.filter(|emitted| template.is_named_like(&emitted.template));
        let outputs = own.map(|emitted| {
            let tree = documents::first_in(emitted.json.as_bytes());
            template.output(with_origins(&tree, &|_| Origin::BUILT_IN))
        });
        Some(outputs.collect())
    }

    fn apply_step(&self, object: &mut Object, index: usize) {
        let source = self.paths.len() + index;
        match &self.trace.steps[index] {
            Step::Patch(patch) if patch.selects(object.identity()) => {
                self.apply_action(object, &patch.change.action, source);
            }
            Step::Write(change) => self.apply_action(object, &change.action, source),
            Step::Image(entry) => rewrite_images(object, entry, Origin::new(source, 0)),
            _ => return,
        }
        object.update_identity();
    }

    fn apply_action(&self, object: &mut Object, action: &Action, source: usize) {
        let of_step = |node: &Node| with_origins(node, &|at| Origin::new(source, at.offset()));
        let resource = Resource::of(&object.tree);
        let tree = &mut object.tree;

        match action {
            Action::Nothing => {}
            Action::MergePatch {
                document,
                may_rename,
            } => {
                let schema = Schema::of(&resource, &self.definitions);
                merge_patch::apply(tree, &of_step(document), *may_rename, schema);
            }
            Action::JsonPatch(operations) => json_patch::apply(tree, &of_step(operations)),
            Action::Replacement(target) => replacement::apply(tree, &of_step(target)),
            Action::Namespace(namespace) => {
                tree.child_mut("metadata")
                    .set("namespace", of_step(namespace));
            }
            Action::Affixes { prefix, suffix } => {
                rename(object, &of_step(prefix), |name, prefix| {
                    format!("{prefix}{name}")
                });
                rename(object, &of_step(suffix), |name, suffix| {
                    format!("{name}{suffix}")
                });
            }
            Action::Pairs { pairs, maps } => {
                for keys in maps.iter().filter_map(|map| map.keys_in(&resource.kind)) {
                    add_pairs(tree, &keys, &of_step(pairs));
                }
            }
        }
    }
}

fn rename(object: &mut Object, affix: &Node, join: impl Fn(&str, &str) -> String) {
    if affix.text().is_empty() {
        return;
    }

    let name = join(object.tree["metadata"]["name"].text(), affix.text());
    let field = ["metadata", "name"].map(|key| yaml::Step::Key(key.into()));
    object.revise(&yaml::Path(field.into()), affix.derive(name));
}

fn rewrite_images(object: &mut Object, entry: &ImageEntry, at: Origin) {
    let tree = object.tree.clone();
    yaml::visit(&tree, &mut |path, node| {
        let Some(image) = node.as_str() else {
            return;
        };

        let rewritten = entry.rewrite(image);
        let keys = || Vec::from_iter(path.keys().map(str::to_owned));
        if rewritten != image && entry.reaches(tree["kind"].text(), &keys()) {
            object.revise(path, Node::new(at, rewritten));
        }
    });
}

/// A field spec passes through lists. A map that it makes keeps the origin of the one around it.
fn add_pairs(node: &mut Node, keys: &[&str], pairs: &Node) {
    if node.is_list() {
        for item in node.items_mut() {
            add_pairs(item, keys, pairs);
        }
    } else if let Some((key, rest)) = keys.split_first() {
        add_pairs(node.child_mut(key), rest, pairs);
    } else {
        for (key, value) in pairs.fields() {
            node.set(key, value.clone());
        }
    }
}
