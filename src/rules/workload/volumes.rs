//! Volumes and mounts.

use super::pod::Pod;
use super::{env, exactly_one, storage};
use crate::finding::{Faults, Rule, code, did_you_mean, rules};
use crate::model::kuberay::Release;
use crate::model::kubernetes::Quantity;
use crate::model::kubernetes::names::Syntax;
use crate::model::kubernetes::types::VOLUME as VOLUME_TYPE;
use crate::model::schema::Type;
use crate::yaml::Node;

rules! {
    group: Workload;

    VOLUME = Error "workload/volume",
        "A volume has an invalid name, several sources, or a source that is incomplete or invalid.",
        "Name the volume with a DNS label and give it one complete source. Write file modes in octal, as `0755`.";

    MOUNT = Error "workload/mount",
        "A mount names no volume of the pod, or has an empty, repeated or invalid path or option.",
        "Declare the volume in the same pod, and keep `subPath` inside it.";
}

const FILE_FIELDS: [&str; 5] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "metadata.labels",
    "metadata.annotations",
];
const HOST_PATH_TYPES: [&str; 7] = [
    "DirectoryOrCreate",
    "Directory",
    "FileOrCreate",
    "File",
    "Socket",
    "CharDevice",
    "BlockDevice",
];

pub fn check(volume: &Node, out: &mut Faults) {
    out.require_syntax(&VOLUME, volume, "name", Syntax::DnsLabel);
    let sources = volume
        .fields()
        .filter_map(|(kind, source)| match VOLUME_TYPE.field(kind)?.ty {
            Type::Object(ty) => Some((kind, source, ty)),
            _ => None,
        });
    for (index, (kind, source, ty)) in sources.enumerate() {
        if index > 0 {
            out.add(
                &VOLUME,
                source,
                "a volume takes one source, and this is a second",
            );
        }
        for field in ty
            .fields()
            .filter(|field| field.is_required_in(Release::NEWEST))
        {
            out.require(&VOLUME, source, field.name);
        }
        check_source(kind, source, out);
    }
}

fn check_source(kind: &str, source: &Node, out: &mut Faults) {
    file_mode(&source["defaultMode"], out);
    match kind {
        "configMap" => named_files(source, "name", out),
        "secret" => named_files(source, "secretName", out),
        "downwardAPI" => downward_files(source, out),
        "projected" => projected(source, out),
        "ephemeral" => {
            out.require(&VOLUME, source, "volumeClaimTemplate");
            storage::claim_template(&source["volumeClaimTemplate"], out);
        }
        "image" => {
            out.require(&VOLUME, source, "reference");
            out.one_of(
                &VOLUME,
                &source["pullPolicy"],
                &["Always", "IfNotPresent", "Never"],
            );
        }
        "emptyDir" if Quantity::of(&source["sizeLimit"]).is_some_and(Quantity::is_negative) => {
            out.add(&VOLUME, &source["sizeLimit"], "the size is negative");
        }
        "hostPath" => {
            out.one_of(&VOLUME, &source["type"], &HOST_PATH_TYPES);
            no_way_up(&VOLUME, &source["path"], out);
        }
        "nfs" if !source["path"].is_empty() && !source["path"].text().starts_with('/') => {
            out.add(&VOLUME, &source["path"], "an NFS path must be absolute");
        }
        "csi" => {
            let driver = &source["driver"];
            if !driver.is_empty()
                && (driver.text().len() > 63
                    || !Syntax::DnsSubdomain.allows(&driver.text().to_lowercase()))
            {
                out.add(
                    &VOLUME,
                    driver,
                    format!("{} is not a CSI driver's name", code(driver.text())),
                );
            }
            out.require_syntax(
                &VOLUME,
                &source["nodePublishSecretRef"],
                "name",
                Syntax::DnsSubdomain,
            );
        }
        _ => storage::driver(kind, source, out),
    }
}

pub fn no_way_up(rule: &'static Rule, path: &Node, out: &mut Faults) {
    if !Syntax::InnerPath.allows(path.text().trim_start_matches('/')) {
        out.add(rule, path, "this path may not contain `..`");
    }
}

fn file_mode(mode: &Node, out: &mut Faults) {
    if let Some(number) = mode.as_int().filter(|number| !(0..=0o777).contains(number)) {
        out.add(
            &VOLUME,
            mode,
            format!("the mode {number} is not between 0 and 0777; octal needs a leading zero"),
        );
    }
}

fn file(item: &Node, out: &mut Faults) {
    out.require_syntax(&VOLUME, item, "path", Syntax::InnerPath);
    if item["path"].text().starts_with("..") && Syntax::InnerPath.allows(item["path"].text()) {
        out.add(
            &VOLUME,
            &item["path"],
            "a file's path may not start with `..`",
        );
    }
    file_mode(&item["mode"], out);
}

