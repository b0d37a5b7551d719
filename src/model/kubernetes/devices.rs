//! Devices that a pod gets without a limit for them: through a resource claim, or as a share of a GPU.

use super::{Objects, Quantity, Resources};
use crate::yaml::{Node, Text, to_json};

/// The API group of claims and device classes.
pub const GROUP: &str = "resource.k8s.io";
/// The resource that a template's `gpu` counts.
pub const NVIDIA_GPU: &str = "nvidia.com/gpu";

/// With this before its name, a device class is a resource that a container or a policy can name.
const CLASS_PREFIX: &str = "deviceclass.resource.kubernetes.io/";

/// The vendors' drivers, whose device classes have the same names, and the resource that each stands for.
const DRIVERS: [(&str, &str); 7] = [
    ("gpu.nvidia.com", NVIDIA_GPU),
    ("mig.nvidia.com", NVIDIA_GPU),
    ("gpu.amd.com", "amd.com/gpu"),
    ("gpu.intel.com", "intel.com/gpu"),
    ("gaudi.intel.com", "habana.ai/gaudi"),
    ("tpu.google.com", "google.com/tpu"),
    ("neuron.aws.com", "aws.amazon.com/neuron"),
];
/// Words in the names of classes that hold network or processor parts, and no accelerator.
const NOT_ACCELERATORS: [&str; 12] = [
    "net",
    "dranet",
    "network",
    "networking",
    "nic",
    "rdma",
    "mrdma",
    "efa",
    "sriov",
    "domain",
    "cpu",
    "memory",
];

/// The claims, claim templates and device classes among the inputs.
#[derive(Clone, Copy)]
pub struct Claims<'a> {
    objects: &'a Objects,
}

/// What a pod has beyond its containers' limits.
#[derive(Debug, Default)]
pub struct Claimed {
    /// What each pod gets for itself, at most.
    pub per_pod: Resources,
    /// The claims that exist once, however many pods use them, by name.
    pub shared: Vec<(Text, Resources)>,
    /// What could not be counted.
    pub uncounted: Vec<Uncounted>,
}

