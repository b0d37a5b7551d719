//! `rayform` without a command: the KRM function.

use anyhow::Result;

use super::common::{self, Verdict};
use crate::hosts::files::Disk;
use crate::hosts::krm;
use crate::hosts::kustomize::traps::Traps;
use crate::hosts::load::configs;

pub fn run() -> Result<Verdict> {
    let list = Disk::default().stdin()?;
    let settings = configs::platform_settings()?;
    let response = krm::run_inspected(list, settings, |input| {
        let traps = Traps::in_working_directory(input)?;
        Some(Box::new(traps))
    });

    if !response.host_shows_results() {
        common::show_findings(&response.findings);
    }
    common::write_output(|out| response.write(out))?;
    let verdict = Verdict::failed_if(response.failed);

    // The process is about to end, and freeing a large list would only take time.
    std::mem::forget(response);
    Ok(verdict)
}
