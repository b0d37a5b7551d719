//! `rayform check`: prints the findings, and a line that says how much was checked.

use anyhow::Result;

use super::common::{self, Verdict};
use super::options::RepositoryArguments;
use crate::finding::{Findings, Tally};
use crate::hosts::load::configs::InvalidConfig;
use crate::hosts::repository::Purpose;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    repository: RepositoryArguments,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: Arguments) -> Result<Verdict> {
    match arguments
        .repository
        .check(Purpose::Findings, |_, _| None::<()>)
    {
        Ok(checked) => {
            report(&checked.findings, &checked.tally, arguments.format)?;
            Ok(Verdict::failed_if(checked.failed))
        }
        Err(error) => {
            // A config's findings come in the format that was asked for, like any others.
            let InvalidConfig(findings) = error.downcast()?;
            report(&findings, &Tally::default(), arguments.format)?;
            Ok(Verdict::Failed)
        }
    }
}

fn report(findings: &Findings, tally: &Tally, format: Format) -> Result<()> {
    common::print_findings(findings, format)?;
    common::show(&output::closing_line(tally, findings));
    Ok(())
}
