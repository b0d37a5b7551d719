//! The spec of a cluster, and its options.

use super::{HEAD_GROUP, MANAGED_BY, WORKER_GROUP};
use crate::model::kuberay::Release;
use crate::model::kubernetes::types as k8s;
use crate::model::schema::{DefaultValue, Field, Object, STRING_MAP, STRINGS, Type, field};

const ENV: Type = Type::List(&Type::Object(&k8s::ENV_VAR));

/// The spec of a cluster, standing or embedded.
pub static CLUSTER_SPEC: Object = Object::new(
    "RayClusterSpec",
    &[&[
        field("headGroupSpec", Type::Object(&HEAD_GROUP)).required(),
        field("workerGroupSpecs", Type::List(&Type::Object(&WORKER_GROUP))),
        field("rayVersion", Type::String),
        field("enableInTreeAutoscaling", Type::Bool),
        field("autoscalerOptions", Type::Object(&AUTOSCALER_OPTIONS)),
        field("gcsFaultToleranceOptions", Type::Object(&FAULT_TOLERANCE)),
        field("headServiceAnnotations", STRING_MAP),
        field("suspend", Type::Bool),
        MANAGED_BY,
        field("authOptions", Type::Object(&AUTH_OPTIONS)).since(Release::V1_5_1),
        field("upgradeStrategy", Type::Object(&CLUSTER_UPGRADE)).since(Release::V1_6),
        field("historyServerOptions", Type::Object(&HISTORY_SERVER)).since(Release::V1_7),
        field("networkPolicy", Type::Object(&NETWORK_POLICY)).since(Release::V1_7),
        field("tlsOptions", Type::Object(&TLS_OPTIONS)).since(Release::V1_7),
        field("idleSuspend", Type::Bool).since(Release::V1_8),
        field("idleTerminationOptions", Type::Object(&IDLE_TERMINATION)).since(Release::V1_8),
    ]],
);

static IDLE_TERMINATION: Object = Object::new(
    "IdleTerminationOptions",
    &[&[
        field("timeoutSeconds", Type::Int32).required(),
        field("policy", Type::Enum(&["Delete", "Suspend"])).default(DefaultValue::Str("Suspend")),
    ]],
);

static AUTOSCALER_OPTIONS: Object = Object::new("AutoscalerOptions", &[AUTOSCALER_FIELDS]);

/// The fields of `autoscalerOptions`, which templates have too.
pub const AUTOSCALER_FIELDS: &[Field] = &[
    field("version", Type::Enum(&["v1", "v2"])),
    field(
        "upscalingMode",
        Type::Enum(&["Default", "Aggressive", "Conservative"]),
    ),
    field("idleTimeoutSeconds", Type::Int32),
    field("image", Type::String),
    field("imagePullPolicy", Type::String),
    field("resources", Type::Object(&k8s::RESOURCE_REQUIREMENTS)),
    field("securityContext", Type::Object(&k8s::SECURITY_CONTEXT)),
    field("env", ENV),
    field(
        "envFrom",
        Type::List(&const { Type::Object(&k8s::ENV_FROM_SOURCE) }),
    ),
    field(
        "volumeMounts",
        Type::List(&const { Type::Object(&k8s::VOLUME_MOUNT) }),
    ),
    field("command", STRINGS).since(Release::V1_7),
    field("args", STRINGS).since(Release::V1_7),
];

static FAULT_TOLERANCE: Object = Object::new(
    "GcsFaultToleranceOptions",
    &[&[
        field("redisAddress", Type::String).required_until(Release::V1_6),
        field("redisUsername", Type::Object(&REDIS_CREDENTIAL)),
        field("redisPassword", Type::Object(&REDIS_CREDENTIAL)),
        field("externalStorageNamespace", Type::String),
        field("backend", Type::Enum(&["redis", "rocksdb"])).since(Release::V1_7),
        field("storage", Type::Object(&EMBEDDED_STORAGE)).since(Release::V1_7),
        field(
            "activePassiveHeadOptions",
            Type::Object(&ACTIVE_PASSIVE_HEAD),
        )
        .since(Release::V1_8),
    ]],
);

