//! What Kueue refuses or cannot admit, as far as one object shows it.

mod metadata;
mod topology;

use super::Subject;
use crate::finding::{Faults, Rule, code, rules};
use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::{Cluster, Kind, QUEUE_LABEL};
use crate::model::kubernetes::annotations::ELASTIC;
use crate::model::kubernetes::names::Syntax;

rules! {
    group: Kueue;

    GROUPS = Error "kueue/groups",
        "Kueue cannot make pod sets of the worker groups: there are more than 17, or a name is reserved, repeated or no DNS label.",
        "Use distinct lower-case names other than `head` and `submitter`. A job's submitter counts as a group.";

    AUTOSCALING = Error "kueue/autoscaling",
        "A queued cluster autoscales without being elastic.",
        "Set `kueue.elastic: true` (the annotation `kueue.x-k8s.io/elastic-job`), or give every group a fixed size.";

    MULTIKUEUE = Warning "kueue/multikueue-autoscaling",
        "An elastic RayCluster autoscales under MultiKueue. Kueue 0.19.0 admits that, and later releases refuse it.",
        "Give every group a fixed size, or remove `managedBy`.";

    START_PARAMS = Error "kueue/start-params",
        "A queued group has no `rayStartParams`. Kueue's webhook writes `null` there, and the API server refuses that.",
        "Add `rayStartParams: {}` to the group.";

    JOB = Error "kueue/job",
        "A queued job selects a cluster, or does not shut its cluster down.",
        "Queue only jobs with a cluster of their own and `shutdownAfterJobFinishes: true`.";

    SUSPEND = Warning "kueue/suspend",
        "A queued object sets `suspend`, which Kueue owns: each sync would suspend or release it again.",
        "Remove `suspend`.";

    REPLICAS = Warning "kueue/replicas",
        "Kueue counts a group's `replicas`, but KubeRay starts its higher minimum.",
        "Set `replicas` to at least `minReplicas`.";

    CRON_JOB = Warning "kueue/cron-job",
        "A RayCronJob has a queue label, which the jobs that it creates do not inherit.",
        "Move the label to `jobTemplate.metadata.labels`. Before KubeRay 1.8, use a LocalQueue named `default` instead.";
}

pub(super) static CATALOGUE: &[&[&Rule]] = &[metadata::RULES, RULES, topology::RULES];

const MOST_GROUPS: usize = 17;

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let object = subject.object;

    // Kueue's webhook checks its own labels and annotations on every object, queued or not.
    metadata::check(object, out);
    if let Some(cluster) = object.cluster() {
        topology::check(object, cluster, out);
    }

    let Some(queue) = object.queue() else {
        if object.kind == Kind::CronJob {
            out.forbid(
                &CRON_JOB,
                object.label(QUEUE_LABEL).filled(),
                "the scheduled jobs will not be in this queue",
            );
        }
        return;
    };
    match object.job() {
        Some(job) if job.selects_cluster() => {
            out.add(&JOB, queue, "a job that selects a cluster cannot be queued")
        }
        Some(job) if !job.shuts_down() => {
            out.missing(
                &JOB,
                job.spec,
                "shutdownAfterJobFinishes",
                "a queued job needs `shutdownAfterJobFinishes: true`",
            );
        }
        _ => {}
    }
    let Some(cluster) = object.owned_cluster() else {
        return;
    };
    let suspend = object
        .job()
        .map_or(cluster.spec, |job| job.spec)
        .get("suspend");
    out.forbid(&SUSPEND, suspend, "Kueue sets and clears `suspend` itself");
    if cluster.is_autoscaled() {
        let field = &cluster.spec["enableInTreeAutoscaling"];
        if object.annotation(ELASTIC).text() != "true" {
            out.add(
                &AUTOSCALING,
                field,
                "Kueue admits an autoscaled cluster only as an elastic job",
            );
        } else if object.kind == Kind::Cluster
            && cluster.spec["managedBy"].text() == "kueue.x-k8s.io/multikueue"
        {
            out.add(
                &MULTIKUEUE,
                field,
                "from 0.19.1 on, Kueue refuses autoscaling under MultiKueue",
            );
        }
    }
    for group in cluster.groups() {
        if !group.spec.has("rayStartParams") {
            out.missing(
                &START_PARAMS,
                group.spec,
                "rayStartParams",
                "a queued group needs `rayStartParams`, even empty ones",
            );
        }
    }
    groups(
        cluster,
        object
            .job()
            .is_some_and(|job| job.mode() == SubmissionMode::K8sJob),
        out,
    );
}

fn groups(cluster: Cluster<'_>, has_submitter: bool, out: &mut Faults) {
    let (count, most) = (
        cluster.workers().count(),
        MOST_GROUPS - usize::from(has_submitter),
    );
    if count > most {
        out.add(
            &GROUPS,
            &cluster.spec["workerGroupSpecs"],
            format!("Kueue takes {most} worker groups here, not {count}"),
        );
    }
    for group in cluster.workers() {
        let (field, pod_set) = (&group.spec["groupName"], group.name().to_lowercase());
        if pod_set == "head" || (pod_set == "submitter" && has_submitter) {
            out.add(
                &GROUPS,
                field,
                format!("Kueue reserves the name {}", code(&pod_set)),
            );
        }
        out.text_syntax(&GROUPS, field, &pod_set, Syntax::DnsLabel);
        if group.number("replicas") < group.number("minReplicas")
            && group.number("minReplicas") <= group.number("maxReplicas")
        {
            out.missing(
                &REPLICAS,
                group.spec,
                "replicas",
                "Kueue would reserve quota for fewer pods than start",
            );
        }
    }
    let pod_sets = cluster
        .workers()
        .map(|group| (group.name().to_lowercase(), &group.spec["groupName"]));
    out.unique(&GROUPS, pod_sets, |name, _| {
        format!("Kueue would make two pod sets named {}", code(name))
    });
}
