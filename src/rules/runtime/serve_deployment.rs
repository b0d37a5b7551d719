//! The settings of a Serve deployment that depend on each other.
//!
//! The config overrides what the code's `@serve.deployment` sets, key by key. The code is not seen here, so a check
//! needs all of its keys to be in the config.

use std::collections::HashSet;

use super::review::Review;
use crate::model::kubernetes::names::Syntax;
use crate::model::ray::Minor;
use crate::model::ray::python::Reader;
use crate::model::ray::serve::{ACTOR_OPTIONS, DEPLOYMENT};
use crate::yaml::Node;

/// The first version that lets a gang scale to zero.
const GANGS_SCALE_TO_ZERO: Minor = Minor(59);

/// Older versions are more lenient about bundles.
const STRICT_BUNDLES: Minor = Minor(20);

/// Ray counts resources in steps of this size.
const SMALLEST_AMOUNT: f64 = 0.0001;

pub fn read<'a>(deployment: &'a Node, review: &mut Review<'a>) {
    replicas(deployment, review);
    gang(deployment, review);
    actor_resources(&deployment["ray_actor_options"], review);
    bundles(deployment, review);
    label_selectors(deployment, review);

    let mut names = HashSet::new();
    for actor in review
        .value(deployment, &DEPLOYMENT, "deployment_actors")
        .items()
    {
        if actor["name"]
            .as_str()
            .is_some_and(|name| !names.insert(name))
        {
            review.refuse(
                &actor["name"],
                "refuses two deployment actors with the same name",
            );
        }
    }
}

/// Mirrors `is_autoscaling_configured`.
pub fn is_autoscaled(deployment: &Node) -> bool {
    is_auto(deployment) || deployment.has("autoscaling_config")
}

fn is_auto(deployment: &Node) -> bool {
    deployment["num_replicas"].text() == "auto"
}

/// Mirrors `validate_num_replicas_and_autoscaling_config` and `replicas_settings_valid`.
fn replicas<'a>(deployment: &'a Node, review: &mut Review<'a>) {
    let reader = Reader::of_serve(review.version);
    let Some(config) = deployment.get("autoscaling_config") else {
        return;
    };

    let count = &deployment["num_replicas"];
    if reader.integer(count).is_some() {
        return review.refuse(
            count,
            "cannot combine a fixed `num_replicas` with `autoscaling_config`",
        );
    }

    // The config replaces the code's as a whole, so what it leaves out has Ray's defaults.
    let default_maximum = if is_auto(deployment) { 100 } else { 1 };
    let bound = |key: &str, default: i64| {
        config
            .entry(key)
            .map_or(Some(default), |value| reader.integer(value))
    };
    let (Some(minimum @ 0..), Some(maximum @ 1..)) = (
        bound("min_replicas", 1),
        bound("max_replicas", default_maximum),
    ) else {
        return;
    };

    let unset_maximum = if config.has("max_replicas") {
        String::new()
    } else {
        format!(", which is {default_maximum} if unset")
    };
    let initial = &config["initial_replicas"];

    if minimum > maximum {
        review.refuse(
            &config["min_replicas"],
            format!("needs this to be at most `max_replicas`{unset_maximum}"),
        );
    } else if reader
        .integer(initial)
        .is_some_and(|initial| initial >= 0 && !(minimum..=maximum).contains(&initial))
    {
        review.refuse(
            initial,
            format!("needs this to lie between `min_replicas` and `max_replicas`{unset_maximum}"),
        );
    }
}

/// Mirrors `validate_gang_scheduling_config`, and the validators of what a gang rules out.
fn gang<'a>(deployment: &'a Node, review: &mut Review<'a>) {
    let reader = Reader::of_serve(review.version);
    let Some(config) = review
        .value(deployment, &DEPLOYMENT, "gang_scheduling_config")
        .present()
    else {
        return;
    };

    for key in ["max_replicas_per_node", "placement_group_strategy"] {
        if let Some(value) = deployment.get(key) {
            review.refuse(
                value,
                format!("cannot combine `{key}` with `gang_scheduling_config`"),
            );
        }
    }

    let mut counts = vec![&deployment["num_replicas"]];
    if is_auto(deployment) {
        let autoscaling = &deployment["autoscaling_config"];
        counts = ["min_replicas", "initial_replicas", "max_replicas"]
            .map(|key| &autoscaling[key])
            .to_vec();

        let minimum = &autoscaling["min_replicas"];
        if review.version < GANGS_SCALE_TO_ZERO && Reader::Plain.integer(minimum) == Some(0) {
            review.refuse(
                minimum,
                format!("cannot scale a gang to zero; that came with Ray {GANGS_SCALE_TO_ZERO}"),
            );
        }
    }

    let Some(size @ 1..) = reader.integer(&config["gang_size"]) else {
        return;
    };
    for count in counts
        .into_iter()
        .filter(|count| reader.integer(count).is_some())
    {
        // The division comes before Pydantic converts anything.
        if Reader::Plain
            .integer(count)
            .is_none_or(|count| count % size != 0)
        {
            review.refuse(count, "needs a multiple of `gang_size`, without quotes");
        }
    }
}

