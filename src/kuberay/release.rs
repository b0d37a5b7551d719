//! KubeRay's releases and feature gates.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A minor release of KubeRay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Release(u8);

impl Release {
    /// KubeRay 1.4.
    pub const V1_4: Release = Release(4);
    /// KubeRay 1.5.
    pub const V1_5: Release = Release(5);
    /// KubeRay 1.6.
    pub const V1_6: Release = Release(6);
    /// KubeRay 1.7.
    pub const V1_7: Release = Release(7);
    /// The oldest release that rayform knows.
    pub const OLDEST: Release = Release::V1_4;
    /// The newest release that rayform knows.
    pub const NEWEST: Release = Release::V1_7;

    /// Reads `1.6`, `1.6.2` or `v1.6.2`.
    pub fn parse(text: &str) -> Result<Release, String> {
        let mut parts = text.strip_prefix('v').unwrap_or(text).split('.').map(|part| part.parse::<u8>().ok());
        match (parts.next(), parts.next(), parts.next().unwrap_or(Some(0)), parts.next()) {
            (Some(Some(1)), Some(Some(minor)), Some(_), None)
                if (Release::OLDEST.0..=Release::NEWEST.0).contains(&minor) =>
            {
                Ok(Release(minor))
            }
            _ => Err(format!("the known KubeRay releases are {} to {}", Release::OLDEST, Release::NEWEST)),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// A feature gate of the operator.
#[derive(Debug)]
pub struct Gate {
    /// The name in `--feature-gates`.
    pub name: &'static str,
    since: Release,
    until: Release,
    on_from: Option<Release>,
}

impl Gate {
    const fn new(name: &'static str, since: Release, on_from: Option<Release>) -> Gate {
        Gate { name, since, until: Release::NEWEST, on_from }
    }

    /// Deletion strategies and suspended worker groups.
    pub const DELETION_POLICY: Gate = Gate::new("RayJobDeletionPolicy", Release::V1_4, Some(Release::V1_6));
    /// Index labels on multi-host workers.
    pub const MULTI_HOST_INDEXING: Gate = Gate::new("RayMultiHostIndexing", Release::V1_5, Some(Release::V1_6));
    /// Gradual upgrades of a RayService.
    pub const INCREMENTAL_UPGRADE: Gate = Gate::new("RayServiceIncrementalUpgrade", Release::V1_5, Some(Release::V1_7));
    /// The RayCronJob controller.
    pub const CRON_JOB: Gate = Gate::new("RayCronJob", Release::V1_6, None);
    /// `networkPolicy`.
    pub const NETWORK_POLICY: Gate = Gate::new("RayClusterNetworkPolicy", Release::V1_7, None);
    /// `tlsOptions`.
    pub const MTLS: Gate = Gate::new("RayClusterMTLS", Release::V1_7, None);
    /// `historyServerOptions`.
    pub const HISTORY_SERVER: Gate = Gate::new("RayClusterHistoryServer", Release::V1_7, None);
    /// The `rocksdb` backend.
    pub const EMBEDDED_STORAGE: Gate = Gate::new("GCSFaultToleranceEmbeddedStorage", Release::V1_7, None);

    /// Every gate of every known release.
    pub const ALL: &[Gate] = &[
        Gate::new("RayClusterStatusConditions", Release::V1_4, Some(Release::V1_4)),
        Gate::DELETION_POLICY,
        Gate::MULTI_HOST_INDEXING,
        Gate::INCREMENTAL_UPGRADE,
        Gate::CRON_JOB,
        Gate { until: Release::V1_6, ..Gate::new("AsyncJobInfoQuery", Release::V1_6, None) },
        Gate::NETWORK_POLICY,
        Gate::MTLS,
        Gate::HISTORY_SERVER,
        Gate::EMBEDDED_STORAGE,
        Gate::new("SidecarSubmitterRestart", Release::V1_7, None),
        Gate::new("KubernetesWAS", Release::V1_7, None),
    ];

    /// Whether a release has the gate.
    pub fn exists_in(&self, release: Release) -> bool {
        (self.since..=self.until).contains(&release)
    }
}

/// The operator that objects are checked against.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// Its release.
    pub release: Release,
    /// The gates that are set by hand.
    pub gates: Vec<(String, bool)>,
}

impl Default for Target {
    fn default() -> Target {
        Target::NEWEST
    }
}

impl Target {
    /// The newest release with its default gates.
    pub const NEWEST: Target = Target { release: Release::NEWEST, gates: Vec::new() };

    /// Whether a gate is on.
    pub fn has(&self, gate: &Gate) -> bool {
        let chosen = self.gates.iter().rfind(|(name, _)| name == gate.name).map(|(_, on)| *on);
        chosen.unwrap_or_else(|| gate.on_from.is_some_and(|first| self.release >= first))
    }
}
