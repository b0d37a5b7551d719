//! Gives each fault the severity that configs and waivers ask for.

use super::waivers::Waivers;
use crate::config::settings::Settings;
use crate::finding::Fault;

/// A fault that counts, with its final severity.
pub struct WeighedFault {
    pub fault: Fault,
    /// The index of the item that was being checked. The field may lie in another, such as a profile.
    pub checked_item: Option<usize>,
}

/// Weighs the faults that checking one item raised, and drops those that do not count.
pub fn weigh(
    faults: impl IntoIterator<Item = Fault>,
    checked_item: Option<usize>,
    waivers: &Waivers,
    settings: &Settings,
) -> Vec<WeighedFault> {
    let mut weighed = Vec::new();
    for fault in faults {
        let is_waived = waivers.cover(fault.rule);
        if let Some(severity) = settings.severity(fault.rule, fault.severity, is_waived) {
            weighed.push(WeighedFault {
                fault: Fault { severity, ..fault },
                checked_item,
            });
        }
    }
    weighed
}
