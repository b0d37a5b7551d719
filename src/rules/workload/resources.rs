//! Requests, limits and claims.

use super::exactly_one;
use crate::finding::{Faults, code, did_you_mean, rules};
use crate::model::kubernetes::names::Syntax;
use crate::model::kubernetes::resources::{STANDARD, is_extended, is_huge_pages, is_resource_name};
use crate::model::kubernetes::{Quantity, Resources};
use crate::yaml::Node;

rules! {
    group: Workload;

    ABOVE_LIMIT = Error "workload/request-above-limit",
        "A request is above its limit.",
        "Lower the request or raise the limit. `1Gi` is more than `1G`.";

    RESOURCES = Error "workload/resources",
        "A resource has an unknown name or a negative amount, or is a device or huge page whose request and limit differ.",
        "Use `cpu`, `memory`, `ephemeral-storage` or `vendor.com/name`; give devices one whole number as limit.";

    CLAIM = Error "workload/resource-claim",
        "A resource claim is incomplete, or a container uses one that the pod does not declare.",
        "Declare the claim in the pod's `resourceClaims`, with one source.";
}

pub fn check(resources: &Node, pod: &Node, out: &mut Faults) {
    let (requests, limits) = (&resources["requests"], &resources["limits"]);
    let all = || {
        limits.fields().chain(
            requests
                .fields()
                .filter(|(name, amount)| limits[*name] != **amount),
        )
    };
    all().for_each(|(name, amount)| name_and_amount(name, amount, out));
    for (name, field) in requests.fields() {
        let (request, limit) = (Quantity::of(field), Quantity::of(&limits[name]));
        if is_extended(name) || is_huge_pages(name) {
            if request.is_some() && request != limit && (limit.is_some() || !limits.has(name)) {
                out.add(
                    &RESOURCES,
                    field,
                    format!("{} needs a limit equal to its request", code(name)),
                );
            }
        } else if let Some((request, limit)) = request
            .zip(limit)
            .filter(|(request, limit)| request > limit && !limit.is_negative())
        {
            out.add(
                &ABOVE_LIMIT,
                field,
                format!("the request of {request} is above the limit of {limit}"),
            );
        }
    }
    if !all().any(|(name, _)| matches!(name, "cpu" | "memory")) {
        let huge_pages = all()
            .find(|(name, _)| is_huge_pages(name))
            .map(|(_, amount)| amount);
        out.forbid(
            &RESOURCES,
            huge_pages,
            "huge pages need `cpu` or `memory` beside them",
        );
    }
    for claim in resources["claims"].items() {
        out.syntax(&CLAIM, &claim["request"], Syntax::DnsLabel);
        if let Some(name) = claim["name"]
            .as_str()
            .filter(|name| pod["resourceClaims"].find("name", name).is_none())
        {
            out.add(
                &CLAIM,
                &claim["name"],
                format!("the pod declares no claim {}", code(name)),
            );
        }
    }
}

pub fn check_pod(pod: &Node, out: &mut Faults) {
    for claim in pod["resourceClaims"].items() {
        const SOURCES: [&str; 2] = ["resourceClaimName", "resourceClaimTemplateName"];
        out.require_syntax(&CLAIM, claim, "name", Syntax::DnsLabel);
        exactly_one(&CLAIM, claim, &SOURCES, out);
        for source in SOURCES.into_iter().filter(|source| claim.has(source)) {
            out.require_syntax(&CLAIM, claim, source, Syntax::DnsSubdomain);
        }
    }
    pod["overhead"]
        .fields()
        .for_each(|(name, amount)| name_and_amount(name, amount, out));
    let Some(resources) = pod.get("resources") else {
        return;
    };
    check(resources, pod, out);
    out.forbid(
        &RESOURCES,
        resources["claims"].filled(),
        "a pod's own resources take no claims",
    );
    let peak = Resources::peak_of(pod);
    for (name, amount) in resources["limits"]
        .fields()
        .chain(resources["requests"].fields())
    {
        if !matches!(name, "cpu" | "memory") && !is_huge_pages(name) {
            out.add(
                &RESOURCES,
                amount,
                "a pod's own resources are `cpu`, `memory` and huge pages",
            );
        } else if Quantity::of(amount).is_some_and(|amount| amount < peak.get(name)) {
            out.add(
                &ABOVE_LIMIT,
                amount,
                format!("the pod's containers together request {}", peak.get(name)),
            );
        }
    }
    for (name, limit) in pod["containers"]
        .items()
        .iter()
        .flat_map(|container| container["resources"]["limits"].fields())
    {
        if let Some(most) = Quantity::of(&resources["limits"][name])
            .filter(|most| Quantity::of(limit) > Some(*most))
        {
            out.add(
                &ABOVE_LIMIT,
                limit,
                format!("the limit is above the pod's own limit of {most}"),
            );
        }
    }
}

fn name_and_amount(name: &str, field: &Node, out: &mut Faults) {
    if !is_resource_name(name) || !Syntax::LabelKey.allows(name) {
        let guess = match name.to_lowercase().as_str() {
            "gpu" | "gpus" => "; did you mean `nvidia.com/gpu`?".to_owned(),
            _ => did_you_mean(name, STANDARD),
        };
        return out.add(
            &RESOURCES,
            field,
            format!("{} is not a resource name{guess}", code(name)),
        );
    }
    let Some(amount) = Quantity::of(field) else {
        return;
    };
    if amount.is_negative() {
        out.add(
            &RESOURCES,
            field,
            format!("the amount {amount} is negative"),
        );
    } else if is_extended(name) && !amount.is_whole() {
        out.add(
            &RESOURCES,
            field,
            format!("{} comes in whole units only", code(name)),
        );
    } else if let Some(size) = name.strip_prefix("hugepages-") {
        let size = Quantity::parse(size)
            .map(Quantity::truncated)
            .filter(|size| *size > 0);
        if size.is_none_or(|size| amount.truncated() % size != 0) {
            out.add(
                &RESOURCES,
                field,
                format!("{amount} is not a whole number of {}", code(name)),
            );
        }
    }
}
