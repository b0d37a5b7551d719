//! The draft of one group's settings. Each `draft_` function gives one field, or null to leave it out.

use super::{number_if_whole, start_params};
use crate::model::kuberay::Group;
use crate::model::kubernetes::Quantity;
use crate::model::kubernetes::devices::NVIDIA_GPU;
use crate::template::Conventions;
use crate::yaml::Node;

pub fn draft(group: Group<'_>, conventions: Conventions) -> Node {
    let pod = group.pod();
    let container = group.container();
    let metadata = &group.spec["template"]["metadata"];
    let defaults = conventions.pods();

    let fields = [
        ("image", container["image"].clone()),
        ("env", draft_env(group, &defaults["env"])),
        ("envFrom", container["envFrom"].clone()),
        ("volumes", draft_volumes(group, conventions)),
        ("serviceAccountName", pod["serviceAccountName"].clone()),
        ("nodeSelector", pod["nodeSelector"].clone()),
        ("tolerations", pod["tolerations"].clone()),
        ("imagePullSecrets", draft_pull_secrets(group)),
        ("podLabels", metadata["labels"].clone()),
        ("podAnnotations", metadata["annotations"].clone()),
    ];
    let mut settings = Node::map(group.spec.at, fields);

    let pull_policy = &container["imagePullPolicy"];
    if *pull_policy != defaults["imagePullPolicy"] {
        // A null is kept too: it removes the default.
        *settings.child_mut("imagePullPolicy") = pull_policy.clone();
    }

    add_resources(&mut settings, group, conventions);
    start_params::add_ray_resources(&mut settings, group);
    settings
}

/// The entries that differ from the defaults, and a null for each default that is not wanted.
pub fn over_defaults(wanted: &Node, defaults: &Node) -> Node {
    let mut entries = wanted.filter(|key, value| defaults[key] != *value);
    for (key, _) in defaults.fields() {
        if !wanted.has(key) {
            *entries.child_mut(key) = Node::NULL;
        }
    }
    entries
}

fn draft_env(group: Group<'_>, defaults: &Node) -> Node {
    let variables = group.container()["env"].items().iter().map(|variable| {
        let value = match variable.get("valueFrom") {
            Some(source) => source.clone(),
            None => variable.derive(variable["value"].text()),
        };
        (variable["name"].text(), value)
    });

    over_defaults(&Node::map(group.spec.at, variables), defaults).unless_empty()
}

fn draft_pull_secrets(group: Group<'_>) -> Node {
    let secrets = group.pod()["imagePullSecrets"].items();
    let names = secrets.iter().filter_map(|secret| secret.get("name"));
    Node::list(group.spec.at, names.cloned()).unless_empty()
}

/// Each volume with the fields of its first mount in the Ray container.
fn draft_volumes(group: Group<'_>, conventions: Conventions) -> Node {
    let ca_volumes = &conventions.trusted_ca()["volumes"];
    let ca_mounts = conventions.trusted_ca_mounts().items();
    let mounts = group.container()["volumeMounts"].items();

    let mut volumes = Vec::new();
    for volume in group.pod()["volumes"].items() {
        let name = volume["name"].text();
        let mut entry = volume.filter(|key, _| key != "name");
        if entry == ca_volumes[name] {
            continue;
        }

        // Kubernetes reads a volume without a source as an empty directory.
        if entry.is_empty() {
            entry.set("emptyDir", Node::empty_map(volume.at));
        }

        let is_own_mount =
            |mount: &&Node| mount["name"].text() == name && !ca_mounts.contains(mount);
        if let Some(mount) = mounts.iter().find(is_own_mount) {
            for (key, value) in mount.fields().filter(|(key, _)| *key != "name") {
                entry.set(key, value.clone());
            }
        }
        volumes.push((name, entry));
    }
    Node::map(group.pod().at, volumes).unless_empty()
}

/// Sets `cpu`, `memory`, `gpu` and `resources`.
fn add_resources(settings: &mut Node, group: Group<'_>, conventions: Conventions) {
    let container = group.container();
    let other_limits =
        container["resources"]["limits"].filter(|name, _| !matches!(name, "cpu" | "memory"));

    if let Some(count) = Quantity::of(&other_limits[NVIDIA_GPU]) {
        settings.set("gpu", Node::built_in(count.truncated() as i64));
    }

    let mut resources = Node::empty_map(group.spec.at);
    for (name, amount) in other_limits.fields() {
        if name != NVIDIA_GPU {
            resources.set(name, number_if_whole(amount));
        }
    }
    // Of these, only storage can have a request other than its limit.
    resources.set(
        "ephemeral-storage",
        draft_size(container, "ephemeral-storage"),
    );
    settings.set("resources", resources.unless_empty());

    // A group with an accelerator must state its sizes, even the default ones.
    let must_state_sizes = !other_limits.is_empty();
    let default_sizes = if group.is_head {
        conventions.head()
    } else {
        conventions.worker()
    };
    for resource in ["cpu", "memory"] {
        let size = draft_size(container, resource);
        if size != default_sizes[resource] || (must_state_sizes && !size.is_null()) {
            // A null is kept too: it removes the default.
            *settings.child_mut(resource) = size;
        }
    }
}

/// One amount if request and limit are equal, or else a map of both.
fn draft_size(container: &Node, resource: &str) -> Node {
    let resources = &container["resources"];
    let request = draft_amount(resource, &resources["requests"][resource]);
    let limit = draft_amount(resource, &resources["limits"][resource]);

    if request == limit {
        request
    } else {
        Node::map(container.at, [("request", request), ("limit", limit)])
    }
}

fn draft_amount(resource: &str, written: &Node) -> Node {
    let Some(amount) = Quantity::of(written) else {
        return written.clone();
    };

    let is_bare = written.as_number().is_some() || lacks_byte_unit(written.text());
    match resource {
        "memory" if is_bare => written.derive(with_byte_unit(amount, written)),
        "cpu" => number_if_whole(written),
        _ => written.clone(),
    }
}

fn lacks_byte_unit(amount: &str) -> bool {
    amount.ends_with(|last: char| last.is_ascii_digit() || last == 'm')
}

/// A template reads a bare number as gigabytes, or refuses it.
fn with_byte_unit(bytes: Quantity, written: &Node) -> String {
    let canonical = bytes.to_string();
    let has_exponent = written.text().contains(['e', 'E']);
    if has_exponent || !lacks_byte_unit(&canonical) {
        return canonical;
    }

    // The suffix `m` divides by a thousand without rounding.
    let kilobytes = Quantity::parse(&format!("{}m", bytes.plain())).unwrap_or_default();
    format!("{}k", kilobytes.plain())
}
