//! Names that only one object may hold, and the clashes between objects that follow.

use std::collections::HashMap;

use super::gitops::{DUPLICATE, NAME_CLASH, STORAGE_NAMESPACE, storage_namespace};
use crate::finding::{Fault, Resource, Rule, code};
use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::{Kind, RayObject};
use crate::yaml::{Node, Origin};

/// A name that only one object may hold.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The namespace, the kind of thing and its name, joined so that a claim stays small.
    key: Box<str>,
    role: Role,
    at: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// The name of an object that rayform checks.
    Own,
    /// The name of anyone else's object.
    Foreign,
    /// The name of something that KubeRay creates.
    Child,
    Storage,
}

impl Claim {
    fn new(role: Role, namespace: &str, kind: &str, name: &str, at: Origin) -> Claim {
        Claim {
            key: [namespace, kind, name].join("\0").into(),
            role,
            at,
        }
    }

    /// The claim of an object that is not KubeRay's, if it could clash with one that is.
    pub fn of_foreign(resource: &Resource, namespace: &str, at: Origin) -> Option<Claim> {
        let can_clash = matches!(
            (resource.group(), resource.kind.as_str()),
            ("", "Service" | "ConfigMap") | ("batch", "Job")
        );
        can_clash.then(|| Claim::new(Role::Foreign, namespace, &resource.kind, &resource.name, at))
    }

    /// The claims of a Ray object or an emitted ConfigMap.
    pub fn all_of(root: &Node, default_namespace: &str) -> Vec<Claim> {
        let name = &root["metadata"]["name"];
        let namespace = root["metadata"]["namespace"]
            .filled()
            .map_or(default_namespace, Node::text);
        let claim = |role, kind, text: &str| Claim::new(role, namespace, kind, text, name.at);
        let mut claims = Vec::from_iter(
            name.filled()
                .map(|name| claim(Role::Own, root["kind"].text(), name.text())),
        );
        let Some(object) = RayObject::of(root).filter(|_| !name.is_empty()) else {
            return claims;
        };
        claims.extend(
            [object.head_service(), object.serve_service()]
                .iter()
                .flatten()
                .map(|service| claim(Role::Child, "Service", service)),
        );
        if object.kind == Kind::Job
            && object
                .job()
                .is_some_and(|job| job.mode() == SubmissionMode::K8sJob)
        {
            claims.push(claim(Role::Child, "Job", name.text()));
        }
        if let Some((storage, cluster)) = storage_namespace(object).zip(object.owned_cluster()) {
            let variable = cluster
                .head()
                .env("RAY_REDIS_ADDRESS")
                .map_or("", |variable| variable["value"].text());
            let address = cluster.fault_tolerance()["redisAddress"]
                .as_str()
                .unwrap_or(variable);
            // A host without a dot is a Service of the cluster's own namespace.
            let scope = if address.contains('.') { "" } else { namespace };
            claims.push(Claim::new(
                Role::Storage,
                scope,
                address,
                storage.text(),
                storage.at,
            ));
        }
        claims
    }
}

/// Finds the claims that clash. Each fault comes with its holder and the one that was there first.
pub fn clashes<'a>(
    holders: impl Iterator<Item = (usize, &'a [Claim])>,
    describe: impl Fn(usize) -> String,
) -> Vec<(usize, usize, Fault)> {
    let mut first_holders: HashMap<&str, (usize, &Claim)> = HashMap::new();
    let mut faults = Vec::new();
    for (holder, claims) in holders {
        // Two objects with one name share everything else too, which is not worth saying.
        let mut is_duplicate = false;
        for claim in claims {
            let (first, earlier) = *first_holders.entry(&claim.key).or_insert((holder, claim));
            let is_clash = !std::ptr::eq(earlier, claim)
                && (earlier.role, claim.role) != (Role::Foreign, Role::Foreign);
            if claim.role == Role::Own {
                is_duplicate = false;
            }
            if is_clash && !is_duplicate {
                let ((holder, claim), first) = if claim.role == Role::Foreign {
                    ((first, earlier), holder)
                } else {
                    ((holder, claim), first)
                };
                let (rule, message) = explain(claim, &describe(first));
                is_duplicate = claim.role == Role::Own;
                faults.push((holder, first, Fault::new(rule, claim.at, message)));
            }
        }
    }
    faults
}

fn explain(claim: &Claim, other: &str) -> (&'static Rule, String) {
    let mut parts = claim.key.splitn(3, '\0').skip(1);
    let (kind, name) = (
        parts.next().unwrap_or_default(),
        code(parts.next().unwrap_or_default()),
    );
    match claim.role {
        Role::Own | Role::Foreign => (
            &DUPLICATE,
            format!("the {kind} {name} also comes from {other}"),
        ),
        Role::Child => (
            &NAME_CLASH,
            format!("KubeRay would create the {kind} {name}, which also comes from {other}"),
        ),
        Role::Storage => (
            &STORAGE_NAMESPACE,
            format!(
                "another cluster, from {other}, keeps its state under {name} in the same Redis"
            ),
        ),
    }
}