/// Mirrors `_validate_resource_quantity`, `resources_from_ray_options` and the core worker's `prepare_resources`.
fn actor_resources<'a>(options: &'a Node, review: &mut Review<'a>) {
    let reader = Reader::of_serve(review.version);

    for key in ["num_cpus", "num_gpus", "memory"] {
        let Some(amount) = reader.number(&options[key]) else {
            continue;
        };
        if amount > 0.0 && amount < SMALLEST_AMOUNT {
            review.refuse(
                &options[key],
                format!("needs 0, or at least {SMALLEST_AMOUNT}"),
            );
        } else if key == "num_gpus" && amount > 1.0 && amount.fract() > 0.0 {
            review.refuse(
                &options[key],
                "needs a whole number of GPUs, or a share of one",
            );
        }
    }

    for (name, value) in options["resources"].fields() {
        let Some(amount @ 0.0..) = Reader::Plain.number(value) else {
            continue;
        };
        let predicate = match name {
            "CPU" | "GPU" | "memory" => {
                "takes this as `num_cpus`, `num_gpus` or `memory`, not under `resources`"
            }
            "object_store_memory" => "keeps this resource name for itself",
            "bundle" if review.version >= STRICT_BUNDLES => "keeps this resource name for itself",
            "TPU" if ![1.0, 2.0, 4.0, 8.0].contains(&amount) => "needs 1, 2, 4 or 8 TPU chips",
            "neuron_cores" | "HPU" if amount.fract() > 0.0 => {
                "needs a whole number of this accelerator"
            }
            _ if amount > 0.0 && amount < SMALLEST_AMOUNT => {
                &format!("needs 0, or at least {SMALLEST_AMOUNT}")
            }
            _ => continue,
        };
        review.refuse(value, predicate);
    }
}

/// Mirrors `_validate_placement_group_options` and `_validate_bundles`.
fn bundles<'a>(deployment: &'a Node, review: &mut Review<'a>) {
    let reader = Reader::of_serve(review.version);
    let bundles = &deployment["placement_group_bundles"];
    if !bundles.is_list() || review.version < STRICT_BUNDLES {
        return;
    }

    if let Some(limit) = deployment.get("max_replicas_per_node") {
        review.refuse(
            limit,
            "cannot combine `max_replicas_per_node` with `placement_group_bundles`",
        );
    }

    let Some(first) = bundles.items().first() else {
        return review.refuse(bundles, "needs at least one bundle");
    };
    for bundle in bundles
        .items()
        .iter()
        .filter(|bundle| reader.is_map(bundle))
    {
        if bundle
            .entries()
            .iter()
            .all(|(_, amount)| reader.number(amount) == Some(0.0))
        {
            return review.refuse(bundle, "needs a resource above 0 in every bundle");
        }
    }

    if let Some(options) = deployment.get("ray_actor_options") {
        first_bundle_holds_actor(first, options, review);
    }
}

fn first_bundle_holds_actor<'a>(bundle: &'a Node, options: &'a Node, review: &mut Review<'a>) {
    let reader = Reader::of_serve(review.version);
    let lacks = |resource: &str, needed: f64| {
        let held = bundle
            .entry(resource)
            .map_or(Some(0.0), |amount| reader.number(amount));
        held.is_some_and(|held| held < needed)
    };

    if !options.has("num_cpus") && lacks("CPU", 1.0) {
        review.refuse(
            bundle,
            "runs the replica in the first bundle, which lacks the 1 CPU that it has by default",
        );
    }

    if let Some(gpus) = options.entry("num_gpus")
        && gpus.is_null()
    {
        review.refuse(
            gpus,
            "fails on a null here beside `placement_group_bundles`; remove the key",
        );
    }

    let built_in = [("CPU", &options["num_cpus"]), ("GPU", &options["num_gpus"])];
    for (resource, amount) in built_in.into_iter().chain(options["resources"].fields()) {
        if reader
            .number(amount)
            .is_some_and(|needed| lacks(resource, needed))
        {
            review.refuse(amount, "runs the replica in the first of `placement_group_bundles`, which has less of this");
        }
    }
}

/// Mirrors `validate_bundle_label_selector` and `validate_label_key`.
fn label_selectors<'a>(deployment: &'a Node, review: &mut Review<'a>) {
    let of_bundles = review.value(
        deployment,
        &DEPLOYMENT,
        "placement_group_bundle_label_selector",
    );
    if of_bundles.is_list() {
        let bundles = &deployment["placement_group_bundles"];
        if bundles.is_null() {
            review.refuse(of_bundles, "needs `placement_group_bundles` beside this");
        } else if ![1, bundles.items().len()].contains(&of_bundles.items().len()) {
            review.refuse(
                of_bundles,
                "needs one selector for all bundles, or one for each",
            );
        }
    }

    let options = &deployment["ray_actor_options"];
    let own = review.value(options, &ACTOR_OPTIONS, "label_selector");
    let fallbacks = review
        .value(options, &ACTOR_OPTIONS, "fallback_strategy")
        .items();
    let selectors = of_bundles
        .items()
        .iter()
        .chain([own])
        .chain(fallbacks.iter().map(|entry| &entry["label_selector"]));

    for (key, value) in selectors.flat_map(Node::entries) {
        // Ray is more lenient about the prefix than Kubernetes is, and the same about the name.
        let name = key.rsplit('/').next().unwrap_or_default();
        if !Syntax::LabelKey.allows(name) {
            review.refuse(
                value,
                "needs this key to be a label's name, as in Kubernetes",
            );
        }
    }
}
