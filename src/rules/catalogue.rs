//! Every rule, for `rayform rules`, the docs and the checking of configs.

use crate::finding::{Rule, RuleGroup};
use crate::rules;
use crate::rules::input;
use crate::rules::template;

/// All rules, in the order of their groups.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    input::RULES
        .iter()
        .chain(template::RULES)
        .copied()
        .chain(rules::catalogue())
}

pub fn in_group(group: RuleGroup) -> impl Iterator<Item = &'static Rule> {
    all().filter(move |rule| rule.group == group)
}

/// The ids of all rules and the names of all groups.
pub fn names() -> impl Iterator<Item = &'static str> {
    RuleGroup::ALL
        .into_iter()
        .map(RuleGroup::name)
        .chain(all().map(|rule| rule.id))
}
