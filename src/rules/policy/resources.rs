//! `maxResources`: what a fully scaled cluster asks of the scheduler.

use super::{RESOURCES, UNCOUNTED};
use crate::finding::{Faults, code};
use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::totals::{self, Scale};
use crate::model::kuberay::{Cluster, Group, RayObject, pod};
use crate::model::kubernetes::Objects;
use crate::model::kubernetes::devices::Claims;
use crate::model::kubernetes::devices::{Cause, Claimed, Uncounted};
use crate::model::kubernetes::{Quantity, Resources, resources};
use crate::yaml::Node;

/// Pods that are alike: a group's, or a job's submitter.
struct Demand<'a> {
    per_pod: Resources,
    /// `None` if they have no maximum.
    pods: Option<i64>,
    claimed: Claimed,
    /// The field to blame if these pods take the most.
    field: &'a Node,
}

pub fn check(
    object: RayObject<'_>,
    limits: &[(String, String)],
    others: &Objects,
    out: &mut Faults,
) {
    let demands = demands(object, others);
    for (name, most) in limits {
        within_limit(
            &demands,
            name,
            Quantity::parse(most).unwrap_or_default(),
            out,
        );
    }
    for claim in demands
        .iter()
        .filter(|demand| demand.pods != Some(0))
        .flat_map(|demand| &demand.claimed.uncounted)
    {
        refuse_uncounted(claim, limits, out);
    }
}

fn demands<'a>(object: RayObject<'a>, others: &Objects) -> Vec<Demand<'a>> {
    let mut demands = Vec::new();
    let mut add = |sized: Resources, pods, claimed: Claimed, field| {
        let mut per_pod = Claims::among(others).with_classes_resolved(&sized);
        per_pod.add(&claimed.per_pod, 1);
        demands.push(Demand {
            per_pod,
            pods,
            claimed,
            field,
        });
    };

    if let Some(cluster) = object.owned_cluster() {
        for (group, claimed) in totals::devices(object, others) {
            let field = if group.is_head {
                group.spec
            } else {
                group.spec["maxReplicas"].or(group.spec)
            };
            add(
                pod_size(cluster, group),
                most_pods(cluster, group),
                claimed,
                field,
            );
        }
    }
    if let Some(job) = object.job()
        && job.mode() == SubmissionMode::K8sJob
        && let Some(template) = job.spec.get("submitterPodTemplate")
    {
        let size = beyond_default(&Resources::of_pod(&template["spec"]), &pod::SUBMITTER_SIZE);
        add(
            size,
            Some(1),
            Claims::among(others).of_pod(template, object.namespace()),
            template,
        );
    }
    demands
}

fn pod_size(cluster: Cluster<'_>, group: Group<'_>) -> Resources {
    let mut size = Resources::of_pod(group.pod());
    size.add(&Resources::of_containers([cluster.collector()]), 1);
    if group.is_head && cluster.is_autoscaled() {
        size.add(
            &beyond_default(
                &Resources::of_containers([cluster.autoscaler()]),
                &pod::AUTOSCALER_SIZE,
            ),
            1,
        );
    }
    size
}

/// A container of KubeRay's is free up to the size that KubeRay gives it. What the user raises counts in full.
fn beyond_default(asked: &Resources, default: &pod::Size) -> Resources {
    let free = Resources::of_containers([&default.container()]);
    let raised = asked
        .0
        .iter()
        .filter(|(name, amount)| **amount > free.get(name));
    Resources(
        raised
            .map(|(name, amount)| (name.clone(), *amount))
            .collect(),
    )
}

fn most_pods(cluster: Cluster<'_>, group: Group<'_>) -> Option<i64> {
    match totals::pods(group, Scale::Maximum) {
        // Without the autoscaler nothing in Git takes a group past its replicas, unless it has a bound to grow to.
        None if !cluster.is_autoscaled() => totals::pods(group, Scale::Desired),
        bounded => bounded,
    }
}

fn within_limit(demands: &[Demand<'_>], name: &str, most: Quantity, out: &mut Faults) {
    let mut shares = Vec::new();
    for demand in demands {
        let per_pod = demand.per_pod.get(name);
        if demand.pods.is_none() && !per_pod.is_zero() {
            let message = format!(
                "the group has no maximum, and {} is limited to {most}",
                code(name)
            );
            return out.add(&RESOURCES, demand.field, message);
        }
        let shared = demand
            .claimed
            .shared
            .iter()
            .map(|(_, devices)| devices.get(name));
        let share = shared.fold(
            per_pod.times(demand.pods.unwrap_or_default()),
            Quantity::plus,
        );
        shares.push((share, demand.field));
    }

    let total = shares
        .iter()
        .map(|(share, _)| *share)
        .fold(Quantity::default(), Quantity::plus);
    if total > most
        && let Some((_, field)) = shares.iter().rev().max_by_key(|(share, _)| *share)
    {
        let message = format!(
            "fully scaled, the cluster asks for {total} of {}, and the limit is {most}",
            code(name)
        );
        out.add(&RESOURCES, field, message);
    }
}

/// A claim that cannot be counted would get round a limit on devices.
fn refuse_uncounted(claim: &Uncounted, limits: &[(String, String)], out: &mut Faults) {
    let is_limited = |resource: &str| limits.iter().any(|(name, _)| name == resource);
    let limits_devices = limits.iter().any(|(name, _)| resources::is_device(name));
    let cause = match &claim.cause {
        Cause::NotFound if limits_devices => "it is not among the inputs".to_owned(),
        Cause::TakesAll(resource) if is_limited(resource) => {
            format!("it takes all of a node's {}", code(resource))
        }
        Cause::UnknownClass(resource) if limits_devices && !is_limited(resource) => {
            format!(
                "nothing among the inputs says what {} holds",
                code(resource)
            )
        }
        _ => return,
    };
    out.add(
        &UNCOUNTED,
        &claim.field,
        format!(
            "the claim {} cannot be counted: {cause}",
            code(claim.field.text())
        ),
    );
}
