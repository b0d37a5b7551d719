//! The steps that each object of a kustomization goes through.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::documents;
use super::graph::{Graph, Layer};
use super::steps::{Edit, FieldSpec, Identity, Step};
use crate::finding::Resource;
use crate::hosts::files;
use crate::model::kuberay::Kind;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::yaml::{Node, to_json, visit};

/// Bases that include the same bases multiply. Past this many visits, the rest is not traced.
pub const MAX_VISITS: usize = 20_000;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Trace {
    /// The graph's steps, with the fields that `configurations` add to `images` entries.
    pub steps: Vec<Step>,
    pub routes: Vec<Route>,
    /// Whether any layer tells kustomize about references in Ray objects, as the Component does.
    pub knows_references: bool,
}

/// One object's way from its file to the root. An object in a base of two overlays has two.
#[derive(Clone, Serialize, Deserialize)]
pub struct Route {
    /// The object as it was written.
    pub resource: Resource,
    pub file: PathBuf,
    /// The `spec` of a template or profile as it was written, in JSON, if a null may matter to it.
    pub written_spec: Option<String>,
    /// Indices into [`Trace::steps`].
    pub steps: Vec<usize>,
}

impl Route {
    /// The object before its first step, without labels or annotations.
    pub fn written_identity(&self) -> Identity {
        Identity::new(&self.resource, &Node::NULL)
    }
}

impl Trace {
    pub fn of(graph: &Graph) -> Trace {
        let mut tracer = Tracer {
            graph,
            steps: graph.steps.clone(),
            routes_by_file: routes_by_file(graph),
            open_layers: Vec::new(),
            visits: 0,
        };
        let mut gathered = Accumulator::default();
        tracer.visit_layer(&graph.root, &mut gathered);

        Trace {
            steps: tracer.steps,
            routes: gathered.routes,
            // Auto-wiring brings the Component's configuration with it.
            knows_references: gathered.knows_references || !graph.is_wired(),
        }
    }

    /// A name, and those that it may have had before the build's prefixes and suffixes.
    pub fn earlier_names<'a>(&self, kind: &str, name: &'a str) -> BTreeSet<&'a str> {
        let mut names = BTreeSet::new();
        let mut pending = vec![name];

        while let Some(name) = pending.pop() {
            let is_new = names.insert(name);
            if !is_new || self.has_written_object(kind, name) {
                continue;
            }

            for step in &self.steps {
                if let Step::Rename { prefix, suffix } = step
                    && let Some(rest) = name.strip_prefix(prefix.as_str())
                    && let Some(earlier) = rest.strip_suffix(suffix.as_str())
                {
                    pending.push(earlier);
                }
            }
        }
        names
    }

    fn has_written_object(&self, kind: &str, name: &str) -> bool {
        self.routes
            .iter()
            .any(|route| route.resource.kind == kind && route.resource.name == name)
    }
}

/// The objects of each resource file, with no steps yet.
fn routes_by_file(graph: &Graph) -> HashMap<&Path, Vec<Route>> {
    let paths: Vec<&Path> = graph.resource_files.iter().map(PathBuf::as_path).collect();
    let sources = paths.iter().map(|&path| {
        Source::new(
            files::relative_name(path),
            Provenance::Host,
            &graph.files[path],
        )
    });
    let input = Input::of_manifests(sources.collect());

    let any_patch_deletes = graph
        .steps
        .iter()
        .filter_map(Step::as_patch)
        .flat_map(|patch| &patch.edits)
        .any(|edit| matches!(edit, Edit::Delete(_)));

    let mut routes: HashMap<&Path, Vec<Route>> = HashMap::new();
    for item in &input.items {
        let mut written_spec = None;
        if item.is_for_rayform() {
            let root = item.root(&input.sources);
            if any_patch_deletes || contains_null(&root["spec"]) {
                written_spec = Some(to_json(&root["spec"]));
            }
        }

        let file = paths[item.at.source()];
        routes.entry(file).or_default().push(Route {
            resource: item.resource.clone(),
            file: file.to_owned(),
            written_spec,
            steps: Vec::new(),
        });
    }
    routes
}

fn contains_null(root: &Node) -> bool {
    let mut found = false;
    visit(root, &mut |_, node| found |= node.is_null());
    found
}

/// What a kustomization has gathered so far. A Component adds to that of the one that lists it.
#[derive(Default)]
struct Accumulator {
    routes: Vec<Route>,
    image_fields: BTreeSet<FieldSpec>,
    knows_references: bool,
}

impl Accumulator {
    fn add_base(&mut self, mut base: Accumulator) {
        self.routes.append(&mut base.routes);
        self.image_fields.append(&mut base.image_fields);
        self.knows_references |= base.knows_references;
    }
}

struct Tracer<'a> {
    graph: &'a Graph,
    steps: Vec<Step>,
    routes_by_file: HashMap<&'a Path, Vec<Route>>,
    /// The layers that are being visited, to stop at a cycle.
    open_layers: Vec<&'a Path>,
    visits: usize,
}

impl<'a> Tracer<'a> {
    /// Mirrors `KustTarget.accumulateTarget`.
    fn visit_layer(&mut self, directory: &'a Path, gathered: &mut Accumulator) {
        let Some(layer) = self.graph.layers.get(directory) else {
            return;
        };

        self.visits += 1;
        if self.open_layers.contains(&directory) || self.visits > MAX_VISITS {
            // What is not traced may have the Component, so its absence cannot be proved.
            gathered.knows_references = true;
            return;
        }

        self.open_layers.push(directory);
        for resource in &layer.resources {
            self.add_resource(resource, gathered);
        }
        self.add_configurations(directory, layer, gathered);
        for component in &layer.components {
            self.visit_layer(component, gathered);
        }
        self.add_steps(layer, gathered);
        self.open_layers.pop();
    }

    /// A resource is a file of objects, or a base.
    fn add_resource(&mut self, path: &'a Path, gathered: &mut Accumulator) {
        if let Some(routes) = self.routes_by_file.get(path) {
            gathered.routes.extend_from_slice(routes);
            return;
        }

        let mut base = Accumulator::default();
        self.visit_layer(path, &mut base);
        gathered.add_base(base);
    }

    fn add_configurations(&self, directory: &Path, layer: &Layer, gathered: &mut Accumulator) {
        // kustomize also derives references from `crds`.
        gathered.knows_references |= layer.kustomization.has("crds");

        for entry in layer.kustomization["configurations"].items() {
            let path = files::normalize(&directory.join(entry.text()));
            let Some(bytes) = self.graph.files.get(&path) else {
                continue;
            };

            let configuration = documents::first_in(bytes);
            gathered
                .image_fields
                .extend(FieldSpec::all_in(&configuration["images"]));
            gathered.knows_references |= has_references_in_ray_objects(&configuration);
        }
    }

    fn add_steps(&mut self, layer: &Layer, gathered: &mut Accumulator) {
        for step in &mut self.steps[layer.steps.clone()] {
            if let Step::Image(entry) = step
                && entry.takes_configurations
            {
                entry.fields.extend(gathered.image_fields.iter().cloned());
            }
        }

        for route in &mut gathered.routes {
            route.steps.extend(layer.steps.clone());
        }
    }
}

fn has_references_in_ray_objects(configuration: &Node) -> bool {
    let entries = configuration["nameReference"].items();
    let mut specs = entries.iter().flat_map(|entry| entry["fieldSpecs"].items());

    specs.any(|spec| match spec["kind"].as_str() {
        Some(kind) => Kind::parse(kind).is_some(),
        // The spec is for every kind.
        None => true,
    })
}