fn named_files(source: &Node, name: &'static str, out: &mut Faults) {
    out.require(&VOLUME, source, name);
    for item in source["items"].items() {
        out.require(&VOLUME, item, "key");
        file(item, out);
    }
}

fn downward_files(source: &Node, out: &mut Faults) {
    for item in source["items"].items() {
        file(item, out);
        exactly_one(&VOLUME, item, &["fieldRef", "resourceFieldRef"], out);
        out.require(&VOLUME, &item["resourceFieldRef"], "containerName");
        env::downward(&VOLUME, item, &FILE_FIELDS, out);
    }
}

fn projected(volume: &Node, out: &mut Faults) {
    for source in volume["sources"].items() {
        out.forbid(
            &VOLUME,
            source.fields().nth(1).map(|(_, second)| second),
            "each entry of `sources` takes one source",
        );
        named_files(&source["configMap"], "name", out);
        named_files(&source["secret"], "name", out);
        downward_files(&source["downwardAPI"], out);
        file(&source["serviceAccountToken"], out);
        out.range(
            &VOLUME,
            &source["serviceAccountToken"]["expirationSeconds"],
            600..=1 << 32,
        );
    }
    let files = volume["sources"]
        .items()
        .iter()
        .flat_map(Node::fields)
        .flat_map(|(_, source)| source["items"].items());
    out.unique_names(&VOLUME, "path", files.map(|item| &item["path"]));
}

pub fn mounts(container: &Node, pod: &Pod<'_>, out: &mut Faults) {
    let mounts = container["volumeMounts"].items();
    out.unique_names(
        &MOUNT,
        "mountPath",
        mounts.iter().map(|mount| &mount["mountPath"]),
    );
    for mount in mounts {
        refers_to_volume(mount, pod, out);
        out.require(&MOUNT, mount, "mountPath");
        out.syntax(&MOUNT, &mount["subPath"], Syntax::InnerPath);
        out.syntax(&MOUNT, &mount["subPathExpr"], Syntax::InnerPath);
        out.forbid(
            &MOUNT,
            mount["subPathExpr"]
                .filled()
                .filter(|_| !mount["subPath"].is_empty()),
            "this cannot stand beside `subPath`",
        );
        let (propagation, recursive) = (&mount["mountPropagation"], &mount["recursiveReadOnly"]);
        out.strictly_one_of(
            &MOUNT,
            propagation,
            &["None", "HostToContainer", "Bidirectional"],
        );
        if propagation.text() == "Bidirectional"
            && !container["securityContext"]["privileged"].is_true()
        {
            out.add(
                &MOUNT,
                propagation,
                "only a privileged container can have a bidirectional mount",
            );
        }
        out.strictly_one_of(&MOUNT, recursive, &["Disabled", "IfPossible", "Enabled"]);
        if matches!(recursive.text(), "IfPossible" | "Enabled")
            && (!mount["readOnly"].is_true() || !matches!(propagation.text(), "" | "None"))
        {
            out.add(
                &MOUNT,
                recursive,
                "this needs `readOnly: true` and no propagation",
            );
        }
    }
}

pub fn devices(container: &Node, pod: &Pod<'_>, out: &mut Faults) {
    let (devices, mounts) = (
        container["volumeDevices"].items(),
        &container["volumeMounts"],
    );
    out.unique_names(
        &MOUNT,
        "device's volume",
        devices.iter().map(|device| &device["name"]),
    );
    out.forbid(
        &MOUNT,
        devices.first().filter(|_| pod.spec["hostUsers"].is_false()),
        "a pod with its own users has no block devices",
    );
    for device in devices {
        no_way_up(&MOUNT, &device["devicePath"], out);
        refers_to_volume(device, pod, out);
        out.require(&MOUNT, device, "devicePath");
        let volume = pod.spec["volumes"].find("name", device["name"].text());
        if volume
            .is_some_and(|volume| !volume.has("persistentVolumeClaim") && !volume.has("ephemeral"))
        {
            out.add(
                &MOUNT,
                &device["name"],
                "only a claim can be a block device",
            );
        }
        if mounts
            .find("name", device["name"].text())
            .or(mounts.find("mountPath", device["devicePath"].text()))
            .is_some()
        {
            out.add(
                &MOUNT,
                device,
                "a mount has the same volume or path as this device",
            );
        }
    }
}

fn refers_to_volume(mount: &Node, pod: &Pod<'_>, out: &mut Faults) {
    let volumes = pod.spec["volumes"].items();
    let Some(name) = mount["name"]
        .as_str()
        .filter(|name| name.is_empty() || !pod.volumes.contains(name))
    else {
        return;
    };
    // A volume without a name has been reported, and is probably the one that is meant.
    if !pod.volumes.contains("") && !out.is_misspelt(pod.spec, "volumes") {
        let guess = did_you_mean(name, volumes.iter().map(|volume| volume["name"].text()));
        out.add(
            &MOUNT,
            &mount["name"],
            format!("the pod has no volume {}{guess}", code(name)),
        );
    }
}
