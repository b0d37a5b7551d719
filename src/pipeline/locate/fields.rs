//! Finds the item and the field that a fault's origin belongs to.

use std::collections::{BTreeMap, HashMap};

use crate::finding::Fault;
use crate::pipeline::input::{Item, Source};
use crate::pipeline::weigh::WeighedFault;
use crate::yaml::{Origin, Path, visit};

/// A fault, and the field that the user wrote for it. Items are given by their index.
pub struct LocatedFault {
    pub fault: Fault,
    /// The item that was being checked.
    pub checked_item: Option<usize>,
    /// The item that holds the field: the checked one, or one that it inherits from.
    pub holder: Option<usize>,
    pub field: Path,
    /// The deepest node that exists on the way to the field.
    pub at: Origin,
    /// The other items that inherit the field.
    pub affects: Vec<usize>,
}

pub fn find(sources: &[Source], items: &[Item], faults: Vec<WeighedFault>) -> Vec<LocatedFault> {
    let mut faults: Vec<LocatedFault> = faults.into_iter().map(without_field).collect();

    // Most fields lie in the item that was being checked. The others are inherited, as from a profile.
    search(sources, items, &mut faults, |located| located.checked_item);
    search(sources, items, &mut faults, |located| {
        item_around(located, items)
    });

    // What no item has is told of the checked item as a whole.
    for located in &mut faults {
        if located.holder.is_none()
            && let Some(checked) = located.checked_item
        {
            located.holder = Some(checked);
            if located.at.is_built_in() {
                located.at = items[checked].at;
            }
        }
    }
    faults
}

fn without_field(weighed: WeighedFault) -> LocatedFault {
    LocatedFault {
        at: weighed.fault.at,
        fault: weighed.fault,
        checked_item: weighed.checked_item,
        holder: None,
        field: Path::default(),
        affects: Vec::new(),
    }
}

/// The last item that starts at or before a fault.
fn item_around(located: &LocatedFault, items: &[Item]) -> Option<usize> {
    // A fault in the text itself belongs to no item, even if one stands before it.
    if located.checked_item.is_none() || located.at.is_built_in() {
        return None;
    }
    items
        .partition_point(|item| item.at <= located.at)
        .checked_sub(1)
}

/// Looks for each fault that has no field yet in the item that `likely_holder` names for it.
fn search(
    sources: &[Source],
    items: &[Item],
    faults: &mut [LocatedFault],
    likely_holder: impl Fn(&LocatedFault) -> Option<usize>,
) {
    // The faults are grouped by item and origin, so that each tree is walked once.
    let mut wanted_by_item: BTreeMap<usize, HashMap<Origin, Vec<usize>>> = BTreeMap::new();
    for (index, located) in faults.iter().enumerate() {
        if located.holder.is_none()
            && let Some(item) = likely_holder(located)
        {
            let wanted = wanted_by_item.entry(item).or_default();
            wanted.entry(located.at).or_default().push(index);
        }
    }

    for (item, mut wanted) in wanted_by_item {
        visit(&items[item].root(sources), &mut |path, node| {
            for index in wanted.remove(&node.at).unwrap_or_default() {
                let located = &mut faults[index];
                let below = &located.fault.below;
                let deepest = below.follow(node).node;

                located.holder = Some(item);
                located.field = Path([path.0.as_slice(), below.0.as_slice()].concat());
                located.at = deepest.at;
            }
        });
    }
}
