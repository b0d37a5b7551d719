//! Which values may be secrets, and so are never shown.

use crate::yaml::{Node, Path, Value};

/// Fields that hold free text or data, at any depth.
const FREE_TEXT: &[&str] = &[
    "annotations",
    "args",
    "binarydata",
    "command",
    "config",
    "data",
    "entrypoint",
    "env",
    "env_vars",
    "files",
    "headserviceannotations",
    "httpheaders",
    "literals",
    "options",
    "patch",
    "podannotations",
    "runtimeenv",
    "runtimeenvyaml",
    "serveconfigv2",
    "stringdata",
    "value",
    "volumeattributes",
];
const SECRET_WORDS: &[&str] =
    &["pass", "pwd", "secret", "token", "credential", "apikey", "api_key", "api-key", "private"];

/// Whether the value of a field may be a secret.
pub fn is_sensitive(path: &Path, node: &Node) -> bool {
    if matches!(node.value, Value::List(_) | Value::Map(_)) {
        return false;
    }
    let keys: Vec<String> = path.keys().map(str::to_lowercase).collect();
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    // A reference names a Secret; it does not hold one.
    if matches!(keys[..], [.., parent, "name" | "key"] if parent.ends_with("ref") || parent.ends_with("secret"))
        || matches!(keys[..], [.., "secretname" | "imagepullsecrets"])
    {
        return false;
    }
    // The names of groups and volumes are the user's, and may be any word.
    let is_name = |depth: usize| {
        depth > 0 && matches!(keys[depth - 1], "workers" | "presets" | "jobs" | "volumes" | "workergroupspecs")
    };
    let is_telling = |(depth, key): (usize, &&str)| {
        let is_job_metadata =
            *key == "metadata" && depth > 0 && matches!(keys[depth - 1], "spec" | "kuberay" | "jobtemplate");
        !is_name(depth)
            && (FREE_TEXT.contains(key) || is_job_metadata || SECRET_WORDS.iter().any(|word| key.contains(word)))
    };
    let looks_like_variable =
        path.keys().next_back().is_some_and(|key| key.len() > 3 && !key.contains(char::is_lowercase));
    let has_login = node.text().contains('@') && !node.text().contains("@sha256:") && !node.text().starts_with('@');
    keys.iter().enumerate().any(is_telling) || looks_like_variable || has_login
}
