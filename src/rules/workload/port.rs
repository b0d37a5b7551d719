//! What the ports of containers, probes, Services and NetworkPolicies have in common.

use std::ops::RangeInclusive;

use crate::finding::{Faults, Rule};
use crate::model::kubernetes::names::Syntax;
use crate::rules::fields::check_strict_syntax;
use crate::yaml::Node;

pub(super) const HIGHEST: i64 = 65535;
pub(super) const NUMBERS: RangeInclusive<i64> = 1..=HIGHEST;
/// For the fields where 0 means that the port is not set.
pub(super) const NUMBERS_OR_ZERO: RangeInclusive<i64> = 0..=HIGHEST;
pub(super) const PROTOCOLS: [&str; 3] = ["TCP", "UDP", "SCTP"];

/// A port's `protocol`, or the default.
pub(super) fn protocol(port: &Node) -> &str {
    match port["protocol"].non_empty() {
        Some(protocol) => protocol.text(),
        None => "TCP",
    }
}

/// Mirrors `ValidatePortNumOrName`.
pub(super) fn check_number_or_name(rule: &'static Rule, port: &Node, out: &mut Faults) {
    let help = "Give a number from 1 to 65535, without quotes, or the name of a container's port.";
    out.with_help(help, |out| {
        out.range(rule, port, NUMBERS);
        check_strict_syntax(rule, port, Syntax::PortName, out);
    });
}
