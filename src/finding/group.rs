//! The groups of rules. A rule's id starts with the name of its group.

/// A group of rules, in the order in which they are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleGroup {
    Input,
    Template,
    Schema,
    Kuberay,
    Workload,
    Runtime,
    Kueue,
    Gitops,
    Policy,
}

impl RuleGroup {
    pub const ALL: [RuleGroup; 9] = [
        RuleGroup::Input,
        RuleGroup::Template,
        RuleGroup::Schema,
        RuleGroup::Kuberay,
        RuleGroup::Workload,
        RuleGroup::Runtime,
        RuleGroup::Kueue,
        RuleGroup::Gitops,
        RuleGroup::Policy,
    ];

    /// The name that users write.
    pub fn name(self) -> &'static str {
        match self {
            RuleGroup::Input => "input",
            RuleGroup::Template => "template",
            RuleGroup::Schema => "schema",
            RuleGroup::Kuberay => "kuberay",
            RuleGroup::Workload => "workload",
            RuleGroup::Runtime => "runtime",
            RuleGroup::Kueue => "kueue",
            RuleGroup::Gitops => "gitops",
            RuleGroup::Policy => "policy",
        }
    }

    /// What the group's rules find.
    pub fn meaning(self) -> &'static str {
        match self {
            RuleGroup::Input => {
                "Unreadable YAML, limits, a bad config, or a kustomization that cannot be built."
            }
            RuleGroup::Template => "Templates and profiles.",
            RuleGroup::Schema => "What the API server refuses under the target release's CRDs.",
            RuleGroup::Kuberay => {
                "What the operator or its webhook refuses, for the target release and gates."
            }
            RuleGroup::Workload => {
                "Pods, Services, Jobs and child objects that the operator would build and the API server refuse."
            }
            RuleGroup::Runtime => {
                "What all of those accept, but the operator, Ray, its autoscaler or the submitter's shell cannot run."
            }
            RuleGroup::Kueue => {
                "What Kueue refuses or cannot admit, for objects with its labels or annotations."
            }
            RuleGroup::Gitops => "Clashes between objects, and what fights Argo CD or Flux.",
            RuleGroup::Policy => "The platform's own limits.",
        }
    }
}
