//! A template and its profiles as one set of settings for the cluster and one for each group.

use std::collections::{BTreeMap, HashSet};

use super::{Conventions, GroupSettings, Library, Nulls, types, unused};
use crate::finding::{Faults, code, did_you_mean};
use crate::limits;
use crate::rules::input::LIMIT;
use crate::rules::template as rules;
use crate::yaml::{Node, Origin, Text};

/// What a template emits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A RayCluster, and jobs that select it.
    Cluster,
    /// Jobs that each have a cluster.
    Job,
    /// A RayService.
    Service,
}

/// A template after layering.
#[derive(Debug)]
pub struct Resolved<'a> {
    /// The template as written.
    pub template: &'a Node,
    /// Its mode.
    pub mode: Mode,
    /// The conventions that it keeps.
    pub conventions: Conventions,
    /// `auth`, `rayVersion`, `autoscaler`, `gcsFaultTolerance`, `kueue` and `resourceMapping`, merged.
    pub cluster: Node,
    /// The patches on the cluster's spec, in order.
    pub patches: Vec<Node>,
    /// The head's settings.
    pub head: GroupSettings,
    /// The worker groups' settings, by name.
    pub workers: Vec<(Text, GroupSettings)>,
}

impl Resolved<'_> {
    /// The template's own `spec`.
    pub fn spec(&self) -> &Node {
        &self.template["spec"]
    }

    /// Whether the template describes a cluster, and not only jobs on others.
    pub fn has_cluster(&self) -> bool {
        self.mode != Mode::Job
            || self.spec()["jobs"]
                .fields()
                .any(|(_, job)| !job.has("clusterName"))
    }

    /// Whether the cluster autoscales, and the field that decides it.
    pub fn autoscaling(&self) -> Node {
        let range = self
            .workers
            .iter()
            .map(|(_, group)| &group.values["replicas"])
            .find(|replicas| replicas.is_map());
        self.cluster["autoscaler"]
            .get("enabled")
            .cloned()
            .unwrap_or_else(|| range.map_or(Node::built_in(false), |range| range.derive(true)))
    }

    /// The head's settings, then the workers'.
    pub fn groups(&self) -> impl Iterator<Item = &GroupSettings> {
        std::iter::once(&self.head).chain(self.workers.iter().map(|(_, group)| group))
    }
}

/// Layers a template. `None` means that a fault was raised and nothing sensible can be built.
pub fn resolve<'a>(
    template: &'a Node,
    profiles: &Library,
    nulls: &mut Nulls,
    out: &mut Faults,
) -> Option<Resolved<'a>> {
    if !template["spec"].is_map() {
        out.missing(&rules::MISSING, template, "spec", "`spec` is required");
        return None;
    }
    let mode = match template["spec"]["mode"].as_str() {
        // What the other fields mean depends on the mode and the name, whose faults have been reported.
        _ if template["metadata"]["name"].text().is_empty()
            || out.is_misspelt(&template["spec"], "mode") =>
        {
            return None;
        }
        None | Some("Cluster") => Mode::Cluster,
        Some("Job") => Mode::Job,
        Some("Service") => Mode::Service,
        Some(_) => return None,
    };
    let mut chain = Chain {
        template,
        profiles,
        open: Vec::new(),
        seen: HashSet::new(),
        specs: Vec::new(),
    };
    chain.add(template, out)?;
    let specs = chain.specs;

    // A profile that builds on others may undo what another branch has undone already.
    specs[..specs.len() - 1]
        .iter()
        .filter(|spec| spec.has("extends"))
        .for_each(|spec| nulls.excuse(spec));
    let odh = odh(&specs, nulls);
    let conventions = Conventions::of(&odh);
    let mut cluster = Node::empty_map(template["spec"].at);
    for field in [
        "auth",
        "rayVersion",
        "autoscaler",
        "gcsFaultTolerance",
        "kueue",
        "resourceMapping",
    ] {
        let lowest = match field {
            "autoscaler" => conventions.get(field),
            _ => Conventions::always(field),
        };
        *cluster.child_mut(field) = merged(&specs, field, lowest, nulls);
    }
    note_nulls_of_template(template, nulls);

    let mut layering = Layering {
        specs: &specs,
        conventions,
        presets: layers(specs.iter().filter_map(|spec| spec.entry("presets")), nulls),
        weight: 0,
        used_presets: HashSet::new(),
    };
    template["spec"]["presets"]
        .entries()
        .iter()
        .for_each(|(name, _)| _ = layering.preset(name, nulls));
    let head_layers = layers(specs.iter().filter_map(|spec| spec.entry("head")), nulls);
    let head = layering.group("head", &head_layers, template["spec"].at, nulls, out)?;
    let mut workers = Vec::new();
    for (name, group_layers) in named_layers(&specs, "workers", nulls) {
        workers.push((
            name.into(),
            layering.group("worker", &group_layers, Origin::BUILT_IN, nulls, out)?,
        ));
    }

    let patches = layers(specs.iter().filter_map(|spec| spec.entry("kuberay")), nulls)
        .into_iter()
        .cloned()
        .collect();
    let resolved = Resolved {
        template,
        mode,
        conventions,
        cluster,
        patches,
        head,
        workers,
    };
    unused::check(&resolved, &layering.used_presets, out);
    Some(resolved)
}

