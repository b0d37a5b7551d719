//! The specs of a RayJob and a RayCronJob.

use super::{CLUSTER_SPEC, MANAGED_BY};
use crate::model::kuberay::{Release, SubmissionMode};
use crate::model::kubernetes::types as k8s;
use crate::model::schema::{DefaultValue, Field, Object, STRING_MAP, Type, field};

const DELETION_POLICY: Type =
    Type::Enum(&["DeleteCluster", "DeleteWorkers", "DeleteSelf", "DeleteNone"]);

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
        field("submissionMode", Type::String)
            .default(DefaultValue::Str(SubmissionMode::K8sJob.name())),
        field("submitterConfig", Type::Object(&SUBMITTER_CONFIG)),
        field("submitterPodTemplate", Type::Object(&k8s::POD_TEMPLATE)),
        field("shutdownAfterJobFinishes", Type::Bool),
        field("ttlSecondsAfterFinished", Type::Int32).default(DefaultValue::Int(0)),
        field("activeDeadlineSeconds", Type::Int32),
        field("backoffLimit", Type::Int32).default(DefaultValue::Int(0)),
        field("suspend", Type::Bool),
        MANAGED_BY,
        field("deletionPolicy", DELETION_POLICY).until(Release::V1_4),
        field("deletionStrategy", Type::Object(&DELETION_STRATEGY)).since(Release::V1_5),
        field("preRunningDeadlineSeconds", Type::AtLeast(1)).since(Release::V1_6),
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
        field("jobStatus", Type::Enum(&["SUCCEEDED", "FAILED"])).required_until(Release::V1_5),
        field("jobDeploymentStatus", Type::Enum(&["Failed"])).since(Release::V1_6),
        field("ttlSeconds", Type::AtLeast(0)).default(DefaultValue::Int(0)),
    ]],
);

const SCHEDULE: &[Field] = &[
    field("schedule", Type::String).required(),
    field("suspend", Type::Bool),
    field("timeZone", Type::String).since(Release::V1_7),
];

pub static CRON_JOB_SPEC: Object = Object::new(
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

/// Before 1.8, `jobTemplate` is the job's spec itself.
pub static FLAT_CRON_JOB_SPEC: Object = Object::new(
    "RayCronJobSpec",
    &[
        SCHEDULE,
        &[field("jobTemplate", Type::Object(&JOB_SPEC)).required()],
    ],
);
