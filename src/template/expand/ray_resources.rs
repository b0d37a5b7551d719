//! The start params that tell Ray what a pod has: `num-cpus`, `num-gpus` and `resources`.

use std::collections::BTreeMap;

use crate::finding::{Faults, code};
use crate::model::kubernetes::Quantity;
use crate::model::kubernetes::devices::MIG_PREFIX;
use crate::model::shell;
use crate::rules::template::{INVALID, TYPED_FIELD};
use crate::yaml::{self, Node, to_json};

/// The sum of the limits that count as one Ray resource.
struct Total<'a> {
    amount: Quantity,
    /// The first of those limits, which lends the sum its origin.
    first_limit: &'a Node,
}

/// The Ray resource that a Kubernetes resource counts as.
pub fn mapped_name<'a>(mapping: &'a Node, resource: &str) -> Option<&'a str> {
    if let Some(name) = mapping[resource].as_str() {
        return Some(name);
    }

    // Each size of a MIG slice has its own name, so no mapping could list them all.
    if resource.starts_with(MIG_PREFIX) {
        return Some("GPU");
    }
    None
}

/// The params that follow from a group's settings and from its container's `resources`.
pub fn as_params(settings: &Node, resources: &Node, mapping: &Node, out: &mut Faults) -> Node {
    let mut totals = totals_by_ray_name(&resources["limits"], mapping);
    let num_gpus = match totals.remove("GPU") {
        Some(total) => total
            .first_limit
            .derive(total.amount.truncated().to_string()),
        None => Node::built_in("0"),
    };

    let params = [
        ("num-cpus", num_cpus(resources)),
        ("num-gpus", num_gpus),
        (
            "resources",
            custom_resources(totals, &settings["rayResources"], out),
        ),
    ];
    Node::map(settings.at, params)
}

fn num_cpus(resources: &Node) -> Node {
    let cpu = resources["limits"]["cpu"].or(&resources["requests"]["cpu"]);
    let Some(amount) = Quantity::of(cpu) else {
        return Node::NULL;
    };

    // Ray takes whole CPUs, and a fraction of one must not round down to none.
    let count = if amount.is_zero() {
        0
    } else {
        amount.truncated().max(1)
    };
    cpu.derive(count.to_string())
}

fn totals_by_ray_name<'a>(limits: &'a Node, mapping: &'a Node) -> BTreeMap<&'a str, Total<'a>> {
    let mut totals = BTreeMap::new();
    for (resource, limit) in limits.fields() {
        let Some(ray_name) = mapped_name(mapping, resource) else {
            continue;
        };
        // These have params of their own.
        if matches!(ray_name, "CPU" | "memory") {
            continue;
        }

        let total = totals.entry(ray_name).or_insert(Total {
            amount: Quantity::default(),
            first_limit: limit,
        });
        if let Some(amount) = Quantity::of(limit)
            && !amount.is_negative()
        {
            total.amount = total.amount.plus(amount);
        }
    }
    totals
}

/// The `resources` param, or null. What the group's `rayResources` state beats the totals.
fn custom_resources(totals: BTreeMap<&str, Total<'_>>, stated: &Node, out: &mut Faults) -> Node {
    let mut amounts: Vec<(&str, Node)> = Vec::new();
    for (name, total) in totals {
        let number = yaml::resolve(&total.amount.plain());
        amounts.push((name, total.first_limit.derive(number)));
    }
    for (name, amount) in stated.fields() {
        if check_custom_resource(name, amount, out) {
            amounts.push((name, amount.clone()));
        }
    }

    let Some((_, last_amount)) = amounts.last() else {
        return Node::NULL;
    };
    let at = stated.or(last_amount).at;
    let json = to_json(&Node::map(at, amounts));

    // Kubernetes reads `$$` in a command as one `$`.
    Node::new(at, shell::quote(&json).replace('$', "$$"))
}

/// Reports an entry of `rayResources` that cannot be in the param, and says whether it can.
fn check_custom_resource(name: &str, amount: &Node, out: &mut Faults) -> bool {
    if let Some(param) = own_param_of(name) {
        let message = format!("set {} with the start param `{param}`", code(name));
        let help = "Move the amount from `rayResources` to that param, under `rayStartParams`.";
        out.add_with_help(&TYPED_FIELD, amount, message, help);
        return false;
    }

    // The shape check has reported what is no number.
    let Some(number) = amount.as_number() else {
        return false;
    };
    if number < 0.0 {
        let help = "Write zero or more. To drop an inherited resource, write `null`.";
        out.add_with_help(&INVALID, amount, "an amount cannot be negative", help);
        return false;
    }
    true
}

/// The start param for one of Ray's built-in resources.
fn own_param_of(resource: &str) -> Option<&'static str> {
    match resource {
        "CPU" => Some("num-cpus"),
        "GPU" => Some("num-gpus"),
        "memory" => Some("memory"),
        "object_store_memory" => Some("object-store-memory"),
        _ => None,
    }
}