/// The specs of a template's profiles and its own, lowest first. A profile counts once, where it is first reached.
struct Chain<'a> {
    template: &'a Node,
    profiles: &'a Library,
    open: Vec<&'a Node>,
    seen: HashSet<Origin>,
    specs: Vec<&'a Node>,
}

impl<'a> Chain<'a> {
    fn add(&mut self, document: &'a Node, out: &mut Faults) -> Option<()> {
        self.open.push(document);
        let mut is_complete = !out.is_misspelt(&document["spec"], "extends");
        for name in document["spec"]["extends"]
            .items()
            .iter()
            .filter(|name| name.as_str().is_some())
        {
            let asking = Some(document).filter(|_| self.open.len() > 1);
            let problem =
                match self
                    .profiles
                    .find(super::PROFILE, name.text(), self.template, asking)
                {
                    Err(cause) => cause,
                    Ok(profile) if self.open.iter().any(|open| open.at == profile.at) => {
                        format!("the profile {} extends itself", code(name.text()))
                    }
                    Ok(_) if self.open.len() > limits::PROFILE_DEPTH => {
                        format!(
                            "profiles extend each other more than {} deep",
                            limits::PROFILE_DEPTH
                        )
                    }
                    Ok(profile) => {
                        is_complete &=
                            !self.seen.insert(profile.at) || self.add(profile, out).is_some();
                        continue;
                    }
                };
            out.add(&rules::PROFILE, name, problem);
            is_complete = false;
        }
        self.open.pop();
        self.specs.push(&document["spec"]);
        (is_complete && document["spec"].get("extends").is_none_or(Node::is_list)).then_some(())
    }
}

fn merged(specs: &[&Node], field: &str, lowest: &Node, nulls: &mut Nulls) -> Node {
    let mut value = lowest.clone();
    specs
        .iter()
        .filter_map(|spec| spec.entry(field))
        .for_each(|layer| nulls.merge(&mut value, layer, 1));
    value
}

/// Dropping one convention does not bring back the others that a lower layer has dropped.
fn odh(specs: &[&Node], nulls: &mut Nulls) -> Node {
    let mut value = Node::NULL;
    for layer in specs.iter().filter_map(|spec| spec.entry("odh")) {
        if !(value.is_false() && layer.is_map() && layer.fields().all(|(_, flag)| flag.is_false()))
        {
            nulls.merge(&mut value, layer, 1);
        }
    }
    value
}

/// The layers that count: a null drops all before it.
fn layers<'a>(all: impl Iterator<Item = &'a Node>, nulls: &mut Nulls) -> Vec<&'a Node> {
    let mut kept = Vec::new();
    all.for_each(|layer| push_layer(&mut kept, layer, nulls));
    kept
}

fn push_layer<'a>(kept: &mut Vec<&'a Node>, layer: &'a Node, nulls: &mut Nulls) {
    if layer.is_null() {
        nulls.note(layer, !kept.is_empty());
        kept.clear();
    } else {
        kept.push(layer);
    }
}

fn named_layers<'a>(
    specs: &[&'a Node],
    field: &str,
    nulls: &mut Nulls,
) -> BTreeMap<&'a str, Vec<&'a Node>> {
    let mut named: BTreeMap<&str, Vec<&Node>> = BTreeMap::new();
    for (name, layer) in layers(specs.iter().filter_map(|spec| spec.entry(field)), nulls)
        .into_iter()
        .flat_map(Node::entries)
    {
        push_layer(named.entry(name).or_default(), layer, nulls);
    }
    named.retain(|_, layers| !layers.is_empty());
    named
}

