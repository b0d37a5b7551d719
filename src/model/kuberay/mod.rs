//! KubeRay as rayform knows it: its types, releases, generated names and resource totals.

pub mod auth;
pub mod cron;
mod object;
pub mod operator;
pub mod pod;
mod status;
mod submission;
mod target;
pub mod totals;
pub mod types;
mod version;

pub use crate::model::release::Release;
pub use object::{
    CLUSTER_LABEL, Cluster, Group, Job, Kind, PRIORITY_LABEL, QUEUE_LABEL, RayObject,
};
pub use submission::SubmissionMode;
pub use target::{Gate, Target};
pub use version::{ImageTag, RayVersion};

/// The API group of KubeRay's kinds.
pub const GROUP: &str = "ray.io";
/// The version that rayform emits.
pub const API_VERSION: &str = "ray.io/v1";
/// The deprecated version, which the API server still serves.
pub const OLD_API_VERSION: &str = "ray.io/v1alpha1";
