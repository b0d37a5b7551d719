//! What the operator or its webhook refuses, for the target release and gates.

mod autoscaler;
mod cluster;
mod deletion;
mod fault_tolerance;
mod history;
mod job;
mod node_labels;
mod security;
mod service;

use super::Subject;
use crate::finding::{Faults, Rule, code, rules};
use crate::model::kuberay::{Cluster, Gate, Kind, RayObject, RayVersion, Release, Target};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

pub(super) use cluster::replica_bounds;

rules! {
    group: Kuberay;

    NAME = Error "kuberay/name",
        "A name is not a DNS-1035 label, or is longer than 53 (RayCluster), 47 (RayJob, RayService) or 36 (RayCronJob) characters.",
        "Shorten the name, and start it with a letter. Prefixes, suffixes and a job's key count too.";

    NO_SPEC = Error "kuberay/no-spec",
        "An object has no `spec`.",
        "Add the `spec`, or correct its indentation.";

    GATE = Error "kuberay/feature-gate",
        "A field needs a feature gate that is off.",
        "Turn the gate on in the operator and in the config's `featureGates`, or remove the field.";
}

pub(super) static CATALOGUE: &[&[&Rule]] = &[
    RULES,
    cluster::RULES,
    node_labels::RULES,
    autoscaler::RULES,
    fault_tolerance::RULES,
    security::RULES,
    history::RULES,
    job::RULES,
    deletion::RULES,
    service::RULES,
];

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let object = subject.object;
    let target = &subject.target;

    name(object, target, out);
    if let Some(cluster) = object.cluster() {
        cluster::check(object, cluster, target, out);
        autoscaler::check(object, cluster, target, out);
        fault_tolerance::check(object, cluster, target, out);
        security::check(object, cluster, target, out);
        history::check(cluster, target, out);
        node_labels::check(object, cluster, target, out);
    }
    if let Some(job) = object.job() {
        job::check(object, job, target, out);
        deletion::check(object, job, target, out);
    }
    if object.kind == Kind::Service {
        service::check(object, target, out);
    }
    if !object.root.has("spec") {
        out.missing(&NO_SPEC, object.root, "spec", "the object has no `spec`");
    }
}

fn name(object: RayObject<'_>, target: &Target, out: &mut Faults) {
    let name = object.name();
    let longest = match object.kind {
        Kind::Cluster => 53,
        Kind::Job | Kind::Service => 47,
        Kind::CronJob if target.release >= Release::V1_7 => 36,
        Kind::CronJob => return,
    };
    if name.len() > longest {
        let (kind, length) = (object.kind.name(), name.len());
        out.add(
            &NAME,
            object.name_field(),
            format!(
                "{} has {length} characters, and a {kind}'s name may have {longest}",
                code(&name)
            ),
        );
    } else if !name.is_empty() && object.kind != Kind::CronJob {
        out.text_syntax(&NAME, object.name_field(), &name, Syntax::ServiceName);
    }
}

/// Reports a field that is set while its gate is off. A release without the gate lacks the field too.
fn gated(field: Option<&Node>, gate: &Gate, target: &Target, out: &mut Faults) {
    if let Some(field) = field.filter(|_| gate.exists_in(target.release) && !target.has(gate)) {
        out.add(
            &GATE,
            field,
            format!("this needs the feature gate `{}`, which is off", gate.name),
        );
    }
}

/// Reports a field that needs a newer `rayVersion`. The operator never looks at the image.
fn needs_ray(
    rule: &'static Rule,
    field: &Node,
    cluster: Cluster<'_>,
    minimum: RayVersion,
    out: &mut Faults,
) {
    let version = cluster.spec["rayVersion"].text();
    if RayVersion::parse(version).is_none_or(|version| version < minimum) {
        let found = if version.is_empty() {
            "not set".to_owned()
        } else {
            code(version)
        };
        out.add(
            rule,
            field,
            format!("this needs a `rayVersion` of {minimum} or later, but it is {found}"),
        );
    }
}

/// Reports the variables of a container that the operator sets itself.
fn reserved_env(
    rule: &'static Rule,
    container: &Node,
    names: &[&str],
    reason: &str,
    out: &mut Faults,
) {
    for variable in container["env"]
        .items()
        .iter()
        .filter(|variable| names.contains(&variable["name"].text()))
    {
        out.add(
            rule,
            variable,
            format!("{} cannot be set {reason}", code(variable["name"].text())),
        );
    }
}

/// Reports the mounts of a container that have the name or path of one of the operator's.
fn reserved_mount(
    rule: &'static Rule,
    container: &Node,
    (name, path): (&str, &str),
    out: &mut Faults,
) {
    for mount in container["volumeMounts"].items() {
        if mount["name"].text() == name || mount["mountPath"].text() == path {
            out.add(
                rule,
                mount,
                format!("KubeRay mounts its own volume `{name}` at `{path}`"),
            );
        }
    }
}