/// Below the fields that only a template has lies only its own metadata, so most nulls there remove nothing.
fn note_nulls_of_template(template: &Node, nulls: &mut Nulls) {
    let spec = &template["spec"];
    for ((_, job), field) in spec["jobs"]
        .fields()
        .flat_map(|job| [(job, "labels"), (job, "annotations")])
    {
        let removals = job[field]
            .entries()
            .iter()
            .filter(|(_, value)| value.is_null());
        removals.for_each(|(key, null)| nulls.note(null, template["metadata"][field].has(key)));
    }
    for layer in ["mode", "extends", "jobs", "serve"]
        .into_iter()
        .filter_map(|field| spec.entry(field))
    {
        nulls.merge(&mut Node::default(), layer, 0);
    }
    let in_jobs = spec["jobs"].fields().flat_map(|(_, job)| {
        [
            &job["runtimeEnv"],
            &job["kuberay"],
            &job["submitter"]["container"],
            &job["submitter"]["pod"],
        ]
    });
    in_jobs
        .chain([&spec["serve"]["config"], &spec["serve"]["kuberay"]])
        .filter(|data| data.is_map())
        .for_each(|data| nulls.excuse(data));
}

struct Layering<'a> {
    specs: &'a [&'a Node],
    conventions: Conventions,
    /// The `presets` of each document that counts.
    presets: Vec<&'a Node>,
    used_presets: HashSet<&'a str>,
    weight: usize,
}

impl<'a> Layering<'a> {
    fn group(
        &mut self,
        role: &str,
        own: &[&'a Node],
        fallback: Origin,
        nulls: &mut Nulls,
        out: &mut Faults,
    ) -> Option<GroupSettings> {
        let mut settings = GroupSettings::new();
        for part in ["pods", "trustedCA", role] {
            settings.apply(self.conventions.get(part).entries(), nulls);
        }
        for spec in self.specs {
            settings.apply(
                spec.entries()
                    .iter()
                    .filter(|(key, _)| types::POD_SETTINGS.iter().any(|field| field.name == key)),
                nulls,
            );
        }
        let uses = layers(own.iter().filter_map(|layer| layer.entry("use")), nulls);
        for name in uses.last().map_or(&[][..], |list| list.items()) {
            self.apply_preset(name, &mut settings, nulls, out)?;
        }
        own.iter()
            .for_each(|layer| settings.apply(layer.entries(), nulls));
        settings.settle();
        settings.values.at = own.last().map_or(fallback, |layer| layer.at);

        // Stops early, because groups times variables can be far larger than the input.
        self.weight += settings.weight();
        if self.weight > 2 * limits::STORED_OBJECT_BYTES {
            let message = format!(
                "the cluster would be larger than the {} that the API server stores",
                limits::describe(limits::STORED_OBJECT_BYTES)
            );
            out.add(&LIMIT, self.specs.last()?, message);
            return None;
        }
        Some(settings)
    }

    fn preset(&self, name: &str, nulls: &mut Nulls) -> Vec<&'a Node> {
        layers(
            self.presets
                .iter()
                .filter_map(|presets| presets.entry(name)),
            nulls,
        )
    }

    fn apply_preset(
        &mut self,
        name: &'a Node,
        settings: &mut GroupSettings,
        nulls: &mut Nulls,
        out: &mut Faults,
    ) -> Option<()> {
        let preset = self.preset(name.text(), nulls);
        if preset.is_empty() {
            let guess = did_you_mean(
                name.text(),
                self.presets
                    .iter()
                    .flat_map(|presets| presets.fields())
                    .map(|(name, _)| name),
            );
            if !out.is_misspelt(self.specs.last()?, "presets") {
                out.add(
                    &rules::PRESET,
                    name,
                    format!("no preset is named {}{guess}", code(name.text())),
                );
            }
            return None;
        }
        self.used_presets.insert(name.text());
        let own = self.specs.last().map(|spec| &spec["presets"][name.text()]);
        for layer in preset {
            settings.apply(layer.entries(), nulls);
            // A shared preset may undo what only some of its users set.
            if own.is_none_or(|own| own.at != layer.at) {
                nulls.excuse(layer);
            }
        }
        Some(())
    }
}
