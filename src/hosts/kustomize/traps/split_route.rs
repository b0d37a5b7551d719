//! The route of a template or profile, split into the steps before and after this run of rayform.

use std::path::Path;

use crate::finding::Resource;
use crate::hosts::kustomize::steps::{Identity, Step};
use crate::hosts::kustomize::trace::{Route, Trace};
use crate::template;
use crate::yaml::Node;

pub struct SplitRoute<'a> {
    trace: &'a Trace,
    pub whole: &'a Route,
    /// The object as this run gets it.
    pub document: &'a Node,
    /// Indices into the trace's steps.
    before: &'a [usize],
    after: &'a [usize],
}

impl<'a> SplitRoute<'a> {
    /// `None` if the route does not lead to a run in this layer.
    pub fn new(
        trace: &'a Trace,
        route: &'a Route,
        document: &'a Node,
        layer: &Path,
    ) -> Option<SplitRoute<'a>> {
        for (position, &index) in route.steps.iter().enumerate() {
            let Step::Expand { layer: listed_in } = &trace.steps[index] else {
                continue;
            };

            if listed_in == layer {
                return Some(SplitRoute {
                    trace,
                    whole: route,
                    document,
                    before: &route.steps[..position],
                    after: &route.steps[position + 1..],
                });
            }
            // A profile outlasts an earlier run, and a template does not.
            if route.resource.kind == template::TEMPLATE {
                return None;
            }
        }
        None
    }

    pub fn steps_before(&self) -> impl Iterator<Item = &'a Step> + use<'a> {
        let steps = &self.trace.steps;
        self.before.iter().map(|&index| &steps[index])
    }

    pub fn steps_after(&self) -> impl Iterator<Item = &'a Step> + use<'a> {
        let steps = &self.trace.steps;
        self.after.iter().map(|&index| &steps[index])
    }

    /// Whether the steps so far give the object this name and namespace.
    pub fn arrives_as(&self, resource: &Resource) -> bool {
        let identity = self.follow_to_run(self.whole.written_identity());
        identity.is_named_like(resource)
    }

    pub fn arrives_like(&self, other: &SplitRoute<'_>) -> bool {
        self.whole.file == other.whole.file && self.before == other.before
    }

    /// The object before its first step. Its labels are those that it arrives with.
    pub fn identity_at_start(&self) -> Identity {
        Identity::new(&self.whole.resource, &self.document["metadata"])
    }

    /// The object as this run gets it.
    pub fn identity_at_run(&self) -> Identity {
        let mut identity = self.follow_to_run(self.identity_at_start());

        // A patch may have renamed or moved it.
        let resource = Resource::of(self.document);
        if !identity.is_named_like(&resource) {
            let actual = Identity::new(&resource, &Node::NULL);
            identity.names.extend(actual.names);
            identity.namespaces.extend(actual.namespaces);
        }
        identity
    }

    /// What one of a template's outputs would be called at a moment when the template is `template`.
    /// It gets the same past as `krm::kustomize::with_history` gives it.
    pub fn identity_of_output(&self, output: &Node, template: &Identity) -> Identity {
        let resource = Resource::of(output);
        let template_name = self.document["metadata"]["name"].text();
        let ending = resource
            .name
            .strip_prefix(template_name)
            .unwrap_or_default();

        let names = template.names.iter().map(|name| format!("{name}{ending}"));
        Identity {
            names: names.collect(),
            namespaces: template.namespaces.clone(),
            ..Identity::new(&resource, &output["metadata"])
        }
    }

    fn follow_to_run(&self, mut identity: Identity) -> Identity {
        for step in self.steps_before() {
            step.apply(&mut identity);
        }
        identity
    }
}
