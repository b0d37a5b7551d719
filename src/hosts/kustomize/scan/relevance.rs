//! Judges from a name alone whether something that is not at hand has Ray objects.

use crate::hosts::kustomize::gap::Relevance;
use crate::model::kuberay::operator;

/// KubeRay's repository, in any host's address.
const KUBERAY: &str = "ray-project/kuberay";

/// The owners of repositories whose bases install controllers and CRDs.
const PLATFORM_OWNERS: [&str; 12] = [
    "argoproj",
    "argoproj-labs",
    "cert-manager",
    "external-secrets",
    "fluxcd",
    "jetstack",
    "kedacore",
    "kubernetes",
    "kubernetes-sigs",
    "nvidia",
    "prometheus-operator",
    "volcano-sh",
];

/// What follows `ray` in the name of a manifest.
const WORKLOAD_WORDS: [&str; 5] = ["cluster", "cronjob", "job", "serve", "service"];

pub fn of_address(url: &str) -> Relevance {
    let path = path_of(url);
    let is_kuberay = is_in_kuberay(&path);

    // The files of CRDs are named after their kinds.
    if words(&path).any(|word| matches!(word, "crd" | "crds")) {
        return Relevance::Unrelated;
    }
    if names_a_workload(&path) || (is_kuberay && path.contains("/samples")) {
        return Relevance::Ray;
    }

    let owner = path.split('/').next().unwrap_or_default();
    if is_kuberay || PLATFORM_OWNERS.contains(&owner) {
        return Relevance::Unrelated;
    }
    Relevance::Unknown
}

pub fn of_local_path(entry: &str) -> Relevance {
    let name = entry.trim_end_matches('/').rsplit('/').next();
    let name = name.unwrap_or_default().to_lowercase();
    if names_a_workload(&name) {
        return Relevance::Ray;
    }
    // Secrets are what repositories most often keep out of Git.
    if is_for_secrets(&name) || name.contains("credential") {
        return Relevance::Unlikely;
    }
    Relevance::Unknown
}

pub fn of_chart(name: &str) -> Relevance {
    let name = name.to_lowercase();
    if names_a_workload(&name) {
        return Relevance::Ray;
    }
    if name == operator::CHART {
        return Relevance::Unrelated;
    }
    if words(&name).any(|word| word == "ray") {
        return Relevance::Unknown;
    }
    Relevance::Unlikely
}

/// Whether the name of a file, or a plugin's kind or program, says that it is about Secrets.
pub fn is_for_secrets(name: &str) -> bool {
    let name = name.to_lowercase();
    name.contains("sops") || name.contains("secret")
}

/// The revision of a remote base that installs KubeRay's operator.
pub fn operator_version(url: &str) -> Option<&str> {
    if !is_in_kuberay(&path_of(url)) || of_address(url) == Relevance::Ray {
        return None;
    }

    let (_, query) = url.split_once('?')?;
    let mut parameters = query.split('&').filter_map(|pair| pair.split_once('='));
    let (_, revision) = parameters.find(|(key, _)| matches!(*key, "ref" | "version"))?;
    Some(revision)
}

/// What stands between an address's host and its query, in lower case.
fn path_of(url: &str) -> String {
    let address = url.split('?').next().unwrap_or_default();
    let after_scheme = address.rsplit("://").next().unwrap_or_default();
    let after_login = after_scheme.rsplit('@').next().unwrap_or_default();

    let (_host, path) = after_login.split_once(['/', ':']).unwrap_or_default();
    path.to_lowercase()
}

fn is_in_kuberay(path: &str) -> bool {
    let Some((_, rest)) = path.split_once(KUBERAY) else {
        return false;
    };
    rest.is_empty() || rest.starts_with(['/', '.'])
}

/// Whether a text in lower case has `raycluster`, `ray-job` or the like, as whole words.
fn names_a_workload(text: &str) -> bool {
    let is_workload = |word: &str| WORKLOAD_WORDS.contains(&word.trim_end_matches('s'));

    let mut previous = "";
    for word in words(text) {
        let is_one_word = word.strip_prefix("ray").is_some_and(is_workload);
        if is_one_word || (previous == "ray" && is_workload(word)) {
            return true;
        }
        previous = word;
    }
    false
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphabetic())
}
