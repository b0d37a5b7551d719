//! How every command ends: what it prints, and its verdict.

use std::io::{self, BufWriter, StdoutLock, Write};

use anyhow::{Context, Result};

use crate::finding::Findings;
use crate::output::{self, Format};

const BUFFER_BYTES: usize = 64 << 10;
const CANNOT_WRITE: &str = "cannot write the output";

/// How a command ended, if it ran.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
}

impl Verdict {
    pub fn failed_if(failed: bool) -> Verdict {
        if failed {
            Verdict::Failed
        } else {
            Verdict::Passed
        }
    }
}

/// Writes to standard output. A closed pipe or a full disk is an error, since objects would be missing.
pub fn write_output(
    write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    write(&mut out).context(CANNOT_WRITE)?;
    out.flush().context(CANNOT_WRITE)
}

/// Prints the result of a command that has passed.
pub fn print(parts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Verdict> {
    write_output(|out| {
        for part in parts {
            out.write_all(part.as_ref().as_bytes())?;
        }
        Ok(())
    })?;
    Ok(Verdict::Passed)
}

/// Prints YAML documents, with `---` between them.
pub fn print_documents(documents: &[String]) -> Result<Verdict> {
    let each_after_marker = documents.iter().flat_map(|document| ["---\n", document]);
    print(each_after_marker.skip(1))
}

/// Prints findings as a command's result. Only a terminal gets colours.
pub fn print_findings(findings: &Findings, format: Format) -> Result<()> {
    let mut out = anstream::stdout().lock();
    out.write_all(output::render(findings, format).as_bytes())
        .context(CANNOT_WRITE)?;
    out.flush().context(CANNOT_WRITE)
}

/// Shows findings on standard error, beside a command's result.
pub fn show_findings(findings: &Findings) {
    if !findings.shown.is_empty() {
        tell(anstream::stderr(), &output::text_with_totals(findings));
    }
}

/// Shows a text on standard error.
pub fn show(text: &str) {
    tell(io::stderr(), text);
}

fn tell(mut standard_error: impl Write, text: &str) {
    // If standard error fails, there is nowhere left to say so.
    standard_error.write_all(text.as_bytes()).ok();
}
