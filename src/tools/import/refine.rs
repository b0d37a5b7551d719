//! The patches that take a rendered draft the rest of the way to the original.

use std::collections::BTreeSet;

use super::{group, job};
use crate::model::kuberay::{Cluster, Group, Kind, RayObject, pod::SUBMITTER};
use crate::model::kubernetes::{Quantity, patch};
use crate::model::schema::Type;
use crate::model::shell;
use crate::template::expand::patches::{self, TypedFields};
use crate::yaml::{self, Node};

const SHUTDOWN: &str = "shutdownAfterJobFinishes";

/// How close to the original a template stays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    /// Every byte that KubeRay hashes.
    Exact,
    /// Whatever matters to Ray.
    Compact,
}

pub fn close_gaps(
    spec: &mut Node,
    rendered: RayObject<'_>,
    goal: RayObject<'_>,
    fidelity: Fidelity,
) {
    if let Some((from, to)) = rendered.owned_cluster().zip(goal.owned_cluster()) {
        cluster(spec, from, to, fidelity);
    }
    match goal.kind {
        Kind::Job => {
            let is_from_sdk = !spec["odh"].is_false();
            let settings = spec.child_mut("jobs").child_mut(job::KEY);
            merge_patch(settings, rendered.spec(), goal.spec(), patches::JOB);
            if settings["kuberay"]
                .entry(SHUTDOWN)
                .is_some_and(Node::is_null)
            {
                settings
                    .child_mut("kuberay")
                    .set(SHUTDOWN, Node::built_in(false));
            }
            let [from, to] =
                [rendered, goal].map(|object| &object.spec()["submitterPodTemplate"]["spec"]);
            if from.is_map() && to.is_map() {
                let mut submitter = settings.remove("submitter");
                let to = if is_from_sdk {
                    with_inherited(to, from)
                } else {
                    to.clone()
                };
                pod_patches(&mut submitter, from, &to, (&[], &[]));
                settings.set("submitter", submitter.unless_empty());
            }
        }
        Kind::Service => merge_patch(
            spec.child_mut("serve"),
            rendered.spec(),
            goal.spec(),
            patches::SERVICE,
        ),
        Kind::Cluster | Kind::CronJob => {}
    }
}

/// The SDK's submitter lacks the head's pull secrets and CA bundles by oversight, which no patch should restore.
fn with_inherited(submitter: &Node, rendered: &Node) -> Node {
    let is_plain =
        |container: &Node| container["name"].text() == SUBMITTER && !container.has("resources");
    if is_plain(&submitter["containers"][0]) {
        patch::strategic(rendered, submitter, &patches::POD_TYPE)
    } else {
        submitter.clone()
    }
}

/// A RayService hashes absent start params differently from the empty ones that a template emits.
pub fn keep_params_absent(spec: &mut Node, original: RayObject<'_>) {
    for group in original
        .cluster()
        .into_iter()
        .flat_map(Cluster::groups)
        .filter(|group| group.params().is_null())
    {
        let settings = settings_of(spec, group);
        settings.remove("rayStartParams");
        *settings.child_mut("kuberay").child_mut("rayStartParams") = Node::NULL;
    }
}

fn settings_of<'a>(spec: &'a mut Node, group: Group<'_>) -> &'a mut Node {
    let settings = if group.is_head {
        spec.child_mut("head")
    } else {
        spec.child_mut("workers").child_mut(group.name())
    };
    if settings.is_null() {
        *settings = Node::empty_map(group.spec.at);
    }
    settings
}

fn cluster(spec: &mut Node, from: Cluster<'_>, to: Cluster<'_>, fidelity: Fidelity) {
    merge_patch(spec, from.spec, to.spec, patches::CLUSTER);
    for goal in to.groups() {
        let Some(rendered) = from
            .groups()
            .find(|group| (group.is_head, group.name()) == (goal.is_head, goal.name()))
        else {
            continue;
        };
        let settings = settings_of(spec, goal);
        start_params(settings, rendered, goal, fidelity);
        let without_params = |group: Group<'_>| {
            group
                .spec
                .filter(|key, _| !matches!(key, "rayStartParams" | "scaleStrategy"))
        };
        merge_patch(
            settings,
            &without_params(rendered),
            &without_params(goal),
            patches::GROUP,
        );
        let pod = if fidelity == Fidelity::Compact {
            with_mount_order(goal, rendered)
        } else {
            goal.pod().clone()
        };
        pod_patches(
            settings,
            rendered.pod(),
            &pod,
            (patches::CONTAINER, patches::POD),
        );
    }
}