/// The leader election between an active head and its standby.
pub static ACTIVE_PASSIVE_HEAD: Object = Object::new(
    "ActivePassiveHeadOptions",
    &[&[
        field("enabled", Type::Bool),
        field("leaseDurationSeconds", Type::AtLeast(1)).default(DefaultValue::Int(15)),
        field("renewDeadlineSeconds", Type::AtLeast(1)).default(DefaultValue::Int(10)),
        field("retryPeriodSeconds", Type::AtLeast(1)).default(DefaultValue::Int(2)),
    ]],
);

static REDIS_CREDENTIAL: Object = Object::new(
    "RedisCredential",
    &[&[
        field("value", Type::String),
        field("valueFrom", Type::Object(&k8s::ENV_VAR_SOURCE)),
    ]],
);

static EMBEDDED_STORAGE: Object = Object::new(
    "GcsEmbeddedStorage",
    &[&[
        field("claimName", Type::String),
        field("size", Type::Quantity),
        field("storageClassName", Type::String),
        field("accessModes", STRINGS),
        field("subPath", Type::String),
        field(
            "deletionPolicy",
            Type::Enum(&["DeleteWithCluster", "Retain"]),
        ),
    ]],
);

static AUTH_OPTIONS: Object = Object::new(
    "AuthOptions",
    &[&[
        field("mode", Type::Enum(&["disabled", "token"])),
        field("secretName", Type::String).since(Release::V1_6),
        field("enableK8sTokenAuth", Type::Bool).since(Release::V1_6),
    ]],
);

static CLUSTER_UPGRADE: Object = Object::new(
    "RayClusterUpgradeStrategy",
    &[&[field("type", Type::Enum(&["Recreate", "None"]))]],
);

static HISTORY_SERVER: Object = Object::new(
    "HistoryServerOptions",
    &[&[field("collectorOptions", Type::Object(&COLLECTOR))]],
);

static COLLECTOR: Object = Object::new(
    "CollectorOptions",
    &[&[
        field("image", Type::String),
        field("imagePullPolicy", Type::String),
        field("resources", Type::Object(&k8s::RESOURCE_REQUIREMENTS)),
        field("env", ENV),
        field("securityContext", Type::Object(&k8s::SECURITY_CONTEXT)).since(Release::V1_8),
    ]],
);

static NETWORK_POLICY: Object = Object::new(
    "NetworkPolicyConfig",
    &[&[
        field(
            "mode",
            Type::Enum(&["DenyAll", "DenyAllIngress", "DenyAllEgress"]),
        )
        .default(DefaultValue::Str("DenyAll")),
        field("head", Type::Object(&NETWORK_RULES)),
        field("worker", Type::Object(&NETWORK_RULES)),
        field(
            "workerGroups",
            Type::KeyedList(&Type::Object(&GROUP_NETWORK_RULES), &["groupName"]),
        ),
    ]],
);

const TRAFFIC_RULES: &[Field] = &[
    field(
        "ingressRules",
        Type::List(&const { Type::Object(&k8s::NETWORK_POLICY_INGRESS_RULE) }),
    ),
    field(
        "egressRules",
        Type::List(&const { Type::Object(&k8s::NETWORK_POLICY_EGRESS_RULE) }),
    ),
];

static NETWORK_RULES: Object = Object::new("NetworkPolicyRules", &[TRAFFIC_RULES]);

static GROUP_NETWORK_RULES: Object = Object::new(
    "WorkerGroupNetworkPolicyRules",
    &[
        &[field("groupName", Type::String).required()],
        TRAFFIC_RULES,
    ],
);

static TLS_OPTIONS: Object = Object::new("TLSOptions", &[&[field("enabled", Type::Bool)]]);
