//! The `ray.io/v1` types of releases 1.4 to 1.8. The conformance suite holds them against the CRDs.

use super::SubmissionMode;
use super::{Release, status};
use crate::model::kubernetes::types as k8s;
use crate::model::schema::{Default, Field, Object, STRING_MAP, STRINGS, Type, field};

const V1_5: Release = Release::V1_5;
const V1_6: Release = Release::V1_6;
const V1_7: Release = Release::V1_7;
const V1_8: Release = Release::V1_8;

const ENV: Type = Type::List(&Type::Object(&k8s::ENV_VAR));
const MANAGED_BY: Field = field(
    "managedBy",
    Type::Enum(&["ray.io/kuberay-operator", "kueue.x-k8s.io/multikueue"]),
);
const DELETION_POLICY: Type =
    Type::Enum(&["DeleteCluster", "DeleteWorkers", "DeleteSelf", "DeleteNone"]);

/// A RayCluster.
pub static RAY_CLUSTER: Object = Object::new(
    "RayCluster",
    &[
        k8s::TYPE_AND_METADATA,
        &[
            field("spec", Type::Object(&CLUSTER_SPEC)),
            field("status", Type::Object(&status::CLUSTER)),
        ],
    ],
);

/// A RayJob.
pub static RAY_JOB: Object = Object::new(
    "RayJob",
    &[
        k8s::TYPE_AND_METADATA,
        &[
            field("spec", Type::Object(&JOB_SPEC)),
            field("status", Type::Object(&status::JOB)),
        ],
    ],
);

/// A RayService.
pub static RAY_SERVICE: Object = Object::new(
    "RayService",
    &[
        k8s::TYPE_AND_METADATA,
        &[
            field("spec", Type::Object(&SERVICE_SPEC)),
            field("status", Type::Object(&status::SERVICE)),
        ],
    ],
);

/// A RayCronJob.
pub static RAY_CRON_JOB: Object = Object::new(
    "RayCronJob",
    &[
        k8s::TYPE_AND_METADATA,
        &[
            field("spec", Type::Object(&CRON_JOB_SPEC)),
            field("status", Type::Object(&status::CRON_JOB)),
        ],
    ],
);

/// A RayCronJob before 1.8, whose `jobTemplate` is the job's spec itself.
pub static FLAT_RAY_CRON_JOB: Object = Object::new(
    "RayCronJob",
    &[
        k8s::TYPE_AND_METADATA,
        &[
            field("spec", Type::Object(&FLAT_CRON_JOB_SPEC)),
            field("status", Type::Object(&status::CRON_JOB)),
        ],
    ],
);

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
        field("upgradeStrategy", Type::Object(&CLUSTER_UPGRADE)).since(V1_6),
        field("historyServerOptions", Type::Object(&HISTORY_SERVER)).since(V1_7),
        field("networkPolicy", Type::Object(&NETWORK_POLICY)).since(V1_7),
        field("tlsOptions", Type::Object(&TLS_OPTIONS)).since(V1_7),
        field("idleSuspend", Type::Bool).since(V1_8),
        field("idleTerminationOptions", Type::Object(&IDLE_TERMINATION)).since(V1_8),
    ]],
);

static IDLE_TERMINATION: Object = Object::new(
    "IdleTerminationOptions",
    &[&[
        field("timeoutSeconds", Type::Int32).required(),
        field("policy", Type::Enum(&["Delete", "Suspend"])).default(Default::Str("Suspend")),
    ]],
);

const ANY_GROUP: &[Field] = &[
    field("template", Type::Object(&k8s::POD_TEMPLATE)).required(),
    field("rayStartParams", STRING_MAP),
    field("labels", STRING_MAP).since(V1_5),
    field("resources", STRING_MAP).since(V1_5),
];

/// The head group.
pub static HEAD_GROUP: Object = Object::new("HeadGroupSpec", &[ANY_GROUP, HEAD_ONLY]);

/// The fields that only the head group has.
const HEAD_ONLY: &[Field] = &[
    field("serviceType", Type::String),
    field("enableIngress", Type::Bool),
    field("headService", Type::Object(&k8s::SERVICE)),
    field("ingressOptions", Type::Object(&INGRESS_OPTIONS)).since(V1_7),
];

/// A worker group.
pub static WORKER_GROUP: Object = Object::new("WorkerGroupSpec", &[ANY_GROUP, WORKER_ONLY]);

