//! The platform's own limits.

use crate::finding::{Faults, code, listing, rules};
use crate::kuberay::totals::{self, Resources, Scale};
use crate::kuberay::{Cluster, Kind, QUEUE_LABEL, RayObject};
use crate::kubernetes::Quantity;
use crate::settings::Policy;
use crate::yaml::Node;

rules! {
    IMAGE = Error "policy/image", "A container's image matches none of `allowedImages`.", "Use an allowed image, or ask the platform team to allow this one.";
    LABEL = Error "policy/label", "An object lacks one of `requiredLabels`.", "Add the label under `metadata.labels`.";
    QUEUE = Error "policy/queue",
        "`requireQueue` is on, and an object that owns a cluster has no queue.",
        "Set `kueue.queue` in the template, or the label `kueue.x-k8s.io/queue-name`.";
    RESOURCES = Error "policy/resources",
        "A fully scaled cluster asks for more than `maxResources` allows.",
        "Lower the groups' maximum replicas or sizes.";
}

pub(super) fn check(object: RayObject<'_>, policy: &Policy, out: &mut Faults) {
    if let Some(patterns) = &policy.allowed_images {
        images(object, patterns, out);
    }
    for label in policy.required_labels.iter().filter(|label| object.label(label).is_empty()) {
        out.missing(&LABEL, object.metadata(), "labels", format!("the label {} is required", code(label)));
    }
    let Some(cluster) = object.owned_cluster() else { return };
    if policy.require_queue && object.kind == Kind::CronJob {
        out.add(&QUEUE, &object.root["kind"], "a queue is required, but the jobs of a RayCronJob cannot carry one");
    } else if policy.require_queue && object.label(QUEUE_LABEL).is_empty() {
        out.add(&QUEUE, object.metadata(), "a queue is required");
    }
    for (name, most) in &policy.max_resources {
        resources(cluster, name, Quantity::parse(most).unwrap_or_default(), out);
    }
}

fn images(object: RayObject<'_>, patterns: &[String], out: &mut Faults) {
    let cluster = object.cluster();
    let submitter = object.job().map(|job| &job.spec["submitterPodTemplate"]["spec"]);
    let pods = cluster.into_iter().flat_map(Cluster::groups).map(|group| group.pod()).chain(submitter);
    let mut images: Vec<&Node> =
        cluster.iter().flat_map(|cluster| [&cluster.autoscaler()["image"], &cluster.collector()["image"]]).collect();
    for pod in pods {
        images.extend(
            ["containers", "initContainers"]
                .into_iter()
                .flat_map(|list| pod[list].items())
                .map(|container| &container["image"]),
        );
        images.extend(pod["volumes"].items().iter().map(|volume| &volume["image"]["reference"]));
    }
    let compiled: Vec<glob::Pattern> = patterns.iter().filter_map(|pattern| glob::Pattern::new(pattern).ok()).collect();
    for image in images.into_iter().filter(|image| !image.text().is_empty()) {
        if !compiled.iter().any(|pattern| pattern.matches(image.text())) {
            let allowed = listing(patterns.iter().map(String::as_str));
            out.add(
                &IMAGE,
                image,
                format!("the image {} is not among the allowed ones: {allowed}", code(image.text())),
            );
        }
    }
}

fn resources(cluster: Cluster<'_>, name: &str, most: Quantity, out: &mut Faults) {
    let (mut total, mut largest) = (Quantity::default(), (Quantity::default(), cluster.spec));
    for group in cluster.groups() {
        let pod = group.pod();
        let sidecars =
            pod["initContainers"].items().iter().filter(|container| container["restartPolicy"].text() == "Always");
        let of_containers = Resources::of_containers(pod["containers"].items().iter().chain(sidecars)).get(name);
        let of_pod = Resources::of_containers([pod]).get(name);
        let per_pod = if of_pod > of_containers { of_pod } else { of_containers };
        // Without the autoscaler nothing in Git takes a group past its replicas, unless it has a bound to grow to.
        let fixed = || totals::pods(group, Scale::Desired).filter(|_| !cluster.is_autoscaled());
        let field = if group.is_head { group.spec } else { group.spec["maxReplicas"].or(group.spec) };
        let share = match totals::pods(group, Scale::Maximum).or_else(fixed) {
            Some(pods) => per_pod.times(pods),
            None if per_pod.is_zero() => per_pod,
            None => {
                return out.add(
                    &RESOURCES,
                    field,
                    format!("the group has no maximum, and {} is limited to {most}", code(name)),
                );
            }
        };
        total = total.plus(share);
        if share > largest.0 {
            largest = (share, field);
        }
    }
    if total > most {
        out.add(
            &RESOURCES,
            largest.1,
            format!("fully scaled, the cluster asks for {total} of {}, and the limit is {most}", code(name)),
        );
    }
}
