//! Checks that the fields of a template's job go together.

use super::metadata;
use crate::finding::Faults;
use crate::model::kuberay::{Job, SubmissionMode};
use crate::model::kubernetes::names::Syntax;
use crate::rules::runtime::check_shell_expansions;
use crate::rules::template::{INVALID, JOB, MISSING, NO_EFFECT, RUNTIME_ENV};
use crate::yaml::Node;

pub fn check(job: &Node, out: &mut Faults) {
    let mode = Job { spec: job }.mode();

    require_entrypoint(job, out);
    if matches!(mode, SubmissionMode::Http | SubmissionMode::Sidecar) {
        refuse_submitter_fields(job, out);
    }
    check_annotations(job, out);
    check_working_directory(job, out);

    out.with_help(
        "Write only the name of the RayCluster, which must be in the job's namespace.",
        |out| {
            out.syntax(&INVALID, &job["clusterName"], Syntax::ServiceName);
        },
    );

    // In every other mode, the environment passes through a shell.
    if mode != SubmissionMode::Http && job.has("runtimeEnv") {
        check_shell_expansions(&RUNTIME_ENV, &job["runtimeEnv"], out);
    }
}

fn require_entrypoint(job: &Node, out: &mut Faults) {
    let entrypoint = &job["entrypoint"];
    let is_blank = entrypoint
        .as_str()
        .is_some_and(|text| text.trim().is_empty());

    if entrypoint.is_null() || is_blank {
        out.with_help(
            "Give the job its command, as in `entrypoint: python train.py`.",
            |out| {
                out.missing(&MISSING, job, "entrypoint", "`entrypoint` is required");
            },
        );
    }
}

fn refuse_submitter_fields(job: &Node, out: &mut Faults) {
    for field in ["files", "filesFrom", "submitter"] {
        if let Some(value) = job.get(field) {
            let message = "this needs `submissionMode: K8sJobMode`, the mode with a submitter pod";
            let help =
                "Remove this field, or remove `submissionMode` to get the default, K8sJobMode.";
            out.add_with_help(&JOB, value, message, help);
        }
    }
}

fn check_annotations(job: &Node, out: &mut Faults) {
    for (key, value) in job["annotations"].fields() {
        if metadata::is_reserved(key) {
            let message = "this annotation is a host's or rayform's own, and could drop the job";
            out.add_with_help(&JOB, value, message, "Remove the annotation.");
        }
    }
}

fn check_working_directory(job: &Node, out: &mut Faults) {
    let sources = [
        job["files"].non_empty(),
        job.get("filesFrom"),
        job["runtimeEnv"].get("working_dir"),
    ];
    if let Some(second_source) = sources.into_iter().flatten().nth(1) {
        let message = "the job already has a working directory";
        let help = "Keep only one of `files`, `filesFrom` and `runtimeEnv.working_dir`.";
        out.add_with_help(&JOB, second_source, message, help);
    }

    if let Some(files) = job.get("files")
        && files.is_empty()
    {
        let help = "Add files as `path: contents`, or remove `files`.";
        out.add_with_help(&NO_EFFECT, files, "there are no files", help);
    }

    out.with_help(
        "Write the name of a ConfigMap in the job's namespace, and not a path.",
        |out| {
            out.syntax(&INVALID, &job["filesFrom"], Syntax::DnsSubdomain);
        },
    );
}
