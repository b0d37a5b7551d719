//! Kubernetes' syntax for `metadata`, which holds for Ray objects and for all that is made of them.

use super::fields::USE_VALID_NAME;
use crate::finding::{Faults, Rule, code};
use crate::limits;
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

const BUILT_IN_FINALIZERS: [&str; 3] = ["kubernetes", "orphan", "foregroundDeletion"];

/// Checks labels, annotations and finalizers. The name is the caller's, since its syntax depends
/// on the kind. Mirrors `ValidateObjectMetaAccessor`.
pub(super) fn check(rule: &'static Rule, metadata: &Node, out: &mut Faults) {
    out.with_help(USE_VALID_NAME, |out| {
        out.labels(rule, &metadata["labels"]);
        check_annotations(rule, &metadata["annotations"], out);
        for finalizer in metadata["finalizers"].items() {
            out.text_syntax(rule, finalizer, finalizer.text(), Syntax::LabelKey);
        }
    });
}

/// Mirrors `ValidateAnnotations`.
pub(super) fn check_annotations(rule: &'static Rule, annotations: &Node, out: &mut Faults) {
    let mut bytes = 0;
    out.with_help(USE_VALID_NAME, |out| {
        for (key, value) in annotations.fields() {
            out.text_syntax(rule, value, key, Syntax::AnnotationKey);
            bytes += key.len() + value.text().len();
        }
    });

    if bytes > limits::ANNOTATION_BYTES {
        let limit = limits::describe(limits::ANNOTATION_BYTES);
        let message = format!("the annotations are larger than {limit}");
        let help = "Move the large values into a ConfigMap.";
        out.add_with_help(rule, annotations, message, help);
    }
}

/// Kubernetes' own kinds take no finalizer without a domain, apart from the built-in ones.
/// Mirrors `validateKubeFinalizerName`.
pub(super) fn check_finalizer_domains(rule: &'static Rule, metadata: &Node, out: &mut Faults) {
    for finalizer in metadata["finalizers"].items() {
        let name = finalizer.text();
        if !name.contains('/') && !BUILT_IN_FINALIZERS.contains(&name) {
            let message = format!("the finalizer {} needs a domain", code(name));
            let help = "Put a domain before the name, as in `example.com/cleanup`.";
            out.add_with_help(rule, finalizer, message, help);
        }
    }
}