/// The fields of either kind of group.
pub static EITHER_GROUP: Object = Object::new("GroupSpec", &[ANY_GROUP, HEAD_ONLY, WORKER_ONLY]);

/// The fields that only a worker group has.
const WORKER_ONLY: &[Field] = &[
    field("groupName", Type::String).required(),
    field("replicas", Type::Int32).default(Default::Int(0)),
    field("minReplicas", Type::Int32).default(Default::Int(0)),
    field("maxReplicas", Type::Int32).default(Default::Int(i32::MAX as i64)),
    field("numOfHosts", Type::Int32).default(Default::Int(1)),
    field("idleTimeoutSeconds", Type::Int32),
    field("scaleStrategy", Type::Object(&SCALE_STRATEGY)),
    field("suspend", Type::Bool),
    field("priority", Type::Int32)
        .default(Default::Int(0))
        .since(V1_7),
    field(
        "labelRefs",
        Type::List(&const { Type::Object(&LABEL_REFERENCE) }),
    )
    .since(V1_8),
];

static SCALE_STRATEGY: Object = Object::new(
    "ScaleStrategy",
    &[&[
        field("workersToDelete", STRINGS),
        field(
            "scaleGate",
            Type::KeyedList(&Type::Object(&SCALE_GATE), &["type"]),
        )
        .since(V1_8),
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

static AUTOSCALER_OPTIONS: Object = Object::new("AutoscalerOptions", &[AUTOSCALER_FIELDS]);

/// The fields of `autoscalerOptions`.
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
    field("command", STRINGS).since(V1_7),
    field("args", STRINGS).since(V1_7),
];

static FAULT_TOLERANCE: Object = Object::new(
    "GcsFaultToleranceOptions",
    &[&[
        field("redisAddress", Type::String).required_until(V1_6),
        field("redisUsername", Type::Object(&REDIS_CREDENTIAL)),
        field("redisPassword", Type::Object(&REDIS_CREDENTIAL)),
        field("externalStorageNamespace", Type::String),
        field("backend", Type::Enum(&["redis", "rocksdb"])).since(V1_7),
        field("storage", Type::Object(&EMBEDDED_STORAGE)).since(V1_7),
        field(
            "activePassiveHeadOptions",
            Type::Object(&ACTIVE_PASSIVE_HEAD),
        )
        .since(V1_8),
    ]],
);

/// The leader election between an active head and its standby.
pub static ACTIVE_PASSIVE_HEAD: Object = Object::new(
    "ActivePassiveHeadOptions",
    &[&[
        field("enabled", Type::Bool),
        field("leaseDurationSeconds", Type::AtLeast(1)).default(Default::Int(15)),
        field("renewDeadlineSeconds", Type::AtLeast(1)).default(Default::Int(10)),
        field("retryPeriodSeconds", Type::AtLeast(1)).default(Default::Int(2)),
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
        field("secretName", Type::String).since(V1_6),
        field("enableK8sTokenAuth", Type::Bool).since(V1_6),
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
        field("securityContext", Type::Object(&k8s::SECURITY_CONTEXT)).since(V1_8),
    ]],
);

static NETWORK_POLICY: Object = Object::new(
    "NetworkPolicyConfig",
    &[&[
        field(
            "mode",
            Type::Enum(&["DenyAll", "DenyAllIngress", "DenyAllEgress"]),
        )
        .default(Default::Str("DenyAll")),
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

/// The spec of a RayJob.
pub static JOB_SPEC: Object = Object::new(
    "RayJobSpec",
    &[&[
        field("entrypoint", Type::String),
        field("entrypointNumCpus", Type::Number),
        field("entrypointNumGpus", Type::Number),
        field("entrypointResources", Type::String),
        field("runtimeEnvYAML", Type::String),
        field("jobId", Type::String),
        field("metadata", STRING_MAP),
        field("rayClusterSpec", Type::Object(&CLUSTER_SPEC)),
        field("clusterSelector", STRING_MAP),
        field("submissionMode", Type::String).default(Default::Str(SubmissionMode::K8sJob.name())),
        field("submitterConfig", Type::Object(&SUBMITTER_CONFIG)),
        field("submitterPodTemplate", Type::Object(&k8s::POD_TEMPLATE)),
        field("shutdownAfterJobFinishes", Type::Bool),
        field("ttlSecondsAfterFinished", Type::Int32).default(Default::Int(0)),
        field("activeDeadlineSeconds", Type::Int32),
        field("backoffLimit", Type::Int32).default(Default::Int(0)),
        field("suspend", Type::Bool),
        MANAGED_BY,
        field("deletionPolicy", DELETION_POLICY).until(Release::V1_4),
        field("deletionStrategy", Type::Object(&DELETION_STRATEGY)).since(V1_5),
        field("preRunningDeadlineSeconds", Type::AtLeast(1)).since(V1_6),
    ]],
);

static SUBMITTER_CONFIG: Object =
    Object::new("SubmitterConfig", &[&[field("backoffLimit", Type::Int32)]]);

static DELETION_STRATEGY: Object = Object::new(
    "DeletionStrategy",
    &[&[
        field("onSuccess", Type::Object(&DELETION_OUTCOME)),
        field("onFailure", Type::Object(&DELETION_OUTCOME)),
        field("deletionRules", Type::List(&Type::Object(&DELETION_RULE))),
    ]],
);

static DELETION_OUTCOME: Object =
    Object::new("DeletionPolicy", &[&[field("policy", DELETION_POLICY)]]);

static DELETION_RULE: Object = Object::new(
    "DeletionRule",
    &[&[
        field("policy", DELETION_POLICY).required(),
        field("condition", Type::Object(&DELETION_CONDITION)).required(),
    ]],
);

static DELETION_CONDITION: Object = Object::new(
    "DeletionCondition",
    &[&[
        field("jobStatus", Type::Enum(&["SUCCEEDED", "FAILED"])).required_until(V1_5),
        field("jobDeploymentStatus", Type::Enum(&["Failed"])).since(V1_6),
        field("ttlSeconds", Type::AtLeast(0)).default(Default::Int(0)),
    ]],
);

/// The spec of a RayService.
pub static SERVICE_SPEC: Object = Object::new(
    "RayServiceSpec",
    &[&[
        field("rayClusterConfig", Type::Object(&CLUSTER_SPEC)).required(),
        field("serveConfigV2", Type::String),
        field("serveService", Type::Object(&k8s::SERVICE)),
        field("excludeHeadPodFromServeSvc", Type::Bool),
        field("upgradeStrategy", Type::Object(&SERVICE_UPGRADE)),
        field("deploymentUnhealthySecondThreshold", Type::Int32),
        field("serviceUnhealthySecondThreshold", Type::Int32),
        field("rayClusterDeletionDelaySeconds", Type::AtLeast(0)).since(V1_5),
        MANAGED_BY.since(V1_6),
        field("suspend", Type::Bool).since(V1_7),
    ]],
);

static SERVICE_UPGRADE: Object = Object::new(
    "RayServiceUpgradeStrategy",
    &[&[
        field("type", Type::String),
        field("clusterUpgradeOptions", Type::Object(&UPGRADE_OPTIONS)).since(V1_5),
    ]],
);

static UPGRADE_OPTIONS: Object = Object::new(
    "ClusterUpgradeOptions",
    &[&[
        field("gatewayClassName", Type::String).required_until(V1_7),
        field("gatewayRef", Type::Object(&GATEWAY_REFERENCE)).since(V1_8),
        field("intervalSeconds", Type::Int32).required(),
        field("stepSizePercent", Type::Int32).required(),
        field("maxSurgePercent", Type::Int32).default(Default::Int(100)),
    ]],
);

static GATEWAY_REFERENCE: Object = Object::new(
    "GatewayRef",
    &[&[
        field("name", Type::String).required(),
        field("namespace", Type::String),
        field("sectionName", Type::String),
        field("port", Type::AtLeast(1)),
    ]],
);

const SCHEDULE: &[Field] = &[
    field("schedule", Type::String).required(),
    field("suspend", Type::Bool),
    field("timeZone", Type::String).since(V1_7),
];

static CRON_JOB_SPEC: Object = Object::new(
    "RayCronJobSpec",
    &[
        SCHEDULE,
        &[field("jobTemplate", Type::Object(&JOB_TEMPLATE)).required()],
    ],
);

static JOB_TEMPLATE: Object = Object::new(
    "RayJobTemplateSpec",
    &[&[
        field("metadata", Type::Object(&k8s::EMBEDDED_META)),
        field("spec", Type::Object(&JOB_SPEC)).required(),
    ]],
);

static FLAT_CRON_JOB_SPEC: Object = Object::new(
    "RayCronJobSpec",
    &[
        SCHEDULE,
        &[field("jobTemplate", Type::Object(&JOB_SPEC)).required()],
    ],
);
