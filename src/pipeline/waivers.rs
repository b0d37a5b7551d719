//! The annotation `rayform.dev/ignore`, with which an object waives rules for itself.

use crate::finding::{Faults, Rule, RuleGroup, code};
use crate::model::kubernetes::annotations;
use crate::rules::catalogue::{self, Named};
use crate::rules::input::WAIVER;
use crate::yaml::Node;

/// The rule ids and groups that an object names. `Settings::severity` decides whether they hold.
pub struct Waivers {
    names: Vec<String>,
}

impl Waivers {
    pub const NONE: Waivers = Waivers { names: Vec::new() };

    /// Reads an object's waivers, and warns of those that have no effect.
    pub fn read(root: &Node, out: &mut Faults) -> Waivers {
        let annotation = &root["metadata"]["annotations"][annotations::IGNORE];
        let is_separator = |c: char| c == ',' || c.is_whitespace();

        let mut names = Vec::new();
        for name in annotation.text().split(is_separator) {
            if !name.is_empty() {
                check_name(name, annotation, out);
                names.push(name.to_owned());
            }
        }
        Waivers { names }
    }

    /// Adds the waivers of the template that the object was expanded from.
    pub fn inherit(&mut self, template: &Waivers) {
        self.names.extend_from_slice(&template.names);
    }

    pub fn cover(&self, rule: &Rule) -> bool {
        self.names.iter().any(|name| rule.is_named_by(name))
    }
}

fn check_name(name: &str, annotation: &Node, out: &mut Faults) {
    let can_be_waived = match catalogue::look_up(name) {
        // A group with mandatory rules may be named, since that still waives its warnings.
        Ok(Named::Group(group)) => group != RuleGroup::Policy,
        Ok(Named::Rule(rule)) => rule.group != RuleGroup::Policy && !rule.is_mandatory(),
        Err(message) => {
            out.add(&WAIVER, annotation, message);
            return;
        }
    };

    if !can_be_waived {
        out.add_with_help(
            &WAIVER,
            annotation,
            format!("{} cannot be waived", code(name)),
            "Remove it from the annotation. Policy, and errors of `input` and `template`, always hold.",
        );
    }
}
