//! What the API server refuses only when the operator creates Pods, Services, the submitter Job
//! or a child object.

mod container;
mod env;
mod network;
mod os;
mod pod;
mod resources;
mod scheduling;
mod security;
mod service;
mod storage;
mod volumes;

use super::Subject;
use crate::finding::{Faults, Rule, code, listing, rules};
use crate::limits;
use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::{Gate, Group, Job, Kind, Release, Target};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Workload;

    GROUP_NAME = Error "workload/group-name",
        "A worker group's name cannot be part of its pods' names and labels.",
        "Use lower-case letters, digits and inner dashes: at most 63, or 57 with several hosts.";

    SUBMITTER = Error "workload/submitter",
        "The Job that submits a RayJob cannot be built or created.",
        "Give the submitter a container and `restartPolicy: Never`; job `metadata` needs a plain `rayVersion` of 2.6.0 or later.";

    CHILD_LABEL = Error "workload/cluster-label",
        "A job's `submissionMode` becomes a label of its cluster, and is not valid as one.",
        "Use `K8sJobMode`, `HTTPMode`, `SidecarMode` or `InteractiveMode`.";

    CHILD_NAME = Error "workload/cron-job-name",
        "The RayJobs that a RayCronJob creates would have invalid names.",
        "Start the name with a letter, use no dots, and keep it to 36 characters.";

    CHILD_METADATA = Error "workload/cron-job-metadata",
        "The RayJobs that a RayCronJob creates would have an invalid label or annotation.",
        "Use only the characters and length that the message names.";
}

pub(super) static CATALOGUE: &[&[&Rule]] = &[
    RULES,
    pod::RULES,
    container::RULES,
    env::RULES,
    resources::RULES,
    volumes::RULES,
    storage::RULES,
    scheduling::RULES,
    security::RULES,
    os::RULES,
    service::RULES,
    network::RULES,
];

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let object = subject.object;
    let target = &subject.target;

    let (name, job) = (object.name(), object.job());
    // The operator adds the schedule's minute and five random characters.
    let cluster_name_length = name.len()
        + match object.kind {
            Kind::Cluster => 0,
            Kind::Job | Kind::Service => 6,
            Kind::CronJob => 15,
        };
    if let Some(cluster) = object.owned_cluster() {
        for pod in subject.pods() {
            pod::check(&pod.template, out);
        }
        cluster
            .workers()
            .for_each(|group| group_name(group, cluster_name_length, target, out));
        if cluster.spec["authOptions"]["mode"].text() == "token" {
            out.syntax(
                &env::ENV,
                &cluster.spec["authOptions"]["secretName"],
                Syntax::DnsSubdomain,
            );
        }
        service::check(object, cluster, target, out);
        network::check(object, cluster, out);
        let storage = &cluster.fault_tolerance()["storage"];
        storage::claim(storage, &storage["size"], out);
        if let Some(job) = job.filter(|_| target.release >= Release::V1_6) {
            out.syntax(
                &CHILD_LABEL,
                &job.spec["submissionMode"],
                Syntax::LabelValue,
            );
        }
    }
    if let Some(job) = job {
        submitter(job, object.kind, out);
    }
    if object.kind == Kind::CronJob {
        // The operator copies these to each RayJob.
        out.labels(&CHILD_METADATA, &object.workload_metadata()["labels"]);
        annotations(
            &CHILD_METADATA,
            &object.workload_metadata()["annotations"],
            out,
        );
    }
    if object.kind == Kind::CronJob
        && !name.is_empty()
        && (!Syntax::ServiceName.allows(&name) || name.len() > 38)
    {
        out.add(
            &CHILD_NAME,
            object.name_field(),
            format!("{} cannot start the name of a RayJob", code(&name)),
        );
    }
}

fn group_name(group: Group<'_>, cluster_name_length: usize, target: &Target, out: &mut Faults) {
    let (name, field) = (group.name(), &group.spec["groupName"]);
    // Pod names keep the first 50 characters of `<cluster>-<group>`.
    let kept = &name[..name.floor_char_boundary(49_usize.saturating_sub(cluster_name_length))];
    let is_multi_host = group.number("numOfHosts") > 1 && target.has(&Gate::MULTI_HOST_INDEXING);
    let cause = if !Syntax::LabelValue.allows(name) {
        format!("a pod label, which must be {}", Syntax::LabelValue)
    } else if !Syntax::DnsSubdomain.allows(&format!("c-{}-worker", kept.to_ascii_lowercase())) {
        "a pod's name, which takes only letters, digits, dashes and inner dots".to_owned()
    } else if is_multi_host && !(1..=57).contains(&name.len()) {
        "the replica label of a multi-host group, which leaves room for 57 characters".to_owned()
    } else {
        return;
    };
    out.add(
        &GROUP_NAME,
        field,
        format!("the group name {} cannot be part of {cause}", code(name)),
    );
}

