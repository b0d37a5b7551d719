//! `images` entries that match an image and do not reach its field.

use std::collections::HashSet;

use super::expansion::{Expansion, Field};
use super::split_route::SplitRoute;
use crate::finding::{Finding, Resource, code, printable};
use crate::hosts::kustomize::component;
use crate::hosts::kustomize::steps::{CONTAINER_LISTS, Edit, ImageEntry, Keys, Patch, Step};
use crate::model::kuberay;
use crate::rules::input::MISSED_IMAGE;
use crate::yaml::{Node, Path, visit};

/// KubeRay's other fields that hold a container's image.
const OTHER_CONTAINERS: [&str; 2] = ["autoscalerOptions", "collectorOptions"];

/// An entry that an image has passed on its way through the build.
struct PassedEntry<'a> {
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

pub fn find_missed(expansion: &Expansion<'_>) -> Vec<Finding> {
    if !expansion.all_routes().any(has_image_entry) {
        return Vec::new();
    }

    let mut findings = Vec::new();
    // Several containers may have their image from one field.
    let mut checked_origins = HashSet::new();

    for output in expansion.outputs {
        if Resource::of(output).group() != kuberay::GROUP {
            continue;
        }

        visit(output, &mut |path, image| {
            if !is_image_in(path, &CONTAINER_LISTS) && !is_image_in(path, &OTHER_CONTAINERS) {
                return;
            }

            let mut routes = expansion.template_routes.iter();
            findings.extend(
                routes.find_map(|route| check_after_run(route, output, path, image.text())),
            );

            if checked_origins.insert(image.at)
                && let Some(field) = expansion.field_at(image.at)
            {
                findings.extend(check_before_run(expansion, &field, image.text()));
            }
        });
    }
    findings
}

fn has_image_entry(route: &SplitRoute<'_>) -> bool {
    let mut steps = route.steps_before().chain(route.steps_after());
    steps.any(|step| step.as_image().is_some())
}

/// Whether the path leads to the `image` of one of these parents.
fn is_image_in(path: &Path, parents: &[&str]) -> bool {
    let mut keys = path.keys().rev();
    keys.next() == Some("image") && keys.next().is_some_and(|parent| parents.contains(&parent))
}

fn keys_of(path: &Path) -> Keys {
    path.keys().map(str::to_owned).collect()
}

fn reaches(entry: &ImageEntry, object: &Node, path: &Path) -> bool {
    entry.reaches(object["kind"].text(), &keys_of(path))
}

/// Checks the entries that have run while the image was in a field of the template or of a profile.
fn check_before_run(expansion: &Expansion<'_>, field: &Field<'_>, image: &str) -> Option<Finding> {
    let holder_route = expansion
        .all_routes()
        .find(|route| route.document.at == field.document.at);

    // Without its route, there is no telling what has reached a profile. One that is lent has been through no step.
    let is_lent = field.document.at.source() != expansion.template.at.source();
    if holder_route.is_none() && !is_lent {
        return None;
    }

    let mut passed = entries_of_template_alone(expansion, holder_route);
    if let Some(route) = holder_route {
        passed.extend(entries_since_last_set(route, field));
    }

    let miss = first_miss(&passed, image)?;
    let message = format!(
        "the `images` entry {} does not reach {} of {}; {}",
        code(&miss.entry.name),
        code(&field.path.to_string()),
        Resource::of(field.document),
        remedy(miss, field, expansion.template)
    );

    let place = &miss.entry.place;
    if miss.outcome == Outcome::ProfileElsewhere {
        let help = "`images` changes only the objects of its own kustomization. Include the profile there, or give the template an image of its own.";
        return Some(place.finding_with_help(&MISSED_IMAGE, message, help));
    }
    Some(place.finding(&MISSED_IMAGE, message))
}

fn remedy(miss: &PassedEntry<'_>, field: &Field<'_>, template: &Node) -> String {
    if miss.outcome == Outcome::ProfileElsewhere {
        return format!(
            "list the profile under `resources` here, or set `image` in {}",
            Resource::of(template)
        );
    }

    let kind = field.document["kind"].text();
    let keys = keys_of(&field.path);
    if component::images::is_covered(kind, &keys) {
        return "list rayform's Component under `components` here, or move the entry to a kustomization that does".to_owned();
    }

    format!(
        "patch that field, or name a file under `configurations` with `images: [{{kind: {kind}, path: {}}}]`",
        printable(&keys.join("/"))
    )
}

