//! The steps that each object of a kustomization goes through. Mirrors `KustTarget.accumulateTarget`.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::graph::{Graph, Layer};
use super::selector::Identity;
use super::steps::{self, Edit, FieldSpec, Step};
use crate::finding::Resource;
use crate::hosts::files;
use crate::model::kuberay::Kind;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::yaml::{Node, Text, to_json, visit};

/// Bases that include the same bases multiply. Past this many visits, the rest is not traced.
const MOST_VISITS: usize = 20_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Trace {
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
    /// The `spec` of a template or profile as it was written, if a null may matter to it.
    pub spec: Option<String>,
    /// Indices into [`Trace::steps`].
    pub steps: Vec<usize>,
}

impl Trace {
    pub fn of(graph: &Graph) -> Trace {
        let mut tracer = Tracer {
            graph,
            steps: graph.steps.clone(),
            written: written_objects(graph),
            open: Vec::new(),
            visits: 0,
        };
        let mut all = Accumulator::default();
        tracer.layer(&graph.root, &mut all);
        Trace {
            steps: tracer.steps,
            routes: all.routes,
            knows_references: all.knows_references || !graph.is_wired(),
        }
    }

    /// The object after the first `count` steps of its route.
    pub fn identity(&self, route: &Route, count: usize) -> Identity {
        let mut identity = Identity::new(&route.resource, &Node::NULL);
        for step in &route.steps[..count] {
            self.steps[*step].apply(&mut identity);
        }
        identity
    }

    /// The file of an object that had this identity at some moment, or else this first name.
    pub fn file_of(&self, resource: &Resource, first_name: Option<&Text>) -> Option<&Path> {
        let of_kind = || {
            self.routes
                .iter()
                .filter(|route| route.resource.kind == resource.kind)
        };
        let has_been = |route: &&Route| {
            let mut identity = self.identity(route, 0);
            identity.is(resource)
                || route.steps.iter().any(|step| {
                    self.steps[*step].apply(&mut identity);
                    identity.is(resource)
                })
        };
        let route = of_kind()
            .find(has_been)
            .or_else(|| of_kind().find(|route| Some(&route.resource.name) == first_name));
        route.map(|route| route.file.as_path())
    }

    /// A name, and those that it may have had before the build's prefixes and suffixes.
    pub fn earlier_names<'a>(&self, kind: &str, name: &'a str) -> BTreeSet<&'a str> {
        let mut names = BTreeSet::new();
        let mut pending = vec![name];

        while let Some(name) = pending.pop() {
            let is_written = || {
                self.routes
                    .iter()
                    .any(|route| route.resource.kind == kind && route.resource.name == name)
            };
            if !names.insert(name) || is_written() {
                continue;
            }
            pending.extend(self.steps.iter().filter_map(|step| {
                match step {
                    Step::Rename { prefix, suffix } => name
                        .strip_prefix(prefix.as_str())?
                        .strip_suffix(suffix.as_str()),
                    _ => None,
                }
            }));
        }
        names
    }
}

/// The objects of each resource file, with no steps yet.
fn written_objects(graph: &Graph) -> HashMap<&Path, Vec<Route>> {
    let paths: Vec<&Path> = graph.resources.iter().map(PathBuf::as_path).collect();
    let source = |path: &&Path| {
        Source::new(
            files::relative_name(path),
            Provenance::Host,
            &graph.files[*path],
        )
    };
    let input = Input::of_manifests(paths.iter().map(source).collect());
    let any_patch_deletes = graph.steps.iter().any(|step| match step {
        Step::Patch(patch) => patch
            .edits
            .iter()
            .any(|edit| matches!(edit, Edit::Delete(_))),
        _ => false,
    });

    let mut written: HashMap<&Path, Vec<Route>> = HashMap::new();
    for item in &input.items {
        let mut spec = None;
        if item.is_for_rayform() {
            let root = item.root(&input.sources);
            let mut has_null = false;
            visit(&root["spec"], &mut |_, node| has_null |= node.is_null());
            spec = (has_null || any_patch_deletes).then(|| to_json(&root["spec"]));
        }

        let file = paths[item.at.source()];
        let route = Route {
            resource: item.resource.clone(),
            file: file.to_owned(),
            spec,
            steps: Vec::new(),
        };
        written.entry(file).or_default().push(route);
    }
    written
}

/// What a kustomization has gathered so far. A Component adds to that of the one that lists it.
#[derive(Default)]
struct Accumulator {
    routes: Vec<Route>,
    image_fields: BTreeSet<FieldSpec>,
    knows_references: bool,
}

struct Tracer<'a> {
    graph: &'a Graph,
    steps: Vec<Step>,
    written: HashMap<&'a Path, Vec<Route>>,
    /// The layers that are being visited, to stop at a cycle.
    open: Vec<&'a Path>,
    visits: usize,
}

impl<'a> Tracer<'a> {
    fn layer(&mut self, directory: &'a Path, gathered: &mut Accumulator) {
        let Some(layer) = self.graph.layers.get(directory) else {
            return;
        };
        self.visits += 1;
        if self.open.contains(&directory) || self.visits > MOST_VISITS {
            gathered.knows_references = true;
            return;
        }
        self.open.push(directory);

        for resource in &layer.resources {
            if let Some(routes) = self.written.get(resource.as_path()) {
                gathered.routes.extend(routes.iter().cloned());
                continue;
            }
            let mut base = Accumulator::default();
            self.layer(resource, &mut base);
            gathered.routes.append(&mut base.routes);
            gathered.image_fields.append(&mut base.image_fields);
            gathered.knows_references |= base.knows_references;
        }
        self.configure(directory, layer, gathered);
        for component in &layer.components {
            self.layer(component, gathered);
        }
        self.transform(layer, gathered);

        self.open.pop();
    }

    fn configure(&self, directory: &Path, layer: &Layer, gathered: &mut Accumulator) {
        // kustomize also derives references from `crds`.
        gathered.knows_references |= layer.root.has("crds");

        for entry in layer.root["configurations"].items() {
            let Some(bytes) = self
                .graph
                .files
                .get(&files::normalize(&directory.join(entry.text())))
            else {
                continue;
            };
            let configuration = steps::first_document(bytes);
            gathered
                .image_fields
                .extend(FieldSpec::all_in(&configuration["images"]));

            let mut referrers = configuration["nameReference"]
                .items()
                .iter()
                .flat_map(|to| to["fieldSpecs"].items());
            gathered.knows_references |=
                referrers.any(|spec| spec["kind"].as_str().is_none_or(is_ray_kind));
        }
    }

    fn transform(&mut self, layer: &Layer, gathered: &mut Accumulator) {
        for step in &mut self.steps[layer.steps.clone()] {
            if let Step::Image(entry) = step
                && entry.is_configured
            {
                entry.fields.extend(gathered.image_fields.iter().cloned());
            }
        }
        for route in &mut gathered.routes {
            route.steps.extend(layer.steps.clone());
        }
    }
}

fn is_ray_kind(kind: &str) -> bool {
    Kind::parse(kind).is_some()
}
