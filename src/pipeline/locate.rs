//! From faults at origins to findings at the fields that users wrote, each said once.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Masker, snippet};
use crate::finding::{Fault, Finding, Findings, RuleGroup, Severity, keep_most_severe};
use crate::model::kubernetes::annotations;
use crate::pipeline::input::{Item, Provenance, Source};
use crate::yaml::{Node, Origin, Path, visit};

/// A fault that counts.
pub struct Raised {
    pub fault: Fault,
    pub severity: Severity,
    /// The item that was being checked.
    pub subject: Option<usize>,
}

struct Placed {
    raised: Raised,
    /// The item that holds the field.
    holder: Option<usize>,
    field: Path,
    /// The deepest node that exists on the way to the field.
    at: Origin,
    affects: Vec<usize>,
}

pub fn locate(sources: &[Source], items: &[Item], raised: Vec<Raised>) -> Findings {
    let mut placed = once_each(place(sources, items, raised));
    placed.sort_by(|a, b| order(a).cmp(&order(b)));
    let hidden = keep_most_severe(&mut placed, |entry| entry.raised.severity);

    let mut roots = HashMap::new();
    for holder in placed.iter().filter_map(|entry| entry.holder) {
        roots
            .entry(holder)
            .or_insert_with(|| items[holder].root(sources));
    }
    let root_of = |entry: &Placed| entry.holder.map(|holder| &roots[&holder]);
    let positions = snippet::positions(
        sources,
        &placed
            .iter()
            .map(|entry| (entry.at, root_of(entry)))
            .collect::<Vec<_>>(),
    );
    let mut masker = Masker::new(sources);
    let finish = |(entry, position): (&Placed, _)| {
        let (fault, source) = (&entry.raised.fault, sources.get(entry.at.source()));
        let metadata =
            root_of(entry).map_or(Node::NULL, |root| root["metadata"]["annotations"].clone());
        let (field, message) = masker.mask(
            root_of(entry).unwrap_or(&Node::NULL),
            &entry.field,
            &fault.message,
        );
        Finding {
            rule: fault.rule.id.into(),
            severity: entry.raised.severity,
            leaves_gap: fault.rule.is_mandatory(),
            message,
            fix: fault.fix().into(),
            resource: entry.holder.map(|holder| items[holder].resource.clone()),
            earlier_names: annotations::previous_names(&metadata),
            field,
            file: match source.filter(|source| source.provenance != Provenance::Host) {
                Some(source) => Some(source.name.clone()),
                None => entry
                    .holder
                    .and_then(|holder| file_named_by_host(&items[holder], &metadata)),
            },
            position,
            affects: entry
                .affects
                .iter()
                .map(|subject| items[*subject].resource.clone())
                .collect(),
        }
    };
    Findings {
        shown: placed.iter().zip(positions).map(finish).collect(),
        hidden,
        removals: Vec::new(),
    }
}

fn order(entry: &Placed) -> (Origin, &str, &str) {
    (
        entry.at,
        entry.raised.fault.rule.id,
        &entry.raised.fault.message,
    )
}

/// kustomize invents the path of an item, but can say where it really read it.
fn file_named_by_host(item: &Item, found: &Node) -> Option<String> {
    let origin = crate::yaml::embedded_yaml(&found[annotations::ORIGIN]).unwrap_or_default();
    let path = Some(item.marks().path.as_str())
        .filter(|path| !path.is_empty() && !item.marks().is_from_kustomize);
    origin["path"].as_str().or(path).map(str::to_owned)
}

/// Looks for each origin in the item that was being checked, and then in the item that spans it.
fn place(sources: &[Source], items: &[Item], raised: Vec<Raised>) -> Vec<Placed> {
    let unplaced = |raised: Raised| Placed {
        holder: None,
        field: Path::default(),
        at: raised.fault.at,
        affects: Vec::new(),
        raised,
    };
    let mut placed: Vec<Placed> = raised.into_iter().map(unplaced).collect();
    search(sources, items, &mut placed, |entry| entry.raised.subject);
    search(sources, items, &mut placed, |entry| {
        let after = items.partition_point(|item| item.at <= entry.at);
        after
            .checked_sub(1)
            .filter(|_| entry.raised.subject.is_some() && !entry.at.is_built_in())
    });
    for entry in placed.iter_mut().filter(|entry| entry.holder.is_none()) {
        if let Some(subject) = entry.raised.subject {
            entry.holder = Some(subject);
            entry.at = if entry.at.is_built_in() {
                items[subject].at
            } else {
                entry.at
            };
        }
    }
    placed
}

fn search(
    sources: &[Source],
    items: &[Item],
    placed: &mut [Placed],
    candidate: impl Fn(&Placed) -> Option<usize>,
) {
    let mut by_item: BTreeMap<usize, HashMap<Origin, Vec<usize>>> = BTreeMap::new();
    for (index, entry) in placed
        .iter()
        .enumerate()
        .filter(|(_, entry)| entry.holder.is_none())
    {
        if let Some(item) = candidate(entry) {
            by_item
                .entry(item)
                .or_default()
                .entry(entry.at)
                .or_default()
                .push(index);
        }
    }
    for (item, mut wanted) in by_item {
        visit(&items[item].root(sources), &mut |path, node| {
            for index in wanted.remove(&node.at).unwrap_or_default() {
                let entry = &mut placed[index];
                let below = &entry.raised.fault.below;
                entry.at = below.follow(node).1.at;
                entry.field = Path([&path.0[..], &below.0[..]].concat());
                entry.holder = Some(item);
            }
        });
    }
}

/// Merges the faults that one field causes in many groups, jobs or templates. A value that has
/// the wrong form is reported as that, and not again by every rule that stumbles over it.
fn once_each(placed: Vec<Placed>) -> Vec<Placed> {
    let rank = |entry: &Placed| match entry.raised.fault.rule.group {
        _ if entry.raised.severity != Severity::Error => 2,
        RuleGroup::Input | RuleGroup::Template => 0,
        RuleGroup::Schema => 1,
        _ => 2,
    };
    let mut best_ranks = HashMap::new();
    let fields: Vec<(Origin, String)> = placed
        .iter()
        .map(|entry| (entry.at, entry.field.to_string()))
        .collect();
    for (entry, field) in placed.iter().zip(&fields) {
        let best = best_ranks.entry(field).or_insert(rank(entry));
        *best = rank(entry).min(*best);
    }
    let mut unique: Vec<Placed> = Vec::new();
    let (mut indices, mut affected) = (HashMap::new(), HashSet::new());
    for (entry, field) in placed.into_iter().zip(&fields) {
        if rank(&entry) > best_ranks[field] {
            continue;
        }
        let (subject, holder, severity) =
            (entry.raised.subject, entry.holder, entry.raised.severity);
        // One name starts those of all outputs, and each would be quoted.
        let is_name =
            field.1 == "metadata.name" && entry.raised.fault.rule.group != RuleGroup::Gitops;
        let message = if is_name {
            String::new()
        } else {
            entry.raised.fault.message.clone()
        };
        let index = *indices
            .entry((field, entry.raised.fault.rule.id, message))
            .or_insert(unique.len());
        if index == unique.len() {
            unique.push(entry);
        }
        unique[index].raised.severity = unique[index].raised.severity.max(severity);
        unique[index].affects.extend(
            subject
                .filter(|subject| Some(*subject) != holder && affected.insert((index, *subject))),
        );
    }
    unique
}
