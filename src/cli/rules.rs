//! `rayform rules`.

use anyhow::{Result, ensure};

use super::common::{self, Verdict};
use crate::finding::{Rule, code, did_you_mean};
use crate::output::Table;
use crate::rules::catalogue;

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule's id, or a group such as `kueue`
    id: Option<String>,
    /// Print the whole catalogue as a Markdown page
    #[arg(long, conflicts_with = "id")]
    markdown: bool,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    if arguments.markdown {
        return common::print([catalogue::markdown()]);
    }
    let Some(id) = arguments.id else {
        let mut table = Table::new(["RULE", "SEVERITY", "FINDS"]);
        catalogue::all()
            .for_each(|rule| table.push([rule.id, &rule.severity.to_string(), rule.summary]));
        return common::print([table.text("")]);
    };
    let explain = |rule: &Rule| {
        format!(
            "{} ({})\n  {}\n  Fix: {}\n",
            rule.id, rule.severity, rule.summary, rule.fix
        )
    };
    let entries: Vec<String> = catalogue::all()
        .filter(|rule| rule.is_named_by(&id))
        .map(explain)
        .collect();
    ensure!(
        !entries.is_empty(),
        "unknown rule {}{}",
        code(&id),
        did_you_mean(&id, catalogue::names())
    );
    common::print([entries.join("\n")])
}
