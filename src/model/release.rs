//! KubeRay's releases. The type tables say in which of them a field exists.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A release of KubeRay 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Release {
    minor: u8,
    patch: u8,
}

impl Release {
    /// KubeRay 1.4.0.
    pub const V1_4: Release = Release::new(4, 0);
    /// KubeRay 1.5.0.
    pub const V1_5: Release = Release::new(5, 0);
    /// KubeRay 1.5.1, which added token authentication.
    pub const V1_5_1: Release = Release::new(5, 1);
    /// KubeRay 1.6.0.
    pub const V1_6: Release = Release::new(6, 0);
    /// KubeRay 1.7.0.
    pub const V1_7: Release = Release::new(7, 0);
    /// KubeRay 1.7.3, the newest patch of 1.7.
    pub const V1_7_3: Release = Release::new(7, 3);
    /// KubeRay 1.8.0.
    pub const V1_8: Release = Release::new(8, 0);
    /// The oldest release that rayform knows.
    pub const OLDEST: Release = Release::V1_4;
    /// The newest release that rayform knows.
    pub const NEWEST: Release = Release::V1_8;

    /// Each release in which something that rayform checks has changed.
    pub const MILESTONES: [Release; 7] = [
        Release::V1_4,
        Release::V1_5,
        Release::V1_5_1,
        Release::V1_6,
        Release::V1_7,
        Release::V1_7_3,
        Release::V1_8,
    ];

    /// What a version without a patch number stands for.
    const NEWEST_PATCHES: [Release; 5] = [
        Release::new(4, 2),
        Release::new(5, 2),
        Release::new(6, 2),
        Release::V1_7_3,
        Release::V1_8,
    ];

    const fn new(minor: u8, patch: u8) -> Release {
        Release { minor, patch }
    }

    /// Reads `1.6.1` or `v1.6.1`. `1.6` is that release's newest known patch.
    pub fn parse(text: &str) -> Result<Release, String> {
        let unknown = || {
            format!(
                "the known KubeRay releases are {} to {}",
                Release::OLDEST,
                Release::NEWEST
            )
        };
        let parts = text.strip_prefix('v').unwrap_or(text).split('.');
        let numbers: Vec<u8> = parts
            .map(str::parse)
            .collect::<Result<_, _>>()
            .map_err(|_| unknown())?;

        let newest_of = |minor: u8| {
            Release::NEWEST_PATCHES
                .into_iter()
                .find(|known| known.minor == minor)
        };
        match numbers[..] {
            [1, minor] => newest_of(minor).ok_or_else(unknown),
            [1, minor, patch] if newest_of(minor).is_some() => Ok(Release::new(minor, patch)),
            _ => Err(unknown()),
        }
    }

    /// Whether this comes after every patch of the other's minor release.
    pub fn is_past(self, other: Release) -> bool {
        self.minor > other.minor
    }

    /// The release as a config would state it.
    pub fn as_stated(self) -> String {
        if Release::NEWEST_PATCHES.contains(&self) {
            format!("1.{}", self.minor)
        } else {
            format!("1.{}.{}", self.minor, self.patch)
        }
    }
}

/// For the release in which something came or went.
impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.patch {
            0 => write!(f, "1.{}", self.minor),
            patch => write!(f, "1.{}.{patch}", self.minor),
        }
    }
}
