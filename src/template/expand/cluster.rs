//! The cluster's spec, built once for clusters, jobs and services.

use super::{auth, group, metadata, patches};
use crate::finding::Faults;
use crate::model::kuberay::{Cluster, ImageTag, QUEUE_LABEL};
use crate::model::kubernetes::Objects;
use crate::rules::template as rules;
use crate::template::{GroupSettings, Mode, Nulls, Resolved};
use crate::yaml::Node;

pub fn spec(
    resolved: &Resolved<'_>,
    others: &Objects,
    nulls: &mut Nulls,
    out: &mut Faults,
) -> Node {
    let own = resolved.spec();
    let autoscaling = resolved.autoscaling();
    let is_autoscaled = autoscaling.is_true();
    if resolved.has_cluster() {
        require_images(resolved, out);
    }
    let names = resolved.cluster["resourceMapping"]
        .fields()
        .chain(resolved.cluster["kueue"].fields());
    for (_, name) in names.filter(|(_, name)| name.as_str() == Some("")) {
        out.add(&rules::INVALID, name, "a name cannot be empty");
    }
    let mut builder = group::Builder {
        resolved,
        others,
        restarts: resolved.mode != Mode::Job && !is_autoscaled,
        nulls,
        out,
    };
    let head = builder.group(&resolved.head, None);
    let is_queued = metadata::of_owner(resolved, &Node::NULL)["labels"].has(QUEUE_LABEL);
    // Git should hold no value to fight the autoscaler with, but Kueue counts this one.
    let states_replicas = !is_autoscaled || resolved.mode == Mode::Job || is_queued;
    let workers = resolved.workers.iter().map(|(name, settings)| {
        let identity = worker_identity(name, settings, states_replicas, builder.out);
        builder.group(settings, Some(identity))
    });
    let workers = Node::list(own["workers"].or(own).at, workers.collect::<Vec<_>>());

    let options = if is_autoscaled {
        let mut options = resolved.cluster["autoscaler"]
            .filter(|key, value| key != "enabled" && !value.is_null());
        options.set("env", auth::with_listed_variable(&options["env"], resolved));
        options
    } else {
        Node::NULL
    };
    let spec = Node::map(
        own.at,
        [
            ("authOptions", auth::options(resolved)),
            ("autoscalerOptions", options.unless_empty()),
            (
                "enableInTreeAutoscaling",
                if is_autoscaled || resolved.conventions.enabled {
                    autoscaling
                } else {
                    Node::NULL
                },
            ),
            (
                "gcsFaultToleranceOptions",
                fault_tolerance(&resolved.cluster["gcsFaultTolerance"], out),
            ),
            ("headGroupSpec", head),
            ("rayVersion", ray_version(resolved, nulls)),
            ("workerGroupSpecs", workers),
        ],
    );
    let spec = patches::kuberay(spec, &resolved.patches, patches::CLUSTER, out);
    if resolved.has_cluster() {
        auth::check(resolved, Cluster { spec: &spec }, out);
    }
    spec
}

fn require_images(resolved: &Resolved<'_>, out: &mut Faults) {
    let lacking: Vec<&GroupSettings> = resolved
        .groups()
        .filter(|group| group.values["image"].is_empty())
        .collect();
    if lacking.len() == resolved.groups().count()
        && !lacking
            .iter()
            .any(|group| out.is_misspelt(&group.values, "image"))
    {
        return out.missing(
            &rules::MISSING,
            resolved.spec(),
            "image",
            "`image` is required; there is no default image",
        );
    }
    for group in lacking
        .into_iter()
        .filter(|_| !out.is_misspelt(resolved.spec(), "image"))
        .collect::<Vec<_>>()
    {
        out.missing(
            &rules::MISSING,
            &group.values,
            "image",
            "this group gets no `image` from any level",
        );
    }
}

fn worker_identity(
    name: &str,
    settings: &GroupSettings,
    states_replicas: bool,
    out: &mut Faults,
) -> Node {
    let (at, replicas) = (settings.values.at, &settings.values["replicas"]);
    let (minimum, maximum) = if replicas.is_map() {
        out.require(&rules::MISSING, replicas, "max");
        (
            replicas
                .get("min")
                .cloned()
                .unwrap_or_else(|| replicas.derive(0)),
            replicas["max"].clone(),
        )
    } else {
        let count = replicas
            .present()
            .cloned()
            .unwrap_or_else(|| Node::new(at, 1));
        (count.clone(), count)
    };
    let desired = if states_replicas {
        minimum.clone()
    } else {
        Node::NULL
    };
    Node::map(
        at,
        [
            ("groupName", Node::new(at, name)),
            ("maxReplicas", maximum),
            ("minReplicas", minimum),
            ("replicas", desired),
        ],
    )
}

fn ray_version(resolved: &Resolved<'_>, nulls: &mut Nulls) -> Node {
    let (stated, image) = (
        &resolved.cluster["rayVersion"],
        &resolved.head.values["image"],
    );
    let derived = ImageTag::of(image.text()).map(|tag| image.derive(tag.ray.to_string()));
    if stated.is_null() && stated.at.is_built_in() {
        return derived.unwrap_or_default();
    }
    if stated.is_null() {
        // Whether there is a version to remove depends on an image that an overlay may change.
        nulls.note(stated, true);
    }
    stated.clone()
}

fn fault_tolerance(settings: &Node, out: &mut Faults) -> Node {
    if !settings.is_map() {
        return Node::NULL;
    }
    out.require(&rules::MISSING, settings, "redisAddress");
    let mut credential = |field: &str| {
        let Some(secret) = settings.get(field) else {
            return Node::NULL;
        };
        out.require(&rules::MISSING, secret, "name");
        out.require(&rules::MISSING, secret, "key");
        Node::map(
            secret.at,
            [(
                "valueFrom",
                Node::map(secret.at, [("secretKeyRef", secret.clone())]),
            )],
        )
    };
    Node::map(
        settings.at,
        [
            (
                "externalStorageNamespace",
                settings["externalStorageNamespace"].clone(),
            ),
            ("redisAddress", settings["redisAddress"].clone()),
            ("redisPassword", credential("redisPasswordSecret")),
            ("redisUsername", credential("redisUsernameSecret")),
        ],
    )
}
