//! What one item needs to know of the others.

use super::is_own;
use crate::config::settings::Settings;
use crate::model::kuberay::{Target, operator};
use crate::model::kubernetes::Objects;
use crate::model::kubernetes::devices::{self};
use crate::parallel;
use crate::pipeline::input::{Input, Item};
use crate::template::expand;
use crate::template::{self, Library};
use crate::yaml::Node;

/// The objects that templates refer to.
pub fn context(input: &Input, settings: &Settings) -> expand::Context {
    let profiles = trees(input, |item| is_own(item, template::PROFILE));
    let claims = trees(input, |item| item.resource.group() == devices::GROUP);

    // ConfigMaps can be large, so they are read only for a template that may hash one.
    let may_hash =
        |item: &Item| is_own(item, template::TEMPLATE) && may_contain(input, item, "filesFrom");
    let needs_config_maps = input.items.iter().any(may_hash);
    let config_maps = trees(input, |item| {
        needs_config_maps
            && !item.marks().is_local_config
            && item.resource.kind == "ConfigMap"
            && item.resource.api_version == "v1"
    });

    expand::Context {
        profiles: Library::new(profiles, &settings.namespace),
        config_maps: Library::new(config_maps, &settings.namespace),
        others: Objects::new(claims, &settings.namespace),
    }
}

/// The operator to check against: the one that a config states, or else the one that the items install.
pub fn target(input: &Input, settings: &Settings) -> Target {
    let installers = trees(input, |item| {
        operator::may_install(item.resource.group(), &item.resource.kind)
            && may_contain(input, item, "kuberay")
    });
    settings.target(operator::installed_release(&installers))
}

fn trees(input: &Input, is_wanted: impl Fn(&Item) -> bool) -> Vec<Node> {
    let wanted: Vec<&Item> = input.items.iter().filter(|item| is_wanted(item)).collect();
    parallel::map(&wanted, |item| item.root(&input.sources))
}

/// Whether an item may hold a word, judged without reading its tree.
pub(super) fn may_contain(input: &Input, item: &Item, word: &str) -> bool {
    !item.has_own_text()
        || !item.outside_anchors.is_empty()
        || item.text(&input.sources).contains(word)
}
