//! The draft of one group's settings.

use crate::model::kuberay::Group;
use crate::model::kubernetes::Quantity;
use crate::model::kubernetes::devices::NVIDIA_GPU;
use crate::model::shell;
use crate::template::Conventions;
use crate::template::expand::mapped_name;
use crate::yaml::{self, Node};

pub fn draft(group: Group<'_>, conventions: Conventions) -> Node {
    let (pod, container, at) = (group.pod(), group.container(), group.spec.at);
    let (defaults, role) = (
        conventions.get("pods"),
        conventions.get(if group.is_head { "head" } else { "worker" }),
    );
    let metadata = &group.spec["template"]["metadata"];
    let variables = container["env"].items().iter().map(|variable| {
        (
            variable["name"].text(),
            variable
                .get("valueFrom")
                .cloned()
                .unwrap_or_else(|| variable.derive(variable["value"].text())),
        )
    });
    let limits =
        container["resources"]["limits"].filter(|name, _| !matches!(name, "cpu" | "memory"));
    let others = limits.fields().filter(|(name, _)| *name != NVIDIA_GPU);
    // Of these, only storage can have a request other than its limit.
    let others = others
        .map(|(name, amount)| (name, number_if_whole(amount)))
        .chain([("ephemeral-storage", size(container, "ephemeral-storage"))]);
    let mut settings = Node::map(
        at,
        [
            ("image", container["image"].clone()),
            (
                "env",
                over_defaults(&Node::map(at, variables), &defaults["env"]).unless_empty(),
            ),
            ("envFrom", container["envFrom"].clone()),
            ("volumes", volumes(pod, container, conventions)),
            ("serviceAccountName", pod["serviceAccountName"].clone()),
            ("nodeSelector", pod["nodeSelector"].clone()),
            ("tolerations", pod["tolerations"].clone()),
            (
                "imagePullSecrets",
                Node::list(
                    at,
                    pod["imagePullSecrets"]
                        .items()
                        .iter()
                        .filter_map(|secret| secret.get("name"))
                        .cloned(),
                )
                .unless_empty(),
            ),
            ("podLabels", metadata["labels"].clone()),
            ("podAnnotations", metadata["annotations"].clone()),
            (
                "gpu",
                Quantity::of(&limits[NVIDIA_GPU])
                    .map(|count| Node::built_in(count.truncated() as i64))
                    .unwrap_or_default(),
            ),
            ("resources", Node::map(at, others).unless_empty()),
        ],
    );
    // A group with an accelerator must state its sizes, even the default ones.
    let states_sizes = !limits.is_empty();
    let scalars = [
        (
            "imagePullPolicy",
            container["imagePullPolicy"].clone(),
            defaults,
        ),
        ("cpu", size(container, "cpu"), role),
        ("memory", size(container, "memory"), role),
    ];
    for (field, value, defaults) in scalars {
        if value != defaults[field]
            || (states_sizes && field != "imagePullPolicy" && !value.is_null())
        {
            *settings.child_mut(field) = value;
        }
    }
    start_params(group, &mut settings);
    settings
}

/// The entries that differ from the defaults, and a null for each default that is not wanted.
pub fn over_defaults(wanted: &Node, defaults: &Node) -> Node {
    let mut entries = wanted.filter(|key, value| defaults[key] != *value);
    for (key, _) in defaults.fields().filter(|(key, _)| !wanted.has(key)) {
        entries.child_mut(key);
    }
    entries
}

fn size(container: &Node, resource: &str) -> Node {
    let [request, limit] = ["requests", "limits"].map(|side| {
        let amount = &container["resources"][side][resource];
        match (resource, Quantity::of(amount)) {
            ("memory", Some(bytes))
                if amount.as_number().is_some()
                    || amount
                        .text()
                        .ends_with(|c: char| c.is_ascii_digit() || c == 'm') =>
            {
                amount.derive(with_unit(bytes, amount))
            }
            ("cpu", Some(_)) => number_if_whole(amount),
            _ => amount.clone(),
        }
    });
    if request == limit {
        request
    } else {
        Node::map(container.at, [("request", request), ("limit", limit)])
    }
}

