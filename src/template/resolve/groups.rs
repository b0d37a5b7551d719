//! Gathers the layers of the head and of each worker group, and applies them in order.

use std::collections::{BTreeMap, HashSet};

use super::group_settings::SettingsBuilder;
use super::{GroupSettings, Nulls, WorkerGroup};
use crate::finding::{Faults, code, did_you_mean};
use crate::limits;
use crate::rules::input::LIMIT;
use crate::rules::template::PRESET;
use crate::template::{Conventions, types};
use crate::yaml::Node;

/// The size of all groups' settings at which layering stops. Settings are not yet the object, so
/// this leaves room, and the check of the finished object draws the exact line.
const MAX_SETTINGS_BYTES: usize = 2 * limits::STORED_OBJECT_BYTES;

/// All groups of a template.
pub struct Groups<'a> {
    pub head: GroupSettings,
    pub workers: Vec<WorkerGroup>,
    pub used_presets: HashSet<&'a str>,
}

/// Layers every group. `specs` are lowest first, and end with `own_spec`. `None` means that a fault was raised.
pub fn resolve<'a>(
    specs: &[&'a Node],
    own_spec: &'a Node,
    conventions: Conventions,
    nulls: &mut Nulls,
    out: &mut Faults,
) -> Option<Groups<'a>> {
    let mut resolver = GroupResolver {
        specs,
        own_spec,
        conventions,
        preset_maps: nulls.layers_of(specs, "presets"),
        used_presets: HashSet::new(),
        json_size: 0,
        nulls,
        out,
    };
    resolver.note_nulls_of_own_presets();

    let head_layers = resolver.nulls.layers_of(specs, "head");
    let head = resolver.group(conventions.head(), &head_layers)?;

    let mut workers = Vec::new();
    for (name, layers) in worker_layers(specs, resolver.nulls) {
        workers.push(WorkerGroup {
            name: name.into(),
            settings: resolver.group(conventions.worker(), &layers)?,
        });
    }

    Some(Groups {
        head,
        workers,
        used_presets: resolver.used_presets,
    })
}

/// The layers of each worker group that no null has removed, by name.
fn worker_layers<'a>(specs: &[&'a Node], nulls: &mut Nulls) -> BTreeMap<&'a str, Vec<&'a Node>> {
    let mut by_name: BTreeMap<&str, Vec<&Node>> = BTreeMap::new();
    for workers in nulls.layers_of(specs, "workers") {
        for (name, layer) in workers.entries() {
            nulls.push_layer(by_name.entry(name).or_default(), layer);
        }
    }

    by_name.retain(|_, layers| !layers.is_empty());
    by_name
}

/// `'a` is the life of the documents, and `'run` that of this step.
struct GroupResolver<'a, 'run> {
    specs: &'run [&'a Node],
    own_spec: &'a Node,
    conventions: Conventions,
    /// The `presets` of each document that counts.
    preset_maps: Vec<&'a Node>,
    used_presets: HashSet<&'a str>,
    /// The size of the groups so far.
    json_size: usize,
    nulls: &'run mut Nulls,
    out: &'run mut Faults,
}

impl<'a> GroupResolver<'a, '_> {
    /// A null preset in the template must remove one, even if no group looks it up.
    fn note_nulls_of_own_presets(&mut self) {
        for (name, _) in self.own_spec["presets"].entries() {
            self.nulls.layers_of(&self.preset_maps, name);
        }
    }

    /// `role_defaults` are the conventions for a head or a worker, and `own_layers` the group's entry in each document.
    fn group(&mut self, role_defaults: &Node, own_layers: &[&'a Node]) -> Option<GroupSettings> {
        let mut builder = SettingsBuilder::new();

        builder.apply(self.conventions.pods(), self.nulls);
        builder.apply(self.conventions.trusted_ca(), self.nulls);
        builder.apply(role_defaults, self.nulls);

        for spec in self.specs {
            for (field, value) in spec.entries() {
                if is_pod_setting(field) {
                    builder.apply_field(field, value, self.nulls);
                }
            }
        }

        // Lists of presets do not add up: the highest counts.
        if let Some(preset_names) = self.nulls.layers_of(own_layers, "use").pop() {
            for name in preset_names.items() {
                self.apply_preset(name, &mut builder)?;
            }
        }

        for layer in own_layers {
            builder.apply(layer, self.nulls);
        }

        // The head need not be written anywhere.
        let written = own_layers.last().unwrap_or(&self.own_spec);
        let settings = builder.finish(written.at);

        // Stops early, because groups times variables can be far larger than the input.
        self.json_size += settings.json_size();
        if self.json_size > MAX_SETTINGS_BYTES {
            self.report_too_large();
            return None;
        }
        Some(settings)
    }

    fn apply_preset(&mut self, name: &'a Node, builder: &mut SettingsBuilder) -> Option<()> {
        let layers = self.nulls.layers_of(&self.preset_maps, name.text());
        if layers.is_empty() {
            self.report_unknown_preset(name);
            return None;
        }
        self.used_presets.insert(name.text());

        let own_layer = &self.own_spec["presets"][name.text()];
        for layer in layers {
            builder.apply(layer, self.nulls);
            // A shared preset may undo what only some of its users set.
            if layer.at != own_layer.at {
                self.nulls.excuse(layer);
            }
        }
        Some(())
    }

    fn report_unknown_preset(&mut self, name: &Node) {
        if self.out.is_misspelt(self.own_spec, "presets") {
            return;
        }

        let presets = self.preset_maps.iter().flat_map(|map| map.fields());
        let guess = did_you_mean(name.text(), presets.map(|(known, _)| known));
        let message = format!("no preset is named {}{guess}", code(name.text()));
        self.out.add(&PRESET, name, message);
    }

    fn report_too_large(&mut self) {
        let message = format!(
            "the cluster would be larger than the {} that the API server stores",
            limits::describe(limits::STORED_OBJECT_BYTES)
        );
        let help = "Every group gets a copy of the shared settings. Use fewer groups, or move large values to a ConfigMap under `envFrom`.";
        self.out.add_with_help(&LIMIT, self.own_spec, message, help);
    }
}

fn is_pod_setting(field: &str) -> bool {
    types::POD_SETTINGS
        .iter()
        .any(|setting| setting.name == field)
}
