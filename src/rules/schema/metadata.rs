//! An object's own `metadata`.

use super::types::MISSING;
use crate::finding::{Faults, code, rules};
use crate::model::kubernetes::names::Syntax;
use crate::rules::{Subject, object_meta};
use crate::yaml::Node;

rules! {
    group: Schema;

    METADATA = Error "schema/metadata",
        "A name, namespace, label, annotation or finalizer breaks Kubernetes' syntax.",
        "Use only the characters and length that the message names.";
}

pub(super) fn check(subject: &Subject<'_>, out: &mut Faults) {
    check_metadata(subject.object.root, out);
}

/// Mirrors `ValidateObjectMetaAccessor`.
pub fn check_metadata(root: &Node, out: &mut Faults) {
    let metadata = &root["metadata"];
    if !metadata.is_map() {
        let message = "`metadata` with a `name` is required";
        out.missing(&MISSING, root, "metadata", message);
        return;
    }

    check_name(metadata, out);
    out.syntax(&METADATA, &metadata["namespace"], Syntax::DnsLabel);
    object_meta::check(&METADATA, metadata, out);
    check_owners(metadata["ownerReferences"].items(), out);
}

fn check_name(metadata: &Node, out: &mut Faults) {
    let name = &metadata["name"];
    let prefix = &metadata["generateName"];

    if !prefix.text().is_empty() {
        // A prefix may end in a dash, since the API server adds to it.
        let mut completed = prefix.text().to_owned();
        if completed.ends_with('-') {
            completed.push('x');
        }
        out.text_syntax(&METADATA, prefix, &completed, Syntax::DnsSubdomain);
    } else if name.text().is_empty() {
        out.missing(&MISSING, metadata, "name", "`name` is required");
    }

    out.syntax(&METADATA, name, Syntax::DnsSubdomain);
}

/// Mirrors `ValidateOwnerReferences`.
fn check_owners(owners: &[Node], out: &mut Faults) {
    let help = "Give the owner's `apiVersion`, `kind`, `name` and `uid`, or remove the reference.";
    out.with_help(help, |out| {
        for owner in owners {
            check_owner(owner, out);
        }
    });

    // The API server drops an exact repeat before it validates.
    let mut controllers = owners.iter().filter(|owner| owner["controller"].is_true());
    if let Some(first) = controllers.next()
        && let Some(second) = controllers.find(|owner| *owner != first)
    {
        let message = "only one owner can be the controller";
        let help = "Keep `controller: true` on one owner.";
        out.add_with_help(&METADATA, second, message, help);
    }
}

/// Mirrors `validateOwnerReference`.
fn check_owner(owner: &Node, out: &mut Faults) {
    for field in ["apiVersion", "kind", "name", "uid"] {
        // The type check reports those that are absent, which leaves the empty ones.
        if owner.has(field) {
            out.require(&METADATA, owner, field);
        }
    }

    let version = owner["apiVersion"].text();
    if version.matches('/').count() > 1 || version.ends_with('/') {
        let message = format!("{} is not an API version", code(version));
        out.add(&METADATA, &owner["apiVersion"], message);
    }
}
