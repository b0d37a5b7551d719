//! The Kubernetes types inside KubeRay's objects. `build.rs` writes most of them.

use crate::model::release::Release;
use crate::model::schema::DefaultValue;
use crate::model::schema::{Field, Object, STRING_MAP, STRINGS, Type, field};

include!(concat!(env!("OUT_DIR"), "/kubernetes.rs"));

/// The fields of every object's root but `spec` and `status`.
pub const TYPE_AND_METADATA: &[Field] = &[
    field("apiVersion", Type::String),
    field("kind", Type::String),
    field("metadata", Type::Object(&OBJECT_META)),
];

/// The metadata of an object inside another.
pub static EMBEDDED_META: Object = Object::new(
    "EmbeddedMeta",
    &[&[
        field("name", Type::String),
        field("namespace", Type::String),
        field("labels", STRING_MAP),
        field("annotations", STRING_MAP),
        field("finalizers", STRINGS),
    ]],
);

/// A pod template inside a Ray object.
pub static POD_TEMPLATE: Object = Object::new(
    "PodTemplateSpec",
    &[&[
        field("metadata", Type::Object(&EMBEDDED_META)),
        field("spec", Type::Object(&POD_SPEC)),
    ]],
);

/// A Service inside a Ray object.
pub static SERVICE: Object = Object::new(
    "Service",
    &[&[
        field("apiVersion", Type::String),
        field("kind", Type::String),
        field("metadata", Type::Object(&EMBEDDED_META)),
        field("spec", Type::Object(&SERVICE_SPEC)),
        field("status", Type::Object(&SERVICE_STATUS)),
    ]],
);

/// Fields that older CRDs have, and that k8s-openapi no longer knows. `build.rs` adds them to `POD_SPEC`.
const REMOVED_POD_FIELDS: &[Field] = &[field("workloadRef", Type::Object(&WORKLOAD_REFERENCE))
    .since(Release::V1_6)
    .until(Release::V1_6)];

static WORKLOAD_REFERENCE: Object = Object::new(
    "WorkloadReference",
    &[&[
        field("name", Type::String).required(),
        field("podGroup", Type::String).required(),
        field("podGroupReplicaKey", Type::String),
    ]],
);
