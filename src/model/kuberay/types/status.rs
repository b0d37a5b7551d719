//! The `status` of each kind. It occurs in files saved from a cluster, where the API server
//! ignores its values but still refuses unknown fields.

use crate::model::kuberay::Release;
use crate::model::kubernetes::types::CONDITION;
use crate::model::schema::{DefaultValue, Field, Object, STRING_MAP, Type, field};

const CONDITIONS: Field = field(
    "conditions",
    Type::KeyedList(&const { Type::Object(&CONDITION) }, &["type"]),
);
const GENERATION: Field = field("observedGeneration", Type::Int64);
const CLUSTER_OF_OWNER: &[Field] = &[
    field("rayClusterName", Type::String),
    field("rayClusterStatus", Type::Object(&CLUSTER)),
];
const RUN_TIMES: &[Field] = &[
    field("startTime", Type::String),
    field("endTime", Type::String),
];
const OUTCOME: &[Field] = &[
    field("status", Type::String),
    field("message", Type::String),
];

pub static CLUSTER: Object = Object::new(
    "RayClusterStatus",
    &[&[
        CONDITIONS,
        GENERATION,
        field("state", Type::String),
        field("reason", Type::String),
        field("stateTransitionTimes", STRING_MAP),
        field("lastUpdateTime", Type::String),
        field("head", Type::Object(&HEAD)),
        field("endpoints", STRING_MAP),
        field("desiredCPU", Type::Quantity),
        field("desiredGPU", Type::Quantity),
        field("desiredTPU", Type::Quantity),
        field("desiredMemory", Type::Quantity),
        field("desiredWorkerReplicas", Type::Int32),
        field("availableWorkerReplicas", Type::Int32),
        field("readyWorkerReplicas", Type::Int32),
        field("minWorkerReplicas", Type::Int32),
        field("maxWorkerReplicas", Type::Int32),
    ]],
);

static HEAD: Object = Object::new(
    "HeadInfo",
    &[&[
        field("podIP", Type::String),
        field("podName", Type::String),
        field("serviceIP", Type::String),
        field("serviceName", Type::String),
    ]],
);

pub static JOB: Object = Object::new(
    "RayJobStatus",
    &[
        CLUSTER_OF_OWNER,
        RUN_TIMES,
        &[
            GENERATION,
            field("jobId", Type::String),
            field("jobStatus", Type::String),
            field("jobDeploymentStatus", Type::String),
            field("reason", Type::String),
            field("message", Type::String),
            field("dashboardURL", Type::String),
            field("succeeded", Type::Int32).default(DefaultValue::Int(0)),
            field("failed", Type::Int32).default(DefaultValue::Int(0)),
            field("rayJobInfo", Type::Object(&JOB_INFO)),
            field("jobStatusCheckFailureStartTime", Type::String).since(Release::V1_7),
        ],
    ],
);

static JOB_INFO: Object = Object::new("RayJobStatusInfo", &[RUN_TIMES]);

pub static SERVICE: Object = Object::new(
    "RayServiceStatuses",
    &[&[
        CONDITIONS,
        GENERATION,
        field("serviceStatus", Type::String),
        field("lastUpdateTime", Type::String),
        field("numServeEndpoints", Type::Int32),
        field("activeServiceStatus", Type::Object(&SERVICE_CLUSTER)),
        field("pendingServiceStatus", Type::Object(&SERVICE_CLUSTER)),
    ]],
);

static SERVICE_CLUSTER: Object = Object::new(
    "RayServiceStatus",
    &[
        CLUSTER_OF_OWNER,
        &[
            field(
                "applicationStatuses",
                Type::Map(&Type::Object(&APPLICATION)),
            ),
            field("lastTrafficMigratedTime", Type::String).since(Release::V1_5),
            field("targetCapacity", Type::Int32).since(Release::V1_5),
            field("trafficRoutedPercent", Type::Int32).since(Release::V1_5),
        ],
    ],
);

static APPLICATION: Object = Object::new(
    "AppStatus",
    &[
        OUTCOME,
        &[field(
            "serveDeploymentStatuses",
            Type::Map(&Type::Object(&DEPLOYMENT)),
        )],
    ],
);

static DEPLOYMENT: Object = Object::new("ServeDeploymentStatus", &[OUTCOME]);

pub static CRON_JOB: Object = Object::new(
    "RayCronJobStatus",
    &[&[field("lastScheduleTime", Type::String)]],
);
