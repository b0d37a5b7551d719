//! What configs decide: the target operator, severities and policy. Never the output.

use serde::{Deserialize, Serialize};

use crate::finding::{Rule, RuleGroup, Severity};
use crate::model::kuberay::{Release, Target};
use crate::rules::Policy;

/// One RayformConfig.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Config {
    /// The operator's release, if it is stated.
    pub release: Option<Release>,
    /// The operator's gates that are set by hand.
    pub gates: Vec<(String, bool)>,
    /// The least severity that fails a run.
    pub fail_on: Option<Severity>,
    /// Severities by rule or group; `None` ignores it.
    pub rules: Vec<(String, Option<Severity>)>,
    /// The limits.
    pub policy: Policy,
}

impl Config {
    /// The severity that the config names for a rule; its id beats its group.
    fn named_severity(&self, rule: &Rule) -> Option<Option<Severity>> {
        let by = |name: &str| {
            self.rules
                .iter()
                .find(|(named, _)| named == name)
                .map(|(_, severity)| *severity)
        };
        by(rule.id).or_else(|| by(rule.group.name()))
    }
}

/// Everything that decides how findings weigh in a run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Settings {
    /// The repository's config.
    pub repository: Option<Config>,
    /// The platform's config, which the repository cannot loosen.
    pub platform: Option<Config>,
    /// A threshold from a flag or parameter, in place of the repository's.
    pub fail_on: Option<Severity>,
    /// The namespace of objects that name none, if it is known.
    pub namespace: String,
}

impl Settings {
    /// The operator to check against. `found` is the release that the input itself shows, if any.
    pub fn target(&self, found: Option<Release>) -> Target {
        // A platform that states its release describes the whole operator, its default gates included.
        if let Some(platform) = &self.platform
            && platform.release.is_some()
        {
            return Target::new(platform.release, platform.gates.clone());
        }

        let stated = self.repository.as_ref().and_then(|config| config.release);
        let gates = self.configs().flat_map(|config| config.gates.clone());
        Target::new(stated.or(found), gates.collect())
    }

    /// The policies that hold.
    pub fn policies(&self) -> impl Iterator<Item = &Policy> {
        self.configs()
            .map(|config| &config.policy)
            .filter(|policy| **policy != Policy::default())
    }

    /// Whether any policy holds.
    pub fn has_policy(&self) -> bool {
        self.policies().next().is_some()
    }

    /// The least severity that fails the run.
    pub fn threshold(&self) -> Severity {
        let own = self
            .fail_on
            .or(self.repository.as_ref().and_then(|config| config.fail_on));
        own.into_iter()
            .chain(self.platform.as_ref().and_then(|config| config.fail_on))
            .min()
            .unwrap_or(Severity::Error)
    }

    /// How much a fault weighs that was raised with a severity, or `None` if it does not count.
    pub fn severity(&self, rule: &Rule, raised: Severity, is_waived: bool) -> Option<Severity> {
        if rule.is_mandatory() {
            return Some(Severity::Error);
        }
        let is_pinned = self
            .platform
            .as_ref()
            .is_some_and(|platform| platform.named_severity(rule).is_some());
        if is_waived && !is_pinned && rule.group != RuleGroup::Policy {
            return None;
        }
        let verdicts = self
            .configs()
            .map(|config| config.named_severity(rule).unwrap_or(Some(raised)));
        verdicts.max().unwrap_or(Some(raised))
    }

    /// The configs in force. A repository's empty one only wires the function, and says nothing.
    pub fn configs(&self) -> impl Iterator<Item = &Config> {
        self.repository
            .iter()
            .filter(|config| **config != Config::default())
            .chain(&self.platform)
    }
}
