//! What kustomize must be told about our kinds: where names refer to other objects, and where images are.

use std::collections::{BTreeMap, BTreeSet};

use super::steps::FieldSpec;
use crate::finding::Resource;
use crate::model::kuberay::{self, Kind, RayObject, Release};
use crate::model::kubernetes::devices;
use crate::model::schema::Type;
use crate::template;
use crate::yaml::{self, Node, Origin, to_yaml, visit};

/// A kind that Ray objects refer to by name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Referent {
    ConfigMap,
    PersistentVolumeClaim,
    PriorityClass,
    RayCluster,
    ResourceClaim,
    ResourceClaimTemplate,
    Secret,
    ServiceAccount,
}

impl Referent {
    const ALL: [Referent; 8] = [
        Referent::ConfigMap,
        Referent::PersistentVolumeClaim,
        Referent::PriorityClass,
        Referent::RayCluster,
        Referent::ResourceClaim,
        Referent::ResourceClaimTemplate,
        Referent::Secret,
        Referent::ServiceAccount,
    ];

    pub fn of(resource: &Resource) -> Option<Referent> {
        Referent::ALL.into_iter().find(|referent| {
            referent.kind() == resource.kind && referent.group() == resource.group()
        })
    }

    /// The kind that a string field names, by the type that has the field.
    fn of_field(owner: &str, field: &str, parent_field: &str) -> Option<Referent> {
        Some(match (owner, field) {
            (
                "ConfigMapKeySelector"
                | "ConfigMapEnvSource"
                | "ConfigMapVolumeSource"
                | "ConfigMapProjection",
                "name",
            ) => Referent::ConfigMap,
            ("SecretKeySelector" | "SecretEnvSource" | "SecretProjection", "name")
            | (_, "secretName") => Referent::Secret,
            ("LocalObjectReference", "name")
                if matches!(
                    parent_field,
                    "imagePullSecrets" | "nodePublishSecretRef" | "secretRef"
                ) =>
            {
                Referent::Secret
            }
            ("PodSpec", "serviceAccountName") => Referent::ServiceAccount,
            ("PodSpec", "priorityClassName") => Referent::PriorityClass,
            ("PodResourceClaim", "resourceClaimName") => Referent::ResourceClaim,
            ("PodResourceClaim", "resourceClaimTemplateName") => Referent::ResourceClaimTemplate,
            (_, "claimName") => Referent::PersistentVolumeClaim,
            _ => return None,
        })
    }

    pub fn kind(self) -> &'static str {
        match self {
            Referent::ConfigMap => "ConfigMap",
            Referent::PersistentVolumeClaim => "PersistentVolumeClaim",
            Referent::PriorityClass => "PriorityClass",
            Referent::RayCluster => "RayCluster",
            Referent::ResourceClaim => "ResourceClaim",
            Referent::ResourceClaimTemplate => "ResourceClaimTemplate",
            Referent::Secret => "Secret",
            Referent::ServiceAccount => "ServiceAccount",
        }
    }

    fn group(self) -> &'static str {
        match self {
            Referent::RayCluster => kuberay::GROUP,
            Referent::PriorityClass => "scheduling.k8s.io",
            Referent::ResourceClaim | Referent::ResourceClaimTemplate => devices::GROUP,
            _ => "",
        }
    }
}

/// A name in a Ray object that stands for another object.
pub(super) struct Reference<'a> {
    pub referent: Referent,
    pub name: &'a Node,
}

/// The references in a Ray object. Any other object has none.
pub(super) fn references(root: &Node) -> Vec<Reference<'_>> {
    fn collect<'a>(node: &'a Node, ty: &Type, parent_field: &str, found: &mut Vec<Reference<'a>>) {
        for item in node.items() {
            collect(item, ty.item(), parent_field, found);
        }
        let Type::Object(object) = ty else { return };

        for (field, child) in node.fields() {
            if field == "clusterSelector" {
                found.push(Reference {
                    referent: Referent::RayCluster,
                    name: &child[kuberay::CLUSTER_LABEL],
                });
            } else if let Some(referent) = Referent::of_field(object.name, field, parent_field) {
                found.push(Reference {
                    referent,
                    name: child,
                });
            } else if child.is_map() || child.is_list() {
                collect(child, ty.child(field), field, found);
            }
        }
    }

    let mut found = Vec::new();
    if let Some(object) = RayObject::of(root) {
        collect(&root["spec"], object.ty().child("spec"), "spec", &mut found);
    }
    found.retain(|reference| !reference.name.text().is_empty());
    found
}

