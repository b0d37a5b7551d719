//! What all objects of a run are checked against.

use serde::{Deserialize, Serialize};

use crate::model::kuberay::Target;
use crate::model::kubernetes::Objects;

/// The part of a [`Subject`](super::Subject) that is the same for every object.
pub struct Context<'a> {
    /// The operator.
    pub target: Target,
    pub policies: Vec<&'a Policy>,
    /// The objects among the inputs that Ray objects refer to.
    pub others: &'a Objects,
}

/// A platform's limits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// Patterns of which each image must match one.
    pub allowed_images: Option<Vec<String>>,
    /// Labels that each Ray object must have.
    pub required_labels: Vec<String>,
    /// Whether each cluster must be queued.
    pub require_queue: bool,
    /// The most of each resource that one cluster may ask for.
    pub max_resources: Vec<ResourceLimit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResourceLimit {
    pub resource: String,
    /// A quantity.
    pub maximum: String,
}