fn submitter(job: Job<'_>, kind: Kind, out: &mut Faults) {
    let version = &job.spec["rayClusterSpec"]["rayVersion"];
    let has_metadata = job.spec["metadata"].fields().next().is_some();
    if matches!(job.mode(), SubmissionMode::K8sJob | SubmissionMode::Sidecar)
        && has_metadata
        && !version.text().is_empty()
        && !takes_metadata(version.text())
    {
        let message = format!(
            "job metadata needs a `rayVersion` of 2.6.0 or later without a suffix, not {}",
            code(version.text())
        );
        out.add(&SUBMITTER, &job.spec["metadata"], message);
    }
    let (template, has_submitter) = (
        &job.spec["submitterPodTemplate"],
        job.mode() == SubmissionMode::K8sJob,
    );
    // A RayCronJob fills in an empty pod spec, which the CRD refuses even if no submitter is made.
    if !template.has("spec") && (has_submitter || kind == Kind::CronJob) {
        out.require(&SUBMITTER, template, "spec");
    }
    if !has_submitter {
        return;
    }
    out.at_least(&SUBMITTER, &job.spec["submitterConfig"]["backoffLimit"], 0);
    let Some(pod) = template.get("spec") else {
        return;
    };
    out.require(&SUBMITTER, pod, "containers");
    if matches!(pod["restartPolicy"].text(), "" | "Always") {
        out.missing(
            &SUBMITTER,
            pod,
            "restartPolicy",
            "the submitter's `restartPolicy` must be `Never` or `OnFailure`",
        );
    }
    let mut template = template.clone();
    template.child_mut("metadata").remove("name");
    pod::check(&template, out);
}

/// Whether the operator's semantic version check finds the version to be 2.6.0 or later.
fn takes_metadata(version: &str) -> bool {
    let core = version
        .strip_prefix('v')
        .unwrap_or(version)
        .split('+')
        .next()
        .unwrap_or_default();
    let numbers: Option<Vec<u64>> = core.split('.').map(|part| part.parse().ok()).collect();
    numbers.is_some_and(|numbers| numbers.len() <= 3 && numbers[..] >= [2, 6][..])
}

/// Checks the name, labels, annotations and finalizers of an object or pod template.
pub(super) fn metadata(rule: &'static Rule, metadata: &Node, name: Syntax, out: &mut Faults) {
    out.syntax(rule, &metadata["name"], name);
    out.labels(rule, &metadata["labels"]);
    annotations(rule, &metadata["annotations"], out);
    for finalizer in metadata["finalizers"].items() {
        out.text_syntax(rule, finalizer, finalizer.text(), Syntax::LabelKey);
    }
}

/// Kubernetes' own kinds take no finalizer without a domain, apart from the built-in ones.
fn finalizers(rule: &'static Rule, metadata: &Node, out: &mut Faults) {
    for finalizer in metadata["finalizers"].items() {
        let name = finalizer.text();
        if !name.contains('/') && !matches!(name, "kubernetes" | "orphan" | "foregroundDeletion") {
            out.add(
                rule,
                finalizer,
                format!("the finalizer {} needs a domain", code(name)),
            );
        }
    }
}

fn annotations(rule: &'static Rule, annotations: &Node, out: &mut Faults) {
    for (key, value) in annotations.fields() {
        out.text_syntax(rule, value, key, Syntax::AnnotationKey);
    }
    if annotations
        .fields()
        .map(|(key, value)| key.len() + value.text().len())
        .sum::<usize>()
        > limits::ANNOTATION_BYTES
    {
        out.add(
            rule,
            annotations,
            format!(
                "the annotations are larger than {}",
                limits::describe(limits::ANNOTATION_BYTES)
            ),
        );
    }
}

/// Reports a map that does not have exactly one of some fields.
fn exactly_one(rule: &'static Rule, node: &Node, fields: &[&'static str], out: &mut Faults) {
    let count = fields
        .iter()
        .filter(|field| node.has(field) || out.is_misspelt(node, field))
        .count();
    if node.is_map() && count != 1 {
        out.add(
            rule,
            node,
            format!(
                "this needs exactly one of {}",
                listing(fields.iter().copied())
            ),
        );
    }
}

/// Checks a port that is given by number or by name.
fn port_or_name(rule: &'static Rule, port: &Node, out: &mut Faults) {
    out.range(rule, port, 1..=65535);
    strict_syntax(rule, port, Syntax::PortName, out);
}

/// A string, even an empty one, must have a syntax.
fn strict_syntax(rule: &'static Rule, node: &Node, syntax: Syntax, out: &mut Faults) {
    if let Some(text) = node.as_str() {
        out.text_syntax(rule, node, text, syntax);
    }
}

const PROTOCOLS: [&str; 3] = ["TCP", "UDP", "SCTP"];

fn protocol(port: &Node) -> &str {
    port["protocol"].filled().map_or("TCP", Node::text)
}