/// The entries that the template has passed, and the holder of the image has not. They are meant
/// for what the template inherits, too.
fn entries_of_template_alone<'a>(
    expansion: &Expansion<'a>,
    holder_route: Option<&SplitRoute<'a>>,
) -> Vec<PassedEntry<'a>> {
    let Some(template_route) = expansion.template_routes.first() else {
        return Vec::new();
    };

    let mut passed = Vec::new();
    for entry in template_route.steps_before().filter_map(Step::as_image) {
        if !holder_route.is_some_and(|route| has_passed(route, entry)) {
            let outcome = Outcome::ProfileElsewhere;
            passed.push(PassedEntry { entry, outcome });
        }
    }
    passed
}

fn has_passed(route: &SplitRoute<'_>, entry: &ImageEntry) -> bool {
    let mut entries = route.steps_before().filter_map(Step::as_image);
    entries.any(|other| std::ptr::eq(other, entry))
}

/// The entries that a field has passed since a patch last set it.
fn entries_since_last_set<'a>(route: &SplitRoute<'a>, field: &Field<'_>) -> Vec<PassedEntry<'a>> {
    let keys = keys_of(&field.path);
    let mut identity = route.identity_at_start();
    let mut passed = Vec::new();

    for step in route.steps_before() {
        step.apply(&mut identity);

        match step {
            Step::Patch(patch) if sets_field(patch, &keys) && patch.selects(&identity) => {
                passed.clear();
            }
            Step::Image(entry) => {
                let outcome = if reaches(entry, field.document, &field.path) {
                    Outcome::Reached
                } else {
                    Outcome::UnknownField
                };
                passed.push(PassedEntry { entry, outcome });
            }
            _ => {}
        }
    }
    passed
}

fn sets_field(patch: &Patch, field: &[String]) -> bool {
    patch.edits.iter().any(|edit| match edit {
        Edit::Merge(keys) => field == keys,
        Edit::Overwrite(keys) => field.starts_with(keys),
        Edit::Delete(_) => false,
    })
}

/// The first entry that would have changed an image, unless later ones have made up for it.
fn first_miss<'a>(passed: &'a [PassedEntry<'a>], image: &str) -> Option<&'a PassedEntry<'a>> {
    let first = passed.iter().position(|PassedEntry { entry, outcome }| {
        *outcome != Outcome::Reached && entry.rewrite(image) != image
    })?;

    let mut intended = image.to_owned();
    for PassedEntry { entry, outcome } in &passed[first..] {
        // A suffix that has reached the image is in it already.
        let is_applied_suffix = *outcome == Outcome::Reached && !entry.tag_suffix.is_empty();
        if !is_applied_suffix {
            intended = entry.rewrite(&intended);
        }
    }

    if intended == image {
        return None;
    }
    Some(&passed[first])
}

/// Checks the entries that will run on an output. kustomize finds its containers by itself, but not
/// the autoscaler's or the collector's image.
fn check_after_run(
    route: &SplitRoute<'_>,
    output: &Node,
    path: &Path,
    image: &str,
) -> Option<Finding> {
    let mut actual = image.to_owned();
    let mut intended = image.to_owned();
    let mut first_miss = None;

    for entry in route.steps_after().filter_map(Step::as_image) {
        intended = entry.rewrite(&intended);
        if reaches(entry, output, path) {
            actual = entry.rewrite(&actual);
        } else if actual != intended && first_miss.is_none() {
            first_miss = Some(entry);
        }
    }

    // A later entry may have made up for a miss.
    if actual == intended {
        return None;
    }

    let entry = first_miss?;
    let message = format!(
        "the `images` entry {} does not reach {} of {}; list rayform's Component under `components` here",
        code(&entry.name),
        code(&path.to_string()),
        Resource::of(output)
    );
    Some(entry.place.finding(&MISSED_IMAGE, message))
}