/// A template reads a bare number as gigabytes, or refuses it.
fn with_unit(bytes: Quantity, written: &Node) -> String {
    let canonical = bytes.to_string();
    if written.text().contains(['e', 'E'])
        || !canonical.ends_with(|c: char| c.is_ascii_digit() || c == 'm')
    {
        return canonical;
    }
    let thousands = Quantity::parse(&format!("{}m", bytes.plain())).unwrap_or_default();
    format!("{}k", thousands.plain())
}

fn number_if_whole(text: &Node) -> Node {
    text.text()
        .parse::<i64>()
        .ok()
        .filter(|number| number.to_string() == text.text())
        .map_or_else(|| text.clone(), |number| text.derive(number))
}

fn volumes(pod: &Node, container: &Node, conventions: Conventions) -> Node {
    let (built_in, ca_mounts) = (
        &conventions.get("trustedCA")["volumes"],
        conventions.get("trustedCAMounts").items(),
    );
    let entries = pod["volumes"].items().iter().filter_map(|volume| {
        let name = volume["name"].text();
        let mut entry = volume.filter(|key, _| key != "name");
        if entry == built_in[name] {
            return None;
        }
        // Kubernetes reads a volume without a source as an empty directory.
        if entry.is_empty() {
            entry.set("emptyDir", Node::empty_map(volume.at));
        }
        let mount = container["volumeMounts"]
            .items()
            .iter()
            .find(|mount| mount["name"].text() == name && !ca_mounts.contains(mount));
        mount
            .into_iter()
            .flat_map(Node::fields)
            .filter(|(key, _)| *key != "name")
            .for_each(|(key, value)| entry.set(key, value.clone()));
        Some((name, entry))
    });
    Node::map(pod.at, entries).unless_empty()
}

/// Custom resources become `rayResources`. The other params are settled once the derived ones are known.
fn start_params(group: Group<'_>, settings: &mut Node) {
    let reading = shell::read(group.params()["resources"].text());
    let custom = match &reading.words[..] {
        _ if !group.spec["resources"].is_empty() => {
            return group_resources(&group.spec["resources"], settings);
        }
        [json] if !reading.expands => yaml::parse(json, 0)
            .map(|parsed| parsed.root)
            .unwrap_or_default(),
        _ => return,
    };
    // What the resource map gives anyway need not be said.
    let mapped = |name: &str, amount: &Node| {
        let mapping = Conventions::always("resourceMapping");
        let counts = settings["resources"]
            .fields()
            .filter(|(resource, _)| mapped_name(mapping, resource) == Some(name));
        counts
            .filter_map(|(_, count)| Quantity::of(count))
            .reduce(Quantity::plus)
            == Quantity::of(amount)
    };
    let stated =
        custom.filter(|name, amount| amount.as_number().is_some() && !mapped(name, amount));
    settings.set("rayResources", stated.unless_empty());
}

/// A group's `resources` say what the start params would.
fn group_resources(resources: &Node, settings: &mut Node) {
    for (name, amount) in resources
        .fields()
        .filter_map(|(name, amount)| Some((name, Quantity::of(amount)?)))
    {
        let rounded_up = Node::built_in(amount.truncated() as i64 + i64::from(!amount.is_whole()));
        match name.to_lowercase().as_str() {
            "cpu" => settings
                .child_mut("rayStartParams")
                .set("num-cpus", rounded_up),
            "memory" => settings
                .child_mut("rayStartParams")
                .set("memory", rounded_up),
            lower if lower.ends_with("gpu") => settings
                .child_mut("rayStartParams")
                .set("num-gpus", rounded_up),
            _ => settings
                .child_mut("rayResources")
                .set(name, Node::built_in(yaml::resolve(&amount.plain()))),
        }
    }
}

/// A start param as a template would state it, or `None` if only a raw patch keeps its text.
pub fn typed_param(raw: &Node) -> Option<Node> {
    match raw.text() {
        "true" => Some(raw.derive(true)),
        "false" => Some(raw.derive(false)),
        text if text.chars().all(shell::is_plain) => Some(number_if_whole(raw)),
        text => shell::read(text)
            .words
            .pop()
            .filter(|word| !word.contains('$') && shell::quote(word) == text)
            .map(|word| raw.derive(word)),
    }
}
