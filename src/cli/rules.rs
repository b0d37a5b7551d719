//! `rayform rules`: lists the rules, or explains one.

use anyhow::{Result, bail};

use super::common::{self, Verdict};
use crate::finding::{Rule, RuleGroup, code, did_you_mean};
use crate::output::{rule_pages, rule_text};
use crate::rules::catalogue;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule's id, or a group such as `kueue`
    id: Option<String>,
    /// Print Markdown, as in the docs
    #[arg(long)]
    markdown: bool,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    let topic = Topic::named(arguments.id.as_deref())?;
    let text = if arguments.markdown {
        topic.markdown()
    } else {
        topic.text()
    };
    common::print([text])
}

/// What the user asks about.
enum Topic {
    AllRules,
    Group(RuleGroup),
    Rule(&'static Rule),
}

impl Topic {
    fn named(name: Option<&str>) -> Result<Topic> {
        let Some(name) = name else {
            return Ok(Topic::AllRules);
        };
        if let Some(group) = RuleGroup::ALL
            .into_iter()
            .find(|group| group.name() == name)
        {
            return Ok(Topic::Group(group));
        }
        if let Some(rule) = catalogue::all().find(|rule| rule.id == name) {
            return Ok(Topic::Rule(rule));
        }

        let guess = did_you_mean(name, catalogue::names());
        bail!("unknown rule {}{guess}", code(name))
    }

    fn text(self) -> String {
        match self {
            Topic::AllRules => rule_text::index(),
            Topic::Group(group) => rule_text::group(group),
            Topic::Rule(rule) => rule_text::rule(rule),
        }
    }

    fn markdown(self) -> String {
        match self {
            Topic::AllRules => rule_pages::index(),
            Topic::Group(group) => rule_pages::group(group),
            Topic::Rule(rule) => rule_pages::rule(rule),
        }
    }
}
