//! Makes a kustomization that does not wire rayform run it last, and takes the traces out of its output.

use std::collections::BTreeSet;

use super::steps::{self, FieldSpec, IMAGE_TRANSFORMER, Step};
use super::{Graph, component, wiring};
use crate::model::kubernetes::annotations::{self, ORIGIN, TRANSFORMATIONS};
use crate::parallel;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::yaml::{Node, Origin, to_yaml};

/// The files that the copy has beside the user's.
pub const CONFIGURATION_FILE: &str = ".rayform-configuration.yaml";
const IMAGES_FILE: &str = ".rayform-images.yaml";
const WRAPPER_FILE: &str = ".rayform-wrapper.yaml";

pub fn wrap(graph: &mut Graph) {
    let_images_reach_templates(graph);

    let Some(layer) = graph
        .layers
        .get_mut(&graph.root)
        .filter(|layer| layer.root.is_map())
    else {
        return;
    };
    layer
        .root
        .child_mut("configurations")
        .items_mut()
        .push(Node::built_in(CONFIGURATION_FILE));
    layer
        .root
        .child_mut("transformers")
        .items_mut()
        .push(Node::built_in(WRAPPER_FILE));
    graph
        .plugins
        .insert(graph.root.join(WRAPPER_FILE), vec![wiring::wrapper()]);

    // The root is scanned last, so its steps end the list.
    graph.steps.push(Step::Expand {
        layer: graph.root.clone(),
    });
    layer.steps.end = graph.steps.len();
}

/// kustomize has no wildcard for map keys, so each group's image needs a path of its own.
fn let_images_reach_templates(graph: &mut Graph) {
    if !graph
        .steps
        .iter()
        .any(|step| matches!(step, Step::Image(_)))
    {
        return;
    }
    let contents = graph
        .files
        .values()
        .map(|bytes| Source::new("", Provenance::Host, bytes).text);
    let names: BTreeSet<String> = contents
        .chain(graph.inline_texts.drain(..))
        .flat_map(|text| component::group_names(&text))
        .collect();
    let paths = component::image_paths(&names);

    let config = to_yaml(&Node::map(Origin::BUILT_IN, [("images", paths.clone())]));
    for (directory, layer) in &mut graph.layers {
        if layer.root.has("images") || layer.root.has("imageTags") {
            graph
                .files
                .insert(directory.join(IMAGES_FILE), config.clone().into_bytes());
            layer
                .root
                .child_mut("configurations")
                .items_mut()
                .push(Node::built_in(IMAGES_FILE));
        }
    }

    graph
        .plugins
        .values_mut()
        .flatten()
        .for_each(|plugin| add_image_paths(plugin, &paths));
    for layer in graph
        .layers
        .values_mut()
        .filter(|layer| layer.root["transformers"].is_list())
    {
        for entry in layer
            .root
            .child_mut("transformers")
            .items_mut()
            .iter_mut()
            .filter(|entry| wiring::is_inline(entry))
        {
            let mut plugins = steps::objects_in(entry.text().as_bytes());
            plugins
                .iter_mut()
                .for_each(|plugin| add_image_paths(plugin, &paths));
            *entry = entry.derive(wiring::to_stream(&plugins));
        }
    }

    for step in &mut graph.steps {
        if let Step::Image(entry) = step {
            entry.fields.extend(FieldSpec::all_in(&paths));
        }
    }
}

fn add_image_paths(plugin: &mut Node, paths: &Node) {
    if plugin["kind"].text() != IMAGE_TRANSFORMER {
        return;
    }
    // A path that stands twice would get a `tagSuffix` twice.
    let own = plugin["fieldSpecs"].clone();
    let missing = paths
        .items()
        .iter()
        .filter(|path| !own.items().iter().any(|spec| covers(spec, path)));
    plugin
        .child_mut("fieldSpecs")
        .items_mut()
        .extend(missing.cloned());
}

fn covers(field_spec: &Node, other: &Node) -> bool {
    field_spec["path"] == other["path"]
        && field_spec["kind"]
            .filled()
            .is_none_or(|kind| *kind == other["kind"])
}

/// The output of a wrapped build, in rayform's own writing and without a word of the wrapper.
pub fn unwrap(output: &Input) -> String {
    let documents = parallel::map(&output.items, |item| {
        let mut root = item.root(&output.sources);

        let transformations = root["metadata"]["annotations"][TRANSFORMATIONS].text();
        // The wrapper is the last entry of this list.
        let earlier = transformations
            .rfind("\n- ")
            .map(|end| transformations[..=end].to_owned());
        if let Some(earlier) = &earlier {
            annotations::set(&mut root, TRANSFORMATIONS, Node::built_in(earlier.as_str()));
        }

        let is_dropped = |key: &str| match key {
            ORIGIN => false,
            TRANSFORMATIONS => earlier.is_none(),
            _ => annotations::is_bookkeeping(key),
        };
        to_yaml(&annotations::without(&root, is_dropped))
    });
    documents.join("---\n")
}