/// A claim whose devices are not known.
#[derive(Debug)]
pub struct Uncounted {
    /// The field that names the claim.
    pub field: Node,
    /// Why it cannot be counted.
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

/// One way to meet a request of a claim.
struct Choice {
    resource: Text,
    is_known_class: bool,
    /// `None` stands for all on the node.
    count: Option<i64>,
}

impl<'a> Claims<'a> {
    pub fn among(objects: &'a Objects) -> Claims<'a> {
        Claims { objects }
    }

    /// The devices of a pod template in a namespace, which may be empty.
    pub fn of_pod(&self, template: &Node, namespace: &str) -> Claimed {
        let mut claimed = Claimed::default();
        if let Some(share) = gpu_share(&template["metadata"]["annotations"]) {
            claimed.per_pod.add_one(NVIDIA_GPU, share);
        }

        for entry in template["spec"]["resourceClaims"].items() {
            let field = entry["resourceClaimName"].or(&entry["resourceClaimTemplateName"]);
            let mut uncounted = |cause| {
                claimed.uncounted.push(Uncounted {
                    field: field.clone(),
                    cause,
                })
            };
            let Some(requests) = self.requests(entry, namespace) else {
                uncounted(Cause::NotFound);
                continue;
            };

            let mut devices = Resources::default();
            for request in requests {
                let mut most = Resources::default();
                for choice in self.choices(request) {
                    if !choice.is_known_class {
                        uncounted(Cause::UnknownClass(choice.resource.clone()));
                    }
                    match choice.count {
                        Some(count) => most.raise_to(&Resources(
                            [(choice.resource, Quantity::whole(count))].into(),
                        )),
                        None => uncounted(Cause::TakesAll(choice.resource)),
                    }
                }
                devices.add(&most, 1);
            }

            if entry.has("resourceClaimName") {
                claimed.shared.push((field.text().into(), devices));
            } else {
                claimed.per_pod.add(&devices, 1);
            }
        }
        claimed
    }

    /// The resources with each device class under the name of the resource that it stands for.
    pub fn with_classes_resolved(&self, resources: &Resources) -> Resources {
        let mut resolved = Resources::default();
        for (name, amount) in &resources.0 {
            let known = name
                .strip_prefix(CLASS_PREFIX)
                .and_then(|class| self.resource_of(class));
            resolved.add_one(known.as_ref().unwrap_or(name), *amount);
        }
        resolved
    }

    /// The GPUs that the first container of a pod template has beyond its limits for whole ones.
    pub fn extra_gpus(&self, template: &Node, namespace: &str) -> ExtraGpus {
        let resources = &template["spec"]["containers"][0]["resources"];
        let mut limits = resources["limits"]
            .fields()
            .filter(|(_, amount)| Quantity::of(amount) > Some(Quantity::default()));
        let is_share = |name: &str| {
            let class = name
                .strip_prefix(CLASS_PREFIX)
                .and_then(|class| self.resource_of(class));
            is_gpu_share(name) || class.is_some_and(|resource| is_gpu(&resource))
        };
        if gpu_share(&template["metadata"]["annotations"]).is_some()
            || limits.any(|(name, _)| is_share(name))
        {
            return ExtraGpus::Uncounted;
        }

        let mut total = ExtraGpus::Exactly(0);
        for used in resources["claims"].items() {
            let entry = template["spec"]["resourceClaims"].find("name", used["name"].text());
            let Some(requests) = entry.and_then(|entry| self.requests(entry, namespace)) else {
                total = total.plus(ExtraGpus::Perhaps);
                continue;
            };
            // A container can take one request of a claim, and leave the rest to others.
            let is_taken =
                |request: &&Node| used["request"].is_empty() || used["request"] == request["name"];
            for request in requests.iter().filter(is_taken) {
                total = total.plus(gpus_among(&self.choices(request)));
            }
        }
        total
    }

    /// The device requests behind an entry of a pod's `resourceClaims`.
    fn requests(&self, entry: &Node, namespace: &str) -> Option<&[Node]> {
        let spec = match entry["resourceClaimName"].as_str() {
            Some(name) => self.spec_of("ResourceClaim", name, namespace)?,
            None => &self.spec_of(
                "ResourceClaimTemplate",
                entry["resourceClaimTemplateName"].text(),
                namespace,
            )?["spec"],
        };
        Some(spec["devices"]["requests"].items())
    }

    /// The spec of the object with a kind and name, unless there are several different ones.
    fn spec_of(&self, kind: &str, name: &str, namespace: &str) -> Option<&Node> {
        let is_cluster_wide = kind == "DeviceClass";
        let mut specs = self
            .objects
            .named(kind, name)
            .filter(|object| is_cluster_wide || self.objects.may_be_in(object, namespace))
            .map(|object| &object["spec"]);
        let first = specs.next()?;
        specs.all(|other| other == first).then_some(first)
    }

    fn choices(&self, request: &Node) -> Vec<Choice> {
        let choice = |wanted: &Node| {
            let class = wanted["deviceClassName"].text();
            let known = self.resource_of(class);
            let takes_all = wanted["allocationMode"].text() == "All";
            Choice {
                is_known_class: known.is_some() || holds_no_accelerator(class),
                resource: known.unwrap_or_else(|| format!("{CLASS_PREFIX}{class}").into()),
                count: (!takes_all).then(|| wanted["count"].as_int().unwrap_or(1).max(1)),
            }
        };
        match request["firstAvailable"].items() {
            // Before `v1beta2`, a request had these fields itself.
            [] => vec![choice(request["exactly"].or(request))],
            alternatives => alternatives.iter().map(choice).collect(),
        }
    }

    /// The resource that a device class stands for, by its name or by its definition among the inputs.
    fn resource_of(&self, class: &str) -> Option<Text> {
        if let Some((_, resource)) = DRIVERS.iter().find(|(driver, _)| *driver == class) {
            return Some((*resource).into());
        }
        let definition = self.spec_of("DeviceClass", class, "")?;
        let selectors = to_json(&definition["selectors"]);
        match DRIVERS
            .iter()
            .find(|(driver, _)| selectors.contains(driver))
        {
            Some((_, resource)) => Some((*resource).into()),
            None => definition["extendedResourceName"].as_str().map(Text::from),
        }
    }
}

impl ExtraGpus {
    fn plus(self, other: ExtraGpus) -> ExtraGpus {
        match (self, other) {
            (ExtraGpus::Exactly(one), ExtraGpus::Exactly(more)) => {
                ExtraGpus::Exactly(one.saturating_add(more))
            }
            (ExtraGpus::Perhaps, ExtraGpus::Perhaps | ExtraGpus::Exactly(0))
            | (ExtraGpus::Exactly(0), ExtraGpus::Perhaps) => ExtraGpus::Perhaps,
            _ => ExtraGpus::Uncounted,
        }
    }

