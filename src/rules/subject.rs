//! The one argument that every check of a Ray object gets.

use std::cell::OnceCell;

use super::context::{Context, Policy};
use crate::model::kuberay::{self, RayObject, Target};
use crate::model::kubernetes::Objects;
use crate::yaml::Node;

/// A Ray object, and all that a rule may know about it.
pub struct Subject<'a> {
    pub object: RayObject<'a>,
    /// The operator that will read the object.
    pub target: Target,
    pub policies: &'a [&'a Policy],
    /// The objects among the inputs that it may refer to.
    pub others: &'a Objects,
    /// Built when a check first asks for them.
    pods: OnceCell<Vec<Node>>,
}

impl<'a> Subject<'a> {
    pub(super) fn new(
        object: RayObject<'a>,
        target: Target,
        context: &'a Context<'a>,
    ) -> Subject<'a> {
        Subject {
            object,
            target,
            policies: &context.policies,
            others: context.others,
            pods: OnceCell::new(),
        }
    }

    /// The `metadata` and `spec` of each group's pod as KubeRay would build it, the head first.
    /// A job on another's cluster has none.
    pub fn pods(&self) -> &[Node] {
        self.pods.get_or_init(|| self.build_pods())
    }

    fn build_pods(&self) -> Vec<Node> {
        let Some(cluster) = self.object.owned_cluster() else {
            return Vec::new();
        };
        let job = self.object.job();

        cluster
            .groups()
            .map(|group| kuberay::pod::build(cluster, group, job, self.target.release))
            .collect()
    }
}
