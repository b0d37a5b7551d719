//! Jobs that KubeRay accepts and never runs as written.

use super::runtime_env::{self, Route};
use super::start_params;
use crate::finding::{Faults, Rule, code, rules};
use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::{CLUSTER_LABEL, Gate, Job, Kind, RayObject, Release, Target};
use crate::model::ray::Minor;
use crate::model::shell;
use crate::yaml::embedded_yaml;
use crate::yaml::{Node, Step, visit};

rules! {
    group: Runtime;

    NO_ENTRYPOINT = Error "runtime/entrypoint",
        "A job has no entrypoint.",
        "Set `entrypoint` to the command to run.";

    MODE = Error "runtime/submission-mode",
        "`submissionMode` is not one that the target release knows, so the job is never submitted.",
        "Use `K8sJobMode`, `HTTPMode`, `InteractiveMode` or, from KubeRay 1.5, `SidecarMode`.";

    BROKEN_SCRIPT = Error "runtime/submitter-script",
        "An entrypoint, job id or `entrypointResources` breaks the command that submits the job.",
        "Wrap the entrypoint in `bash -c '...'`, keep the id to plain characters, and give resources as JSON.";

    SPLIT = Warning "runtime/entrypoint-shell",
        "The submitter's shell runs or expands part of the entrypoint, so that part does not run on the cluster.",
        "Wrap it in `bash -c '...'`, or use HTTPMode. A template does this for you.";

    EXPANSION = Warning "runtime/submitter-expansion",
        "The submitter's shell expands `$` or backticks in a runtime environment or job metadata.",
        "Remove them or use HTTPMode, unless the submitter's own variable is meant.";

    SELECTOR = Error "runtime/job-selector",
        "A job's selector lacks `ray.io/cluster`, which KubeRay 1.4 accepts and cannot follow.",
        "Select the cluster with `ray.io/cluster: <name>`.";

    IGNORED_SPEC = Warning "runtime/ignored-cluster-spec",
        "A job has both a selector and a cluster spec. KubeRay creates no cluster from the spec.",
        "Remove one of the two.";

    FAULT_TOLERANCE = Warning "runtime/job-fault-tolerance",
        "A job's cluster has GCS fault tolerance, but a job does not resume by itself when its head fails.",
        "Use `backoffLimit` and checkpoints to survive failures, and waive this rule if you want both.";

    CRON_GATE = Error "runtime/cron-job-gate",
        "The `RayCronJob` feature gate is off, so the operator ignores the object.",
        "Turn the gate on in the operator and in the config's `featureGates`.";
}

pub fn check(
    object: RayObject<'_>,
    job: Job<'_>,
    target: &Target,
    version: Option<Minor>,
    out: &mut Faults,
) {
    let modes = SubmissionMode::KNOWN.map(SubmissionMode::name);
    out.strictly_one_of(
        &MODE,
        &job.spec["submissionMode"],
        if target.release >= Release::V1_5 {
            &modes
        } else {
            &modes[..3]
        },
    );
    entrypoint(job, out);
    let resources = &job.spec["entrypointResources"];
    if !resources.text().is_empty() && start_params::resources(resources.text()).is_none() {
        out.add(
            &BROKEN_SCRIPT,
            resources,
            "`entrypointResources` must be a JSON map of numbers",
        );
    }
    if let Ok(environment) = embedded_yaml(&job.spec["runtimeEnvYAML"]) {
        out.inside(&job.spec["runtimeEnvYAML"], &environment, |out| {
            let route = if job.mode() == SubmissionMode::Http {
                Route::JobApi
            } else {
                Route::Submitter
            };
            runtime_env::check(
                &environment,
                route,
                version.or_else(|| submitter_version(job)),
                out,
            );
            if job.is_submitted_by_script() {
                expansions(&EXPANSION, &environment, out);
            }
        });
    }
    if job.is_submitted_by_script() {
        expansions(&EXPANSION, &job.spec["metadata"], out);
        if !job.spec["jobId"].text().chars().all(shell::is_plain) {
            out.add(
                &BROKEN_SCRIPT,
                &job.spec["jobId"],
                "the job id goes into a shell command without quotes",
            );
        }
    }
    if job.selects_cluster() {
        out.forbid(
            &IGNORED_SPEC,
            job.spec.get("rayClusterSpec"),
            "the job runs on the cluster that it selects, not on this one",
        );
        if target.release < Release::V1_5 {
            out.require(&SELECTOR, &job.spec["clusterSelector"], CLUSTER_LABEL);
        }
    }
    let options = object
        .owned_cluster()
        .and_then(|cluster| cluster.fault_tolerance().present());
    out.forbid(
        &FAULT_TOLERANCE,
        options,
        "the cluster would outlive its head, but the job would not resume",
    );
    if object.kind == Kind::CronJob
        && Gate::CRON_JOB.exists_in(target.release)
        && !target.has(&Gate::CRON_JOB)
    {
        out.add(
            &CRON_GATE,
            &object.root["kind"],
            "the feature gate `RayCronJob` is off",
        );
    }
}

/// The version of the `ray job submit` that validates the job before any cluster sees it.
fn submitter_version(job: Job<'_>) -> Option<Minor> {
    if job.mode() != SubmissionMode::K8sJob {
        return None;
    }
    Minor::of_image(&job.spec["submitterPodTemplate"]["spec"]["containers"][0]["image"])
}

fn entrypoint(job: Job<'_>, out: &mut Faults) {
    let field = &job.spec["entrypoint"];
    let text = field.text().trim();
    if text.is_empty() && (job.is_submitted_by_script() || job.mode() == SubmissionMode::Http) {
        return out.missing(
            &NO_ENTRYPOINT,
            job.spec,
            "entrypoint",
            "the job has nothing to run",
        );
    }
    let reading = shell::read(if job.is_submitted_by_script() {
        text
    } else {
        ""
    });
    if let Some(cause) = reading.breaks {
        out.add(
            &BROKEN_SCRIPT,
            field,
            format!("the entrypoint breaks the submitter's script: {cause}"),
        );
    } else if let Some(operator) = reading.operator {
        out.add(
            &SPLIT,
            field,
            format!(
                "what follows {} takes effect in the submitter, not on the cluster",
                code(&operator.to_string())
            ),
        );
    } else if reading.expands {
        out.add(
            &SPLIT,
            field,
            "`$` and backticks are expanded in the submitter, not on the cluster",
        );
    }
}

/// Reports each key and string that bash would expand inside double quotes.
pub fn expansions(rule: &'static Rule, root: &Node, out: &mut Faults) {
    visit(root, &mut |path, node| {
        let key = if let Some(Step::Key(key)) = path.0.last() {
            key.as_str()
        } else {
            ""
        };
        if [key, node.text()]
            .iter()
            .any(|text| text.contains(['$', '`']))
        {
            out.add(
                rule,
                node,
                "the submitter's shell would expand the `$` or backtick in this",
            );
        }
    });
}
