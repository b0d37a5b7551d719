//! Runs kustomize's process, for a limited time.

use std::io::{self, ErrorKind, Read};
use std::process::{Command, Output, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use anyhow::{Result, anyhow, bail};

/// There is no `kustomize` to run.
#[derive(Debug)]
pub struct NotInstalled;

impl fmt::Display for NotInstalled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a kustomization needs the program `kustomize`, which is not on PATH; install kustomize")
    }
}

impl std::error::Error for NotInstalled {}

/// Like [`Command::output`], but it stops the process after `limit`. `work` names what is being built.
pub fn output_within(command: &mut Command, limit: Duration, work: &str) -> Result<Output> {
    let deadline = Instant::now() + limit;
    let spawned = command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child = spawned.map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!(NotInstalled),
        _ => anyhow!("cannot run `kustomize`: {error}"),
    })?;

    let pipes = [
        read_in_background(child.stdout.take()),
        read_in_background(child.stderr.take()),
    ];
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let [Ok(stdout), Ok(stderr)] = pipes.map(|pipe| pipe.recv_timeout(time_left())) else {
        child.kill()?;
        child.wait()?;
        let seconds = limit.as_secs();
        bail!("kustomize has not built {work} within {seconds} seconds, and was stopped");
    };

    Ok(Output {
        status: child.wait()?,
        stdout: stdout?,
        stderr: stderr?,
    })
}

/// Nothing waits for the thread, since a child of the stopped process may keep the pipe open.
fn read_in_background(pipe: Option<impl Read + Send + 'static>) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let outcome = pipe.map(|mut pipe| pipe.read_to_end(&mut bytes));
        sender.send(outcome.transpose().map(|_| bytes))
    });
    receiver
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_that_hangs_is_stopped() {
        let start = Instant::now();
        let limit = Duration::from_millis(50);
        let error = output_within(Command::new("sleep").arg("60"), limit, "prod").unwrap_err();

        assert!(error.to_string().contains("has not built prod"), "{error}");
        assert!(start.elapsed() < Duration::from_secs(30));
    }

    #[test]
    fn a_missing_program_can_be_told_from_other_errors() {
        let mut command = Command::new("./no-such-program");
        let error = output_within(&mut command, Duration::from_secs(1), "prod").unwrap_err();
        assert!(error.is::<NotInstalled>());
    }
}
