//! Volume claims, and the storage drivers that are built into Kubernetes.

use regex_lite::Regex;

use super::scheduling;
use super::volumes::VOLUME;
use crate::finding::{Faults, code, rules};
use crate::model::kubernetes::Quantity;
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Workload;

    CLAIM = Error "workload/volume-claim",
        "The claim of an ephemeral volume or of the GCS storage has an invalid size, access mode, class or source.",
        "Ask for a positive size and known access modes. `ReadWriteOncePod` stands alone.";
}

const ISCSI_NAME: &str = r"^(iqn.*)?iqn\.\d{4}-\d{2}\.[[:alnum:].-]+:[^,;*&$|\s]+$|^eui.[[:alnum:]]{16}$|^naa.[[:alnum:]]{32}$";

pub fn claim_template(template: &Node, out: &mut Faults) {
    let (metadata, spec) = (&template["metadata"], &template["spec"]);
    super::metadata(&CLAIM, metadata, Syntax::DnsSubdomain, out);
    for field in ["name", "namespace", "finalizers"] {
        out.forbid(
            &CLAIM,
            metadata[field].filled(),
            "a claim template's metadata takes only labels and annotations",
        );
    }
    let size = &spec["resources"]["requests"]["storage"];
    if size.is_null() {
        out.missing(
            &CLAIM,
            spec,
            "resources",
            "a claim needs `requests.storage`",
        );
    }
    out.require(&CLAIM, spec, "accessModes");
    claim(spec, size, out);
    out.strictly_one_of(&CLAIM, &spec["volumeMode"], &["Filesystem", "Block"]);
    out.syntax(
        &CLAIM,
        &spec["volumeAttributesClassName"],
        Syntax::DnsSubdomain,
    );
    scheduling::label_selector(&CLAIM, &spec["selector"], out);
    data_sources(&spec["dataSource"], &spec["dataSourceRef"], out);
}

/// Checks what a claim's spec and the GCS storage options have in common.
pub fn claim(spec: &Node, size: &Node, out: &mut Faults) {
    const ALONE: &str = "ReadWriteOncePod";
    let modes = spec["accessModes"].items();
    for mode in modes {
        out.strictly_one_of(
            &CLAIM,
            mode,
            &["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", ALONE],
        );
        if mode.text() == ALONE && modes.iter().any(|other| other.text() != ALONE) {
            out.add(&CLAIM, mode, "this cannot stand beside other access modes");
        }
    }
    if Quantity::of(size).is_some_and(|size| size.is_zero() || size.is_negative()) {
        out.add(&CLAIM, size, "a claim needs a positive size");
    }
    out.syntax(&CLAIM, &spec["storageClassName"], Syntax::DnsSubdomain);
}

fn data_sources(local: &Node, reference: &Node, out: &mut Faults) {
    for source in [local, reference] {
        out.require(&CLAIM, source, "name");
        out.require(&CLAIM, source, "kind");
        out.syntax(&CLAIM, &source["apiGroup"], Syntax::DnsSubdomain);
        out.syntax(&CLAIM, &source["namespace"], Syntax::DnsLabel);
        if source["apiGroup"].is_empty() {
            out.one_of(&CLAIM, &source["kind"], &["PersistentVolumeClaim"]);
        }
    }
    let is_same = ["apiGroup", "kind", "name"]
        .into_iter()
        .all(|field| local[field] == reference[field]);
    if local.is_map() && reference.is_map() && !(is_same && reference["namespace"].is_empty()) {
        out.add(
            &CLAIM,
            local,
            "this must name the same object as `dataSourceRef`",
        );
    }
}

