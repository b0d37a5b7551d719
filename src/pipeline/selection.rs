//! Rendering in place under kpt's selectors, which hide a part of the package from the function.
//!
//! kpt's `MergeWithInput` adds each new object to the hidden ones without comparing them. So if an
//! earlier output is hidden, emitting it again makes it stand twice.

use std::collections::HashSet;
use std::path::Path;

use super::ownership::without_hash;
use crate::finding::{Faults, Resource};
use crate::pipeline::input::Item;
use crate::rules::template as rules;
use crate::yaml::Node;

/// Refuses each output that has no earlier one in sight, unless it is certain that none is hidden.
pub fn refuse_hidden(
    template: &Item,
    outputs: &[Node],
    earlier: &[&Item],
    items: &[Item],
    out: &mut Faults,
) {
    if template.marks().number_in_package.is_none() {
        return;
    }

    let seen: HashSet<_> = earlier
        .iter()
        .map(|item| {
            (
                item.resource.kind.as_str(),
                without_hash(&item.resource.name),
            )
        })
        .collect();
    for output in outputs.iter().map(Resource::of) {
        if seen.contains(&(output.kind.as_str(), without_hash(&output.name))) {
            continue;
        }

        // After a first render, the output may have been moved to any file.
        if template.marks().is_local_config || !shows_all_files_for(&output.kind, template, items) {
            out.add_at(
                &rules::HIDDEN_OUTPUT,
                template.at,
                format!("{output} is new, or hidden by the selectors"),
            );
        }
    }
}

/// Whether no object is hidden in the files that rayform would give to a template's outputs of one kind.
///
/// kpt numbers a package's objects in the order of their paths before it selects any, so hidden
/// objects leave a gap in the numbers. Nothing tells what comes after the last one that is shown.
fn shows_all_files_for(kind: &str, template: &Item, items: &[Item]) -> bool {
    let marks = template.marks();
    let file_start = format!("{}_{}", kind.to_lowercase(), template.resource.name);
    let start = Path::new(marks.path.as_str()).with_file_name(&file_start);
    let end = start.with_file_name(format!("{file_start}{}", char::MAX));

    let package = || {
        items
            .iter()
            .enumerate()
            .filter(|(_, item)| item.marks().package == marks.package)
    };
    let before = package().rfind(|(_, item)| Path::new(item.marks().path.as_str()) < start);
    let after = package().find(|(_, item)| Path::new(item.marks().path.as_str()) > end);

    let hidden_before =
        |(index, item): (usize, &Item)| item.marks().number_in_package?.checked_sub(index);
    let Some(hidden) = after.and_then(hidden_before) else {
        return false;
    };
    match before {
        Some(before) => hidden_before(before) == Some(hidden),
        // The one hidden object is the Kptfile.
        None => hidden == 0 || (hidden == 1 && Path::new("Kptfile") < start),
    }
}
