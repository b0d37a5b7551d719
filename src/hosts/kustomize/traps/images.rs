//! `images` entries that match an image and do not reach its field.

use std::collections::HashSet;

use super::subject::{Field, Passage, Subject};
use crate::finding::{Finding, Resource, code, printable};
use crate::hosts::kustomize::component;
use crate::hosts::kustomize::steps::{Edit, ImageEntry, Keys, Step};
use crate::model::kuberay;
use crate::rules::input::MISSED_IMAGE;
use crate::yaml::{Node, Path, visit};

/// The lists in which kustomize finds images in any kind and at any depth.
const CONTAINER_LISTS: [&str; 2] = ["containers", "initContainers"];
/// KubeRay's other fields that hold a container's image.
const OTHER_CONTAINERS: [&str; 2] = ["autoscalerOptions", "collectorOptions"];

/// An entry on an image's way through the build.
struct Encounter<'a> {
    entry: &'a ImageEntry,
    outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Reached,
    /// The entry does not know the field.
    UnknownField,
    /// The image is in a profile that the entry's kustomization does not include.
    ProfileElsewhere,
}

pub fn missed(subject: &Subject<'_>) -> Vec<Finding> {
    let passages = || subject.passages.iter().chain(&subject.profile_passages);
    let has_entries = passages().any(|way| {
        way.before()
            .chain(way.after())
            .any(|step| matches!(step, Step::Image(_)))
    });
    if !has_entries {
        return Vec::new();
    }

    let mut findings = Vec::new();
    let mut seen = HashSet::new();
    for output in subject
        .outputs
        .iter()
        .filter(|output| Resource::of(output).group() == kuberay::GROUP)
    {
        visit(output, &mut |path, image| {
            if !is_in(path, &CONTAINER_LISTS) && !is_in(path, &OTHER_CONTAINERS) {
                return;
            }
            findings.extend(after_expansion(subject, output, path, image.text()));
            if seen.insert(image.at)
                && let Some(field) = subject.field_at(image.at)
            {
                findings.extend(before_expansion(subject, &field, image.text()));
            }
        });
    }
    findings
}

/// Whether the path leads to the `image` of one of these parents.
fn is_in(path: &Path, parents: &[&str]) -> bool {
    let mut keys = path.keys().rev();
    keys.next() == Some("image") && keys.next().is_some_and(|parent| parents.contains(&parent))
}

fn keys_of(path: &Path) -> Keys {
    path.keys().map(str::to_owned).collect()
}

fn reaches(entry: &ImageEntry, object: &Node, path: &Path) -> bool {
    is_in(path, &CONTAINER_LISTS)
        || entry
            .fields
            .iter()
            .any(|spec| spec.covers(object["kind"].text(), &keys_of(path)))
}

fn before_expansion(subject: &Subject<'_>, field: &Field<'_>, image: &str) -> Option<Finding> {
    let holder = subject
        .passages
        .iter()
        .chain(&subject.profile_passages)
        .find(|way| way.document.at == field.document.at);
    // Without its route, there is no telling what has reached a profile. One that is lent has been through no step.
    if holder.is_none() && field.document.at.source() == subject.template.at.source() {
        return None;
    }
    let mut encounters = holder
        .map(|passage| encounters_of(passage, field))
        .unwrap_or_default();

    // The template's own entries are meant for what it inherits, too.
    let went_by_holder =
        |step: &Step| holder.is_some_and(|way| way.before().any(|other| std::ptr::eq(other, step)));
    let own_steps = subject
        .passages
        .first()
        .into_iter()
        .flat_map(Passage::before)
        .filter(|step| !went_by_holder(step));
    let inherited: Vec<Encounter<'_>> = entries(own_steps)
        .map(|entry| Encounter {
            entry,
            outcome: Outcome::ProfileElsewhere,
        })
        .collect();
    encounters.splice(0..0, inherited);

    let miss = first_miss(&encounters, image)?;
    let holder = Resource::of(field.document);
    let cause = if miss.outcome == Outcome::ProfileElsewhere {
        format!(
            "list the profile under `resources` here, or set `image` in {}",
            Resource::of(subject.template)
        )
    } else if component::has_image_field(field.document["kind"].text(), &keys_of(&field.path)) {
        "list rayform's Component under `components` here, or move the entry to a kustomization that does".to_owned()
    } else {
        format!(
            "patch that field, or name a file under `configurations` with `images: [{{kind: {}, path: {}}}]`",
            holder.kind,
            printable(&keys_of(&field.path).join("/"))
        )
    };
    let message = format!(
        "the `images` entry {} does not reach {} of {holder}; {cause}",
        code(&miss.entry.name),
        code(&field.path.to_string())
    );
    Some(miss.entry.place.finding(&MISSED_IMAGE, message))
}

