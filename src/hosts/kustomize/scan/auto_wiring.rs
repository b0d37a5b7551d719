//! Wires rayform into the copy of a kustomization that does not list it, and hides that in the output.

use std::collections::BTreeSet;

use crate::config;
use crate::hosts::kustomize::graph::{Graph, Layer};
use crate::hosts::kustomize::steps::{FieldSpec, IMAGE_TRANSFORMER, Step};
use crate::hosts::kustomize::{component, documents};
use crate::model::kubernetes::annotations::{self, ORIGIN, TRANSFORMATIONS};
use crate::parallel;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::template;
use crate::yaml::{Node, Origin, to_yaml};

/// Beside the root's kustomization, the file that stands in for the Component. The build writes it.
pub const CONFIGURATION_FILE: &str = ".rayform-configuration.yaml";
/// Beside the root's kustomization, the config that runs rayform.
const TRANSFORMER_FILE: &str = ".rayform-wrapper.yaml";
/// Beside each kustomization that has `images`, the fields that they should reach.
const IMAGES_FILE: &str = ".rayform-images.yaml";

/// Makes rayform the root's last transformer, and tells kustomize all that the Component would.
pub fn add_to(graph: &mut Graph) {
    let_images_reach_templates(graph);

    let Some(layer) = graph.layers.get_mut(&graph.root) else {
        return;
    };
    if !layer.kustomization.is_map() {
        return;
    }

    list_file(layer, "configurations", CONFIGURATION_FILE);
    list_file(layer, "transformers", TRANSFORMER_FILE);
    let config_file = graph.root.join(TRANSFORMER_FILE);
    graph
        .plugin_configs
        .insert(config_file, vec![empty_config()]);

    // The root is scanned last, so its steps end the list.
    graph.steps.push(Step::Expand {
        layer: graph.root.clone(),
    });
    layer.steps.end = graph.steps.len();
}

/// Tells kustomize all that the Component would, in a wired build that may have left it out.
pub fn stand_in_for_component(graph: &mut Graph) {
    let_images_reach_templates(graph);

    let configuration = component::configuration().into_bytes();
    graph
        .files
        .insert(graph.root.join(CONFIGURATION_FILE), configuration);
    if let Some(layer) = graph.layers.get_mut(&graph.root) {
        list_file(layer, "configurations", CONFIGURATION_FILE);
    }
}

fn list_file(layer: &mut Layer, field: &str, file: &str) {
    let entries = layer.kustomization.child_mut(field).items_mut();
    entries.push(Node::built_in(file));
}

fn empty_config() -> Node {
    let metadata = Node::map(Origin::BUILT_IN, [("name", Node::built_in("wrapper"))]);
    let fields = [
        ("apiVersion", Node::built_in(template::API_VERSION)),
        ("kind", Node::built_in(config::KIND)),
        ("metadata", metadata),
    ];
    Node::map(Origin::BUILT_IN, fields)
}

/// kustomize has no wildcard for map keys, so each group's image needs a path of its own.
fn let_images_reach_templates(graph: &mut Graph) {
    let has_image_entries = graph.steps.iter().any(|step| step.as_image().is_some());
    if !has_image_entries {
        return;
    }

    let specs = component::images::field_specs(&possible_entry_names(graph));
    let configuration = to_yaml(&Node::map(Origin::BUILT_IN, [("images", specs.clone())]));

    for (directory, layer) in &mut graph.layers {
        if layer.kustomization.has("images") || layer.kustomization.has("imageTags") {
            let bytes = configuration.clone().into_bytes();
            graph.files.insert(directory.join(IMAGES_FILE), bytes);
            list_file(layer, "configurations", IMAGES_FILE);
        }
        extend_inline_transformers(layer, &specs);
    }

    for configs in graph.plugin_configs.values_mut() {
        extend_image_transformers(configs, &specs);
    }

    // The traps must expect what kustomize will now do.
    for step in &mut graph.steps {
        if let Step::Image(entry) = step {
            entry.fields.extend(FieldSpec::all_in(&specs));
        }
    }
}

fn possible_entry_names(graph: &Graph) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for bytes in graph.files.values() {
        let source = Source::new("", Provenance::Host, bytes);
        names.extend(component::images::possible_entry_names(&source.text));
    }
    for text in &graph.inline_texts {
        names.extend(component::images::possible_entry_names(text));
    }
    names
}

fn extend_inline_transformers(layer: &mut Layer, specs: &Node) {
    if !layer.kustomization["transformers"].is_list() {
        return;
    }

    for entry in layer.kustomization.child_mut("transformers").items_mut() {
        if documents::is_inline(entry) {
            let mut configs = documents::objects_in(entry.text().as_bytes());
            extend_image_transformers(&mut configs, specs);
            *entry = entry.derive(documents::to_stream(&configs));
        }
    }
}

/// A builtin image transformer ignores `configurations`, so it needs the specs in its own config.
fn extend_image_transformers(configs: &mut [Node], specs: &Node) {
    for config in configs {
        if config["kind"].text() != IMAGE_TRANSFORMER {
            continue;
        }

        let written = config["fieldSpecs"].clone();
        let extended = config.child_mut("fieldSpecs").items_mut();
        for spec in specs.items() {
            // A path that stands twice would get a `tagSuffix` twice.
            if !written.items().iter().any(|own| covers(own, spec)) {
                extended.push(spec.clone());
            }
        }
    }
}

fn covers(spec: &Node, other: &Node) -> bool {
    let covers_kind = spec["kind"].is_empty() || spec["kind"] == other["kind"];
    covers_kind && spec["path"] == other["path"]
}

/// The output of such a build, in rayform's own writing and without a word of the added transformer.
pub fn hide_in(output: &Input) -> String {
    let documents = parallel::map(&output.items, |item| {
        to_yaml(&without_added_transformer(item.root(&output.sources)))
    });
    documents.join("---\n")
}

fn without_added_transformer(mut object: Node) -> Node {
    // The annotation holds a YAML list, whose last entry is the added transformer.
    let transformations = object["metadata"]["annotations"][TRANSFORMATIONS].text();
    let last_entry = transformations.rfind("\n- ");
    if let Some(line_break) = last_entry {
        let users_entries = Node::built_in(&transformations[..=line_break]);
        annotations::set(&mut object, TRANSFORMATIONS, users_entries);
    }

    // These two are there because the user's `buildMetadata` asks for them.
    let has_users_entries = last_entry.is_some();
    annotations::without(&object, |key: &str| match key {
        ORIGIN => false,
        TRANSFORMATIONS => !has_users_entries,
        _ => annotations::is_bookkeeping(key),
    })
}
