//! Runs `helm` apart from the user's Helm setup and cluster, and within the limits.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::limits;

const POLL_INTERVAL: Duration = Duration::from_millis(3);
const ERROR_BYTES_READ: u64 = 1 << 20;
const CANNOT_RUN: &str = "`helm` cannot be run";

/// What Helm would otherwise look for in the user's home directory.
const PRIVATE_PATHS: [&str; 5] = [
    "HELM_CACHE_HOME",
    "HELM_CONFIG_HOME",
    "HELM_DATA_HOME",
    "DOCKER_CONFIG",
    "KUBECONFIG",
];

pub enum Outcome {
    Rendered,
    /// With Helm's standard error, which may quote secrets.
    Refused(String),
}

/// Runs Helm in a private directory.
pub fn run(arguments: &[String], directory: &Path, deadline: Instant) -> Result<Outcome> {
    let errors = directory.join("errors");
    let mut command = Command::new("helm");
    command
        .args(arguments)
        .current_dir(directory)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&errors).context(CANNOT_RUN)?);
    isolate(&mut command, &directory.join("home"));

    let mut child = match command.spawn() {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(
            "`helm` is not on PATH; install Helm 3 or 4 (https://helm.sh/docs/intro/install/)"
        ),
        spawned => spawned.context(CANNOT_RUN)?,
    };
    if finish(&mut child, deadline)?.success() {
        return Ok(Outcome::Rendered);
    }

    let mut bytes = Vec::new();
    File::open(&errors)
        .and_then(|file| file.take(ERROR_BYTES_READ).read_to_end(&mut bytes))
        .context(CANNOT_RUN)?;
    Ok(Outcome::Refused(String::from_utf8_lossy(&bytes).into()))
}

/// The rest of the environment stays, since a version manager's `helm` needs it. Templates cannot read it.
fn isolate(command: &mut Command, home: &Path) {
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("HELM_") {
            command.env_remove(name);
        }
    }
    for name in PRIVATE_PATHS {
        command.env(name, home.join(name));
    }
    command.env("TZ", "UTC");
}

/// Waits for a process, and ends it if it passes a limit.
fn finish(child: &mut Child, deadline: Instant) -> Result<ExitStatus> {
    let status = watch(child, deadline);
    if status.is_err() {
        // It may have just ended by itself.
        child.kill().ok();
        child.wait().ok();
    }
    status
}

fn watch(child: &mut Child, deadline: Instant) -> Result<ExitStatus> {
    loop {
        if let Some(status) = child.try_wait().context(CANNOT_RUN)? {
            return Ok(status);
        }

        ensure!(
            Instant::now() < deadline,
            "Helm did not finish within {} seconds",
            limits::HELM_SECONDS
        );
        ensure!(
            resident_bytes(child).unwrap_or(0) <= limits::HELM_MEMORY_BYTES,
            "Helm needed more than {} of memory",
            limits::describe(limits::HELM_MEMORY_BYTES)
        );
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// The memory that a process holds, on a system that tells it in `/proc`.
fn resident_bytes(child: &Child) -> Option<usize> {
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let (_, rest) = status.split_once("VmRSS:")?;
    let kibibytes: usize = rest.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_is_ended_at_its_deadline() {
        // It waits for its input, which stays open.
        let mut command = Command::new("rustc");
        let mut child = command.arg("-").stdin(Stdio::piped()).spawn().unwrap();
        let _input = child.stdin.take();

        let error = finish(&mut child, Instant::now() + POLL_INTERVAL).unwrap_err();
        assert!(error.to_string().contains("did not finish"));
        assert!(child.try_wait().unwrap().is_some());
    }
}
