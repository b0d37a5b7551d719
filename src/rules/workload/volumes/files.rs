//! The volumes whose files the kubelet writes: ConfigMaps, Secrets, the downward API and tokens.

use std::ops::RangeInclusive;

use super::VOLUME;
use crate::finding::Faults;
use crate::model::kubernetes::names::Syntax;
use crate::rules::fields::check_exactly_one;
use crate::rules::workload::downward_api;
use crate::yaml::Node;

const MODES: RangeInclusive<i64> = 0..=0o777;
const TOKEN_SECONDS: RangeInclusive<i64> = 600..=1 << 32;

/// The pod's fields that a file can show.
const POD_FIELDS: [&str; 5] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "metadata.labels",
    "metadata.annotations",
];

pub(super) fn check_mode(mode: &Node, out: &mut Faults) {
    if let Some(number) = mode.as_int()
        && !MODES.contains(&number)
    {
        let message =
            format!("the mode {number} is not between 0 and 0777; octal needs a leading zero");
        let help = "Write the mode in octal, as `0755`, or in JSON as its decimal value, 493.";
        out.add_with_help(&VOLUME, mode, message, help);
    }
}

/// Checks a ConfigMap or Secret, which the source names in `name_field`.
/// Mirrors `validateConfigMapVolumeSource` and `validateSecretVolumeSource`.
pub(super) fn check_keys(source: &Node, name_field: &'static str, out: &mut Faults) {
    out.require(&VOLUME, source, name_field);
    for file in source["items"].items() {
        out.require(&VOLUME, file, "key");
        check_file(file, out);
    }
}

/// Mirrors `validateDownwardAPIVolumeSource`.
pub(super) fn check_downward_api(source: &Node, out: &mut Faults) {
    for file in source["items"].items() {
        check_file(file, out);
        check_exactly_one(&VOLUME, file, &["fieldRef", "resourceFieldRef"], out);
        out.require(&VOLUME, &file["resourceFieldRef"], "containerName");
        downward_api::check_references(&VOLUME, file, &POD_FIELDS, out);
    }
}

/// Mirrors `validateProjectionSources`.
pub(super) fn check_projected(source: &Node, out: &mut Faults) {
    let projections = source["sources"].items();
    for projection in projections {
        check_projection(projection, out);
    }

    let paths = projections
        .iter()
        .flat_map(Node::fields)
        .flat_map(|(_, source)| source["items"].items())
        .map(|file| &file["path"]);
    out.with_help("Give each file a path of its own.", |out| {
        out.unique_names(&VOLUME, "path", paths);
    });
}

fn check_projection(projection: &Node, out: &mut Faults) {
    if let Some((_, second)) = projection.fields().nth(1) {
        let message = "each entry of `sources` takes one source";
        let help = "Start a new entry, with a dash, for each source.";
        out.add_with_help(&VOLUME, second, message, help);
    }

    check_keys(&projection["configMap"], "name", out);
    check_keys(&projection["secret"], "name", out);
    check_downward_api(&projection["downwardAPI"], out);

    let token = &projection["serviceAccountToken"];
    check_file(token, out);
    let help = "Let the token last for ten minutes or more, within the range in the message.";
    out.with_help(help, |out| {
        out.range(&VOLUME, &token["expirationSeconds"], TOKEN_SECONDS);
    });
}

/// Mirrors `ValidateLocalNonReservedPath`.
fn check_file(file: &Node, out: &mut Faults) {
    let help = "Give a `path` inside the volume, such as `conf/app.yaml`.";
    out.with_help(help, |out| {
        out.require_syntax(&VOLUME, file, "path", Syntax::InnerPath);

        // The kubelet keeps such names, like `..data`, for itself.
        let path = &file["path"];
        if path.text().starts_with("..") && Syntax::InnerPath.allows(path.text()) {
            out.add(&VOLUME, path, "a file's path may not start with `..`");
        }
    });

    check_mode(&file["mode"], out);
}
