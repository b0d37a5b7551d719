//! A job's files, as a ConfigMap and as the submitter's volume.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use crate::finding::{Faults, code};
use crate::limits;
use crate::model::kubernetes::names::Syntax;
use crate::rules::template as rules;
use crate::yaml::{Node, to_json};

/// Where the submitter has the files.
pub const DIRECTORY: &str = "/home/ray/files";

/// Eight hex digits of the SHA-256 of a value's JSON. Stored names depend on it.
pub fn short_hash(value: &Node) -> String {
    Sha256::digest(to_json(value))
        .iter()
        .take(4)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Inline files, laid out for a ConfigMap.
pub struct Inline {
    /// The ConfigMap's `data`.
    pub data: Node,
    /// The volume's `items`, if any path is not a valid key.
    pub items: Node,
}

pub fn inline(files: &Node, out: &mut Faults) -> Inline {
    let paths: HashSet<&str> = files.fields().map(|(path, _)| path).collect();
    let mut entries = Vec::new();
    for (path, contents) in files.fields() {
        match path_problem(path, &paths) {
            Some(problem) => out.add(
                &rules::FILES,
                contents,
                format!("the path {} {problem}", code(path)),
            ),
            None => entries.push((key(path), path, contents)),
        }
    }
    let size: usize = entries
        .iter()
        .map(|(_, _, contents)| contents.text().len())
        .sum();
    if size > limits::CONFIG_MAP_BYTES {
        out.add(
            &rules::FILES,
            files,
            format!(
                "the files have {size} bytes, and a ConfigMap holds {}",
                limits::describe(limits::CONFIG_MAP_BYTES)
            ),
        );
    }
    let item = |(key, path, contents): &(String, &str, &Node)| {
        Node::map(
            contents.at,
            [
                ("key", contents.derive(key.as_str())),
                ("path", contents.derive(*path)),
            ],
        )
    };
    let needs_items = entries.iter().any(|(key, path, _)| key != path);
    Inline {
        items: if needs_items {
            Node::list(files.at, entries.iter().map(item))
        } else {
            Node::NULL
        },
        data: Node::map(
            files.at,
            entries
                .into_iter()
                .map(|(key, _, contents)| (key, contents.clone())),
        ),
    }
}

fn path_problem(path: &str, all: &HashSet<&str>) -> Option<&'static str> {
    if !Syntax::InnerPath.allows(path) || path.starts_with("..") {
        Some("leaves the job's directory")
    } else if path
        .split('/')
        .any(|part| matches!(part, "" | ".") || part.len() > 255)
        || path.contains(|c: char| c == '\\' || c.is_control())
    {
        Some("must be plain file names joined by single slashes")
    } else if path
        .match_indices('/')
        .any(|(slash, _)| all.contains(&path[..slash]))
    {
        Some("lies inside another file")
    } else {
        None
    }
}

fn key(path: &str) -> String {
    if Syntax::DataKey.allows(path) {
        return path.to_owned();
    }
    let readable: String = path
        .chars()
        .take(200)
        .map(|c| {
            if c.is_ascii_alphanumeric() || "-.".contains(c) {
                c
            } else {
                '_'
            }
        })
        .collect();
    format!("{}-{readable}", short_hash(&Node::built_in(path)))
}

/// The runtime environment with the files as its working directory.
pub fn as_working_dir(environment: &Node, files: &Node) -> Node {
    let mut environment = if environment.is_map() {
        environment.clone()
    } else {
        Node::empty_map(files.at)
    };
    environment.set("working_dir", files.derive(DIRECTORY));
    // A ConfigMap volume holds each file three times: behind `..data`, behind a dated twin, and as a link.
    if environment["excludes"].is_null() || environment["excludes"].is_list() {
        environment
            .child_mut("excludes")
            .items_mut()
            .push(files.derive("/..*"));
    }
    environment
}
