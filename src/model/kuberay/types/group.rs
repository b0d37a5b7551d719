//! The specs of the head group and the worker groups.

use crate::model::kuberay::Release;
use crate::model::kubernetes::types as k8s;
use crate::model::schema::{DefaultValue, Field, Object, STRING_MAP, STRINGS, Type, field};

const ANY_GROUP: &[Field] = &[
    field("template", Type::Object(&k8s::POD_TEMPLATE)).required(),
    field("rayStartParams", STRING_MAP),
    field("labels", STRING_MAP).since(Release::V1_5),
    field("resources", STRING_MAP).since(Release::V1_5),
];

pub static HEAD_GROUP: Object = Object::new("HeadGroupSpec", &[ANY_GROUP, HEAD_ONLY]);

const HEAD_ONLY: &[Field] = &[
    field("serviceType", Type::String),
    field("enableIngress", Type::Bool),
    field("headService", Type::Object(&k8s::SERVICE)),
    field("ingressOptions", Type::Object(&INGRESS_OPTIONS)).since(Release::V1_7),
];

pub static WORKER_GROUP: Object = Object::new("WorkerGroupSpec", &[ANY_GROUP, WORKER_ONLY]);

/// The fields of either kind of group, for settings that may go to both.
pub static EITHER_GROUP: Object = Object::new("GroupSpec", &[ANY_GROUP, HEAD_ONLY, WORKER_ONLY]);

const WORKER_ONLY: &[Field] = &[
    field("groupName", Type::String).required(),
    field("replicas", Type::Int32).default(DefaultValue::Int(0)),
    field("minReplicas", Type::Int32).default(DefaultValue::Int(0)),
    field("maxReplicas", Type::Int32).default(DefaultValue::Int(i32::MAX as i64)),
    field("numOfHosts", Type::Int32).default(DefaultValue::Int(1)),
    field("idleTimeoutSeconds", Type::Int32),
    field("scaleStrategy", Type::Object(&SCALE_STRATEGY)),
    field("suspend", Type::Bool),
    field("priority", Type::Int32)
        .default(DefaultValue::Int(0))
        .since(Release::V1_7),
    field(
        "labelRefs",
        Type::List(&const { Type::Object(&LABEL_REFERENCE) }),
    )
    .since(Release::V1_8),
];

static SCALE_STRATEGY: Object = Object::new(
    "ScaleStrategy",
    &[&[
        field("workersToDelete", STRINGS),
        field(
            "scaleGate",
            Type::KeyedList(&Type::Object(&SCALE_GATE), &["type"]),
        )
        .since(Release::V1_8),
    ]],
);

static SCALE_GATE: Object = Object::new("ScaleGate", &[&[field("type", Type::String).required()]]);

static LABEL_REFERENCE: Object = Object::new(
    "LabelRef",
    &[&[
        field("name", Type::String),
        field("valueFrom", Type::Object(&LABEL_SOURCE)).required(),
    ]],
);

static LABEL_SOURCE: Object = Object::new(
    "LabelRefSource",
    &[&[field("nodeRef", Type::Object(&NODE_FIELD)).required()]],
);

static NODE_FIELD: Object = Object::new(
    "NodeFieldRef",
    &[&[field("fieldPath", Type::String).required()]],
);

static INGRESS_OPTIONS: Object = Object::new(
    "IngressOptions",
    &[&[
        field("host", Type::String),
        field("path", Type::String),
        field(
            "pathType",
            Type::Enum(&["Exact", "Prefix", "ImplementationSpecific"]),
        ),
        field("tls", Type::List(&Type::Object(&k8s::INGRESS_TLS))),
    ]],
);
