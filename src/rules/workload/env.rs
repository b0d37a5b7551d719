//! Environment variables and the downward API.

use super::exactly_one;
use crate::finding::{Faults, Rule, code, listing, rules};
use crate::model::kubernetes::Quantity;
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Workload;

    ENV = Error "workload/env",
        "A variable has an invalid name, both a value and a source, or a source that is incomplete or unknown.",
        "Give each variable a name and either `value` or one complete source.";
}

/// The pod's fields that a variable can show.
const FIELDS: [&str; 10] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.host",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

pub fn variable(variable: &Node, pod: &Node, out: &mut Faults) {
    out.require(&ENV, variable, "name");
    let name = &variable["name"];
    // `NAME=value` in the name's place would show the value.
    if !name.text().is_empty() && !Syntax::EnvName.allows(name.text()) {
        out.add(
            &ENV,
            name,
            format!("a variable's name must be {}", Syntax::EnvName),
        );
    }
    let Some(source) = variable.get("valueFrom") else {
        return;
    };
    if !variable["value"].is_empty() {
        out.add(
            &ENV,
            source,
            "a variable takes `value` or `valueFrom`, not both",
        );
    }
    exactly_one(
        &ENV,
        source,
        &[
            "secretKeyRef",
            "configMapKeyRef",
            "fieldRef",
            "resourceFieldRef",
            "fileKeyRef",
        ],
        out,
    );
    for reference in [&source["secretKeyRef"], &source["configMapKeyRef"]] {
        out.require_syntax(&ENV, reference, "name", Syntax::DnsSubdomain);
        out.require_syntax(&ENV, reference, "key", Syntax::DataKey);
    }
    downward(&ENV, source, &FIELDS, out);
    if let Some(file) = source.get("fileKeyRef") {
        file_key(file, pod, out);
    }
}

fn file_key(file: &Node, pod: &Node, out: &mut Faults) {
    out.require_syntax(&ENV, file, "key", Syntax::EnvName);
    out.require(&ENV, file, "path");
    super::volumes::no_way_up(&ENV, &file["path"], out);
    let volume = pod["volumes"].find("name", file["volumeName"].text());
    // A volume without a source is an `emptyDir`.
    if !volume.is_some_and(|volume| volume.has("emptyDir") || volume.fields().count() == 1) {
        out.missing(
            &ENV,
            file,
            "volumeName",
            "this must name an `emptyDir` volume of the pod",
        );
    }
}

pub fn source_of_many(source: &Node, out: &mut Faults) {
    exactly_one(&ENV, source, &["configMapRef", "secretRef"], out);
    out.syntax(&ENV, &source["prefix"], Syntax::EnvName);
    for reference in [&source["secretRef"], &source["configMapRef"]] {
        out.require(&ENV, reference, "name");
        // Kubernetes checks these names as prefixes, which may end in a dash.
        let name = reference["name"].text();
        if !name.strip_suffix('-').is_some_and(|stem| {
            !stem.is_empty() && Syntax::DnsSubdomain.allows(&format!("{stem}x"))
        }) {
            out.syntax(&ENV, &reference["name"], Syntax::DnsSubdomain);
        }
    }
}

/// Checks the `fieldRef` and `resourceFieldRef` of a variable or file.
pub fn downward(rule: &'static Rule, source: &Node, fields: &[&str], out: &mut Faults) {
    let (field, resource) = (&source["fieldRef"], &source["resourceFieldRef"]);
    out.one_of(rule, &field["apiVersion"], &["v1"]);
    let path = &field["fieldPath"];
    match path
        .text()
        .strip_suffix("']")
        .and_then(|path| path.split_once("['"))
    {
        Some(("metadata.labels", key)) => out.text_syntax(rule, path, key, Syntax::LabelKey),
        Some(("metadata.annotations", key)) => {
            out.text_syntax(rule, path, key, Syntax::AnnotationKey)
        }
        _ => out.strictly_one_of(rule, path, fields),
    }
    let Some(name) = resource["resource"].as_str() else {
        return;
    };
    let divisors: &[&str] = match name
        .strip_prefix("limits.")
        .or(name.strip_prefix("requests."))
    {
        Some("cpu") => &["1m", "1"],
        Some(name)
            if matches!(name, "memory" | "ephemeral-storage") || name.starts_with("hugepages-") =>
        {
            &[
                "1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei",
            ]
        }
        _ => {
            return out.add(
                rule,
                &resource["resource"],
                format!(
                    "{} is not a resource such as `limits.cpu` or `requests.memory`",
                    code(name)
                ),
            );
        }
    };
    let divisor = Quantity::of(&resource["divisor"]).filter(|divisor| !divisor.is_zero());
    if divisor.is_some_and(|divisor| !divisors.contains(&divisor.to_string().as_str())) {
        out.add(
            rule,
            &resource["divisor"],
            format!(
                "the divisors of this resource are {}",
                listing(divisors.iter().copied())
            ),
        );
    }
}
