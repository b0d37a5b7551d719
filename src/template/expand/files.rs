//! A job's files, as a ConfigMap and as the source of the submitter's volume.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::{metadata, object};
use crate::finding::{Faults, code};
use crate::limits;
use crate::model::kubernetes::annotations::ARGO_HOOK;
use crate::model::kubernetes::names::Syntax;
use crate::rules::template::FILES;
use crate::template::EmittedKind;
use crate::template::resolve::Resolved;
use crate::template::{FILES_SUFFIX, HASH_DIGITS};
use crate::yaml::{Node, Origin, to_json};

/// Where the submitter has the files.
pub const DIRECTORY: &str = "/home/ray/files";

const ARGO_SYNC_WAVE: &str = "argocd.argoproj.io/sync-wave";
/// The longest name of a file on Linux.
const MAX_FILE_NAME_BYTES: usize = 255;
/// How much of a path goes into a made-up key, so that the key stays within a ConfigMap's limit.
const MAX_PATH_CHARACTERS_IN_KEY: usize = 200;

pub struct JobFiles {
    /// The object that holds inline `files`.
    pub config_map: Option<Node>,
    /// The `configMap` of the submitter's volume, or null if the job has no files.
    pub volume_source: Node,
}

/// One of a job's inline files.
struct File<'a> {
    /// Its key in the ConfigMap.
    key: String,
    path: &'a str,
    contents: &'a Node,
}

/// Reads a job's `files` or `filesFrom`.
pub fn of_job(job: &Node, job_name: &Node, resolved: &Resolved<'_>, out: &mut Faults) -> JobFiles {
    let Some(field) = job["files"].non_empty() else {
        let name = &job["filesFrom"];
        return JobFiles {
            config_map: None,
            volume_source: Node::map(name.at, [("name", name.clone())]).unless_empty(),
        };
    };

    let files = files_with_valid_paths(field, out);
    check_size(&files, field, out);

    let name = job_name.derive(format!(
        "{}{FILES_SUFFIX}-{}",
        job_name.text(),
        short_hash(field)
    ));
    let metadata = config_map_metadata(job, &name, resolved);
    let items = volume_items(&files, field.at);
    let data = files
        .into_iter()
        .map(|file| (file.key, file.contents.clone()));
    let data = Node::map(field.at, data);

    JobFiles {
        config_map: Some(object::build(
            EmittedKind::CONFIG_MAP,
            field.at,
            metadata,
            data,
        )),
        volume_source: Node::map(field.at, [("items", items), ("name", name)]),
    }
}

/// The runtime environment with the files as its working directory.
pub fn with_working_dir(environment: &Node, volume_source: &Node) -> Node {
    let mut environment = if environment.is_map() {
        environment.clone()
    } else {
        Node::empty_map(volume_source.at)
    };
    environment.set("working_dir", volume_source.derive(DIRECTORY));

    // A ConfigMap volume holds each file three times: behind `..data`, behind a dated twin, and as a link.
    let excludes = environment.child_mut("excludes");
    if excludes.is_null() || excludes.is_list() {
        excludes.items_mut().push(volume_source.derive("/..*"));
    }
    environment
}

/// Eight hex digits of the SHA-256 of a value's JSON. Stored names depend on it.
pub fn short_hash(value: &Node) -> String {
    let digest = Sha256::digest(to_json(value));
    digest[..HASH_DIGITS / 2]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The entries of `files`. Those with a bad path are reported and left out.
fn files_with_valid_paths<'a>(field: &'a Node, out: &mut Faults) -> Vec<File<'a>> {
    let all_paths: HashSet<&str> = field.fields().map(|(path, _)| path).collect();

    let mut files = Vec::new();
    for (path, contents) in field.fields() {
        if let Some(problem) = PathProblem::of(path, &all_paths) {
            let message = format!("the path {} {}", code(path), problem.description());
            out.add_with_help(&FILES, contents, message, problem.help());
            continue;
        }

        let key = config_map_key(path);
        files.push(File {
            key,
            path,
            contents,
        });
    }
    files
}

#[derive(Clone, Copy)]
enum PathProblem {
    LeavesDirectory,
    NotPlain,
    InsideFile,
}

impl PathProblem {
    fn of(path: &str, all_paths: &HashSet<&str>) -> Option<PathProblem> {
        // Kubernetes keeps the names that start with `..` for itself.
        if !Syntax::InnerPath.allows(path) || path.starts_with("..") {
            return Some(PathProblem::LeavesDirectory);
        }
        if !path.split('/').all(is_plain_file_name) {
            return Some(PathProblem::NotPlain);
        }

        let mut directories = path.match_indices('/').map(|(slash, _)| &path[..slash]);
        if directories.any(|directory| all_paths.contains(directory)) {
            return Some(PathProblem::InsideFile);
        }
        None
    }

    fn description(self) -> &'static str {
        match self {
            PathProblem::LeavesDirectory => "leaves the job's directory",
            PathProblem::NotPlain => "must be plain file names joined by single slashes",
            PathProblem::InsideFile => "lies inside another file",
        }
    }

    fn help(self) -> &'static str {
        match self {
            PathProblem::LeavesDirectory | PathProblem::NotPlain => {
                "Write a relative path such as `src/train.py`, without `./`, `..` or backslashes."
            }
            PathProblem::InsideFile => {
                "Rename one of the two. A name cannot be both a file and a directory."
            }
        }
    }
}

fn is_plain_file_name(name: &str) -> bool {
    !matches!(name, "" | ".")
        && name.len() <= MAX_FILE_NAME_BYTES
        && !name.contains(|c: char| c == '\\' || c.is_control())
}

fn check_size(files: &[File<'_>], field: &Node, out: &mut Faults) {
    let size: usize = files.iter().map(|file| file.contents.text().len()).sum();
    if size > limits::CONFIG_MAP_BYTES {
        let message = format!(
            "the files have {size} bytes, and a ConfigMap holds {}",
            limits::describe(limits::CONFIG_MAP_BYTES)
        );
        let help = "Put large files in the image, or in an archive whose URL is the job's `runtimeEnv.working_dir`.";
        out.add_with_help(&FILES, field, message, help);
    }
}

/// The path itself, or a valid key that a hash keeps apart from those of similar paths.
fn config_map_key(path: &str) -> String {
    if Syntax::DataKey.allows(path) {
        return path.to_owned();
    }

    let is_kept = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.');
    let readable: String = path
        .chars()
        .take(MAX_PATH_CHARACTERS_IN_KEY)
        .map(|c| if is_kept(c) { c } else { '_' })
        .collect();
    format!("{}-{readable}", short_hash(&Node::built_in(path)))
}

fn config_map_metadata(job: &Node, name: &Node, resolved: &Resolved<'_>) -> Node {
    let mut metadata = metadata::of_dependant(resolved, name);

    // The files must be synced no later than their job.
    let timing = job["annotations"].filter(|key, _| key == ARGO_SYNC_WAVE || key == ARGO_HOOK);
    metadata::extend(&mut metadata, "annotations", &timing);
    metadata
}

/// The volume's `items`, which give each key its path. They are null if every key is its path already.
fn volume_items(files: &[File<'_>], at: Origin) -> Node {
    if files.iter().all(|file| file.key == file.path) {
        return Node::NULL;
    }

    let items = files.iter().map(|file| {
        let key = file.contents.derive(file.key.as_str());
        let path = file.contents.derive(file.path);
        Node::map(file.contents.at, [("key", key), ("path", path)])
    });
    Node::list(at, items)
}
