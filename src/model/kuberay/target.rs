//! The operator that objects are checked against: its release and feature gates.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Gate, RayObject, Release};

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub release: Release,
    /// Whether nothing said which release runs, so that the newest was taken.
    pub is_assumed: bool,
    /// Whether the repository installs an operator older than any that rayform knows.
    pub may_be_older: bool,
    /// Of two settings with one name, the later counts.
    pub gates: Arc<[GateSetting]>,
}

/// A feature gate that is set by hand.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GateSetting {
    pub name: String,
    pub is_on: bool,
}

impl Target {
    /// An operator of the given release, or else of the newest.
    pub fn new(release: Option<Release>, gates: Vec<GateSetting>) -> Target {
        Target {
            release: release.unwrap_or(Release::NEWEST),
            is_assumed: release.is_none(),
            may_be_older: false,
            gates: gates.into(),
        }
    }

    /// The target for one object. While the release is only assumed, an object's older layout says more.
    pub fn for_object(&self, object: RayObject<'_>) -> Target {
        let mut target = self.clone();
        if self.is_assumed {
            target.release = object.layout();
        }
        target
    }

    /// Whether a gate is on.
    pub fn is_enabled(&self, gate: &Gate) -> bool {
        match self.gates.iter().rfind(|setting| setting.name == gate.name) {
            Some(setting) => setting.is_on,
            None => gate.is_on_by_default_in(self.release),
        }
    }

    /// As in `1.7` or `1.8 (assumed)`.
    pub fn release_name(&self) -> String {
        let release = self.release.as_stated();
        if self.is_assumed {
            format!("{release} (assumed)")
        } else {
            release.to_string()
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KubeRay {}", self.release_name())
    }
}
