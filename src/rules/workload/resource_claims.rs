//! The claims through which a pod gets devices, and the containers' use of them.

use super::pod::Pod;
use crate::finding::{Faults, code, rules};
use crate::model::kubernetes::names::Syntax;
use crate::rules::fields::{USE_VALID_NAME, check_exactly_one};
use crate::yaml::Node;

rules! {
    group: Workload;

    CLAIM = Error "workload/resource-claim",
        "A resource claim is incomplete, or a container uses one that the pod does not declare.",
        "Declare the claim in the pod's `resourceClaims`, with a valid name and one source.";
}

const SOURCES: [&str; 2] = ["resourceClaimName", "resourceClaimTemplateName"];

pub(super) fn check(pod: &Pod<'_>, out: &mut Faults) {
    for claim in pod.spec["resourceClaims"].items() {
        check_declaration(claim, out);
    }

    for container in pod.all_containers() {
        check_uses(&container["resources"], pod, out);
    }
    check_uses(&pod.spec["resources"], pod, out);
}

/// Mirrors `validatePodResourceClaim`.
fn check_declaration(claim: &Node, out: &mut Faults) {
    out.require_syntax(&CLAIM, claim, "name", Syntax::DnsLabel);
    check_exactly_one(&CLAIM, claim, &SOURCES, out);

    for source in SOURCES {
        if claim.has(source) {
            out.require_syntax(&CLAIM, claim, source, Syntax::DnsSubdomain);
        }
    }
}

/// Mirrors `validateResourceClaimNames`.
fn check_uses(resources: &Node, pod: &Pod<'_>, out: &mut Faults) {
    for used in resources["claims"].items() {
        out.with_help(USE_VALID_NAME, |out| {
            out.syntax(&CLAIM, &used["request"], Syntax::DnsLabel);
        });

        if let Some(name) = used["name"].as_str()
            && pod.spec["resourceClaims"].find("name", name).is_none()
        {
            let message = format!("the pod declares no claim {}", code(name));
            out.add(&CLAIM, &used["name"], message);
        }
    }
}
