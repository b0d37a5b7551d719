//! What the API server refuses under the target release's CRDs.

use super::Subject;
use super::old_version;
use crate::finding::{Faults, code, did_you_mean, rules};
use crate::limits;
use crate::model::kuberay::{self, Job, Kind, RayObject, Release};
use crate::model::kubernetes::names::Syntax;
use crate::model::schema::Type;
use crate::rules::shape::Checker;
use crate::yaml::Node;

rules! {
    group: Schema;

    KIND = Error "schema/unknown-kind",
        "An object in `ray.io` has a version or kind that the target release does not have.",
        "Use `ray.io/v1` and one of RayCluster, RayJob, RayService and RayCronJob.";

    OLD_VERSION = Warning "schema/deprecated-version",
        "An object uses `ray.io/v1alpha1`, which KubeRay has deprecated.",
        "Change `apiVersion` to `ray.io/v1`.";

    UNKNOWN = Error "schema/unknown-field",
        "A field is not in the CRD. Strict validation refuses it; otherwise it is dropped.",
        "Correct the field's spelling or indentation, or remove it.";

    OTHER_RELEASE = Error "schema/field-not-in-release",
        "A field belongs to another KubeRay release than the target.",
        "Remove the field, or set `kuberayVersion` to the release that you run.";

    MISSING = Error "schema/missing-field",
        "A field that the CRD requires is missing.",
        "Add the field.";

    INVALID = Error "schema/invalid-value",
        "A value has the wrong type, is outside its enum, pattern or range, or repeats an entry of a keyed list.",
        "Give the field a value that the CRD allows.";

    METADATA = Error "schema/metadata",
        "A name, namespace, label, annotation or finalizer breaks Kubernetes' syntax.",
        "Use only the characters and length that the message names.";

    DELETION_FORM = Error "schema/deletion-strategy",
        "A `deletionStrategy` breaks the CRD's rules on which of its fields go together.",
        "Give either `deletionRules`, each with one status, or both `onSuccess` and `onFailure`.";

    LEADER_ELECTION = Error "schema/leader-election",
        "The times of an active and a passive head's election are out of order.",
        "Keep `leaseDurationSeconds` above `renewDeadlineSeconds`, and that above `retryPeriodSeconds`.";

    GATEWAY = Error "schema/gateway",
        "An incremental upgrade does not name exactly one gateway, or names it wrongly.",
        "Give either `gatewayClassName` or a `gatewayRef` with valid names.";

    TOO_LARGE = Error "schema/object-too-large",
        "An object is larger than the API server stores.",
        "Move large values into a ConfigMap, a volume or the image.";
}

/// Reports an object of KubeRay's group that is not one of its kinds.
pub(super) fn check_unknown(root: &Node, out: &mut Faults) {
    let (version, kind) = (&root["apiVersion"], &root["kind"]);
    if version.text() == kuberay::API_VERSION {
        let guess = did_you_mean(kind.text(), Kind::ALL.map(Kind::name));
        out.missing(
            &KIND,
            root,
            "kind",
            format!("KubeRay has no kind {}{guess}", code(kind.text())),
        );
    } else {
        out.add(
            &KIND,
            version,
            format!(
                "KubeRay has no version {} of this kind",
                code(version.text())
            ),
        );
    }
}

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    let object = subject.object;
    let target = &subject.target;

    if target.release < object.kind.since() {
        let message = format!(
            "{} does not exist yet; it came in {}",
            object.kind.name(),
            object.kind.since()
        );
        out.add(&KIND, &object.root["kind"], message);
    } else if object.kind == Kind::CronJob {
        job_template_layout(object, target.release, out);
    }
    if object.root["apiVersion"].text() == kuberay::OLD_API_VERSION {
        old_version::check(object, out);
    }

    let checker = Checker {
        unknown: &UNKNOWN,
        missing: Some(&MISSING),
        release: Some((target.release.max(object.kind.since()), &OTHER_RELEASE)),
        ..Checker::under(&INVALID)
    };
    match object.root.get("status") {
        None => checker.check(object.root, &object.ty(), out),
        Some(status) => {
            checker.check(
                &object.root.filter(|key, _| key != "status"),
                &object.ty(),
                out,
            );
            unknown_fields(status, object.ty().child("status"), out);
        }
    }
    check_metadata(object.root, out);
    if let Some(job) = object.job() {
        deletion_strategy(job, target.release, out);
    }
    if object.spec()["timeZone"].as_str() == Some("") {
        out.add(
            &INVALID,
            &object.spec()["timeZone"],
            "the time zone is empty",
        );
    }
    if target.release >= Release::V1_8 {
        gateway(
            &object.spec()["upgradeStrategy"]["clusterUpgradeOptions"],
            out,
        );
        if let Some(cluster) = object.cluster() {
            leader_election(&cluster.fault_tolerance()["activePassiveHeadOptions"], out);
        }
    }
}

fn job_template_layout(object: RayObject<'_>, release: Release, out: &mut Faults) {
    let template = &object.spec()["jobTemplate"];
    let is_nested = template.has("spec");
    if is_nested && release < Release::V1_8 {
        let message = "a job's fields stand directly under `jobTemplate`";
        out.add(&OTHER_RELEASE, &template["spec"], message);
    } else if !is_nested && template.is_map() && release >= Release::V1_8 {
        out.add(
            &OTHER_RELEASE,
            template,
            "a job's fields stand under `jobTemplate.spec`",
        );
    }
}

