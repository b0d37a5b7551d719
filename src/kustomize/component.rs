//! What kustomize must be told about our kinds: where names refer to other objects, and where images are.

use std::collections::{BTreeMap, BTreeSet};

use crate::kuberay::{self, Kind};
use crate::schema::Type;
use crate::yaml::{self, Node, Origin, to_yaml, visit};
use crate::{input, template};

/// The kind that a string field names, by the type that has the field.
fn referent(owner: &str, field: &str, parent_field: &str) -> Option<&'static str> {
    Some(match (owner, field) {
        ("ConfigMapKeySelector" | "ConfigMapEnvSource" | "ConfigMapVolumeSource" | "ConfigMapProjection", "name") => {
            "ConfigMap"
        }
        ("SecretKeySelector" | "SecretEnvSource" | "SecretProjection", "name") | (_, "secretName") => "Secret",
        ("LocalObjectReference", "name")
            if matches!(parent_field, "imagePullSecrets" | "nodePublishSecretRef" | "secretRef") =>
        {
            "Secret"
        }
        ("PodSpec", "serviceAccountName") => "ServiceAccount",
        ("PodSpec", "priorityClassName") => "PriorityClass",
        (_, "claimName") => "PersistentVolumeClaim",
        _ => return None,
    })
}

fn collect_references(ty: &Type, path: &str, found: &mut Vec<(&'static str, String)>) {
    match ty {
        Type::List(item) | Type::KeyedList(item, _) => collect_references(item, path, found),
        Type::Object(object) => {
            for field in object.fields().filter(|field| field.name != "ephemeralContainers") {
                let child = format!("{path}/{}", field.name);
                found.extend(
                    referent(object.name, field.name, path.rsplit('/').next().unwrap_or_default())
                        .map(|kind| (kind, child.clone())),
                );
                if field.name == "clusterSelector" {
                    found.push(("RayCluster", format!(r"{child}/ray.io\/cluster")));
                }
                collect_references(&field.ty, &child, found);
            }
        }
        _ => {}
    }
}

fn field_spec(group: &str, kind: &str, path: &str) -> Node {
    Node::map(
        Origin::BUILT_IN,
        [("group", group), ("kind", kind), ("path", path)].map(|(key, value)| (key, Node::built_in(value))),
    )
}

fn name_references() -> Node {
    let mut by_referent: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
    for kind in Kind::ALL {
        let mut found = Vec::from_iter(
            (kind == Kind::Cluster).then(|| ("RayCluster", r"metadata/labels/ray.io\/cluster".to_owned())),
        );
        collect_references(Type::Object(kind.schema()).child("spec"), "spec", &mut found);
        for (referent, path) in found {
            by_referent.entry(referent).or_default().push(field_spec(kuberay::GROUP, kind.name(), &path));
        }
    }
    let entry = |(kind, specs): (&str, Vec<Node>)| {
        // kustomize merges an entry with its own for a kind only if they name it alike.
        let (group, version) = match kind {
            "RayCluster" => (kuberay::GROUP, ""),
            "PriorityClass" => ("scheduling.k8s.io", "v1"),
            _ => ("", "v1"),
        };
        let identity = [("group", group), ("version", version), ("kind", kind)]
            .map(|(key, value)| (key, Node::built_in(value).unless_empty()));
        Node::map(Origin::BUILT_IN, identity.into_iter().chain([("fieldSpecs", Node::list(Origin::BUILT_IN, specs))]))
    };
    Node::list(Origin::BUILT_IN, by_referent.into_iter().map(entry))
}

/// The image fields that kustomize does not find by itself, with those of groups, presets and jobs of these names.
pub(super) fn image_paths(names: &BTreeSet<String>) -> Node {
    const COLLECTOR: &str = "historyServerOptions/collectorOptions/image";
    let fixed = ["spec/image", "spec/head/image", "spec/autoscaler/image"]
        .map(str::to_owned)
        .into_iter()
        .chain([format!("spec/kuberay/{COLLECTOR}")]);
    let named = names.iter().flat_map(|name| {
        [
            format!("spec/workers/{name}/image"),
            format!("spec/presets/{name}/image"),
            format!("spec/jobs/{name}/submitter/container/image"),
        ]
    });
    let own = fixed
        .chain(named)
        .flat_map(|path| [template::TEMPLATE, template::PROFILE].map(|kind| field_spec(input::OWN_GROUP, kind, &path)));
    let emitted = Kind::ALL.into_iter().flat_map(|kind| {
        ["autoscalerOptions/image", COLLECTOR].map(|field| {
            field_spec(
                kuberay::GROUP,
                kind.name(),
                &format!("{}/{field}", kind.cluster_path_in(kuberay::Release::NEWEST).join("/")),
            )
        })
    });
    Node::list(Origin::BUILT_IN, own.chain(emitted))
}

/// Every word of a template or patch that could name a group, preset or job with an image. Too many do no harm.
pub(super) fn group_names(text: &str) -> Vec<String> {
    const COLLECTIONS: [&str; 3] = ["workers", "presets", "jobs"];
    if !COLLECTIONS.iter().any(|collection| text.contains(collection)) {
        return Vec::new();
    }
    // Paths, as in JSON patches and replacements.
    let after_collection = COLLECTIONS.iter().flat_map(|collection| text.split(collection).skip(1));
    let in_paths = after_collection.filter_map(|rest| {
        let separator = rest.chars().next().filter(|c| matches!(c, '/' | '.'))?;
        rest[1..].split(|c: char| c == separator || c.is_whitespace() || "\"',}".contains(c)).next()
    });
    let mut names: Vec<String> = in_paths.map(str::to_owned).collect();
    for document in text.split("\n---").filter_map(|document| yaml::parse(document, 0).ok()) {
        visit(&document.root, &mut |path, node| {
            if node.has("image") || node.has("submitter") {
                names.extend(path.keys().next_back().map(str::to_owned));
            }
        });
    }
    names.retain(|name| !name.is_empty() && !name.contains(['[', '*', '\\']));
    names.into_iter().map(|name| name.replace('/', r"\/")).collect()
}

/// The file `functions/kustomize/configuration.yaml`.
pub fn configuration() -> String {
    let config =
        Node::map(Origin::BUILT_IN, [("images", image_paths(&BTreeSet::new())), ("nameReference", name_references())]);
    format!("# Generated from rayform's types by `rayform schema --kustomize`.\n{}", to_yaml(&config))
}
