//! The Job that submits a RayJob. Its pod goes through the topics about pods too.

use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{Job, Kind, SubmissionMode};
use crate::rules::Subject;
use crate::yaml::Node;

rules! {
    group: Workload;

    SUBMITTER = Error "workload/submitter",
        "The Job that submits a RayJob cannot be built or created.",
        "Give `submitterPodTemplate` a `spec` with a container and `restartPolicy: Never`.";
}

/// The first Ray whose `ray job submit` takes metadata.
const FIRST_VERSION_WITH_METADATA: [u64; 2] = [2, 6];

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let Some(job) = subject.object.job() else {
        return;
    };
    check_job_metadata(job, out);

    let template = &job.spec["submitterPodTemplate"];
    let has_submitter = job.mode() == SubmissionMode::K8sJob;

    // A RayCronJob fills in an empty pod spec, which the CRD refuses even if no submitter is made.
    let needs_spec = has_submitter || subject.object.kind == Kind::CronJob;
    if needs_spec && !template.has("spec") {
        out.require(&SUBMITTER, template, "spec");
    }

    if has_submitter {
        check_batch_job(job, &template["spec"], out);
    }
}

/// Mirrors `ValidateJobSpec`.
fn check_batch_job(job: Job<'_>, pod_spec: &Node, out: &mut Faults) {
    let retries = &job.spec["submitterConfig"]["backoffLimit"];
    out.with_help("Use 0 or more retries.", |out| {
        out.at_least(&SUBMITTER, retries, 0);
    });

    out.require(&SUBMITTER, pod_spec, "containers");

    let always_restarts = matches!(pod_spec["restartPolicy"].text(), "" | "Always");
    if always_restarts {
        let message = "the submitter's `restartPolicy` must be `Never` or `OnFailure`";
        out.missing(&SUBMITTER, pod_spec, "restartPolicy", message);
    }
}

/// Mirrors `getMetadataJSONForSubmitCommand`.
fn check_job_metadata(job: Job<'_>, out: &mut Faults) {
    let metadata = &job.spec["metadata"];
    let has_metadata = metadata.fields().next().is_some();
    let uses_command = matches!(job.mode(), SubmissionMode::K8sJob | SubmissionMode::Sidecar);
    if !has_metadata || !uses_command {
        return;
    }

    let version = job.spec["rayClusterSpec"]["rayVersion"].text();
    if !version.is_empty() && !takes_metadata(version) {
        let message = format!(
            "job metadata needs a `rayVersion` of 2.6.0 or later without a suffix, not {}",
            code(version)
        );
        let help = "Set `rayVersion` to a plain version, such as `2.46.0`, or remove `metadata`.";
        out.add_with_help(&SUBMITTER, metadata, message, help);
    }
}

/// Compares as the operator's semantic versions do: `v` and `+build` are ignored, and a
/// pre-release never passes.
fn takes_metadata(version: &str) -> bool {
    let version = version.strip_prefix('v').unwrap_or(version);
    let without_build = version.split('+').next().unwrap_or_default();

    let numbers: Result<Vec<u64>, _> = without_build.split('.').map(str::parse).collect();
    let Ok(numbers) = numbers else {
        return false;
    };
    numbers.len() <= 3 && numbers.as_slice() >= FIRST_VERSION_WITH_METADATA.as_slice()
}
