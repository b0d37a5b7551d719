//! Tells a remote entry from a path, and names it without its credentials.

use std::path::Path;

use crate::finding::code;

/// Whether kustomize would clone or download an entry. `path` is where it would lie otherwise.
pub fn is_remote(entry: &str, path: &Path) -> bool {
    if entry.contains("://") || entry.starts_with("git@") {
        return true;
    }

    let first_name = entry.split('/').next().unwrap_or_default();
    let is_ssh_address = first_name.contains('@') && first_name.contains(':');
    (is_ssh_address || entry.starts_with("github.com")) && !path.exists()
}

pub fn describe_remote(url: &str) -> String {
    // A URL may carry a login before an `@`, and a token after a `?`.
    let (address, query) = url.split_once(['?', '#']).unwrap_or((url, ""));
    if query.contains('@') {
        return "this entry is remote".to_owned();
    }

    let without_login = address.rsplit('@').next().unwrap_or_default();
    format!("{} is remote", code(without_login))
}

/// Mirrors kustomize's `IsRemoteFile`.
pub fn is_web_url(entry: &str) -> bool {
    let Some((scheme, _)) = entry.split_once("://") else {
        return false;
    };
    matches!(scheme.to_lowercase().as_str(), "http" | "https")
}
