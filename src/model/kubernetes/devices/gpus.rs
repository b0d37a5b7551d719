//! Counts the GPUs that a container has beyond its limits for whole ones.

use super::claims::{Choice, Claims, Count};
use super::shares;
use super::vendors::is_gpu;
use crate::model::kubernetes::Quantity;
use crate::yaml::Node;

/// How many GPUs a container has beyond its limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExtraGpus {
    /// It has this many, which may be none.
    Exactly(i64),
    /// It has some, but their number is only known on the node.
    Uncounted,
    /// It has a claim that may be for anything.
    Perhaps,
}

impl ExtraGpus {
    /// Whether there is at least one for certain.
    pub fn are_certain(self) -> bool {
        !matches!(self, ExtraGpus::Exactly(0) | ExtraGpus::Perhaps)
    }

    fn plus(self, other: ExtraGpus) -> ExtraGpus {
        if let (ExtraGpus::Exactly(own), ExtraGpus::Exactly(more)) = (self, other) {
            ExtraGpus::Exactly(own.saturating_add(more))
        } else if self.are_certain() || other.are_certain() {
            ExtraGpus::Uncounted
        } else {
            ExtraGpus::Perhaps
        }
    }

    fn of_choice(choice: &Choice) -> ExtraGpus {
        if !choice.is_known_class {
            return ExtraGpus::Perhaps;
        }
        if !is_gpu(&choice.resource) {
            return ExtraGpus::Exactly(0);
        }

        match choice.count {
            Count::Exactly(count) => ExtraGpus::Exactly(count),
            Count::AllOnTheNode => ExtraGpus::Uncounted,
        }
    }

    /// What holds whichever of a request's choices the scheduler takes.
    fn of_any(choices: &[Choice]) -> ExtraGpus {
        let outcomes = || choices.iter().map(ExtraGpus::of_choice);
        let first = ExtraGpus::of_choice(&choices[0]);

        if outcomes().all(|gpus| gpus == first) {
            first
        } else if outcomes().all(ExtraGpus::are_certain) {
            ExtraGpus::Uncounted
        } else {
            ExtraGpus::Perhaps
        }
    }
}

impl Claims<'_> {
    /// The GPUs that the first container of a pod template has beyond its limits for whole ones.
    pub fn extra_gpus(&self, template: &Node, namespace: &str) -> ExtraGpus {
        let pod = &template["spec"];
        let resources = &pod["containers"][0]["resources"];
        if shares::annotated_gpus(template).is_some() || self.hides_gpus(&resources["limits"]) {
            return ExtraGpus::Uncounted;
        }

        let mut total = ExtraGpus::Exactly(0);
        for used in resources["claims"].items() {
            let entry = pod["resourceClaims"].find("name", used["name"].text());
            let Some(requests) = entry.and_then(|entry| self.requests(entry, namespace)) else {
                total = total.plus(ExtraGpus::Perhaps);
                continue;
            };

            // A container can take one request of a claim, and leave the rest to others.
            let taken = &used["request"];
            for request in requests {
                if taken.is_empty() || *taken == request["name"] {
                    total = total.plus(ExtraGpus::of_any(&self.choices(request)));
                }
            }
        }
        total
    }

    /// Whether limits ask for GPUs under another name: as a share of one, or as a device class.
    fn hides_gpus(&self, limits: &Node) -> bool {
        limits.fields().any(|(name, amount)| {
            let is_gpu_class = self
                .resource_behind(name)
                .is_some_and(|resource| is_gpu(&resource));

            // The name comes first, so that the usual limits are not parsed.
            (is_gpu_class || shares::is_gpu_share(name))
                && Quantity::of(amount).is_some_and(Quantity::is_positive)
        })
    }
}
