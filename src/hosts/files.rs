//! Reading files within the size limit and, where one is set, within a directory.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, ensure};

use crate::finding::printable;
use crate::limits;
use crate::pipeline::input::{Provenance, Source};
use crate::rules;

/// The only way in which commands read the user's files.
#[derive(Debug, Default)]
pub struct Disk {
    /// A real path that no file may lie outside of.
    boundary: Option<PathBuf>,
    bytes_read: AtomicUsize,
}

impl Disk {
    /// A reader that stays inside a directory, whatever links lead out of it.
    pub fn within(boundary: &Path) -> Result<Disk> {
        Ok(Disk {
            boundary: Some(Disk::default().real_path(boundary)?),
            ..Disk::default()
        })
    }

    /// The path without links, if it exists and lies inside the boundary.
    pub fn real_path(&self, path: &Path) -> Result<PathBuf> {
        let real = path.canonicalize();
        if let Some(boundary) = &self.boundary {
            // Whether something exists outside is not said either.
            let place = real
                .as_ref()
                .cloned()
                .or_else(|_| std::path::absolute(path).map(|path| normalize(&path)))?;
            ensure!(
                place.starts_with(boundary),
                "{} lies outside the repository",
                name(path)
            );
        }
        real.with_context(|| format!("cannot read {}", name(path)))
    }

    /// A file's bytes.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        if self.boundary.is_some() {
            self.real_path(path)?;
        }
        let read = || {
            let file = File::open(path)?;
            let size = file.metadata()?.len();
            self.read_from(file, size)
        };
        read().with_context(|| format!("cannot read {}", name(path)))
    }

    /// A file as a text.
    pub fn source(&self, path: &Path, provenance: Provenance) -> Result<Source> {
        Ok(Source::new(name(path), provenance, self.read(path)?))
    }

    /// Standard input's bytes.
    pub fn stdin(&self) -> Result<Vec<u8>> {
        self.read_from(std::io::stdin().lock(), 0)
            .context("cannot read standard input")
    }

    fn read_from(&self, reader: impl Read, expected: u64) -> Result<Vec<u8>> {
        let room =
            limits::INPUT_BYTES.saturating_sub(self.bytes_read.load(Ordering::Relaxed)) as u64;
        ensure!(expected <= room, TooLarge);
        let mut bytes = Vec::with_capacity(expected as usize + 1);
        reader.take(room + 1).read_to_end(&mut bytes)?;
        ensure!(
            self.bytes_read.fetch_add(bytes.len(), Ordering::Relaxed) + bytes.len()
                <= limits::INPUT_BYTES,
            TooLarge
        );
        Ok(bytes)
    }
}

/// The input is past the size limit.
#[derive(Debug)]
pub struct TooLarge;

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "the input is larger than {} [{}]",
            limits::describe(limits::INPUT_BYTES),
            rules::input::LIMIT.id
        )
    }
}

/// A path as findings name it.
pub fn name(path: &Path) -> String {
    let short = path
        .strip_prefix(".")
        .ok()
        .filter(|short| !short.as_os_str().is_empty())
        .unwrap_or(path);
    printable(&short.to_string_lossy())
}

/// A real path as findings name it: relative to the working directory, if that is near.
pub fn relative_name(real: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let shares_a_directory = here
        .components()
        .zip(real.components())
        .take_while(|(a, b)| a == b)
        .count()
        > 1;
    match pathdiff::diff_paths(real, here).filter(|_| shares_a_directory) {
        Some(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
        Some(relative) => name(&relative),
        None => name(real),
    }
}

/// An absolute path without `.` and `..`, by its text alone.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            _ = normal.pop()
        } else {
            normal.push(component)
        }
    }
    normal
}
