//! The part of a config that describes a repository: what to leave out, and what is deployed where.

use ignore::gitignore::GitignoreBuilder;

use super::settings::Config;
use crate::finding::{Faults, code};
use crate::rules::input::CONFIG;
use crate::yaml::Node;

#[derive(Default)]
pub struct Fleet {
    /// Patterns in the syntax of .gitignore.
    pub exclude: Vec<String>,
    /// In the order of their names.
    pub targets: Vec<FleetTarget>,
}

/// One Kubernetes cluster. Its paths stay nodes, so that one which leads nowhere can be blamed.
pub struct FleetTarget {
    pub name: String,
    pub paths: Vec<Node>,
    pub context: Vec<Node>,
    /// What it sets for itself.
    pub config: Config,
}

impl FleetTarget {
    pub(super) fn read(name: &str, fields: &Node, config: Config, out: &mut Faults) -> FleetTarget {
        if fields["paths"].is_empty() && !out.is_misspelt(fields, "paths") {
            let message = format!("the target {} has no `paths`", code(name));
            let help = "List what is deployed to it, as in `paths: [clusters/eks]`.";
            out.add_with_help(&CONFIG, fields, message, help);
        }

        FleetTarget {
            name: name.to_owned(),
            paths: fields["paths"].items().to_vec(),
            context: fields["context"].items().to_vec(),
            config,
        }
    }
}

pub(super) fn read_exclude(patterns: &Node, out: &mut Faults) -> Vec<String> {
    let mut valid = Vec::new();
    for pattern in patterns.items() {
        let text = pattern.text();
        if GitignoreBuilder::new("").add_line(None, text).is_ok() {
            valid.push(text.to_owned());
        } else {
            let message = format!("{} is not a pattern", code(text));
            let help = "Write it as in a .gitignore file, as in `third_party/**`.";
            out.add_with_help(&CONFIG, pattern, message, help);
        }
    }
    valid
}
