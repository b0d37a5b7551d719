//! The Ray objects that KubeRay creates from others: a job's cluster, and a RayCronJob's jobs.

use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{Kind, RayObject, Release};
use crate::model::kubernetes::names::Syntax;
use crate::rules::{Subject, object_meta};

rules! {
    group: Workload;

    CLUSTER_LABEL = Error "workload/cluster-label",
        "A job's `submissionMode` becomes a label of its cluster, and is not valid as one.",
        "Use `K8sJobMode`, `HTTPMode`, `SidecarMode` or `InteractiveMode`.";

    JOB_NAME = Error "workload/cron-job-name",
        "The RayJobs that a RayCronJob creates would have invalid names.",
        "Start the name with a letter, use no dots, and keep it to 36 characters.";

    JOB_METADATA = Error "workload/cron-job-metadata",
        "The RayJobs that a RayCronJob creates would have an invalid label or annotation.",
        "Use only the characters and length that the message names.";
}

/// What a RayJob's 47 characters leave beside the scheduled minute. Mirrors `getRayJobName`.
const CRON_JOB_NAME_LENGTH: usize = 38;

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let object = subject.object;

    if subject.target.release >= Release::V1_6
        && let Some(job) = object.job()
        && object.owned_cluster().is_some()
    {
        let mode = &job.spec["submissionMode"];
        out.syntax(&CLUSTER_LABEL, mode, Syntax::LabelValue);
    }

    if object.kind == Kind::CronJob {
        check_scheduled_jobs(object, out);
    }
}

/// Mirrors `constructRayJob`.
fn check_scheduled_jobs(cron_job: RayObject<'_>, out: &mut Faults) {
    // The operator copies these to each RayJob.
    let metadata = cron_job.workload_metadata();
    out.labels(&JOB_METADATA, &metadata["labels"]);
    object_meta::check_annotations(&JOB_METADATA, &metadata["annotations"], out);

    let name = cron_job.name();
    let is_valid = Syntax::ServiceName.allows(&name) && name.len() <= CRON_JOB_NAME_LENGTH;
    if !name.is_empty() && !is_valid {
        let message = format!("{} cannot start the name of a RayJob", code(&name));
        out.add(&JOB_NAME, cron_job.name_field(), message);
    }
}
