//! Finds who wrote the value that a finding is about: the object's own file, or an edit on its way.
//!
//! The steps of the trace are replayed on the object as it was written, on trees that keep their
//! origins. Whatever then stands at the finding's field has the origin of its last writer.

mod json_patch;
mod merge_patch;
mod object;
mod replacement;
mod replay;
mod schema;

use std::collections::HashMap;
use std::path::PathBuf;

use crate::finding::{Finding, Resource};
use crate::hosts::files;
use crate::hosts::kustomize::documents;
use crate::hosts::kustomize::graph::Graph;
use crate::hosts::kustomize::plugin::exchange::{PluginRequest, RunReport};
use crate::hosts::kustomize::steps::{Action, Change, Step};
use crate::pipeline;
use crate::pipeline::input::{Provenance, Source};
use crate::rules::gitops::{DUPLICATE, NAME_CLASH};
use crate::template::PROFILE;
use crate::yaml::{self, Node, Origin, Path};
use object::Object;
use replay::{Replay, Writer};

pub struct Blamer<'a> {
    graph: &'a Graph,
    request: &'a PluginRequest,
    replay: Replay<'a>,
    /// The objects as the runs of a layer get them, and without a layer as they are printed.
    objects: HashMap<Option<PathBuf>, Vec<Object>>,
}

/// A finding, and the objects that it was made among.
struct Scene<'a> {
    request: &'a PluginRequest,
    report: &'a RunReport,
    objects: &'a [Object],
    object: &'a Object,
}

impl<'a> Blamer<'a> {
    pub fn new(graph: &'a Graph, request: &'a PluginRequest, reports: &'a [RunReport]) -> Self {
        Blamer {
            graph,
            request,
            replay: Replay::new(graph, &request.trace, reports),
            objects: HashMap::new(),
        }
    }

    /// Gives a finding of the report a file, and a line where one is found.
    pub fn place(&mut self, finding: &mut Finding, report: &RunReport) {
        let layer = &report.layer;
        if !self.objects.contains_key(layer) {
            let objects = self.replay.objects_at(layer.as_deref());
            self.objects.insert(layer.clone(), objects);
        }
        let objects = &self.objects[layer];

        finding.file = Some(self.graph.root_file_name());
        let Some(object) = object_of(finding, objects) else {
            return;
        };

        let scene = Scene {
            request: self.request,
            report,
            objects,
            object,
        };
        let at = scene.origin_of_fault(finding);

        match self.replay.writer_of(at) {
            Writer::File(path) => self.blame_file(finding, path, at, &object.written),
            Writer::Step(Step::Patch(patch)) => blame_change(finding, &patch.change, at),
            Writer::Step(Step::Write(change)) => blame_change(finding, change, at),
            Writer::Step(Step::Image(entry)) => entry.place.take(finding),
            Writer::Step(_) | Writer::Rayform => {}
        }
    }

    fn blame_file(
        &self,
        finding: &mut Finding,
        path: &std::path::Path,
        at: Origin,
        written: &Node,
    ) {
        // Overlays that share the line share the field too, however they have shifted its lists.
        yaml::visit(written, &mut |path, node| {
            if node.at == at {
                take_indices(&mut finding.field, path);
            }
        });

        if let Some(template) = self.graph.rendered_from.get(path) {
            finding.file = Some(files::relative_name(template));
            return;
        }

        finding.file = Some(files::relative_name(path));
        let positions = pipeline::positions(self.replay.sources(), &[(at, Some(written))]);
        finding.position = positions.into_iter().next().flatten();
    }
}

fn blame_change(finding: &mut Finding, change: &Change, at: Origin) {
    // A patch with a `target` may have any kind, and another kind's fields may be harmless where ours are not.
    let kind = finding
        .resource
        .as_ref()
        .map(|resource| resource.kind.as_str());
    let object = match &change.action {
        Action::MergePatch { document, .. } if document["kind"].as_str() == kind => Some(document),
        _ => None,
    };
    change.text.take(finding, at.offset(), object);
}

fn object_of<'a>(finding: &Finding, objects: &'a [Object]) -> Option<&'a Object> {
    let resource = finding.resource.as_ref()?;
    let of_kind = || {
        objects
            .iter()
            .filter(|object| object.kind() == resource.kind)
    };

    // The name that a replacement writes is not known.
    let first_name = finding.earlier_names.first().unwrap_or(&resource.name);
    of_kind()
        .find(|object| object.is_named_like(resource))
        .or_else(|| of_kind().find(|object| object.first_name() == first_name))
}

fn take_indices(field: &mut Path, written: &Path) {
    for (step, written) in field.0.iter_mut().zip(&written.0) {
        if let (yaml::Step::Index(index), yaml::Step::Index(written)) = (step, written) {
            *index = *written;
        }
    }
}

impl Scene<'_> {
    fn origin_of_fault(&self, finding: &mut Finding) -> Origin {
        let mut node = finding.field.follow(&self.object.tree).node;

        // A rule may blame a map for the field that it lacks.
        let is_missed = |(key, child): &&yaml::Entry| {
            let is_removed = child.is_null() && child.at.source() != node.at.source();
            is_removed && finding.message.contains(&format!("`{key}`"))
        };
        if let Some((_, removed)) = node.entries().iter().find(is_missed) {
            return removed.at;
        }

        // A prefix or a new tag changes only a part. If the value was at fault before, that is the cause.
        while let Some(earlier) = self.object.value_before(node)
            && let Some(message) = self.message_with(earlier, finding)
        {
            finding.message = message;
            node = earlier;
        }
        node.at
    }

    /// What the finding's rule says about the field if that has another value.
    fn message_with(&self, value: &Node, finding: &Finding) -> Option<String> {
        // A name clashes with another object's, which has got the same prefixes.
        if [DUPLICATE.id, NAME_CLASH.id].contains(&finding.rule.as_str()) {
            return Some(finding.message.clone());
        }

        let mut tree = self.object.tree.clone();
        *object::field_mut(&mut tree, &finding.field)? = value.clone();
        let resource = Resource::of(&tree);

        // A profile is judged through the templates that extend it.
        let is_needed = |other: &&Object| {
            let is_heir = finding
                .affects
                .first()
                .is_some_and(|heir| other.kind() == heir.kind && other.is_named_like(heir));
            !std::ptr::eq(*other, self.object) && (other.kind() == PROFILE || is_heir)
        };
        let others = self.objects.iter().filter(is_needed);
        let mut trees = vec![tree];
        trees.extend(others.map(|other| other.tree.clone()));

        let stream = documents::to_stream(&trees).into_bytes();
        let input = self
            .request
            .input_of(Source::new("", Provenance::Host, stream));
        let settings = self.request.settings_behind(self.report);

        let findings = pipeline::run(&input, &settings, |_, _| ()).findings.shown;
        let same = findings.into_iter().find(|other| {
            other.rule == finding.rule
                && other.field == finding.field
                && other.resource.as_ref() == Some(&resource)
        })?;
        Some(same.message)
    }
}
