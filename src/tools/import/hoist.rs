//! Moves what all groups share up to `spec`.

use crate::template::types::POD_SETTINGS;
use crate::yaml::{Node, Text};

pub fn shared_settings(spec: &mut Node) {
    if spec.entry("head").is_none() {
        return;
    }
    let names: Vec<Text> = spec["workers"]
        .entries()
        .iter()
        .map(|(name, _)| name.clone())
        .collect();
    let mut groups: Vec<Node> = [spec.remove("head")]
        .into_iter()
        .chain(
            spec["workers"]
                .entries()
                .iter()
                .map(|(_, group)| group.clone()),
        )
        .collect();
    // What suits a lone head would not suit the first worker that someone adds.
    let suits_workers = |field: &&str| {
        !names.is_empty() || !matches!(*field, "container" | "pod" | "rayStartParams")
    };
    for field in POD_SETTINGS
        .iter()
        .map(|field| field.name)
        .filter(suits_workers)
    {
        let Some(first) = groups[0].entry(field).cloned() else {
            continue;
        };
        if first.is_map() {
            hoist_entries(spec, &mut groups, field, &first);
        } else if field == "image"
            || groups
                .iter()
                .all(|group| group.entry(field) == Some(&first))
        {
            groups
                .iter_mut()
                .filter(|group| group[field] == first)
                .for_each(|group| _ = group.remove(field));
            *spec.child_mut(field) = first;
        }
    }
    let mut groups = groups.into_iter();
    spec.set("head", groups.next().unwrap_or_default().unless_empty());
    spec.set(
        "workers",
        Node::map(spec.at, names.into_iter().zip(groups)).unless_empty(),
    );
}

fn hoist_entries(spec: &mut Node, groups: &mut [Node], field: &str, first: &Node) {
    // Patches apply in order, and one that names the container must come before one that uses the name.
    let can_move =
        |key: &str| !matches!((field, key), ("container", "name") | ("pod", "containers"));
    let shared = first.filter(|key, value| {
        can_move(key)
            && groups
                .iter()
                .all(|group| group[field].entry(key) == Some(value))
    });
    if shared.is_empty() {
        return;
    }
    for group in groups {
        let rest = group[field].filter(|key, _| shared.entry(key).is_none());
        group.set(field, rest.unless_empty());
    }
    spec.set(field, shared);
}
