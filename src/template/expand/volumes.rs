//! A pod's volumes and the Ray container's mounts.

use crate::finding::Faults;
use crate::rules::template as rules;
use crate::template::{Conventions, types};
use crate::yaml::Node;

/// The volumes and the mounts: the user's by name, then the conventions'.
pub fn build(settings: &Node, conventions: Conventions, out: &mut Faults) -> (Node, Node) {
    let is_mount_field = |key: &str| types::MOUNT.iter().any(|field| field.name == key);
    let named = |name: &str, mut node: Node| {
        node.set("name", node.derive(name));
        node
    };
    let (mut volumes, mut mounts) = (Vec::new(), Vec::new());
    for (name, entry) in settings
        .fields()
        .filter(|(_, entry)| entry.is_map() && !entry.at.is_built_in())
    {
        let (source, mount) = (
            entry.filter(|key, _| !is_mount_field(key)),
            entry.filter(|key, _| is_mount_field(key)),
        );
        if source.is_empty() {
            out.add(
                &rules::MISSING,
                entry,
                "the volume needs a source, such as `emptyDir: {}` or `persistentVolumeClaim`",
            );
        }
        volumes.push(named(name, source));
        if mount.has("mountPath") {
            mounts.push(named(name, mount));
        } else if !out.is_misspelt(entry, "mountPath") {
            mount.fields().for_each(|(_, option)| {
                out.add(
                    &rules::NO_EFFECT,
                    option,
                    "the volume has no `mountPath`, so it is not mounted",
                )
            });
        }
    }
    let own_mounts = mounts.len();
    for mount in conventions.get("trustedCAMounts").items() {
        let name = mount["name"].text();
        let Some(entry) = settings.get(name) else {
            continue;
        };
        if entry.at.is_built_in()
            && volumes
                .last()
                .is_none_or(|last| last["name"].text() != name)
        {
            volumes.push(named(name, entry.clone()));
        }
        if !mounts[..own_mounts]
            .iter()
            .any(|own| own["mountPath"] == mount["mountPath"])
        {
            mounts.push(mount.clone());
        }
    }
    (
        Node::list(settings.at, volumes).unless_empty(),
        Node::list(settings.at, mounts).unless_empty(),
    )
}
