//! Applies the `container`, `pod` and `kuberay` patches.

use super::typed_fields::{CONTAINER, POD, TypedFields, refuse, without_typed};
use crate::finding::Faults;
use crate::model::kubernetes::patch;
use crate::model::kubernetes::types as kubernetes;
use crate::model::schema::Type;
use crate::rules::template::INVALID;
use crate::template::layers::PodPatchTarget;
use crate::template::resolve::PodPatch;
use crate::yaml::Node;

/// The type that a `container` patch applies to.
pub const CONTAINER_TYPE: Type = Type::Object(&kubernetes::CONTAINER);
/// The type that a `pod` patch applies to.
pub const POD_TYPE: Type = Type::Object(&kubernetes::POD_SPEC);

/// Applies `kuberay` patches in order. What they may not hold is reported and left out.
pub(super) fn apply_to_spec<'a>(
    mut spec: Node,
    patches: impl IntoIterator<Item = &'a Node>,
    typed: TypedFields,
    out: &mut Faults,
) -> Node {
    for patch in patches {
        if patch.is_map() {
            refuse(patch, typed, out);
            spec = patch::merge(&spec, &without_typed(patch, typed));
        }
    }
    spec
}

/// Reports what a group's `container` and `pod` patches may not hold.
pub(super) fn refuse_typed_pod_fields(pod: &Node, patches: &[PodPatch], out: &mut Faults) {
    // A `pod` patch reaches the Ray container by its name, which a `container` patch can change.
    let mut container_name = &pod["containers"][0]["name"];

    for PodPatch { target, body } in patches {
        match target {
            PodPatchTarget::Container => {
                refuse(body, CONTAINER, out);
                container_name = body["name"].or(container_name);
            }
            PodPatchTarget::Pod => {
                refuse(body, POD, out);
                if let Some(container) = body["containers"].find("name", container_name.text()) {
                    refuse(container, CONTAINER, out);
                }
            }
        }
    }
}

/// Applies `container` and `pod` patches in order.
pub(super) fn apply_to_pod(mut pod: Node, patches: &[PodPatch], out: &mut Faults) -> Node {
    for PodPatch { target, body } in patches {
        if !body.is_map() {
            continue;
        }

        if let Some(directive) = body.get(patch::DIRECTIVE) {
            let message = format!(
                "a patch cannot replace or delete the whole {}",
                target.field()
            );
            let help = "Remove `$patch` here. To drop a single field, set it to `null`.";
            out.add_with_help(&INVALID, directive, message, help);
            continue;
        }

        match target {
            PodPatchTarget::Container => {
                let main = &mut pod.child_mut("containers").items_mut()[0];
                *main = patch::strategic(main, body, &CONTAINER_TYPE);
            }
            PodPatchTarget::Pod => pod = patch_pod_spec(&pod, body, out),
        }
    }
    pod
}

/// Applies a `pod` patch. The main container stays first, which is where KubeRay looks for it.
fn patch_pod_spec(original: &Node, patch: &Node, out: &mut Faults) -> Node {
    let main = &original["containers"][0];
    let mut pod = patch::strategic(original, patch, &POD_TYPE);

    let containers = pod.child_mut("containers").items_mut();
    match containers
        .iter()
        .position(|container| container["name"] == main["name"])
    {
        Some(index) => containers[..=index].rotate_right(1),
        None => {
            let culprit = patch.entry("containers").unwrap_or(patch);
            let help = "Under `containers`, list only those to add or change. Change the main one with `container`.";
            out.add_with_help(
                &INVALID,
                culprit,
                "a patch cannot remove the main container",
                help,
            );
            containers.insert(0, main.clone());
        }
    }
    pod
}
