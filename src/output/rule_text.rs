//! The rules, explained for a terminal.

use super::example::Example;
use super::table::Table;
use crate::finding::{Rule, RuleGroup};
use crate::rules::catalogue;

/// A line for each rule.
pub fn index() -> String {
    let mut table = Table::new(["RULE", "SEVERITY", "FINDS"]);
    for rule in catalogue::all() {
        table.push([rule.id, &rule.severity.to_string(), rule.summary]);
    }
    table.text("")
}

/// The rules of a group, without examples.
pub fn group(group: RuleGroup) -> String {
    let descriptions: Vec<String> = catalogue::in_group(group).map(description).collect();
    descriptions.join("\n")
}

/// One rule, with its example.
pub fn rule(rule: &Rule) -> String {
    let mut text = description(rule);
    let Some(example) = Example::of(rule) else {
        return text;
    };

    text += "\nBad:\n";
    for file in &example.bad {
        text += &indented_block(&file.listing());
    }
    text += &indented_block(example.finding);

    text += "\nGood:\n";
    for file in &example.good {
        text += &indented_block(&file.listing());
    }
    text
}

fn description(rule: &Rule) -> String {
    format!(
        "{} ({})\n  {}\n  Fix: {}\n",
        rule.id, rule.severity, rule.summary, rule.fix
    )
}

/// An empty line, and then the text.
fn indented_block(text: &str) -> String {
    let mut block = String::from("\n");
    for line in text.lines() {
        if !line.is_empty() {
            block += "  ";
        }
        block += line;
        block += "\n";
    }
    block
}
