//! The check across items: no two may claim the same name.

use super::handle::Report;
use super::input::{Input, Item, Provenance};
use super::weigh::{WeighedFault, weigh};
use crate::config::settings::Settings;
use crate::finding::printable;
use crate::rules::claims;

/// Compares the claims of all items. `reports` has one entry for each.
pub fn find(input: &Input, reports: &[Report], settings: &Settings) -> Vec<WeighedFault> {
    let claims_by_item = reports
        .iter()
        .map(|report| report.claims.as_slice())
        .enumerate();
    let clashes = claims::clashes(claims_by_item, |index| describe(&input.items[index], input));

    let mut faults = Vec::new();
    for claims::Clash {
        blamed,
        other,
        fault,
    } in clashes
    {
        // A kustomization's own clashes were found while it was built.
        if are_from_one_build(&input.items[blamed], &input.items[other], input) {
            continue;
        }
        faults.extend(weigh(
            [fault],
            Some(blamed),
            &reports[blamed].waivers,
            settings,
        ));
    }
    faults
}

fn are_from_one_build(one: &Item, other: &Item, input: &Input) -> bool {
    one.at.source() == other.at.source() && input.source_of(one).provenance == Provenance::Built
}

/// How a message names the other side of a clash.
fn describe(item: &Item, input: &Input) -> String {
    let source = input.source_of(item);
    if source.provenance == Provenance::Host {
        // What a host sends has no file name.
        item.resource.to_string()
    } else {
        format!("{} in {}", item.resource, printable(&source.name))
    }
}
