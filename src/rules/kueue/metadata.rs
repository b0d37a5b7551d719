//! Kueue's labels and annotations on a Ray object. Mirrors `ValidateJobOnCreate`.

use std::collections::HashSet;

use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{PRIORITY_LABEL, QUEUE_LABEL, RayObject};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Kueue;

    LABEL = Error "kueue/label",
        "One of Kueue's labels or annotations has a value that it refuses, or names an object that cannot exist.",
        "Correct the value. Queues, priority classes and Workloads have lower-case names without `_`.";

    TIME_IGNORED = Warning "kueue/execution-time",
        "The maximum execution time does not fit in 32 bits, so Kueue sets no limit.",
        "Use at most 2147483647 seconds, or remove the label.";
}

const EXECUTION_TIME: &str = "kueue.x-k8s.io/max-exec-time-seconds";
const PREBUILT_WORKLOAD: &str = "kueue.x-k8s.io/prebuilt-workload-name";
const ADMISSION_GATES: &str = "kueue.x-k8s.io/admission-gated-by";

pub fn check(object: RayObject<'_>, out: &mut Faults) {
    let labels = &object.workload_metadata()["labels"];
    object_name(&labels[QUEUE_LABEL], out);
    object_name(
        object
            .annotation(PREBUILT_WORKLOAD)
            .filled()
            .unwrap_or(&labels[PREBUILT_WORKLOAD]),
        out,
    );
    execution_time(&labels[EXECUTION_TIME], out);
    admission_gates(object.annotation(ADMISSION_GATES), out);

    // The webhook lets this one through, and then no Workload is ever created.
    if object.queue().is_some() {
        out.syntax(&LABEL, &labels[PRIORITY_LABEL], Syntax::DnsSubdomain);
    }
}

/// A value that is there must be a name, even if it is empty.
fn object_name(field: &Node, out: &mut Faults) {
    if let Some(name) = field.as_str() {
        out.text_syntax(&LABEL, field, name, Syntax::DnsSubdomain);
    }
}

fn execution_time(field: &Node, out: &mut Faults) {
    let Some(text) = field.as_str() else { return };
    match text.parse::<i64>() {
        Ok(seconds) if seconds > i64::from(i32::MAX) => {
            out.add(&TIME_IGNORED, field, "Kueue ignores a time this long");
        }
        Ok(seconds) if seconds > 0 => {}
        _ => out.add(
            &LABEL,
            field,
            "the maximum execution time must be a positive number of seconds",
        ),
    }
}

/// Mirrors `validateAdmissionGatedByAnnotationFormat`.
fn admission_gates(field: &Node, out: &mut Faults) {
    if field.text().trim().is_empty() {
        return;
    }
    let mut seen = HashSet::new();
    for gate in field.text().split(',').map(str::trim) {
        if gate.len() > 63 || !is_domain_prefixed_path(gate) {
            let message = format!(
                "{} must be a name such as `example.com/gate`, of at most 63 characters",
                code(gate)
            );
            out.add(&LABEL, field, message);
        } else if !seen.insert(gate) {
            out.add(
                &LABEL,
                field,
                format!("the gate {} stands twice", code(gate)),
            );
        }
    }
}

fn is_domain_prefixed_path(text: &str) -> bool {
    let Some((domain, path)) = text.split_once('/') else {
        return false;
    };
    let is_path_character = |c: char| c.is_ascii_alphanumeric() || "/-._~%!$&'()*+,;=:".contains(c);
    Syntax::DnsSubdomain.allows(domain) && !path.is_empty() && path.chars().all(is_path_character)
}
