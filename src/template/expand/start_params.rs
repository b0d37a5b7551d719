//! `rayStartParams`: what follows from a group's resources, and the user's own, quoted for the shell.

use std::collections::BTreeMap;

use crate::finding::{Faults, code};
use crate::model::kubernetes::Quantity;
use crate::model::kubernetes::devices::ExtraGpus;
use crate::model::shell;
use crate::rules::template as rules;
use crate::template::{GroupSettings, Nulls, Resolved};
use crate::yaml::{self, Node, to_json};

/// The Ray resource that a Kubernetes resource counts as.
pub fn mapped_name<'a>(mapping: &'a Node, resource: &str) -> Option<&'a str> {
    mapping[resource]
        .as_str()
        .or(resource.starts_with("nvidia.com/mig-").then_some("GPU"))
}

pub(super) fn build(
    settings: &GroupSettings,
    resources: &Node,
    extra_gpus: ExtraGpus,
    resolved: &Resolved<'_>,
    nulls: &mut Nulls,
    out: &mut Faults,
) -> Node {
    let mut params = derived(
        &settings.values,
        resources,
        &resolved.cluster["resourceMapping"],
        out,
    );
    for (flag, null) in settings.removed_params.entries() {
        nulls.note(null, !params.remove(flag).is_null());
    }
    if let Some(by_limit) = params.get("num-gpus") {
        params.set("num-gpus", with_extra_gpus(by_limit, extra_gpus));
    }
    for (flag, value) in settings.values["rayStartParams"].fields() {
        match flag {
            "resources" => out.add(
                &rules::TYPED_FIELD,
                value,
                "set Ray's custom resources with the group's `rayResources`",
            ),
            _ => params.set(flag, value.derive(word(value, out))),
        }
    }
    params
}

fn derived(settings: &Node, resources: &Node, mapping: &Node, out: &mut Faults) -> Node {
    let cpu = resources["limits"]["cpu"].or(&resources["requests"]["cpu"]);
    let cpus = Quantity::of(cpu).map(|amount| {
        if amount.is_zero() {
            0
        } else {
            amount.truncated().max(1)
        }
    });
    let mut sums: BTreeMap<&str, (Quantity, &Node)> = BTreeMap::new();
    for (resource, amount) in resources["limits"].fields() {
        if let Some(name) =
            mapped_name(mapping, resource).filter(|name| !matches!(*name, "CPU" | "memory"))
        {
            let sum = sums.entry(name).or_insert((Quantity::default(), amount));
            sum.0 = sum.0.plus(
                Quantity::of(amount)
                    .filter(|amount| !amount.is_negative())
                    .unwrap_or_default(),
            );
        }
    }
    let gpus = sums.remove("GPU").map_or_else(
        || Node::built_in("0"),
        |(sum, field)| field.derive(sum.truncated().to_string()),
    );
    let as_number = |sum: Quantity| yaml::resolve(&sum.plain());
    let mut custom: Vec<(&str, Node)> = sums
        .into_iter()
        .map(|(name, (sum, field))| (name, field.derive(as_number(sum))))
        .collect();
    custom.extend(
        settings["rayResources"]
            .fields()
            .filter(|(name, amount)| is_custom_resource(name, amount, out))
            .map(|(name, amount)| (name, amount.clone())),
    );
    let custom = match custom
        .last()
        .map(|(_, amount)| settings["rayResources"].or(amount).at)
    {
        Some(at) => Node::new(
            at,
            escape_dollars(&shell::quote(&to_json(&Node::map(at, custom)))),
        ),
        None => Node::NULL,
    };
    Node::map(
        settings.at,
        [
            (
                "num-cpus",
                cpus.map(|count| cpu.derive(count.to_string()))
                    .unwrap_or_default(),
            ),
            ("num-gpus", gpus),
            ("resources", custom),
        ],
    )
}

/// `num-gpus` for a pod that may claim or share GPUs. Without the param, Ray counts those that it sees.
fn with_extra_gpus(by_limit: &Node, extra_gpus: ExtraGpus) -> Node {
    let limited: i64 = by_limit.text().parse().unwrap_or_default();
    match extra_gpus {
        ExtraGpus::Exactly(0) => by_limit.clone(),
        ExtraGpus::Exactly(claimed) => by_limit.derive(limited.saturating_add(claimed).to_string()),
        // Beside a limit, a share says which part of those GPUs is meant, and a claim is nearly always for a network.
        ExtraGpus::Uncounted | ExtraGpus::Perhaps if limited > 0 => by_limit.clone(),
        ExtraGpus::Uncounted | ExtraGpus::Perhaps => Node::NULL,
    }
}

fn is_custom_resource(name: &str, amount: &Node, out: &mut Faults) -> bool {
    let param = match name {
        "CPU" => "num-cpus",
        "GPU" => "num-gpus",
        "memory" => "memory",
        "object_store_memory" => "object-store-memory",
        _ if amount.as_number().is_some_and(|amount| amount < 0.0) => {
            out.add(&rules::INVALID, amount, "an amount cannot be negative");
            return false;
        }
        _ => return amount.as_number().is_some(),
    };
    out.add(
        &rules::TYPED_FIELD,
        amount,
        format!("set {} with the start param `{param}`", code(name)),
    );
    false
}

/// A value as one shell word in which only Kubernetes' `$(NAME)` is filled in.
fn word(value: &Node, out: &mut Faults) -> String {
    let text = value.as_str().map_or_else(|| to_json(value), str::to_owned);
    let mut escaped = String::new();
    let mut parts = text.split('$');
    escaped.extend(parts.next());
    while let Some(part) = parts.next() {
        if let Some(rest) = part.is_empty().then(|| parts.next()).flatten() {
            // `$$` is Kubernetes' escape, as in a variable's value.
            escaped.extend(["$$", rest]);
            continue;
        }
        let name = part
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
            .map(|(name, _)| name);
        let is_reference = name.is_some_and(|name| {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
        });
        if !is_reference && part.starts_with(|c: char| c.is_ascii_alphabetic() || "_{(".contains(c))
        {
            out.add(
                &rules::START_PARAM,
                value,
                "shell variables and commands are not expanded here; `$(NAME)` is",
            );
        }
        escaped.push_str(if is_reference { "$" } else { "$$" });
        escaped.push_str(part);
    }
    shell::quote(&escaped)
}

/// Kubernetes reads `$$` in a command as one `$`.
fn escape_dollars(text: &str) -> String {
    text.replace('$', "$$")
}
