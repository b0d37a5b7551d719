//! KubeRay as rayform knows it: its types, releases, generated names and resource totals.

pub mod cron;
mod object;
pub mod pod;
mod release;
mod status;
pub mod totals;
pub mod types;
mod version;

pub use object::{CLUSTER_LABEL, Cluster, GPU, Group, Job, Kind, PRIORITY_LABEL, QUEUE_LABEL, RayObject};
pub use release::{Gate, Release, Target};
pub use version::{ImageTag, RayVersion};

/// The API group of KubeRay's kinds.
pub const GROUP: &str = "ray.io";
/// The version that rayform emits and checks.
pub const API_VERSION: &str = "ray.io/v1";
