//! The platform's own limits.

mod resources;

use serde::{Deserialize, Serialize};

use super::Subject;
use crate::finding::{Faults, api_group, code, listing, rules};
use crate::model::kuberay::{self, Cluster, Kind, RayObject, Release};
use crate::model::kubernetes::Objects;
use crate::yaml::Node;

rules! {
    group: Policy;

    IMAGE = Error "policy/image",
        "A container's image matches none of `allowedImages`.",
        "Use an allowed image, or ask the platform team to allow this one.";

    LABEL = Error "policy/label",
        "An object lacks one of `requiredLabels`.",
        "Add the label under `metadata.labels`.";

    QUEUE = Error "policy/queue",
        "`requireQueue` is on, and an object that owns a cluster has no queue.",
        "Set `kueue.queue` in the template, or the label `kueue.x-k8s.io/queue-name`.";

    RESOURCES = Error "policy/resources",
        "A fully scaled cluster asks for more than `maxResources` allows.",
        "Lower the groups' maximum replicas or sizes.";

    UNCOUNTED = Error "policy/uncounted-claim",
        "`maxResources` limits a device, and a pod has a resource claim whose devices cannot be counted.",
        "Put the claim or its template among the inputs, with an exact count, and its DeviceClass if that is not a vendor's own.";

    UNCHECKED = Error "policy/unchecked",
        "A policy is in force, and an object in `ray.io` is not in a form that it can be checked in.",
        "Write each object by itself, as a kind of `ray.io/v1`, and in the layout of one KubeRay release.";
}

/// A platform's limits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// Patterns of which each image must match one.
    pub allowed_images: Option<Vec<String>>,
    /// Labels that each Ray object must have.
    pub required_labels: Vec<String>,
    /// Whether each cluster must be queued.
    pub require_queue: bool,
    /// The most of each resource that one cluster may ask for.
    pub max_resources: Vec<(String, String)>,
}

/// The rule about an unknown kind can be waived, so a policy must refuse such an object itself.
pub(super) fn refuse_unknown(root: &Node, out: &mut Faults) {
    out.add(
        &UNCHECKED,
        root["kind"].or(root),
        "the policy cannot be checked on this kind",
    );
}

/// kubectl and Argo CD apply the `items` of any object, whatever its kind.
pub fn refuse_hidden_objects(root: &Node, out: &mut Faults) {
    fn holds_ray_object(root: &Node) -> bool {
        api_group(root["apiVersion"].text()) == kuberay::GROUP
            || root["items"].items().iter().any(holds_ray_object)
    }

    if !root["items"].is_empty() && holds_ray_object(root) {
        out.add(
            &UNCHECKED,
            &root["items"],
            "kubectl and Argo CD would apply these items, which the policy has not seen",
        );
    }
}

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    for policy in subject.policies {
        check_against(subject.object, policy, subject.others, out);
    }
}

fn check_against(object: RayObject<'_>, policy: &Policy, others: &Objects, out: &mut Faults) {
    refuse_hidden_objects(object.root, out);

    // Each release reads one of the two, and drops the other.
    let job_template = &object.spec()["jobTemplate"];
    if job_template.has("spec")
        && job_template
            .fields()
            .any(|(key, _)| !matches!(key, "spec" | "metadata"))
    {
        out.add(
            &UNCHECKED,
            job_template,
            "this holds a job in the layouts of two KubeRay releases",
        );
    }

    if let Some(patterns) = &policy.allowed_images {
        images(object, patterns, out);
    }
    for label in policy
        .required_labels
        .iter()
        .filter(|label| object.label(label).is_empty())
    {
        out.missing(
            &LABEL,
            object.metadata(),
            "labels",
            format!("the label {} is required", code(label)),
        );
    }
    if policy.require_queue && object.owned_cluster().is_some() && object.queue().is_none() {
        match object.kind {
            Kind::CronJob if object.layout() < Release::V1_8 => {
                let message = "a queue is required, but before KubeRay 1.8 a RayCronJob's jobs cannot carry one";
                out.add(&QUEUE, &object.root["kind"], message);
            }
            Kind::CronJob => out.add(&QUEUE, &object.spec()["jobTemplate"], "a queue is required"),
            _ => out.add(&QUEUE, object.metadata(), "a queue is required"),
        }
    }
    if !policy.max_resources.is_empty() {
        resources::check(object, &policy.max_resources, others, out);
    }
}

fn images(object: RayObject<'_>, patterns: &[String], out: &mut Faults) {
    let cluster = object.cluster();
    let submitter = object
        .job()
        .map(|job| &job.spec["submitterPodTemplate"]["spec"]);
    let pods = cluster
        .into_iter()
        .flat_map(Cluster::groups)
        .map(|group| group.pod())
        .chain(submitter);
    let mut images: Vec<&Node> = cluster
        .iter()
        .flat_map(|cluster| {
            [
                &cluster.autoscaler()["image"],
                &cluster.collector()["image"],
            ]
        })
        .collect();
    for pod in pods {
        images.extend(
            ["containers", "initContainers"]
                .into_iter()
                .flat_map(|list| pod[list].items())
                .map(|container| &container["image"]),
        );
        images.extend(
            pod["volumes"]
                .items()
                .iter()
                .map(|volume| &volume["image"]["reference"]),
        );
    }
    let compiled: Vec<glob::Pattern> = patterns
        .iter()
        .filter_map(|pattern| glob::Pattern::new(pattern).ok())
        .collect();
    for image in images.into_iter().filter(|image| !image.text().is_empty()) {
        if !compiled.iter().any(|pattern| pattern.matches(image.text())) {
            let allowed = listing(patterns.iter().map(String::as_str));
            out.add(
                &IMAGE,
                image,
                format!(
                    "the image {} is not among the allowed ones: {allowed}",
                    code(image.text())
                ),
            );
        }
    }
}
