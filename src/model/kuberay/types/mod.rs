//! The `ray.io/v1` types of releases 1.4 to 1.8. The conformance suite holds them against the CRDs.

mod cluster;
mod group;
mod job;
mod service;
mod status;

use crate::model::kubernetes::types as k8s;
use crate::model::schema::{Field, Object, Type, field};

pub use cluster::{ACTIVE_PASSIVE_HEAD, AUTOSCALER_FIELDS, CLUSTER_SPEC};
pub use group::{EITHER_GROUP, HEAD_GROUP, WORKER_GROUP};
pub use job::JOB_SPEC;
pub use service::SERVICE_SPEC;

/// The controller that reconciles an object. All three specs have it.
const MANAGED_BY: Field = field(
    "managedBy",
    Type::Enum(&["ray.io/kuberay-operator", "kueue.x-k8s.io/multikueue"]),
);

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

pub static RAY_CRON_JOB: Object = Object::new(
    "RayCronJob",
    &[
        k8s::TYPE_AND_METADATA,
        &[
            field("spec", Type::Object(&job::CRON_JOB_SPEC)),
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
            field("spec", Type::Object(&job::FLAT_CRON_JOB_SPEC)),
            field("status", Type::Object(&status::CRON_JOB)),
        ],
    ],
);