/// A group's pod with its mounts in the order of another's, since their order is not worth a patch.
fn with_mount_order(group: Group<'_>, model: Group<'_>) -> Node {
    let mut pod = group.pod().clone();
    if let Some(container) = pod
        .child_mut("containers")
        .items_mut()
        .first_mut()
        .filter(|main| main.has("volumeMounts"))
    {
        let order = model.container()["volumeMounts"].items();
        container
            .child_mut("volumeMounts")
            .items_mut()
            .sort_by_key(|mount| order.iter().position(|other| other == mount));
    }
    pod
}

fn start_params(settings: &mut Node, rendered: Group<'_>, goal: Group<'_>, fidelity: Fidelity) {
    let (from, to, is_compact) = (
        rendered.params(),
        goal.params(),
        fidelity == Fidelity::Compact,
    );
    let flags: BTreeSet<&str> = from
        .fields()
        .chain(to.fields())
        .map(|(flag, _)| flag)
        .collect();
    for flag in flags.into_iter().filter(|flag| from[*flag] != to[*flag]) {
        // A group's `resources` have become start params, which the original lacks.
        let replaces_resources = goal.spec.has("resources")
            && (settings["rayStartParams"].has(flag)
                || (flag == "resources" && settings.has("rayResources")));
        match to.get(flag).map(|raw| (raw, group::typed_param(raw))) {
            None if replaces_resources
                || (is_compact && goes_without_saying(flag, &from[flag], goal)) => {}
            None => *settings.child_mut("rayStartParams").child_mut(flag) = Node::NULL,
            Some((_, Some(typed))) if flag != "resources" => {
                settings.child_mut("rayStartParams").set(flag, typed)
            }
            // Another spelling of the same resources is worth its listed difference.
            Some((raw, _))
                if is_compact && flag == "resources" && same_resources(&from[flag], raw) => {}
            Some((raw, _)) => settings
                .child_mut("kuberay")
                .child_mut("rayStartParams")
                .set(flag, raw.clone()),
        }
    }
}

/// Whether Ray gets this value in a group that does not state it, because KubeRay derives the same.
fn goes_without_saying(flag: &str, value: &Node, group: Group<'_>) -> bool {
    let equals = |amount: &Node| Quantity::of(amount) == Quantity::of(value);
    match flag {
        "num-cpus" => equals(group.size("cpu")),
        "num-gpus" if value.text() == "0" => !may_find_gpus(group),
        "num-gpus" => group.container()["resources"]["limits"]
            .fields()
            .any(|(name, count)| name.ends_with("gpu") && equals(count)),
        "resources" => custom_resources(value)
            .is_some_and(|derived| matches!(derived.entries(), [(name, _)] if name == "TPU" || name == "neuron_cores")),
        _ => false,
    }
}

/// Left to itself Ray counts the GPUs that it sees, and a pod can get them without a limit.
fn may_find_gpus(group: Group<'_>) -> bool {
    let pod = yaml::to_json(group.pod()).to_lowercase();
    [
        "gpu",
        "nvidia",
        "cuda",
        "-cu1",
        "rocm",
        "resourceclaims",
        "privileged",
        "runtimeclassname",
    ]
    .iter()
    .any(|hint| pod.contains(hint))
}

fn custom_resources(param: &Node) -> Option<Node> {
    let json = shell::read(param.text())
        .words
        .pop()
        .unwrap_or_else(|| "{}".to_owned());
    yaml::parse(&json, 0).ok().map(|parsed| parsed.root)
}

fn same_resources(one: &Node, other: &Node) -> bool {
    custom_resources(one).is_some_and(|resources| Some(resources) == custom_resources(other))
}

/// Adds to the `kuberay` patch of some settings.
fn merge_patch(settings: &mut Node, from: &Node, to: &Node, typed: TypedFields) {
    add(
        settings,
        "kuberay",
        patch::between(from, to, &Type::Any),
        typed,
    );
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
    from.child_mut("containers")
        .items_mut()
        .splice(..1, [main.clone()]);
    let mut pod_patch = patch::between(&from, to, &patches::POD_TYPE);
    if let Some(containers) = pod_patch
        .as_mut()
        .filter(|patch| patch.has("containers"))
        .map(|patch| patch.child_mut("containers"))
    {
        // The main container is kept first anyway.
        containers
            .items_mut()
            .retain(|container| container["name"] != main["name"]);
    }
    add(settings, "pod", pod_patch, pod_fields);
}

fn add(settings: &mut Node, field: &str, patch: Option<Node>, typed: TypedFields) {
    for (key, value) in patch
        .map(|patch| patches::without_typed(&patch, typed))
        .unwrap_or_default()
        .entries()
    {
        // What an earlier round has patched and still differs cannot be reached.
        if settings[field].entry(key).is_none() {
            *settings.child_mut(field).child_mut(key) = value.clone();
        }
    }
}
