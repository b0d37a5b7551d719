//! The patches that take a rendered draft the rest of the way to its goal, the original object.

use super::{Fidelity, start_params};
use crate::model::kuberay::pod::SUBMITTER;
use crate::model::kuberay::{Cluster, Group, Kind, RayObject};
use crate::model::kubernetes::patch;
use crate::model::schema::Type;
use crate::template::DEFAULT_JOB_KEY;
use crate::template::expand::patches;
use crate::template::expand::typed_fields::{self, TypedFields};
use crate::yaml::Node;

/// The fields that a template has settings for, so that its patches may not hold them.
struct TypedPodFields {
    container: TypedFields,
    pod: TypedFields,
}

const GROUP_FIELDS: TypedPodFields = TypedPodFields {
    container: typed_fields::CONTAINER,
    pod: typed_fields::POD,
};

const SUBMITTER_FIELDS: TypedPodFields = TypedPodFields {
    container: &[],
    pod: &[],
};

/// Adds patches to the `spec` of the template that gave `rendered`.
pub(super) fn close_gaps(
    spec: &mut Node,
    rendered: RayObject<'_>,
    goal: RayObject<'_>,
    fidelity: Fidelity,
) {
    if let Some(rendered) = rendered.owned_cluster()
        && let Some(goal) = goal.owned_cluster()
    {
        refine_cluster(spec, rendered, goal, fidelity);
    }

    match goal.kind {
        Kind::Job => {
            refine_job(spec, rendered, goal);
            refine_submitter(spec, rendered, goal);
        }
        Kind::Service => {
            let settings = spec.child_mut("serve");
            add_kuberay_patch(
                settings,
                rendered.spec(),
                goal.spec(),
                typed_fields::SERVICE,
            );
        }
        Kind::Cluster | Kind::CronJob => {}
    }
}

/// A RayService hashes absent start params differently from the empty ones that a template emits.
pub fn keep_params_absent(spec: &mut Node, original: RayObject<'_>) {
    let Some(cluster) = original.cluster() else {
        return;
    };

    for group in cluster
        .groups()
        .filter(|group| group.start_params().is_null())
    {
        let settings = group_settings(spec, group);
        settings.remove("rayStartParams");
        *settings.child_mut("kuberay").child_mut("rayStartParams") = Node::NULL;
    }
}

fn refine_cluster(spec: &mut Node, rendered: Cluster<'_>, goal: Cluster<'_>, fidelity: Fidelity) {
    add_kuberay_patch(spec, rendered.spec, goal.spec, typed_fields::CLUSTER);

    for goal_group in goal.groups() {
        // A worker group may be named `head`.
        let is_same_group = |group: &Group<'_>| {
            group.is_head == goal_group.is_head && group.name() == goal_group.name()
        };

        if let Some(rendered_group) = rendered.groups().find(is_same_group) {
            let settings = group_settings(spec, goal_group);
            refine_group(settings, rendered_group, goal_group, fidelity);
        }
    }
}

