//! The operator that objects are checked against: its release and feature gates.

use std::fmt;

use super::RayObject;
use crate::model::release::Release;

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
        Gate {
            name,
            since,
            until: Release::NEWEST,
            on_from,
        }
    }

    /// Deletion strategies and suspended worker groups.
    pub const DELETION_POLICY: Gate =
        Gate::new("RayJobDeletionPolicy", Release::V1_4, Some(Release::V1_6));
    /// Index labels on multi-host workers.
    pub const MULTI_HOST_INDEXING: Gate =
        Gate::new("RayMultiHostIndexing", Release::V1_5, Some(Release::V1_6));
    /// Gradual upgrades of a RayService.
    pub const INCREMENTAL_UPGRADE: Gate = Gate::new(
        "RayServiceIncrementalUpgrade",
        Release::V1_5,
        Some(Release::V1_7),
    );
    /// The RayCronJob controller.
    pub const CRON_JOB: Gate = Gate::new("RayCronJob", Release::V1_6, None);
    /// `networkPolicy`.
    pub const NETWORK_POLICY: Gate = Gate::new("RayClusterNetworkPolicy", Release::V1_7, None);
    /// `tlsOptions`.
    pub const MTLS: Gate = Gate::new("RayClusterMTLS", Release::V1_7, None);
    /// `historyServerOptions`.
    pub const HISTORY_SERVER: Gate = Gate::new("RayClusterHistoryServer", Release::V1_7, None);
    /// The `rocksdb` backend.
    pub const EMBEDDED_STORAGE: Gate =
        Gate::new("GCSFaultToleranceEmbeddedStorage", Release::V1_7, None);
    /// `activePassiveHeadOptions`.
    pub const ACTIVE_PASSIVE_HEAD: Gate =
        Gate::new("GCSFaultToleranceActivePassiveHead", Release::V1_8, None);
    /// `labelRefs`.
    pub const NODE_LABELS: Gate = Gate::new("NodeLabelDelivery", Release::V1_8, None);

    /// Every gate of every known release.
    pub const ALL: &[Gate] = &[
        Gate::new(
            "RayClusterStatusConditions",
            Release::V1_4,
            Some(Release::V1_4),
        ),
        Gate::DELETION_POLICY,
        Gate::MULTI_HOST_INDEXING,
        Gate::INCREMENTAL_UPGRADE,
        Gate::CRON_JOB,
        Gate {
            until: Release::V1_6,
            ..Gate::new("AsyncJobInfoQuery", Release::V1_6, None)
        },
        Gate::NETWORK_POLICY,
        Gate::MTLS,
        Gate::HISTORY_SERVER,
        Gate::EMBEDDED_STORAGE,
        Gate::new("SidecarSubmitterRestart", Release::V1_7, None),
        Gate::new("KubernetesWAS", Release::V1_7, None),
        Gate::ACTIVE_PASSIVE_HEAD,
        Gate::NODE_LABELS,
        Gate::new("RayNodeEventForwarder", Release::V1_8, None),
    ];

    /// Whether a release has the gate.
    pub fn exists_in(&self, release: Release) -> bool {
        self.since <= release && !release.is_past(self.until)
    }
}

/// The operator that objects are checked against.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// Its release.
    pub release: Release,
    /// Whether nothing said which release runs, so that the newest was taken.
    pub is_assumed: bool,
    /// The gates that are set by hand. Of two with one name, the later counts.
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
        let release = if self.is_assumed {
            object.layout()
        } else {
            self.release
        };
        Target {
            release,
            ..self.clone()
        }
    }

    /// Whether a gate is on.
    pub fn has(&self, gate: &Gate) -> bool {
        let chosen = self
            .gates
            .iter()
            .rfind(|(name, _)| name == gate.name)
            .map(|(_, on)| *on);
        chosen.unwrap_or_else(|| gate.on_from.is_some_and(|first| self.release >= first))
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
