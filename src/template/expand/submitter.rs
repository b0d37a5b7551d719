//! The pod that submits a job. It can pull and run wherever the head can, and is small.

use super::{auth, files, metadata, patches};
use crate::finding::Faults;
use crate::model::kuberay::{Group, pod::SUBMITTER};
use crate::template::{Conventions, Resolved};
use crate::yaml::Node;

const FILES_VOLUME: &str = "ray-job-files";

/// The pod template that KubeRay uses for a job that has none.
pub fn default_submitter(head: Group<'_>) -> Node {
    let at = head.spec.at;
    let container = [
        ("image", head.container()["image"].clone()),
        ("name", Node::built_in(SUBMITTER)),
        (
            "resources",
            Conventions::always("submitterResources").clone(),
        ),
    ];
    let pod = [
        ("containers", Node::list(at, [Node::map(at, container)])),
        ("restartPolicy", Node::built_in("Never")),
    ];
    Node::map(at, [("spec", Node::map(at, pod))])
}

/// `files` is the ConfigMap source of the job's files, or null.
pub fn template(
    job: &Node,
    head: Group<'_>,
    files: &Node,
    resolved: &Resolved<'_>,
    out: &mut Faults,
) -> Node {
    let own = &job["submitter"];
    let at = own.or(job).at;
    let inherit = |from: &Node, fields: &[&'static str]| {
        fields
            .iter()
            .map(|field| (*field, from[*field].clone()))
            .collect::<Vec<_>>()
    };
    let ca_volumes = &resolved.conventions.get("trustedCA")["volumes"];
    let ca_entries = |list: &Node| {
        list.items()
            .iter()
            .filter(|entry| ca_volumes.has(entry["name"].text()))
            .cloned()
            .collect::<Vec<_>>()
    };
    let (mut volumes, mut mounts) = (
        ca_entries(&head.pod()["volumes"]),
        ca_entries(&head.container()["volumeMounts"]),
    );

    let mut container = inherit(
        head.container(),
        &["image", "imagePullPolicy", "securityContext"],
    );
    if !files.is_null() {
        let (name, directory) = (
            Node::built_in(FILES_VOLUME),
            Node::built_in(files::DIRECTORY),
        );
        volumes.insert(
            0,
            Node::map(
                files.at,
                [("configMap", files.clone()), ("name", name.clone())],
            ),
        );
        mounts.insert(
            0,
            Node::map(files.at, [("mountPath", directory.clone()), ("name", name)]),
        );
        container.push(("workingDir", directory));
    }
    container.extend([
        ("env", auth::with_listed_variable(&Node::NULL, resolved)),
        ("name", Node::built_in(SUBMITTER)),
        (
            "resources",
            Conventions::always("submitterResources").clone(),
        ),
        ("volumeMounts", Node::list(at, mounts).unless_empty()),
    ]);
    let mut pod = inherit(
        head.pod(),
        &[
            "imagePullSecrets",
            "serviceAccountName",
            "nodeSelector",
            "tolerations",
            "securityContext",
        ],
    );
    pod.extend([
        ("containers", Node::list(at, [Node::map(at, container)])),
        ("restartPolicy", Node::built_in("Never")),
        ("volumes", Node::list(at, volumes).unless_empty()),
    ]);
    let pod = patches::pod(
        Node::map(at, pod),
        &["container", "pod"].map(|kind| (kind, own[kind].clone())),
        out,
    );
    Node::map(at, [("metadata", metadata::of_pod(own)), ("spec", pod)])
}
