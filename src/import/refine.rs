//! The patches that take a rendered draft the rest of the way to the original.

use std::collections::BTreeSet;

use super::{group, job};
use crate::expand::patches::{self, TypedFields};
use crate::kuberay::{Cluster, Group, Kind, RayObject};
use crate::kubernetes::patch;
use crate::schema::Type;
use crate::shell;
use crate::yaml::{self, Node};

pub fn close_gaps(spec: &mut Node, rendered: RayObject<'_>, goal: RayObject<'_>) {
    if let Some((from, to)) = rendered.owned_cluster().zip(goal.owned_cluster()) {
        cluster(spec, from, to);
    }
    match goal.kind {
        Kind::Job => {
            let settings = spec.child_mut("jobs").child_mut(job::KEY);
            merge_patch(settings, rendered.spec(), goal.spec(), patches::JOB);
            let [from, to] = [rendered, goal].map(|object| &object.spec()["submitterPodTemplate"]["spec"]);
            if from.is_map() && to.is_map() {
                let mut submitter = settings.remove("submitter");
                pod_patches(&mut submitter, from, to, (&[], &[]));
                settings.set("submitter", submitter.unless_empty());
            }
        }
        Kind::Service => merge_patch(spec.child_mut("serve"), rendered.spec(), goal.spec(), patches::SERVICE),
        Kind::Cluster | Kind::CronJob => {}
    }
}

fn cluster(spec: &mut Node, from: Cluster<'_>, to: Cluster<'_>) {
    merge_patch(spec, from.spec, to.spec, patches::CLUSTER);
    for goal in to.groups() {
        let Some(rendered) = from.groups().find(|group| (group.is_head, group.name()) == (goal.is_head, goal.name()))
        else {
            continue;
        };
        let settings =
            if goal.is_head { spec.child_mut("head") } else { spec.child_mut("workers").child_mut(goal.name()) };
        if settings.is_null() {
            *settings = Node::empty_map(goal.spec.at);
        }
        start_params(settings, rendered, goal);
        let without_params =
            |group: Group<'_>| group.spec.filter(|key, _| !matches!(key, "rayStartParams" | "scaleStrategy"));
        merge_patch(settings, &without_params(rendered), &without_params(goal), patches::GROUP);
        pod_patches(settings, rendered.pod(), goal.pod(), (patches::CONTAINER, patches::POD));
    }
}

fn start_params(settings: &mut Node, rendered: Group<'_>, goal: Group<'_>) {
    let (from, to) = (rendered.params(), goal.params());
    let flags: BTreeSet<&str> = from.fields().chain(to.fields()).map(|(flag, _)| flag).collect();
    for flag in flags.into_iter().filter(|flag| from[*flag] != to[*flag]) {
        // A group's `resources` have become start params, which the original lacks.
        let replaces_resources = goal.spec.has("resources")
            && (settings["rayStartParams"].has(flag) || (flag == "resources" && settings.has("rayResources")));
        match to.get(flag).map(|raw| (raw, group::typed_param(raw))) {
            None if replaces_resources => {}
            None => *settings.child_mut("rayStartParams").child_mut(flag) = Node::NULL,
            Some((_, Some(typed))) if flag != "resources" => settings.child_mut("rayStartParams").set(flag, typed),
            // Another spelling of the same resources is worth its listed difference.
            Some((raw, _)) if flag == "resources" && same_resources(&from[flag], raw) => {}
            Some((raw, _)) => settings.child_mut("kuberay").child_mut("rayStartParams").set(flag, raw.clone()),
        }
    }
}

fn same_resources(one: &Node, other: &Node) -> bool {
    let read = |raw: &Node| {
        let json = shell::read(raw.text()).words.pop().unwrap_or_else(|| "{}".to_owned());
        yaml::parse(&json, 0).ok().map(|parsed| parsed.root)
    };
    read(one).is_some_and(|resources| Some(resources) == read(other))
}

/// Adds to the `kuberay` patch of some settings.
fn merge_patch(settings: &mut Node, from: &Node, to: &Node, typed: TypedFields) {
    add(settings, "kuberay", patch::between(from, to, &Type::Any), typed);
}

fn pod_patches(
    settings: &mut Node,
    from: &Node,
    to: &Node,
    (container_fields, pod_fields): (TypedFields, TypedFields),
) {
    let main = &to["containers"][0];
    add(
        settings,
        "container",
        patch::between(&from["containers"][0], main, &patches::CONTAINER_TYPE),
        container_fields,
    );
    let mut from = from.clone();
    from.child_mut("containers").items_mut().splice(..1, [main.clone()]);
    let mut pod_patch = patch::between(&from, to, &patches::POD_TYPE);
    if let Some(containers) =
        pod_patch.as_mut().filter(|patch| patch.has("containers")).map(|patch| patch.child_mut("containers"))
    {
        // The main container is kept first anyway.
        containers.items_mut().retain(|container| container["name"] != main["name"]);
    }
    add(settings, "pod", pod_patch, pod_fields);
}

fn add(settings: &mut Node, field: &str, patch: Option<Node>, typed: TypedFields) {
    for (key, value) in patch.map(|patch| patches::without_typed(&patch, typed)).unwrap_or_default().entries() {
        // What an earlier round has patched and still differs cannot be reached.
        if settings[field].entry(key).is_none() {
            *settings.child_mut(field).child_mut(key) = value.clone();
        }
    }
}