    /// Whether there is at least one for certain.
    pub fn are_certain(self) -> bool {
        !matches!(self, ExtraGpus::Exactly(0) | ExtraGpus::Perhaps)
    }
}

/// The GPUs of a request, of whose choices the scheduler takes one.
fn gpus_among(choices: &[Choice]) -> ExtraGpus {
    let gpus = |choice: &Choice| match choice.count {
        _ if !choice.is_known_class => ExtraGpus::Perhaps,
        _ if !is_gpu(&choice.resource) => ExtraGpus::Exactly(0),
        Some(count) => ExtraGpus::Exactly(count),
        None => ExtraGpus::Uncounted,
    };
    let first = gpus(&choices[0]);
    if choices.iter().all(|choice| gpus(choice) == first) {
        first
    } else if choices.iter().all(|choice| gpus(choice).are_certain()) {
        ExtraGpus::Uncounted
    } else {
        ExtraGpus::Perhaps
    }
}

fn is_gpu(resource: &str) -> bool {
    resource.ends_with("/gpu")
}

fn holds_no_accelerator(class: &str) -> bool {
    !class.contains("gpu")
        && class
            .split(['.', '-'])
            .any(|word| NOT_ACCELERATORS.contains(&word))
}

/// Whether an object is one of those that [`Claims`] indexes.
pub fn is_in_group(root: &Node) -> bool {
    root["apiVersion"].text().split('/').next() == Some(GROUP)
}

/// Whether the resource name stands for a device class.
pub fn is_class(resource: &str) -> bool {
    resource.starts_with(CLASS_PREFIX)
}

/// Whether the resource is a time slice of a GPU, or a part of its memory or cores.
pub fn is_gpu_share(resource: &str) -> bool {
    const SHARES: [&str; 8] = [
        "gpu.shared",
        "gpu-mem",
        "gpumem",
        "gpu-core",
        "gpucores",
        "vgpu",
        "vcuda",
        "qgpu",
    ];
    resource
        .split_once('/')
        .is_some_and(|(_, name)| SHARES.iter().any(|share| name.contains(share)))
}

/// How many GPUs a pod asks of the KAI or Run:ai scheduler, which read annotations and not limits.
/// An amount of GPU memory counts as the whole device that it lies on.
fn gpu_share(annotations: &Node) -> Option<Quantity> {
    let share = match (
        annotations.get("gpu-fraction"),
        annotations.get("gpu-memory"),
    ) {
        (Some(fraction), _) => Quantity::of(fraction)?,
        (None, Some(_)) => Quantity::whole(1),
        (None, None) => return None,
    };
    let devices = annotations["gpu-fraction-num-devices"]
        .text()
        .parse()
        .unwrap_or(1);
    Some(share.times(devices)).filter(|total| *total > Quantity::default())
}
