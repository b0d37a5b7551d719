//! From PATH arguments to files and kustomizations.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use crate::hosts::files::{self, Disk};
use crate::hosts::kustomize;
use crate::pipeline::input::Source;

/// A file or kustomization directory.
pub struct Found {
    pub path: PathBuf,
    pub real: PathBuf,
    /// The index of the argument that led to it.
    pub argument: usize,
    /// Whether it was met in a directory, and not named.
    pub is_met: bool,
}

/// Whose rules decide which files of a directory count.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reading {
    /// Every manifest counts.
    #[default]
    Plain,
    /// As in Argo CD's directory applications, a file can opt out, and Jsonnet is a manifest too.
    ArgoCd,
}

/// The text with which a file opts out of an Argo CD application.
const ARGOCD_SKIP_MARKER: &str = "+argocd:skip-file-rendering";

impl Reading {
    /// Whether a file counts. Jsonnet that counts is refused, since leaving its objects out would prune them.
    pub fn takes(self, source: &Source) -> Result<bool> {
        if self == Reading::Plain {
            return Ok(true);
        }
        if source.text.contains(ARGOCD_SKIP_MARKER) {
            return Ok(false);
        }
        ensure!(
            !is_jsonnet(Path::new(&source.name)),
            "{} is Jsonnet, which rayform does not evaluate; move it to an Application of its own, \
             or leave it out with the comment `{ARGOCD_SKIP_MARKER}`",
            source.name
        );
        Ok(true)
    }

    fn finds(self, path: &Path) -> bool {
        is_manifest(path)
            || kustomize::is_kustomization(path)
            || (self == Reading::ArgoCd && is_jsonnet(path))
    }
}

#[derive(Default)]
pub struct Paths {
    pub files: Vec<Found>,
    pub kustomizations: Vec<Found>,
    pub has_stdin: bool,
    reading: Reading,
    seen: HashSet<PathBuf>,
}

impl Paths {
    /// With `explores`, a directory may hold kustomizations and Helm charts anywhere, as a repository does.
    pub fn find(
        arguments: &[PathBuf],
        explores: bool,
        reading: Reading,
        disk: &Disk,
    ) -> Result<Paths> {
        let mut paths = Paths {
            reading,
            ..Paths::default()
        };
        for (argument, pattern) in arguments.iter().enumerate() {
            if pattern == Path::new("-") {
                paths.has_stdin = true;
                continue;
            }
            let mut count = 0;
            for path in expand_glob(pattern, reading)? {
                count += paths.add(&path, argument, explores, disk)?;
            }
            ensure!(
                count > 0,
                "{} matches no .yaml, .yml or .json file",
                files::name(pattern)
            );
        }
        Ok(paths)
    }

    fn add(&mut self, path: &Path, argument: usize, explores: bool, disk: &Disk) -> Result<usize> {
        // A pipe, as from `<(...)`, has no real path.
        let is_pipe = path
            .metadata()
            .is_ok_and(|metadata| !metadata.is_dir() && !metadata.is_file());
        let real = if is_pipe {
            path.to_owned()
        } else {
            disk.real_path(path)?
        };
        let named = if real.is_dir() {
            kustomize::file_in(path).filter(|_| !explores)
        } else {
            Some(path.to_owned())
        };
        if let Some(file) = named {
            self.push(&file, argument, false, disk)?;
            return Ok(1);
        }
        let is_wanted = |entry: &walkdir::DirEntry| {
            let is_chart =
                explores && entry.file_type().is_dir() && entry.path().join("Chart.yaml").is_file();
            entry.depth() == 0
                || !(entry.file_name().to_string_lossy().starts_with('.') || is_chart)
        };
        let mut count = 0;
        for entry in WalkDir::new(path)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(is_wanted)
        {
            let entry = match entry {
                // A dangling link matters only if it was meant to be a manifest.
                Err(error)
                    if error.path().is_some_and(|path| {
                        path.is_symlink()
                            && !path.exists()
                            && path.extension().is_some()
                            && !is_manifest(path)
                    }) =>
                {
                    continue;
                }
                entry => entry
                    .map_err(|error| anyhow::anyhow!("{error}"))
                    .with_context(|| format!("cannot read {}", files::name(path)))?,
            };
            if entry.path_is_symlink() && entry.file_type().is_dir() {
                disk.real_path(entry.path())?;
            }
            if kustomize::is_kustomization(entry.path()) && !explores {
                bail!(
                    "{} is a kustomization inside {}; name its directory, or the files that you mean",
                    files::name(entry.path()),
                    files::name(path)
                );
            }
            if entry.file_type().is_file() && self.reading.finds(entry.path()) {
                self.push(entry.path(), argument, true, disk)?;
                count += 1;
            }
        }
        Ok(count)
    }

    fn push(&mut self, file: &Path, argument: usize, is_met: bool, disk: &Disk) -> Result<()> {
        let is_kustomization = kustomize::is_kustomization(file);
        let directory = file
            .parent()
            .filter(|parent| !parent.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        let path = if is_kustomization { directory } else { file };
        let real = if path.is_file() || path.is_dir() {
            disk.real_path(path)?
        } else {
            path.to_owned()
        };
        if self.seen.insert(real.clone()) {
            let list = if is_kustomization {
                &mut self.kustomizations
            } else {
                &mut self.files
            };
            list.push(Found {
                path: path.to_owned(),
                real,
                argument,
                is_met,
            });
        }
        Ok(())
    }
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}

fn is_jsonnet(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension == "jsonnet")
}

/// The matches of a pattern. A path that exists is never a pattern.
fn expand_glob(pattern: &Path, reading: Reading) -> Result<Vec<PathBuf>> {
    let Some(text) = pattern
        .to_str()
        .filter(|text| text.contains(['*', '?', '[']) && !pattern.exists())
    else {
        return Ok(vec![pattern.to_owned()]);
    };
    let options = glob::MatchOptions {
        require_literal_leading_dot: true,
        ..glob::MatchOptions::new()
    };
    let matches = glob::glob_with(text, options)
        .with_context(|| format!("{} is not a valid pattern", files::name(pattern)))?;
    let mut paths = matches.collect::<Result<Vec<_>, _>>()?;
    paths.retain(|path| path.is_dir() || reading.finds(path));
    Ok(paths)
}
