//! What Kueue refuses or cannot admit. The rules apply to objects with a queue label.

use crate::finding::{Faults, code, rules};
use crate::kuberay::{Cluster, Kind, QUEUE_LABEL, RayObject};
use crate::kubernetes::annotations::ELASTIC;
use crate::kubernetes::names::Syntax;

rules! {
    LABEL = Error "kueue/label",
        "A queue's name is no DNS subdomain, or the maximum execution time is not a positive integer.",
        "Correct the label's value.";
    GROUPS = Error "kueue/groups",
        "Kueue cannot make pod sets of the worker groups: there are more than 17, or a name is reserved, repeated or no DNS label.",
        "Use distinct lower-case names other than `head` and `submitter`. A job's submitter counts as a group.";
    AUTOSCALING = Error "kueue/autoscaling",
        "A queued cluster autoscales without being elastic, or is elastic under MultiKueue.",
        "Set `kueue.elastic: true` (the annotation `kueue.x-k8s.io/elastic-job`), or give every group a fixed size.";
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
        "A RayCronJob has a queue label, but the jobs that it creates inherit no labels.",
        "Remove the label, and use a LocalQueue named `default` in the namespace.";
}

const MOST_GROUPS: usize = 17;

pub(super) fn check(object: RayObject<'_>, out: &mut Faults) {
    let Some(queue) = object.label(QUEUE_LABEL).filled() else { return };
    if object.kind == Kind::CronJob {
        return out.add(&CRON_JOB, queue, "the scheduled jobs will not be in this queue");
    }
    out.syntax(&LABEL, queue, Syntax::DnsSubdomain);
    let time = object.label("kueue.x-k8s.io/max-exec-time-seconds");
    if time.as_str().is_some_and(|seconds| !seconds.parse::<i32>().is_ok_and(|seconds| seconds > 0)) {
        out.add(&LABEL, time, "the maximum execution time must be a positive number of seconds");
    }
    match object.job() {
        Some(job) if job.selects_cluster() => out.add(&JOB, queue, "a job that selects a cluster cannot be queued"),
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
    let Some(cluster) = object.owned_cluster() else { return };
    let suspend = if object.kind == Kind::Service { cluster.spec } else { object.spec() }.get("suspend");
    out.forbid(&SUSPEND, suspend, "Kueue sets and clears `suspend` itself");
    if cluster.is_autoscaled() {
        let field = &cluster.spec["enableInTreeAutoscaling"];
        if object.annotation(ELASTIC).text() != "true" {
            out.add(&AUTOSCALING, field, "Kueue admits an autoscaled cluster only as an elastic job");
        } else if object.kind == Kind::Cluster && cluster.spec["managedBy"].text() == "kueue.x-k8s.io/multikueue" {
            out.add(&AUTOSCALING, field, "a cluster under MultiKueue cannot autoscale");
        }
    }
    groups(cluster, object.job().is_some_and(|job| job.mode() == "K8sJobMode"), out);
}

fn groups(cluster: Cluster<'_>, has_submitter: bool, out: &mut Faults) {
    let (count, most) = (cluster.workers().count(), MOST_GROUPS - usize::from(has_submitter));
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
            out.add(&GROUPS, field, format!("Kueue reserves the name {}", code(&pod_set)));
        }
        out.text_syntax(&GROUPS, field, &pod_set, Syntax::DnsLabel);
        if group.number("replicas") < group.number("minReplicas")
            && group.number("minReplicas") <= group.number("maxReplicas")
        {
            out.missing(&REPLICAS, group.spec, "replicas", "Kueue would reserve quota for fewer pods than start");
        }
    }
    let pod_sets = cluster.workers().map(|group| (group.name().to_lowercase(), &group.spec["groupName"]));
    out.unique(&GROUPS, pod_sets, |name, _| format!("Kueue would make two pod sets named {}", code(name)));
}
