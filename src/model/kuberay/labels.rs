//! The labels that mean something to KubeRay, or to Kueue on a Ray object.

/// Names a pod's cluster. It is also the key of a job's `clusterSelector`.
pub const CLUSTER_LABEL: &str = "ray.io/cluster";
/// Names a pod's group.
pub const GROUP_LABEL: &str = "ray.io/group";
/// Tells the head's pod from a worker's.
pub const NODE_TYPE_LABEL: &str = "ray.io/node-type";

/// Hands an object to Kueue.
pub const QUEUE_LABEL: &str = "kueue.x-k8s.io/queue-name";
/// Holds an object's priority in Kueue.
pub const PRIORITY_LABEL: &str = "kueue.x-k8s.io/priority-class";
