//! Follows a pod's resource claims to the devices that they request.

use super::vendors::{self, DRIVERS};
use crate::model::kubernetes::{Objects, Resources};
use crate::yaml::{Node, Text, to_json};

/// The API group of claims and device classes.
pub const GROUP: &str = "resource.k8s.io";

/// With this before its name, a device class is a resource that a container or a policy can name.
const CLASS_PREFIX: &str = "deviceclass.resource.kubernetes.io/";

/// Whether an object is one of those that [`Claims`] looks up.
pub fn is_in_group(root: &Node) -> bool {
    root["apiVersion"].text().split('/').next() == Some(GROUP)
}

/// Whether the resource name stands for a device class.
pub fn is_class(resource: &str) -> bool {
    resource.starts_with(CLASS_PREFIX)
}

/// The claims, claim templates and device classes among the inputs.
/// `pod.rs` and `gpus.rs` have the methods that count with them.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    objects: &'a Objects,
}

/// One way to meet a request of a claim.
pub(super) struct Choice {
    pub resource: Text,
    /// Whether anything says what the device class holds.
    pub is_known_class: bool,
    pub count: Count,
}

/// How many devices a request takes.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Exactly(i64),
    AllOnTheNode,
}

impl<'a> Claims<'a> {
    pub fn among(objects: &'a Objects) -> Claims<'a> {
        Claims { objects }
    }

    /// The resources with each device class under the name of the resource that it stands for.
    pub fn with_classes_resolved(&self, resources: &Resources) -> Resources {
        let mut resolved = Resources::default();
        for (name, amount) in &resources.0 {
            match self.resource_behind(name) {
                Some(resource) => resolved.add_one(&resource, *amount),
                None => resolved.add_one(name, *amount),
            }
        }
        resolved
    }

    /// The resource that a resource name stands for, if it is that of a known device class.
    pub(super) fn resource_behind(&self, name: &str) -> Option<Text> {
        self.resource_of_class(name.strip_prefix(CLASS_PREFIX)?)
    }

    /// The device requests behind an entry of a pod's `resourceClaims`, if its claim is among the inputs.
    pub(super) fn requests(&self, entry: &Node, namespace: &str) -> Option<&[Node]> {
        let claim_spec = if let Some(name) = entry["resourceClaimName"].as_str() {
            self.spec_in("ResourceClaim", name, namespace)?
        } else {
            let name = entry["resourceClaimTemplateName"].text();
            &self.spec_in("ResourceClaimTemplate", name, namespace)?["spec"]
        };
        Some(claim_spec["devices"]["requests"].items())
    }

    fn spec_in(&self, kind: &str, name: &str, namespace: &str) -> Option<&Node> {
        let namesakes = self.objects.named(kind, name);
        only_spec(namesakes.filter(|object| self.objects.may_be_in(object, namespace)))
    }

    /// The ways to meet a request, of which the scheduler takes one. There is at least one.
    pub(super) fn choices(&self, request: &Node) -> Vec<Choice> {
        let alternatives = request["firstAvailable"].items();
        if alternatives.is_empty() {
            // Before `v1beta2`, a request had the fields of `exactly` itself.
            return vec![self.choice(request["exactly"].or(request))];
        }

        alternatives
            .iter()
            .map(|wanted| self.choice(wanted))
            .collect()
    }

    fn choice(&self, wanted: &Node) -> Choice {
        let class = wanted["deviceClassName"].text();
        let resource = self.resource_of_class(class);

        let count = if wanted["allocationMode"].text() == "All" {
            Count::AllOnTheNode
        } else {
            Count::Exactly(wanted["count"].as_int().unwrap_or(1).max(1))
        };

        Choice {
            is_known_class: resource.is_some() || vendors::holds_no_accelerator(class),
            resource: resource.unwrap_or_else(|| format!("{CLASS_PREFIX}{class}").into()),
            count,
        }
    }

    /// The resource that a device class stands for, by its name or by its definition among the inputs.
    fn resource_of_class(&self, class: &str) -> Option<Text> {
        if let Some(driver) = DRIVERS.iter().find(|driver| driver.name == class) {
            return Some(driver.resource.into());
        }

        // A device class has no namespace.
        let definition = only_spec(self.objects.named("DeviceClass", class))?;

        // Selectors are CEL expressions, which are only searched for a driver's name.
        let selectors = to_json(&definition["selectors"]);
        if let Some(driver) = DRIVERS
            .iter()
            .find(|driver| selectors.contains(driver.name))
        {
            return Some(driver.resource.into());
        }

        definition["extendedResourceName"].as_str().map(Text::from)
    }
}

/// The spec of the objects, unless there is none or they disagree.
fn only_spec<'a>(mut objects: impl Iterator<Item = &'a Node>) -> Option<&'a Node> {
    let spec = &objects.next()?["spec"];
    if objects.any(|other| other["spec"] != *spec) {
        return None;
    }
    Some(spec)
}