fn gateway(options: &Node, out: &mut Faults) {
    if !options.is_map() {
        return;
    }
    let reference = &options["gatewayRef"];
    if reference.is_null() == options["gatewayClassName"].is_empty() {
        out.add(
            &GATEWAY,
            options,
            "this needs exactly one of `gatewayClassName` and `gatewayRef`",
        );
    }

    let names = [
        ("name", Syntax::DnsSubdomain),
        ("sectionName", Syntax::DnsSubdomain),
        ("namespace", Syntax::DnsLabel),
    ];
    for (field, syntax) in names {
        if let Some(name) = reference[field].as_str() {
            out.text_syntax(&GATEWAY, &reference[field], name, syntax);
        }
    }
    out.range(&INVALID, &reference["port"], 1..=65535);
}

fn leader_election(options: &Node, out: &mut Faults) {
    let seconds = |field: &str| {
        let default = Type::Object(&kuberay::types::ACTIVE_PASSIVE_HEAD).default_of(field);
        options[field].or(&default).as_int().unwrap_or_default()
    };
    for [longer, shorter] in [
        ["leaseDurationSeconds", "renewDeadlineSeconds"],
        ["renewDeadlineSeconds", "retryPeriodSeconds"],
    ] {
        if seconds(longer) <= seconds(shorter) {
            let message = format!(
                "`{longer}` ({}) must be above `{shorter}` ({})",
                seconds(longer),
                seconds(shorter)
            );
            out.add(
                &LEADER_ELECTION,
                options[longer].or(&options[shorter]),
                message,
            );
        }
    }
}

pub(super) fn check_size(root: &Node, weight: usize, out: &mut Faults) {
    if weight > limits::STORED_OBJECT_BYTES {
        let (kind, limit) = (
            root["kind"].text(),
            limits::describe(limits::STORED_OBJECT_BYTES),
        );
        out.add(
            &TOO_LARGE,
            root,
            format!("the {kind} is larger than {limit}"),
        );
    }
}

/// The API server drops a status that it is sent, but only after refusing unknown fields in it.
fn unknown_fields(node: &Node, ty: &Type, out: &mut Faults) {
    node.items()
        .iter()
        .for_each(|item| unknown_fields(item, ty.item(), out));
    for (key, child) in node.entries() {
        match ty.child(key) {
            Type::Any => out.add(&UNKNOWN, child, format!("unknown field {}", code(key))),
            known => unknown_fields(child, known, out),
        }
    }
}

pub(super) fn check_metadata(root: &Node, out: &mut Faults) {
    let metadata = &root["metadata"];
    match (metadata["name"].text(), metadata["generateName"].text()) {
        _ if !metadata.is_map() => out.missing(
            &MISSING,
            root,
            "metadata",
            "`metadata` with a `name` is required",
        ),
        ("", "") => out.missing(&MISSING, metadata, "name", "`name` is required"),
        (_, "") => {}
        (_, prefix) => {
            let completed = prefix
                .strip_suffix('-')
                .map_or(prefix.to_owned(), |stem| format!("{stem}-x"));
            out.text_syntax(
                &METADATA,
                &metadata["generateName"],
                &completed,
                Syntax::DnsSubdomain,
            );
        }
    }
    out.syntax(&METADATA, &metadata["namespace"], Syntax::DnsLabel);
    super::workload::metadata(&METADATA, metadata, Syntax::DnsSubdomain, out);
    owners(metadata["ownerReferences"].items(), out);
}

fn owners(owners: &[Node], out: &mut Faults) {
    for owner in owners {
        // The type check reports those that are absent.
        for field in ["apiVersion", "kind", "name", "uid"]
            .into_iter()
            .filter(|field| owner.has(field))
        {
            out.require(&METADATA, owner, field);
        }
        let version = &owner["apiVersion"];
        if version.text().matches('/').count() > 1 || version.text().ends_with('/') {
            out.add(
                &METADATA,
                version,
                format!("{} is not an API version", code(version.text())),
            );
        }
    }
    let mut controllers = owners.iter().filter(|owner| owner["controller"].is_true());
    let first = controllers.next();
    out.forbid(
        &METADATA,
        controllers.find(|owner| Some(*owner) != first),
        "only one owner can be the controller",
    );
}

fn deletion_strategy(job: Job<'_>, release: Release, out: &mut Faults) {
    let Some(strategy) = job
        .spec
        .get("deletionStrategy")
        .filter(|strategy| strategy.is_map() && release >= Release::V1_5)
    else {
        return;
    };
    let outcomes = ["onSuccess", "onFailure"]
        .into_iter()
        .filter(|field| strategy.has(field))
        .count();
    match (outcomes, strategy.get("deletionRules")) {
        (1.., Some(rules)) => out.add(
            &DELETION_FORM,
            rules,
            "`deletionRules` cannot stand beside `onSuccess` or `onFailure`",
        ),
        (0 | 1, None) => out.add(
            &DELETION_FORM,
            strategy,
            "it needs `deletionRules`, or both `onSuccess` and `onFailure`",
        ),
        (_, Some(rules)) if rules.is_empty() => {
            out.add(&DELETION_FORM, rules, "the list of rules is empty")
        }
        _ => {}
    }
    for condition in strategy["deletionRules"]
        .items()
        .iter()
        .map(|rule| &rule["condition"])
    {
        if condition.is_map()
            && release >= Release::V1_6
            && condition.has("jobStatus") == condition.has("jobDeploymentStatus")
        {
            out.add(
                &DELETION_FORM,
                condition,
                "a condition needs exactly one of `jobStatus` and `jobDeploymentStatus`",
            );
        }
    }
}
