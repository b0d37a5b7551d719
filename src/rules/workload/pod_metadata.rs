//! A pod's name, labels, annotations and finalizers.

use super::pod::Pod;
use crate::finding::{Faults, rules};
use crate::model::kubernetes::names::Syntax;
use crate::rules::object_meta;

rules! {
    group: Workload;

    METADATA = Error "workload/pod-metadata",
        "A pod's name, label, annotation or finalizer breaks Kubernetes' syntax.",
        "Use only the characters and length that the message names.";
}

const DELETION_COST: &str = "controller.kubernetes.io/pod-deletion-cost";
const MIRROR_POD: &str = "kubernetes.io/config.mirror";

pub(super) fn check(pod: &Pod<'_>, out: &mut Faults) {
    out.syntax(&METADATA, pod.name, Syntax::DnsSubdomain);
    object_meta::check(&METADATA, pod.metadata, out);
    object_meta::check_finalizer_domains(&METADATA, pod.metadata, out);
    check_known_annotations(pod, out);
}

/// Mirrors `ValidatePodSpecificAnnotations`.
fn check_known_annotations(pod: &Pod<'_>, out: &mut Faults) {
    let annotations = &pod.metadata["annotations"];

    let cost = &annotations[DELETION_COST];
    if cost.as_str().is_some_and(|text| !is_deletion_cost(text)) {
        let help = "Write a whole number in quotes, without `+` or leading zeros.";
        out.add_with_help(&METADATA, cost, "this must be a 32-bit integer", help);
    }

    if let Some(mirror) = annotations.get(MIRROR_POD)
        && pod.spec["nodeName"].is_empty()
    {
        let help = "Remove the annotation. The kubelet sets it on its own static pods.";
        out.add_with_help(&METADATA, mirror, "a mirror pod needs a `nodeName`", help);
    }
}

fn is_deletion_cost(text: &str) -> bool {
    if text == "0" {
        return true;
    }
    !text.starts_with(['+', '0']) && text.parse::<i32>().is_ok()
}
