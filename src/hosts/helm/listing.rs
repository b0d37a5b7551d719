//! The files that Helm's `LoadDir` would load from a directory, without those that it must not.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use super::archive;
use super::helmignore::Helmignore;
use super::repository::{GIT_DIRECTORY, Repository};
use crate::hosts::files::relative_name;
use crate::limits;

const HELMIGNORE: &str = ".helmignore";

/// Files by their path from a chart's directory, with `/` between its parts.
pub type Files = BTreeMap<String, ChartFile>;

pub struct ChartFile {
    /// The real path of the file, or of the archive that holds it.
    pub path: PathBuf,
    unpacked: Option<Vec<u8>>,
}

impl ChartFile {
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        match &self.unpacked {
            Some(bytes) => Ok(Cow::Borrowed(bytes)),
            None => Ok(Cow::Owned(read(&self.path)?)),
        }
    }

    /// The text without a byte order mark, which Helm drops too.
    pub fn text(&self) -> Result<String> {
        Ok(text_of(&self.bytes()?))
    }
}

/// Reads a regular file that is not too large. Opening a pipe would never end.
pub fn read(real: &Path) -> Result<Vec<u8>> {
    let unreadable = || format!("{} cannot be read", relative_name(real));

    let metadata = fs::metadata(real).with_context(unreadable)?;
    ensure!(
        metadata.is_file(),
        "{} is not a regular file",
        relative_name(real)
    );
    ensure!(
        metadata.len() <= limits::CHART_BYTES as u64,
        "{} is larger than {}",
        relative_name(real),
        limits::describe(limits::CHART_BYTES)
    );
    fs::read(real).with_context(unreadable)
}

pub fn text_of(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    text.trim_start_matches('\u{feff}').to_owned()
}

/// Lists a chart and its subcharts under one set of limits. It goes on after a fault.
pub struct Lister<'a> {
    pub repository: &'a Repository,
    /// The first reason why the chart cannot be rendered.
    pub fault: Option<anyhow::Error>,
    entries: usize,
    room_to_unpack: u64,
}

/// One directory's listing while it is made.
struct Walk {
    rules: Helmignore,
    /// The real paths of the directories that are being listed.
    open: Vec<PathBuf>,
    files: Files,
}

impl<'a> Lister<'a> {
    pub fn new(repository: &'a Repository) -> Lister<'a> {
        Lister {
            repository,
            fault: None,
            entries: 0,
            room_to_unpack: limits::CHART_BYTES as u64,
        }
    }

    /// Keeps a result's error as the chart's fault.
    pub fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.fault.get_or_insert(error);
                None
            }
        }
    }

    pub fn directory(&mut self, real: &Path) -> Files {
        let rules = self.note(self.rules_of(real));
        let mut walk = Walk {
            rules: rules.unwrap_or_else(Helmignore::without_rules),
            open: Vec::new(),
            files: Files::new(),
        };

        let listed = self.list(real, "", &mut walk);
        self.note(listed);
        walk.files
    }

    pub fn archive(&mut self, packed: &ChartFile) -> Result<Files> {
        let unpacked = archive::unpack(&packed.bytes()?, &mut self.room_to_unpack);
        let unpacked = unpacked.with_context(|| {
            let name = relative_name(&packed.path);
            format!("{name} is too large to unpack, or not a chart's archive")
        })?;
        self.count(unpacked.len())?;

        let mut files = Files::new();
        for file in unpacked {
            let chart_file = ChartFile {
                path: packed.path.clone(),
                unpacked: Some(file.bytes),
            };
            files.insert(file.name, chart_file);
        }
        Ok(files)
    }

    fn rules_of(&self, directory: &Path) -> Result<Helmignore> {
        let path = directory.join(HELMIGNORE);
        let mut text = String::new();
        if path.exists() {
            text = text_of(&read(&self.repository.resolve(&path)?)?);
        }

        Helmignore::parse(&text).map_err(|line| {
            let name = relative_name(&path);
            anyhow!("Helm does not accept the pattern at {name}:{line}")
        })
    }

    fn count(&mut self, entries: usize) -> Result<()> {
        self.entries += entries;
        ensure!(
            self.entries <= limits::CHART_ENTRIES,
            "the chart has more than {} files",
            limits::CHART_ENTRIES
        );
        Ok(())
    }

    fn list(&mut self, directory: &Path, prefix: &str, walk: &mut Walk) -> Result<()> {
        ensure!(
            !walk.open.iter().any(|open| open == directory),
            "a link leads back to {}",
            relative_name(directory)
        );

        let mut entries: Vec<fs::DirEntry> = fs::read_dir(directory)
            .and_then(Iterator::collect)
            .with_context(|| format!("{} cannot be read", relative_name(directory)))?;
        self.count(entries.len())?;

        // What may define Ray objects comes first, so that it is known even of a chart that is too large.
        entries.sort_by_cached_key(|entry| {
            let name = entry.file_name();
            (name != "templates", name != "charts", name)
        });

        walk.open.push(directory.to_owned());
        for entry in entries {
            let added = self.add(&entry, prefix, walk);
            self.note(added);
        }
        walk.open.pop();
        Ok(())
    }

    fn add(&mut self, entry: &fs::DirEntry, prefix: &str, walk: &mut Walk) -> Result<()> {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        let mut path = entry.path();
        let kind = entry.file_type()?;
        let is_directory = kind.is_dir() || (kind.is_symlink() && path.is_dir());
        if entry.file_name() == GIT_DIRECTORY || walk.rules.ignores(&name, is_directory) {
            return Ok(());
        }

        if kind.is_symlink() {
            path = self.repository.resolve(&path)?;
        }
        if is_directory {
            return self.list(&path, &format!("{name}/"), walk);
        }

        let file = ChartFile {
            path,
            unpacked: None,
        };
        walk.files.insert(name, file);
        Ok(())
    }
}
