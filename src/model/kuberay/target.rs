//! The operator that objects are checked against: its release and feature gates.

use std::fmt;

use super::{Gate, RayObject, Release};

#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub release: Release,
    /// Whether nothing said which release runs, so that the newest was taken.
    pub is_assumed: bool,
    /// The name of each gate that is set by hand, and whether it is on.
    /// Of two with one name, the later counts.
    pub gates: Vec<(String, bool)>,
}

impl Target {
    /// An operator of the given release, or else of the newest.
    pub fn new(release: Option<Release>, gates: Vec<(String, bool)>) -> Target {
        Target {
            release: release.unwrap_or(Release::NEWEST),
            is_assumed: release.is_none(),
            gates,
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
    pub fn has(&self, gate: &Gate) -> bool {
        match self.gates.iter().rfind(|(name, _)| name == gate.name) {
            Some((_, is_on)) => *is_on,
            None => gate.is_on_by_default_in(self.release),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KubeRay {}", self.release.as_stated())?;
        if self.is_assumed {
            f.write_str(" (assumed)")?;
        }
        Ok(())
    }
}
