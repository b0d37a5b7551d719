//! The Ray container's requests and limits.

use super::start_params::mapped_name;
use crate::finding::{Faults, code};
use crate::model::kubernetes::Quantity;
use crate::model::kubernetes::devices::NVIDIA_GPU;
use crate::rules::runtime::accelerators::{looks_like_accelerator, report_unseen};
use crate::rules::template as rules;
use crate::template::Resolved;
use crate::yaml::{Node, Value};

pub fn requirements(settings: &Node, resolved: &Resolved<'_>, out: &mut Faults) -> Node {
    let mut others = Vec::new();
    for (name, amount) in settings["resources"].fields() {
        match name {
            "cpu" | "memory" => {
                out.add(&rules::TYPED_FIELD, amount, format!("set this with the group's `{name}` field"))
            }
            "limits" | "requests" => out.add(
                &rules::TYPED_FIELD,
                amount,
                "set sizes with the group's `cpu`, `memory` and `gpu`, or `{request, limit}` under them",
            ),
            NVIDIA_GPU if settings.has("gpu") => {
                out.add(&rules::TYPED_FIELD, amount, "the group's `gpu` sets this too; keep one")
            }
            _ => others.push((name, amount)),
        }
    }
    others.extend(settings.get("gpu").map(|count| (NVIDIA_GPU, count)));
    check_accelerators(&others, settings, resolved, out);

    let mut side = |part: &str| {
        let plain = others
            .iter()
            .copied()
            .chain([("cpu", &settings["cpu"])])
            .map(|(name, size)| (name, as_quantity(part_of(size, part))));
        Node::map(
            settings.at,
            plain.chain([("memory", memory(part_of(&settings["memory"], part), out))]),
        )
        .unless_empty()
    };
    Node::map(
        settings.at,
        [("limits", side("limit")), ("requests", side("request"))],
    )
    .unless_empty()
}

fn part_of<'a>(size: &'a Node, part: &str) -> &'a Node {
    if size.is_map() { &size[part] } else { size }
}

/// The CRD takes a fraction only as a string.
fn as_quantity(amount: &Node) -> Node {
    match amount.value {
        Value::Float(number) => amount.derive(number.to_string()),
        _ => amount.clone(),
    }
}

fn memory(size: &Node, out: &mut Faults) -> Node {
    let Some(amount) = Quantity::of(size).filter(|amount| !amount.is_negative()) else {
        return as_quantity(size);
    };
    let unit = size
        .text()
        .trim_start_matches(|c: char| c.is_ascii_digit() || "+.".contains(c));
    match unit {
        "" if amount < Quantity::whole(1024) => return size.derive(format!("{}G", amount.plain())),
        "" => out.add(
            &rules::MEMORY_UNIT,
            size,
            format!("{} needs a unit", amount.plain()),
        ),
        "m" | "u" | "n" => out.add(
            &rules::MEMORY_UNIT,
            size,
            format!("{} is {} bytes", code(size.text()), amount.plain()),
        ),
        _ => {}
    }
    size.clone()
}

fn check_accelerators(
    resources: &[(&str, &Node)],
    settings: &Node,
    resolved: &Resolved<'_>,
    out: &mut Faults,
) {
    let mut has_accelerator = false;
    for (name, amount) in resources.iter().filter(|(_, amount)| {
        Quantity::of(part_of(amount, "limit")).is_some_and(|amount| !amount.is_zero())
    }) {
        let ray_name = mapped_name(&resolved.cluster["resourceMapping"], name);
        let is_stated =
            settings["rayStartParams"].has("num-gpus") || !settings["rayResources"].is_empty();
        if ray_name.is_none() && !is_stated {
            report_unseen(name, amount, out);
        }
        has_accelerator |= looks_like_accelerator(name)
            || matches!(
                ray_name,
                Some("GPU" | "TPU" | "NPU" | "HPU" | "neuron_cores")
            );
    }
    for field in ["cpu", "memory"] {
        if has_accelerator
            && resolved.conventions.enabled
            && settings[field]
                .filled()
                .is_none_or(|size| size.at.is_built_in())
        {
            let group = Node::empty_map(settings.at);
            out.missing(
                &rules::ACCELERATOR_SIZE,
                &group,
                field,
                format!("a group with an accelerator must state `{field}`"),
            );
        }
    }
}
