//! How much a run has checked, so that silence is not taken for a pass.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::model::kuberay::Target;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    /// KubeRay's objects, written or emitted. A template that emits none counts as one.
    pub ray_objects: usize,
    /// The releases that they were checked against, as in `1.8 (assumed)`.
    pub releases: BTreeSet<String>,
}

impl Coverage {
    pub fn new(ray_objects: usize, target: &Target) -> Coverage {
        let mut releases = BTreeSet::new();
        if ray_objects > 0 {
            releases.insert(target.release_name());
        }
        Coverage {
            ray_objects,
            releases,
        }
    }

    pub fn add(&mut self, other: Coverage) {
        self.ray_objects += other.ray_objects;
        self.releases.extend(other.releases);
    }
}

/// What a run over a repository has checked, and what it has not.
#[derive(Default)]
pub struct Tally {
    pub coverage: Coverage,
    /// The kustomizations, charts and sets of files that had Ray objects.
    pub builds: usize,
    pub not_checked: usize,
}
