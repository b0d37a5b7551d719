//! Counts the devices that a pod has beyond its containers' limits.

use super::claims::{Claims, Count};
use super::{NVIDIA_GPU, shares};
use crate::model::kubernetes::{Quantity, Resources};
use crate::yaml::{Node, Text};

/// What a pod has beyond its containers' limits.
#[derive(Debug, Default)]
pub struct Claimed {
    /// What each pod gets for itself, at most.
    pub per_pod: Resources,
    pub shared: Vec<SharedClaim>,
    pub uncounted: Vec<Uncounted>,
}

/// A claim that exists once, however many pods use it.
#[derive(Debug)]
pub struct SharedClaim {
    pub name: Text,
    pub devices: Resources,
}

/// A claim whose devices are not known.
#[derive(Debug)]
pub struct Uncounted {
    /// The field that names the claim.
    pub field: Node,
    pub cause: Cause,
}

/// Why a claim cannot be counted.
#[derive(Debug)]
pub enum Cause {
    /// It is not among the inputs.
    NotFound,
    /// It takes every device of this resource on its node.
    TakesAll(Text),
    /// Nothing says what its class holds. It is counted under this resource name alone.
    UnknownClass(Text),
}

impl Claimed {
    fn note_uncounted(&mut self, field: &Node, cause: Cause) {
        self.uncounted.push(Uncounted {
            field: field.clone(),
            cause,
        });
    }
}

impl Claims<'_> {
    /// The devices of a pod template in a namespace, which may be empty.
    pub fn of_pod(&self, template: &Node, namespace: &str) -> Claimed {
        let mut claimed = Claimed::default();
        if let Some(gpus) = shares::annotated_gpus(template) {
            claimed.per_pod.add_one(NVIDIA_GPU, gpus);
        }

        for entry in template["spec"]["resourceClaims"].items() {
            let field = entry["resourceClaimName"].or(&entry["resourceClaimTemplateName"]);
            let Some(requests) = self.requests(entry, namespace) else {
                claimed.note_uncounted(field, Cause::NotFound);
                continue;
            };

            let mut devices = Resources::default();
            for request in requests {
                devices.add(&self.most_for(request, field, &mut claimed), 1);
            }

            // A template makes a claim for each pod, while all pods share one that is named.
            if entry.has("resourceClaimName") {
                claimed.shared.push(SharedClaim {
                    name: field.text().into(),
                    devices,
                });
            } else {
                claimed.per_pod.add(&devices, 1);
            }
        }
        claimed
    }

    /// The most of each resource that a request gets, whichever choice the scheduler takes.
    /// What cannot be counted is noted in `claimed`, at `field`.
    fn most_for(&self, request: &Node, field: &Node, claimed: &mut Claimed) -> Resources {
        let mut most = Resources::default();

        for choice in self.choices(request) {
            if !choice.is_known_class {
                claimed.note_uncounted(field, Cause::UnknownClass(choice.resource.clone()));
            }

            match choice.count {
                Count::Exactly(count) => most.raise_one(choice.resource, Quantity::whole(count)),
                Count::AllOnTheNode => {
                    claimed.note_uncounted(field, Cause::TakesAll(choice.resource));
                }
            }
        }
        most
    }
}
