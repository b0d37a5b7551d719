//! `rayform` without a command: the KRM function.

use anyhow::Result;

use super::common::{self, Verdict};
use crate::hosts::files::Disk;
use crate::hosts::krm;
use crate::hosts::kustomize::traps::Traps;

pub fn run() -> Result<Verdict> {
    let response = krm::run_inspected(
        Disk::default().stdin()?,
        common::platform_settings()?,
        |input| Some(Box::new(Traps::in_working_directory(input)?)),
    );
    if !response.host_shows_results {
        common::show_findings(&response.findings);
    }
    common::write_output(|out| response.write(out))?;
    let verdict = Verdict::of(response.failed);
    // The process is about to end, and freeing a large list would only take time.
    std::mem::forget(response);
    Ok(verdict)
}
