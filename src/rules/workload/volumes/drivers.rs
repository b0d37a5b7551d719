//! The storage drivers that are built into Kubernetes.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::VOLUME;
use crate::finding::{Faults, code};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

const PARTITIONS: RangeInclusive<i64> = 0..=255;
const LOGICAL_UNITS: RangeInclusive<i64> = 0..=255;
const QUOBYTE_TENANT_LENGTH: usize = 64;
const AZURE_CACHING_MODES: [&str; 3] = ["None", "ReadOnly", "ReadWrite"];
const AZURE_DISK_KINDS: [&str; 3] = ["Shared", "Dedicated", "Managed"];

const ISCSI_NAME: &str = concat!(
    r"^(iqn.*)?iqn\.\d{4}-\d{2}\.[[:alnum:].-]+:[^,;*&$|\s]+$",
    r"|^eui.[[:alnum:]]{16}$",
    r"|^naa.[[:alnum:]]{32}$",
);

pub(super) fn check_source(kind: &str, source: &Node, out: &mut Faults) {
    match kind {
        "awsElasticBlockStore" | "gcePersistentDisk" => {
            out.range(&VOLUME, &source["partition"], PARTITIONS);
        }
        "azureDisk" => check_azure_disk(source, out),
        "cinder" => out.require(&VOLUME, &source["secretRef"], "name"),
        "fc" => check_fibre_channel(source, out),
        "flexVolume" => check_flex_volume(source, out),
        "flocker" => check_flocker(source, out),
        "gitRepo" => out.syntax(&VOLUME, &source["directory"], Syntax::InnerPath),
        "iscsi" => check_iscsi(source, out),
        "quobyte" => check_quobyte(source, out),
        "scaleIO" => out.require(&VOLUME, source, "volumeName"),
        "storageos" => check_storage_os(source, out),
        _ => {}
    }
}

/// Mirrors `validateAzureDisk`.
fn check_azure_disk(source: &Node, out: &mut Faults) {
    out.strictly_one_of(&VOLUME, &source["cachingMode"], &AZURE_CACHING_MODES);
    out.strictly_one_of(&VOLUME, &source["kind"], &AZURE_DISK_KINDS);

    let is_managed = source["kind"].text() == "Managed";
    let start = if is_managed {
        "/subscriptions/"
    } else {
        "https://"
    };
    let address = &source["diskURI"];
    if !address.is_empty() && !address.text().starts_with(start) {
        let message = format!("the address of this kind of disk starts with `{start}`");
        let help = "Give a managed disk's id with `kind: Managed`, or a blob's URL without it.";
        out.add_with_help(&VOLUME, address, message, help);
    }
}

/// Mirrors `validateFCVolumeSource`.
fn check_fibre_channel(source: &Node, out: &mut Faults) {
    check_one_filled(source, "targetWWNs", "wwids", out);

    if !source["targetWWNs"].is_empty() {
        out.require(&VOLUME, source, "lun");
        out.range(&VOLUME, &source["lun"], LOGICAL_UNITS);
    }
}

/// Mirrors `validateFlexVolumeSource`.
fn check_flex_volume(source: &Node, out: &mut Faults) {
    for (key, value) in source["options"].fields() {
        let domain = key.split('/').next().unwrap_or(key);

        // With a dot in front, the reserved domains match as their subdomains do.
        let dotted = format!(".{}", domain.to_lowercase());
        if dotted.ends_with(".kubernetes.io") || dotted.ends_with(".k8s.io") {
            let help = "Use a key outside `kubernetes.io` and `k8s.io`.";
            out.add_with_help(&VOLUME, value, "Kubernetes reserves this option", help);
        }
    }
}

/// Mirrors `validateFlockerVolumeSource`.
fn check_flocker(source: &Node, out: &mut Faults) {
    check_one_filled(source, "datasetName", "datasetUUID", out);

    let name = &source["datasetName"];
    if name.text().contains('/') {
        out.add(&VOLUME, name, "a dataset's name may not contain `/`");
    }
}

/// Mirrors `validateISCSIVolumeSource`.
fn check_iscsi(source: &Node, out: &mut Faults) {
    if let Some(target) = source["iqn"].non_empty() {
        check_iscsi_name(target, out);
    }
    if let Some(initiator) = source.get("initiatorName") {
        check_iscsi_name(initiator, out);
    }
    out.range(&VOLUME, &source["lun"], LOGICAL_UNITS);

    let uses_chap = source["chapAuthDiscovery"].is_true() || source["chapAuthSession"].is_true();
    if uses_chap && !source.has("secretRef") {
        out.missing(&VOLUME, source, "secretRef", "CHAP needs a `secretRef`");
    }
}

fn check_iscsi_name(name: &Node, out: &mut Faults) {
    static PATTERN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(ISCSI_NAME).expect("the pattern is valid"));

    if !PATTERN.is_match(name.text()) {
        let message = format!(
            "{} is not an `iqn.`, `eui.` or `naa.` name",
            code(name.text())
        );
        let help = "Write the whole name, such as `iqn.2001-04.com.example:storage`.";
        out.add_with_help(&VOLUME, name, message, help);
    }
}

/// Mirrors `validateQuobyteVolumeSource`.
fn check_quobyte(source: &Node, out: &mut Faults) {
    let registry = &source["registry"];
    if !registry.is_empty() && !registry.text().split(',').all(has_port) {
        let message = "this takes `host:port` pairs, separated by commas";
        out.add(&VOLUME, registry, message);
    }

    let tenant = &source["tenant"];
    if tenant.text().len() > QUOBYTE_TENANT_LENGTH {
        out.add(&VOLUME, tenant, "a tenant has at most 64 characters");
    }
}

fn has_port(address: &str) -> bool {
    let is_ipv6_with_port = address.contains("]:");
    is_ipv6_with_port || address.matches(':').count() == 1
}

/// Mirrors `validateStorageOSVolumeSource`.
fn check_storage_os(source: &Node, out: &mut Faults) {
    out.require(&VOLUME, &source["secretRef"], "name");
    out.require_syntax(&VOLUME, source, "volumeName", Syntax::DnsLabel);
    out.syntax(&VOLUME, &source["volumeNamespace"], Syntax::DnsLabel);
}

fn check_one_filled(source: &Node, first: &str, second: &str, out: &mut Faults) {
    if source[first].is_empty() == source[second].is_empty() {
        let message = format!("this needs exactly one of `{first}` and `{second}`");
        let help = "Fill in one of the two, and remove the other.";
        out.add_with_help(&VOLUME, source, message, help);
    }
}
