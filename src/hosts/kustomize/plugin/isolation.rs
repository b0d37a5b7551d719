//! Keeps apart the objects of builds that share one kustomize process.
//!
//! At the end of a build, kustomize hashes generated names and mends references, each within a
//! namespace. So the plugin gives each build namespaces of its own, by a prefix. Equal names then do
//! not clash, no reference leads to another build, and the prefix says whose an object is.

use crate::finding::Resource;
use crate::model::kubernetes::annotations::{self, PREVIOUS_NAMESPACES};
use crate::model::kubernetes::namespace;
use crate::pipeline::input::{Input, Item, Provenance, Source};
use crate::yaml::Node;

/// Stands for no namespace. It sorts as none does in kustomize's `legacyResIDSortString`.
const NO_NAMESPACE: &str = "~X";
/// Ends the prefix, which is the build's place in its batch.
const SEPARATOR: char = '.';

const NAMESPACE: &str = "Namespace";
const ROLE_BINDING: &str = "RoleBinding";

/// The usual kinds that have a namespace, in the groups that also have kinds without one.
const NAMESPACED_KINDS: &[&str] = &[
    "ConfigMap",
    "Endpoints",
    "EndpointSlice",
    "Gateway",
    "GRPCRoute",
    "HTTPRoute",
    "Ingress",
    "LimitRange",
    "NetworkPolicy",
    "PersistentVolumeClaim",
    "Pod",
    "PodDisruptionBudget",
    "ReferenceGrant",
    "ResourceClaim",
    "ResourceClaimTemplate",
    "ResourceQuota",
    "Role",
    ROLE_BINDING,
    "Secret",
    "Service",
    "ServiceAccount",
    "VerticalPodAutoscaler",
];

/// Whether a prefix keeps such an object apart. One that is cluster-wide can refer to the objects
/// of any namespace, or they to it. A Namespace does neither.
pub fn can_isolate(resource: &Resource) -> bool {
    // kustomize takes every kind that it does not know for namespaced.
    let group = resource.group();
    let is_built_in = matches!(group, "" | "extensions" | "policy") || group.ends_with(".k8s.io");

    !is_built_in || is_namespace(resource) || NAMESPACED_KINDS.contains(&resource.kind.as_str())
}

fn is_namespace(resource: &Resource) -> bool {
    resource.api_version == "v1" && resource.kind == NAMESPACE
}

/// The objects of the build at `place`, or `None` if kustomize might treat them differently then.
pub fn isolate(mut objects: Vec<Node>, place: usize) -> Option<Vec<Node>> {
    if !objects.iter().all(is_plain) || depends_on_missing_namespace(&objects) {
        return None;
    }

    let prefixed = |name: &str| format!("{place}{SEPARATOR}{name}");
    for object in &mut objects {
        let field = marked_field(object);
        let written = object["metadata"][field].text();
        let marked = prefixed(namespace::or_fallback(written, NO_NAMESPACE));
        object
            .child_mut("metadata")
            .set(field, Node::built_in(marked));

        // A subject may name its account by the namespace that this had at first.
        let previous = object["metadata"]["annotations"][PREVIOUS_NAMESPACES].text();
        if !previous.is_empty() {
            let marked: Vec<String> = previous.split(',').map(prefixed).collect();
            annotations::set(
                object,
                PREVIOUS_NAMESPACES,
                Node::built_in(marked.join(",")),
            );
        }
        rename_subject_namespaces(object, prefixed);
    }
    Some(objects)
}

/// Takes the prefix off an object that kustomize has printed, and gives the place of its build.
pub fn restore(object: &mut Node) -> Option<usize> {
    let field = marked_field(object);
    let (place, written) = object["metadata"][field].text().split_once(SEPARATOR)?;
    let place = place.parse().ok()?;

    let written = match written {
        NO_NAMESPACE => Node::NULL,
        written => Node::built_in(written),
    };
    object.child_mut("metadata").set(field, written);

    rename_subject_namespaces(object, |marked| match marked.split_once(SEPARATOR) {
        Some((_place, written)) => written.to_owned(),
        None => marked.to_owned(),
    });
    Some(place)
}

fn marked_field(object: &Node) -> &'static str {
    if is_namespace(&Resource::of(object)) {
        "name"
    } else {
        "namespace"
    }
}

/// Whether an object can be marked, and be given back just as it was.
fn is_plain(object: &Node) -> bool {
    let is_name = |name: &Node| !matches!(name.text(), "" | NO_NAMESPACE);
    let metadata = &object["metadata"];

    can_isolate(&Resource::of(object))
        && is_name(&metadata["name"])
        && metadata.entry("namespace").is_none_or(is_name)
}

/// kustomize takes no namespace for `default`, but not in a RoleBinding. No prefix can do both.
fn depends_on_missing_namespace(objects: &[Node]) -> bool {
    let mut resources: Vec<Resource> = objects.iter().map(Resource::of).collect();
    resources.retain(|resource| !is_namespace(resource));

    let is_any_missing = resources.iter().any(|object| object.namespace.is_empty());
    let would_tell =
        |object: &Resource| object.namespace == namespace::DEFAULT || object.kind == ROLE_BINDING;
    is_any_missing && resources.iter().any(would_tell)
}

fn rename_subject_namespaces(object: &mut Node, rename: impl Fn(&str) -> String) {
    if object["kind"].text() != ROLE_BINDING || !object["subjects"].is_list() {
        return;
    }

    for subject in object.child_mut("subjects").items_mut() {
        let namespace = subject["namespace"].text();
        if !namespace.is_empty() {
            let renamed = Node::built_in(rename(namespace));
            subject.set("namespace", renamed);
        }
    }
}

/// The objects of a stream, or `None` if writing them again could lose anything.
pub fn objects_in(stream: &[u8]) -> Option<Vec<Node>> {
    let input = Input::of_manifests(vec![Source::new("", Provenance::Host, stream)]);
    if !input.faults.is_empty() {
        return None;
    }

    let read = |item: &Item| {
        let parsed = item.parsed(&input.sources).ok()?;
        parsed.flaws.is_empty().then(|| parsed.root.clone())
    };
    input.items.iter().map(read).collect()
}