pub fn driver(kind: &str, source: &Node, out: &mut Faults) {
    if matches!(kind, "cinder" | "storageos") {
        out.require(&VOLUME, &source["secretRef"], "name");
    }
    match kind {
        "awsElasticBlockStore" | "gcePersistentDisk" => {
            out.range(&VOLUME, &source["partition"], 0..=255)
        }
        "gitRepo" => out.syntax(&VOLUME, &source["directory"], Syntax::InnerPath),
        "scaleIO" => out.require(&VOLUME, source, "volumeName"),
        "storageos" => {
            out.require_syntax(&VOLUME, source, "volumeName", Syntax::DnsLabel);
            out.syntax(&VOLUME, &source["volumeNamespace"], Syntax::DnsLabel);
        }
        "flocker" => {
            one_filled(source, "datasetName", "datasetUUID", out);
            let name = source
                .get("datasetName")
                .filter(|name| name.text().contains('/'));
            out.forbid(&VOLUME, name, "a dataset's name may not contain `/`");
        }
        "fc" => {
            one_filled(source, "targetWWNs", "wwids", out);
            if !source["targetWWNs"].is_empty() {
                out.require(&VOLUME, source, "lun");
                out.range(&VOLUME, &source["lun"], 0..=255);
            }
        }
        "flexVolume" => flex_options(&source["options"], out),
        "azureDisk" => azure_disk(source, out),
        "iscsi" => iscsi(source, out),
        "quobyte" => quobyte(source, out),
        _ => {}
    }
}

fn one_filled(source: &Node, first: &str, second: &str, out: &mut Faults) {
    if source[first].is_empty() == source[second].is_empty() {
        out.add(
            &VOLUME,
            source,
            format!("this needs exactly one of `{first}` and `{second}`"),
        );
    }
}

fn flex_options(options: &Node, out: &mut Faults) {
    for (key, value) in options.fields() {
        let domain = format!(".{}", key.split('/').next().unwrap_or(key).to_lowercase());
        if domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io") {
            out.add(&VOLUME, value, "Kubernetes reserves this option");
        }
    }
}

fn azure_disk(source: &Node, out: &mut Faults) {
    out.strictly_one_of(
        &VOLUME,
        &source["cachingMode"],
        &["None", "ReadOnly", "ReadWrite"],
    );
    out.strictly_one_of(
        &VOLUME,
        &source["kind"],
        &["Shared", "Dedicated", "Managed"],
    );
    let start = if source["kind"].text() == "Managed" {
        "/subscriptions/"
    } else {
        "https://"
    };
    let address = source["diskURI"]
        .filled()
        .filter(|address| !address.text().starts_with(start));
    out.forbid(
        &VOLUME,
        address,
        &format!("the address of this kind of disk starts with `{start}`"),
    );
}

fn iscsi(source: &Node, out: &mut Faults) {
    let pattern = Regex::new(ISCSI_NAME).expect("the pattern is valid");
    for name in [source["iqn"].filled(), source.get("initiatorName")]
        .into_iter()
        .flatten()
    {
        if !pattern.is_match(name.text()) {
            out.add(
                &VOLUME,
                name,
                format!(
                    "{} is not an `iqn.`, `eui.` or `naa.` name",
                    code(name.text())
                ),
            );
        }
    }
    out.range(&VOLUME, &source["lun"], 0..=255);
    if (source["chapAuthDiscovery"].is_true() || source["chapAuthSession"].is_true())
        && !source.has("secretRef")
    {
        out.missing(&VOLUME, source, "secretRef", "CHAP needs a `secretRef`");
    }
}

fn quobyte(source: &Node, out: &mut Faults) {
    let has_port = |address: &str| address.matches(':').count() == 1 || address.contains("]:");
    let registry = source["registry"]
        .filled()
        .filter(|registry| !registry.text().split(',').all(has_port));
    out.forbid(
        &VOLUME,
        registry,
        "this takes `host:port` pairs, separated by commas",
    );
    let tenant = source
        .get("tenant")
        .filter(|tenant| tenant.text().len() > 64);
    out.forbid(&VOLUME, tenant, "a tenant has at most 64 characters");
}