fn collect_references(ty: &Type, path: &str, found: &mut Vec<(Referent, String)>) {
    match ty {
        Type::List(item) | Type::KeyedList(item, _) => collect_references(item, path, found),
        Type::Object(object) => {
            for field in object
                .fields()
                .filter(|field| field.name != "ephemeralContainers")
            {
                let child = format!("{path}/{}", field.name);
                let parent_field = path.rsplit('/').next().unwrap_or_default();
                if let Some(referent) = Referent::of_field(object.name, field.name, parent_field) {
                    found.push((referent, child.clone()));
                }
                if field.name == "clusterSelector" {
                    found.push((Referent::RayCluster, format!(r"{child}/ray.io\/cluster")));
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
        [("group", group), ("kind", kind), ("path", path)]
            .map(|(key, value)| (key, Node::built_in(value))),
    )
}

/// Each kind with a release for each layout that it has had.
fn layouts() -> impl Iterator<Item = (Kind, Release)> {
    Kind::ALL
        .into_iter()
        .map(|kind| (kind, Release::NEWEST))
        .chain([(Kind::CronJob, Release::V1_7_3)])
}

fn name_references() -> Node {
    let mut by_referent: BTreeMap<Referent, Vec<Node>> = BTreeMap::new();
    for (kind, release) in layouts() {
        let mut found = Vec::from_iter((kind == Kind::Cluster).then(|| {
            (
                Referent::RayCluster,
                r"metadata/labels/ray.io\/cluster".to_owned(),
            )
        }));
        collect_references(
            Type::Object(kind.schema_in(release)).child("spec"),
            "spec",
            &mut found,
        );
        for (referent, path) in found {
            by_referent.entry(referent).or_default().push(field_spec(
                kuberay::GROUP,
                kind.name(),
                &path,
            ));
        }
    }
    let entry = |(referent, specs): (Referent, Vec<Node>)| {
        // kustomize merges an entry with its own for a kind only if they name it alike.
        let is_unknown_to_kustomize = matches!(referent.group(), kuberay::GROUP | devices::GROUP);
        let version = if is_unknown_to_kustomize { "" } else { "v1" };
        let identity = [
            ("group", referent.group()),
            ("version", version),
            ("kind", referent.kind()),
        ]
        .map(|(key, value)| (key, Node::built_in(value).unless_empty()));
        Node::map(
            Origin::BUILT_IN,
            identity
                .into_iter()
                .chain([("fieldSpecs", Node::list(Origin::BUILT_IN, specs))]),
        )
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
    let own = fixed.chain(named).flat_map(|path| {
        [template::TEMPLATE, template::PROFILE]
            .map(|kind| field_spec(template::OWN_GROUP, kind, &path))
    });
    let emitted = layouts().flat_map(|(kind, release)| {
        ["autoscalerOptions/image", COLLECTOR].map(|field| {
            field_spec(
                kuberay::GROUP,
                kind.name(),
                &format!("{}/{field}", kind.cluster_path_in(release).join("/")),
            )
        })
    });
    Node::list(Origin::BUILT_IN, own.chain(emitted))
}

/// Whether the shipped Component lets `images` reach a field.
pub(super) fn has_image_field(kind: &str, keys: &[String]) -> bool {
    FieldSpec::all_in(&image_paths(&BTreeSet::new())).any(|spec| spec.covers(kind, keys))
}

/// Every word of a template or patch that could name a group, preset or job with an image. Too many do no harm.
pub(super) fn group_names(text: &str) -> Vec<String> {
    const COLLECTIONS: [&str; 3] = ["workers", "presets", "jobs"];
    if !COLLECTIONS
        .iter()
        .any(|collection| text.contains(collection))
    {
        return Vec::new();
    }
    // Paths, as in JSON patches and replacements.
    let after_collection = COLLECTIONS
        .iter()
        .flat_map(|collection| text.split(collection).skip(1));
    let in_paths = after_collection.filter_map(|rest| {
        let separator = rest.chars().next().filter(|c| matches!(c, '/' | '.'))?;
        rest[1..]
            .split(|c: char| c == separator || c.is_whitespace() || "\"',}".contains(c))
            .next()
    });
    let mut names: Vec<String> = in_paths.map(str::to_owned).collect();
    for document in text
        .split("\n---")
        .filter_map(|document| yaml::parse(document, 0).ok())
    {
        visit(&document.root, &mut |path, node| {
            if node.has("image") || node.has("submitter") {
                names.extend(path.keys().next_back().map(str::to_owned));
            }
        });
    }
    names.retain(|name| !name.is_empty() && !name.contains(['[', '*', '\\']));
    names
        .into_iter()
        .map(|name| name.replace('/', r"\/"))
        .collect()
}

/// The file `functions/kustomize/configuration.yaml`.
pub fn configuration() -> String {
    let config = Node::map(
        Origin::BUILT_IN,
        [
            ("images", image_paths(&BTreeSet::new())),
            ("nameReference", name_references()),
        ],
    );
    format!(
        "# Generated from rayform's types by `rayform schema --kustomize`.\n{}",
        to_yaml(&config)
    )
}