/// The entries that have gone by a field since a patch last set it.
fn encounters_of<'a>(passage: &Passage<'a>, field: &Field<'_>) -> Vec<Encounter<'a>> {
    let keys = keys_of(&field.path);
    let sets_field = |edit: &Edit| match edit {
        Edit::Merge(edited) => keys == *edited,
        Edit::Overwrite(edited) => keys.starts_with(edited),
        Edit::Delete(_) => false,
    };

    let mut identity = passage.at_start();
    let mut encounters = Vec::new();
    for step in passage.before() {
        step.apply(&mut identity);
        match step {
            Step::Patch(patch)
                if patch.edits.iter().any(sets_field) && patch.selects(&identity) =>
            {
                encounters.clear()
            }
            Step::Image(entry) => {
                let is_reached = reaches(entry, field.document, &field.path);
                encounters.push(Encounter {
                    entry,
                    outcome: if is_reached {
                        Outcome::Reached
                    } else {
                        Outcome::UnknownField
                    },
                });
            }
            _ => {}
        }
    }
    encounters
}

/// The first entry that would have changed an image, unless later ones have made up for it.
fn first_miss<'a>(encounters: &'a [Encounter<'a>], image: &str) -> Option<&'a Encounter<'a>> {
    let is_miss = |encounter: &Encounter<'_>| {
        encounter.outcome != Outcome::Reached && encounter.entry.rewrite(image) != image
    };
    let first = encounters.iter().position(is_miss)?;

    let mut intended = image.to_owned();
    for Encounter { entry, outcome } in &encounters[first..] {
        // A suffix that has reached the image is in it already.
        if *outcome != Outcome::Reached || entry.tag_suffix.is_empty() {
            intended = entry.rewrite(&intended);
        }
    }
    (intended != image).then(|| &encounters[first])
}

/// kustomize finds the containers of an emitted object by itself, but not the autoscaler's or the collector's image.
fn after_expansion(
    subject: &Subject<'_>,
    output: &Node,
    path: &Path,
    image: &str,
) -> Option<Finding> {
    for passage in &subject.passages {
        let mut actual = image.to_owned();
        let mut intended = image.to_owned();
        let mut first_miss = None;

        for entry in entries(passage.after()) {
            intended = entry.rewrite(&intended);
            if reaches(entry, output, path) {
                actual = entry.rewrite(&actual);
            } else if actual != intended {
                first_miss.get_or_insert(entry);
            }
        }

        if let Some(entry) = first_miss
            && actual != intended
        {
            let message = format!(
                "the `images` entry {} does not reach {} of {}; list rayform's Component under `components` here",
                code(&entry.name),
                code(&path.to_string()),
                Resource::of(output)
            );
            return Some(entry.place.finding(&MISSED_IMAGE, message));
        }
    }
    None
}

fn entries<'a>(steps: impl Iterator<Item = &'a Step>) -> impl Iterator<Item = &'a ImageEntry> {
    steps.filter_map(|step| match step {
        Step::Image(entry) => Some(entry),
        _ => None,
    })
}
