//! The edits that kustomize lets pass although they have no effect on what rayform emits.

mod images;
mod nulls;
mod patches;
mod piped;
mod references;
mod subject;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub(super) use patches::unused as unused_patches;
pub use piped::PipedObjects;
pub(super) use references::Renamed;

use super::trace::Trace;
use super::{Graph, caller};
use crate::config::settings::Settings;
use crate::finding::{Finding, Resource};
use crate::hosts::files::Disk;
use crate::hosts::krm;
use crate::model::kubernetes::{annotations, devices};
use crate::pipeline::input::{Input, Item};
use crate::rules::catalogue;
use crate::template::{self, Library};
use crate::yaml::{Node, Text};
use subject::{Passage, Subject};

/// Looks for traps during one run of rayform under kustomize.
pub struct Traps {
    trace: Trace,
    /// The directory of the kustomization that runs rayform.
    layer: PathBuf,
    /// The indices of the routes, by the name that their object was written with.
    routes_by_name: HashMap<Text, Vec<usize>>,
    profiles: Vec<Node>,
    library: Library,
    config_maps: Vec<Node>,
    claims: Vec<Node>,
    namespace: String,
    /// The objects whose new names kustomize will not pass on to Ray objects.
    renamed: Renamed,
}

impl Traps {
    /// For a build that rayform did not start. kustomize runs a plugin or exec function in the
    /// directory that lists it, so that layer and all below it can be read. A container sees none.
    pub fn in_working_directory(input: &Input) -> Option<Traps> {
        let is_template = |item: &Item| item.resource.kind == template::TEMPLATE;
        if !input
            .items
            .iter()
            .any(|item| is_template(item) && item.marks().is_from_kustomize)
        {
            return None;
        }

        let disk = Disk::default();
        let layer = disk.real_path(Path::new(".")).ok()?;
        super::file_in(&layer)?;
        let graph = Graph::scan_as_written(&layer, &disk);
        // A remote base or another function may do anything, so nothing could be proved.
        if !graph.is_wired() || !graph.is_fully_known() {
            return None;
        }

        let mut traps = Traps::new(Trace::of(&graph), layer, input, "");
        if !traps.renamed.is_empty() && !caller::lacks_component(&traps.layer) {
            traps.renamed = Renamed::default();
        }
        Some(traps)
    }

    pub(super) fn new(trace: Trace, layer: PathBuf, input: &Input, namespace: &str) -> Traps {
        let roots_of = |kind: &str| -> Vec<Node> {
            let items = input.items.iter().filter(|item| item.resource.kind == kind);
            items.map(|item| item.root(&input.sources)).collect()
        };
        let profiles = roots_of(template::PROFILE);
        // Only the check of nulls expands a template again, and ConfigMaps can be large.
        let may_expand = trace.routes.iter().any(|route| route.spec.is_some());
        let config_maps = if may_expand {
            roots_of("ConfigMap")
        } else {
            Vec::new()
        };
        let claims = input
            .items
            .iter()
            .filter(|item| may_expand && item.resource.group() == devices::GROUP);
        let claims = claims.map(|item| item.root(&input.sources)).collect();
        let library = Library::new(profiles.clone(), namespace);

        let mut routes_by_name: HashMap<Text, Vec<usize>> = HashMap::new();
        for (index, route) in trace.routes.iter().enumerate() {
            routes_by_name
                .entry(route.resource.name.clone())
                .or_default()
                .push(index);
        }

        let renamed = if trace.knows_references {
            Renamed::default()
        } else {
            Renamed::during_build(input)
        };
        Traps {
            trace,
            layer,
            routes_by_name,
            profiles,
            library,
            config_maps,
            claims,
            namespace: namespace.to_owned(),
            renamed,
        }
    }

    /// The ways on which a template or profile can have come to this run. Empty if that is not certain.
    fn passages<'a>(&'a self, document: &'a Node) -> Vec<Passage<'a>> {
        let resource = Resource::of(document);
        let previous_names = annotations::previous_names(&document["metadata"]["annotations"]);
        let first_name = previous_names.first().unwrap_or(&resource.name);

        let routes = self
            .routes_by_name
            .get(first_name)
            .into_iter()
            .flatten()
            .map(|index| &self.trace.routes[*index]);
        let mut passages: Vec<Passage<'a>> = routes
            .filter(|route| route.resource.kind == resource.kind)
            .filter_map(|route| Passage::new(&self.trace, route, document, &self.layer))
            .collect();
        if passages.len() > 1 {
            passages.retain(|passage| passage.arrives_as(&resource));
        }

        // A base that several overlays include arrives the same way each time, and parts only later.
        if passages
            .windows(2)
            .any(|pair| !pair[0].arrives_like(&pair[1]))
        {
            return Vec::new();
        }
        passages
    }

    /// The profiles that a template extends, directly or through others.
    fn profiles_of<'a>(&'a self, template: &'a Node) -> Vec<&'a Node> {
        let mut found = vec![template];
        let mut next = 0;

        while let Some(&document) = found.get(next) {
            let asking = (next > 0).then_some(document);
            for name in document["spec"]["extends"].items() {
                if let Ok(profile) =
                    self.library
                        .find(template::PROFILE, name.text(), template, asking)
                    && !found.iter().any(|known| known.at == profile.at)
                {
                    found.push(profile);
                }
            }
            next += 1;
        }
        found.split_off(1)
    }
}

/// A finding with the severity that the configs and an object's waivers give it, unless they silence it.
pub(super) fn weigh(finding: Finding, object: &Node, settings: &Settings) -> Option<Finding> {
    let rule = catalogue::all().find(|rule| rule.id == finding.rule)?;
    let waivers = object["metadata"]["annotations"][annotations::IGNORE].text();
    let is_waived = waivers
        .split(|c: char| c == ',' || c.is_whitespace())
        .any(|name| rule.is_named_by(name));
    Some(Finding {
        severity: settings.severity(rule, finding.severity, is_waived)?,
        ..finding
    })
}

impl krm::Inspector for Traps {
    fn inspect(&self, template: &Node, outputs: &[Node]) -> Vec<Finding> {
        if outputs.is_empty() {
            return Vec::new();
        }
        let profiles = self.profiles_of(template);
        let subject = Subject {
            template,
            outputs,
            passages: self.passages(template),
            profile_passages: profiles
                .iter()
                .flat_map(|profile| self.passages(profile))
                .collect(),
            profiles,
        };

        let mut findings = self.renamed.check_template(&subject);
        findings.extend(patches::missed(&self.trace, &subject));
        findings.extend(images::missed(&subject));
        findings.extend(nulls::swallowed(self, &subject));
        findings
    }
}
