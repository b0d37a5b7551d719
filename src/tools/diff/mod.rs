//! What a change does to each live object.

mod effects;
mod fields;
mod present;

use std::collections::{BTreeMap, HashMap};

pub use effects::{Effect, is_hashed};
pub use fields::FieldChange;

use crate::finding::Resource;
use crate::model::kuberay::RayObject;
use crate::model::kubernetes::Objects;
use crate::model::kubernetes::annotations;
use crate::model::kubernetes::devices::{self};
use crate::model::kubernetes::{Spelling, normalize};
use crate::model::schema::Type;

use crate::parallel;
use crate::template::expand;
use crate::tools::summary::Span;
use crate::yaml::Node;

/// What the API server or a tool adds to a live object.
const SERVER_METADATA: [&str; 8] = [
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "managedFields",
    "selfLink",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
];
const SERVER_ANNOTATIONS: [&str; 2] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "argocd.argoproj.io/tracking-id",
];

/// An object without its status and whatever else comes from having been in a cluster.
pub fn as_written(root: &Node) -> Node {
    let mut root = annotations::without(root, |key| {
        SERVER_ANNOTATIONS.contains(&key) || key == annotations::TEMPLATE
    });
    root.remove("status");
    let mut metadata = root["metadata"].filter(|key, _| !SERVER_METADATA.contains(&key));
    let finalizers = metadata["finalizers"]
        .items()
        .iter()
        .filter(|name| !name.text().starts_with("ray.io/"))
        .cloned();
    metadata.set(
        "finalizers",
        Node::list(metadata.at, finalizers.collect::<Vec<_>>()).unless_empty(),
    );
    root.set("metadata", metadata);
    root
}

/// A job with the submitter that KubeRay would give it, if its other version states one.
fn with_default_submitter(root: &Node, other: &Node) -> Node {
    const FIELD: &str = "submitterPodTemplate";
    let mut filled = root.clone();
    if let Some(object) =
        RayObject::of(root).filter(|object| !object.spec().has(FIELD) && other["spec"].has(FIELD))
        && let Some(cluster) = object.owned_cluster()
    {
        filled
            .child_mut("spec")
            .set(FIELD, expand::default_submitter(cluster.head()));
    }
    filled
}

/// One object that differs.
pub struct Change {
    /// The object.
    pub resource: Resource,
    /// What happens to it, the gravest first.
    pub effects: Vec<Effect>,
    /// The fields that differ, unless the object is new or gone.
    pub fields: Vec<FieldChange>,
    /// Its cluster's usage before and after.
    pub usage: (Span, Span),
}

impl Change {
    /// Whether running work is stopped.
    pub fn restarts(&self) -> bool {
        self.effects.iter().any(|effect| effect.restarts())
    }

    /// Compares two versions of an object; null stands for none.
    pub fn between(
        old: &Node,
        new: &Node,
        [old_claims, new_claims]: &[Objects; 2],
    ) -> Option<Change> {
        if old == new {
            return None;
        }
        let (resource, usage) = (
            Resource::of(new.or(old)),
            (Span::of(old, old_claims), Span::of(new, new_claims)),
        );
        if old.is_null() || new.is_null() {
            let effect = if old.is_null() {
                Effect::Created
            } else {
                Effect::Deleted
            };
            return Some(Change {
                resource,
                effects: vec![effect],
                fields: Vec::new(),
                usage,
            });
        }
        let object = RayObject::of(new).filter(|_| RayObject::of(old).is_some());
        let ty = object.map_or(Type::Any, RayObject::ty);
        let spelling = if object.is_some_and(effects::is_hashed) {
            Spelling::Go
        } else {
            Spelling::Amount
        };
        let [before, after] = [old, new].map(as_written);
        let [before, after] = [(&before, &after), (&after, &before)]
            .map(|(root, other)| normalize(&with_default_submitter(root, other), &ty, spelling));
        let mut fields = fields::between(&before, &after, &ty);
        let effects = match object {
            Some(object) => {
                fields.extend(effects::start_params_appearing(object, old));
                effects::of(
                    RayObject {
                        root: &before,
                        ..object
                    },
                    RayObject {
                        root: &after,
                        ..object
                    },
                    &fields,
                )
            }
            None => vec![Effect::Updated],
        };
        (!fields.is_empty()).then_some(Change {
            resource,
            effects,
            fields,
            usage,
        })
    }
}

/// All changes between two sets of objects.
pub struct Diff {
    changes: Vec<Change>,
    /// The usage of all clusters before and after.
    usage: (Span, Span),
}

impl Diff {
    /// Pairs objects by group, kind, namespace and name, and compares them.
    pub fn between(old: &[Node], new: &[Node]) -> Diff {
        let mut pairs: BTreeMap<_, [Node; 2]> = BTreeMap::new();
        for (side, objects) in [old, new].into_iter().enumerate() {
            let mut occurrences = HashMap::new();
            for root in objects {
                let resource = Resource::of(root);
                let generated = root["metadata"]["generateName"].text();
                // Objects with a generated name can only be paired by their order.
                let occurrence = *occurrences
                    .entry((resource.clone(), generated))
                    .and_modify(|count| *count += 1)
                    .or_insert(0);
                pairs
                    .entry((
                        resource.namespace.clone(),
                        resource.name.clone(),
                        resource.kind.clone(),
                        resource.group().to_owned(),
                        generated,
                        occurrence,
                    ))
                    .or_default()[side] = root.clone();
            }
        }
        let pairs: Vec<[Node; 2]> = pairs.into_values().collect();
        let claims = [old, new].map(|objects| {
            Objects::new(
                objects
                    .iter()
                    .filter(|root| devices::is_in_group(root))
                    .cloned(),
                "",
            )
        });
        let changes: Vec<Change> =
            parallel::map(&pairs, |[old, new]| Change::between(old, new, &claims))
                .into_iter()
                .flatten()
                .collect();
        let total = |objects: &[Node], others: &Objects| {
            let mut sum = Span::default();
            parallel::map(objects, |root| Span::of(root, others))
                .iter()
                .for_each(|span| sum.add(span));
            sum
        };
        Diff {
            usage: if changes.is_empty() {
                Default::default()
            } else {
                (total(old, &claims[0]), total(new, &claims[1]))
            },
            changes,
        }
    }
}
