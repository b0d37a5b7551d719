//! `rayform rules`: lists the rules, or explains one.

use anyhow::{Error, Result};

use super::common::{self, Verdict};
use crate::output::{rule_pages, rule_text};
use crate::rules::catalogue::{self, Named};

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule's id, or a group such as `kueue`
    id: Option<String>,
    /// Print Markdown, as in the docs
    #[arg(long)]
    markdown: bool,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let topic = match &arguments.id {
        Some(name) => Some(catalogue::look_up(name).map_err(Error::msg)?),
        None => None,
    };

    let page = if arguments.markdown {
        markdown(topic)
    } else {
        text(topic)
    };
    common::print([page])
}

fn text(topic: Option<Named>) -> String {
    match topic {
        None => rule_text::index(),
        Some(Named::Group(group)) => rule_text::group(group),
        Some(Named::Rule(rule)) => rule_text::rule(rule),
    }
}

fn markdown(topic: Option<Named>) -> String {
    match topic {
        None => rule_pages::index(),
        Some(Named::Group(group)) => rule_pages::group(group),
        Some(Named::Rule(rule)) => rule_pages::rule(rule),
    }
}
