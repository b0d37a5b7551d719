//! A pod's volumes and their sources.

mod drivers;
mod files;

use super::pod::{PULL_POLICIES, Pod};
use crate::finding::{Faults, code, rules};
use crate::model::kuberay::Release;
use crate::model::kubernetes::names::Syntax;
use crate::model::kubernetes::{Quantity, types};
use crate::model::schema::{Object, Type};
use crate::rules::fields::{USE_KNOWN_VALUE, check_no_parent_dir};
use crate::yaml::Node;

rules! {
    group: Workload;

    VOLUME = Error "workload/volume",
        "A volume has an invalid name, several sources, or a source that is incomplete or invalid.",
        "Add or correct the field of the volume's source, as the message says.";
}

const CSI_DRIVER_NAME_LENGTH: usize = 63;
const HOST_PATH_TYPES: [&str; 7] = [
    "DirectoryOrCreate",
    "Directory",
    "FileOrCreate",
    "File",
    "Socket",
    "CharDevice",
    "BlockDevice",
];

/// Mirrors `ValidateVolumes`.
pub(super) fn check(pod: &Pod<'_>, out: &mut Faults) {
    for volume in pod.volumes {
        let help = "Name the volume with at most 63 lower-case letters, digits and inner dashes.";
        out.with_help(help, |out| {
            out.require_syntax(&VOLUME, volume, "name", Syntax::DnsLabel);
        });
        check_sources(volume, out);
    }
}

/// Mirrors `validateVolumeSource`.
fn check_sources(volume: &Node, out: &mut Faults) {
    let mut has_source = false;
    for (kind, source) in volume.fields() {
        let Some(source_type) = source_type(kind) else {
            continue;
        };

        if has_source {
            let message = "a volume takes one source, and this is a second";
            let help = "Remove one source, or give it a volume of its own.";
            out.add_with_help(&VOLUME, source, message, help);
        }
        has_source = true;

        // The CRD asks only that these are there. A Pod refuses empty ones too.
        for field in source_type.fields() {
            if field.is_required_in(Release::NEWEST) {
                out.require(&VOLUME, source, field.name);
            }
        }
        check_source(kind, source, out);
    }
}

/// The type of a volume's field, if that field is a source.
fn source_type(field: &str) -> Option<&'static Object> {
    match types::VOLUME.field(field)?.ty {
        Type::Object(object) => Some(object),
        _ => None,
    }
}

fn check_source(kind: &str, source: &Node, out: &mut Faults) {
    files::check_mode(&source["defaultMode"], out);

    match kind {
        "configMap" => files::check_keys(source, "name", out),
        "secret" => files::check_keys(source, "secretName", out),
        "downwardAPI" => files::check_downward_api(source, out),
        "projected" => files::check_projected(source, out),
        // `volume_claims` checks what is in the template.
        "ephemeral" => out.require(&VOLUME, source, "volumeClaimTemplate"),
        "image" => check_image(source, out),
        "emptyDir" => check_empty_dir(source, out),
        "hostPath" => check_host_path(source, out),
        "nfs" => check_nfs(source, out),
        "csi" => check_csi(source, out),
        _ => drivers::check_source(kind, source, out),
    }
}

/// Mirrors `validateImageVolumeSource`.
fn check_image(source: &Node, out: &mut Faults) {
    out.require(&VOLUME, source, "reference");
    out.with_help(USE_KNOWN_VALUE, |out| {
        out.one_of(&VOLUME, &source["pullPolicy"], &PULL_POLICIES);
    });
}

fn check_empty_dir(source: &Node, out: &mut Faults) {
    let size = &source["sizeLimit"];
    if Quantity::of(size).is_some_and(Quantity::is_negative) {
        let help = "Use a positive size, or remove `sizeLimit`.";
        out.add_with_help(&VOLUME, size, "the size is negative", help);
    }
}

/// Mirrors `validateHostPathVolumeSource`.
fn check_host_path(source: &Node, out: &mut Faults) {
    out.with_help(USE_KNOWN_VALUE, |out| {
        out.one_of(&VOLUME, &source["type"], &HOST_PATH_TYPES);
    });
    check_no_parent_dir(&VOLUME, &source["path"], out);
}

/// Mirrors `validateNFSVolumeSource`.
fn check_nfs(source: &Node, out: &mut Faults) {
    let path = &source["path"];
    if !path.is_empty() && !path.text().starts_with('/') {
        let help = "Start the path with `/`, as the server exports it.";
        out.add_with_help(&VOLUME, path, "an NFS path must be absolute", help);
    }
}

/// Mirrors `validateCSIVolumeSource`.
fn check_csi(source: &Node, out: &mut Faults) {
    let driver = &source["driver"];
    if !driver.is_empty() && !is_csi_driver_name(driver.text()) {
        let message = format!("{} is not a CSI driver's name", code(driver.text()));
        let help = "Use a name that `kubectl get csidrivers` lists.";
        out.add_with_help(&VOLUME, driver, message, help);
    }

    let secret = &source["nodePublishSecretRef"];
    out.require_syntax(&VOLUME, secret, "name", Syntax::DnsSubdomain);
}

/// Mirrors `ValidateCSIDriverName`.
fn is_csi_driver_name(name: &str) -> bool {
    name.len() <= CSI_DRIVER_NAME_LENGTH && Syntax::DnsSubdomain.allows(&name.to_lowercase())
}
