//! A template at the moment of its expansion, with the steps before and after it.

use std::path::Path as FilePath;

use crate::finding::Resource;
use crate::hosts::kustomize::selector::Identity;
use crate::hosts::kustomize::steps::Step;
use crate::hosts::kustomize::trace::{Route, Trace};
use crate::template;
use crate::yaml::{Node, Origin, Path, visit};

pub struct Subject<'a> {
    pub template: &'a Node,
    pub outputs: &'a [Node],
    /// The profiles that it extends.
    pub profiles: Vec<&'a Node>,
    pub passages: Vec<Passage<'a>>,
    pub profile_passages: Vec<Passage<'a>>,
}

/// A field of a template or profile.
pub struct Field<'a> {
    pub document: &'a Node,
    pub path: Path,
}

impl<'a> Subject<'a> {
    /// The field that a value in an output comes from.
    pub fn field_at(&self, at: Origin) -> Option<Field<'a>> {
        let mut found = None;
        for &document in std::iter::once(&self.template).chain(&self.profiles) {
            visit(document, &mut |path, node| {
                if node.at == at {
                    found = Some(Field {
                        document,
                        path: path.clone(),
                    });
                }
            });
        }
        found
    }
}

/// The route of a template or profile, cut where this run of rayform reads it.
pub struct Passage<'a> {
    trace: &'a Trace,
    pub route: &'a Route,
    /// The object as this run gets it.
    pub document: &'a Node,
    /// How many steps come before this run.
    cut: usize,
}

impl<'a> Passage<'a> {
    /// `None` if the route does not lead to a run in this layer.
    pub fn new(
        trace: &'a Trace,
        route: &'a Route,
        document: &'a Node,
        layer: &FilePath,
    ) -> Option<Passage<'a>> {
        for (cut, step) in route.steps.iter().enumerate() {
            let Step::Expand { layer: listed_in } = &trace.steps[*step] else {
                continue;
            };
            if listed_in == layer {
                return Some(Passage {
                    trace,
                    route,
                    document,
                    cut,
                });
            }
            // A profile outlasts an earlier run, and a template does not.
            if route.resource.kind == template::TEMPLATE {
                break;
            }
        }
        None
    }

    pub fn arrives_as(&self, resource: &Resource) -> bool {
        self.trace.identity(self.route, self.cut).is(resource)
    }

    pub fn arrives_like(&self, other: &Passage<'_>) -> bool {
        self.route.file == other.route.file
            && self.route.steps[..self.cut] == other.route.steps[..other.cut]
    }

    /// The steps before this run.
    pub fn before(&self) -> impl Iterator<Item = &'a Step> + Clone + use<'a> {
        let trace = self.trace;
        self.route.steps[..self.cut]
            .iter()
            .map(|step| &trace.steps[*step])
    }

    /// The steps after this run.
    pub fn after(&self) -> impl Iterator<Item = &'a Step> + Clone + use<'a> {
        let trace = self.trace;
        self.route.steps[self.cut + 1..]
            .iter()
            .map(|step| &trace.steps[*step])
    }

    /// The object before its first step. Its labels are those that it arrives with.
    pub fn at_start(&self) -> Identity {
        Identity::new(&self.route.resource, &self.document["metadata"])
    }

    /// The object as this run gets it.
    pub fn at_arrival(&self) -> Identity {
        let mut identity = self.at_start();
        self.before().for_each(|step| step.apply(&mut identity));

        // A patch may have renamed or moved it.
        let resource = Resource::of(self.document);
        if !identity.is(&resource) {
            let actual = Identity::new(&resource, &Node::NULL);
            identity.names.extend(actual.names);
            identity.namespaces.extend(actual.namespaces);
        }
        identity
    }

    /// What one of the template's outputs would be called when the template is `identity`, as in `with_history`.
    pub fn output_as(&self, output: &Node, identity: &Identity) -> Identity {
        let resource = Resource::of(output);
        let ending = resource
            .name
            .strip_prefix(self.document["metadata"]["name"].text())
            .unwrap_or_default();
        Identity {
            names: identity
                .names
                .iter()
                .map(|name| format!("{name}{ending}"))
                .collect(),
            namespaces: identity.namespaces.clone(),
            ..Identity::new(&resource, &output["metadata"])
        }
    }
}