fn group_settings<'a>(spec: &'a mut Node, group: Group<'_>) -> &'a mut Node {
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

fn refine_group(settings: &mut Node, rendered: Group<'_>, goal: Group<'_>, fidelity: Fidelity) {
    start_params::close_gaps(settings, rendered, goal, fidelity);

    // The start params are settled now, and `scaleStrategy` is the autoscaler's to set.
    let is_patched = |key: &str, _: &Node| !matches!(key, "rayStartParams" | "scaleStrategy");
    let rendered_spec = rendered.spec.filter(is_patched);
    let goal_spec = goal.spec.filter(is_patched);
    add_kuberay_patch(settings, &rendered_spec, &goal_spec, typed_fields::GROUP);

    let goal_pod = match fidelity {
        Fidelity::Exact => goal.pod().clone(),
        Fidelity::Compact => pod_with_mounts_ordered_like(goal, rendered),
    };
    add_pod_patches(settings, rendered.pod(), &goal_pod, GROUP_FIELDS);
}

/// A group's pod with its mounts in the order of another's, since their order is not worth a patch.
fn pod_with_mounts_ordered_like(group: Group<'_>, model: Group<'_>) -> Node {
    let order = model.container()["volumeMounts"].items();

    let mut pod = group.pod().clone();
    if let Some(container) = pod.child_mut("containers").items_mut().first_mut()
        && container.has("volumeMounts")
    {
        let mounts = container.child_mut("volumeMounts").items_mut();
        mounts.sort_by_key(|mount| order.iter().position(|other| other == mount));
    }
    pod
}

fn job_settings(spec: &mut Node) -> &mut Node {
    spec.child_mut("jobs").child_mut(DEFAULT_JOB_KEY)
}

fn refine_job(spec: &mut Node, rendered: RayObject<'_>, goal: RayObject<'_>) {
    const SHUTDOWN: &str = "shutdownAfterJobFinishes";

    let settings = job_settings(spec);
    add_kuberay_patch(settings, rendered.spec(), goal.spec(), typed_fields::JOB);

    // `false` says more plainly than a null that the cluster stays.
    let removes_shutdown = settings["kuberay"]
        .entry(SHUTDOWN)
        .is_some_and(Node::is_null);
    if removes_shutdown {
        settings
            .child_mut("kuberay")
            .set(SHUTDOWN, Node::built_in(false));
    }
}

fn refine_submitter(spec: &mut Node, rendered: RayObject<'_>, goal: RayObject<'_>) {
    let rendered_pod = &rendered.spec()["submitterPodTemplate"]["spec"];
    let mut goal_pod = goal.spec()["submitterPodTemplate"]["spec"].clone();
    if !rendered_pod.is_map() || !goal_pod.is_map() {
        return;
    }

    // The SDK's submitter lacks the head's pull secrets and CA bundles by oversight, which no patch should restore.
    let container = &goal_pod["containers"][0];
    let is_from_sdk = !spec["odh"].is_false()
        && container["name"].text() == SUBMITTER
        && !container.has("resources");
    if is_from_sdk {
        goal_pod = patch::strategic(rendered_pod, &goal_pod, &patches::POD_TYPE);
    }

    let settings = job_settings(spec);
    let mut submitter = settings.remove("submitter");
    add_pod_patches(&mut submitter, rendered_pod, &goal_pod, SUBMITTER_FIELDS);
    settings.set("submitter", submitter.unless_empty());
}

fn add_kuberay_patch(settings: &mut Node, rendered: &Node, goal: &Node, typed: TypedFields) {
    if let Some(patch) = patch::between(rendered, goal, &Type::Any) {
        extend_patch(settings, "kuberay", &patch, typed);
    }
}

/// Adds to the `container` patch what differs in the first container, and the rest to the `pod` patch.
fn add_pod_patches(settings: &mut Node, rendered: &Node, goal: &Node, typed: TypedPodFields) {
    let rendered_main = &rendered["containers"][0];
    let goal_main = &goal["containers"][0];
    if let Some(patch) = patch::between(rendered_main, goal_main, &patches::CONTAINER_TYPE) {
        extend_patch(settings, "container", &patch, typed.container);
    }

    let mut patched = rendered.clone();
    if let Some(main) = patched.child_mut("containers").items_mut().first_mut() {
        *main = goal_main.clone();
    }
    let Some(mut patch) = patch::between(&patched, goal, &patches::POD_TYPE) else {
        return;
    };

    if patch.has("containers") {
        // The main container is kept first anyway.
        let containers = patch.child_mut("containers").items_mut();
        containers.retain(|container| container["name"] != goal_main["name"]);
    }
    extend_patch(settings, "pod", &patch, typed.pod);
}

/// Adds to the patch that the settings have in `field`.
fn extend_patch(settings: &mut Node, field: &str, patch: &Node, typed: TypedFields) {
    for (key, value) in typed_fields::without_typed(patch, typed).entries() {
        // What an earlier round has patched and still differs cannot be reached.
        if settings[field].entry(key).is_none() {
            *settings.child_mut(field).child_mut(key) = value.clone();
        }
    }
}
