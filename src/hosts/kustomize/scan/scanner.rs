//! The state of a scan, and how it gets from an entry of a kustomization to a file that is safe to copy.
//!
//! Throughout, `entry` is a path as the user wrote it, and `named_in` is the kustomization file in
//! whose directory that path starts. Whatever is refused is recorded in the graph.

use std::path::{Path, PathBuf};

use crate::finding::{Faults, Finding, Rule, code};
use crate::hosts::files::{self, Disk};
use crate::hosts::kustomize::graph::Graph;
use crate::hosts::kustomize::steps::StepReader;
use crate::hosts::kustomize::{fields, file_names};
use crate::pipeline;
use crate::pipeline::input::{Provenance, Source};
use crate::rules;
use crate::rules::input::{FOREIGN_CODE, KUSTOMIZE};
use crate::yaml::{self, Node, visit};

/// Linux's `PATH_MAX`. A longer string names no file.
const LONGEST_PATH: usize = 4096;

pub struct Scanner<'a> {
    disk: &'a Disk,
    pub graph: Graph,
    pub rewritten_directories: Vec<RewrittenDirectory>,
}

/// A directory that the copy names by another path than the user did.
pub struct RewrittenDirectory {
    pub entry: String,
    pub named_in: PathBuf,
}

pub struct KustomizationFile {
    pub path: PathBuf,
    pub source: Source,
    pub root: Node,
}

impl<'a> Scanner<'a> {
    pub fn new(root: &Path, disk: &'a Disk) -> Scanner<'a> {
        let graph = Graph {
            root: root.to_owned(),
            ..Graph::default()
        };
        Scanner {
            disk,
            graph,
            rewritten_directories: Vec::new(),
        }
    }

    /// Records why the kustomization cannot be built.
    pub fn refuse(&mut self, rule: &Rule, file: &Path, message: impl Into<String>, help: &str) {
        self.refuse_by_name(rule, &files::relative_name(file), message, help);
    }

    /// Like [`Scanner::refuse`], for a file that already has the name which findings show.
    pub fn refuse_by_name(
        &mut self,
        rule: &Rule,
        file: &str,
        message: impl Into<String>,
        help: &str,
    ) {
        let finding = Finding::about_file(rule, file, message.into());
        self.graph.findings.shown.push(finding.with_help(help));
    }

    pub fn step_reader<'b>(
        &'b mut self,
        source: &'b Source,
        directory: &'b Path,
    ) -> StepReader<'b> {
        StepReader {
            source,
            directory,
            files: &self.graph.files,
            steps: &mut self.graph.steps,
        }
    }

    pub fn read(&mut self, path: &Path, named_in: &Path) -> Option<Vec<u8>> {
        match self.disk.read(path) {
            Ok(bytes) => Some(bytes),
            Err(error) => {
                let help = "Make the file readable, and keep it within the repository and the limits in docs/limits.md.";
                self.refuse(&KUSTOMIZE, named_in, format!("{error:#}"), help);
                None
            }
        }
    }

    pub fn read_kustomization(&mut self, directory: &Path) -> Option<KustomizationFile> {
        let path = self.find_kustomization(directory)?;
        let bytes = self.read(&path, &path)?;
        let source = Source::new(files::relative_name(&path), Provenance::File, &bytes);

        let faults = match yaml::parse(&source.text, 0) {
            Ok(parsed) if parsed.root.is_null() => {
                let help =
                    "List its `resources`, or delete the file. kustomize refuses an empty one.";
                self.refuse(&KUSTOMIZE, &path, "this kustomization is empty", help);
                return None;
            }
            Ok(parsed) if parsed.flaws.is_empty() => {
                let root = fields::with_usual_spelling(&parsed.root);
                return Some(KustomizationFile { path, source, root });
            }
            Ok(parsed) => {
                let mut out = Faults::default();
                rules::input::report(&parsed.flaws, &mut out);
                out.take()
            }
            Err(error) => vec![source.explain(error)],
        };

        let findings = pipeline::findings_of(&[source], faults);
        self.graph.findings.merge(findings);
        None
    }

    /// Mirrors kustomize's `LoadKustFile`.
    fn find_kustomization(&mut self, directory: &Path) -> Option<PathBuf> {
        let mut found = file_names::files_in(directory);

        let Some(file) = found.next() else {
            let message = "this directory has no kustomization.yaml";
            let help = "Add a kustomization.yaml to the directory, or list its files one by one.";
            self.refuse(&KUSTOMIZE, directory, message, help);
            return None;
        };
        if let Some(second) = found.next() {
            let message = "this directory has more than one kustomization file";
            let help = "Keep only one of kustomization.yaml, kustomization.yml and Kustomization.";
            self.refuse(&KUSTOMIZE, &second, message, help);
            return None;
        }
        Some(file)
    }

    /// The real path of an entry that must name a file or directory.
    pub fn resolve(&mut self, entry: &str, named_in: &Path) -> Option<PathBuf> {
        let path = path_of_entry(entry, named_in);

        let is_remote = entry.contains("://")
            || entry.starts_with("git@")
            || (entry.starts_with("github.com") && !path.exists());
        if is_remote {
            self.refuse_remote(entry, named_in);
            return None;
        }

        match self.disk.real_path(&path) {
            Ok(real) => Some(real),
            Err(error) => {
                let message = format!("cannot use {}: {}", code(entry), error.root_cause());
                let help = "Name a file or directory of the repository, by its path from the kustomization's directory.";
                self.refuse(&KUSTOMIZE, named_in, message, help);
                None
            }
        }
    }

    fn refuse_remote(&mut self, url: &str, named_in: &Path) {
        // A URL may carry a login or a token.
        let without_login = url.rsplit('@').next().unwrap_or_default();
        let without_query = without_login.split('?').next().unwrap_or_default();

        let message = format!("{} is remote", code(without_query));
        self.refuse(&FOREIGN_CODE, named_in, message, FOREIGN_CODE.fix);
    }

    /// A directory as the copy must name it, since links and absolute paths would lead out of the copy.
    pub fn directory_entry(&mut self, entry: &Node, real: &Path, named_in: &Path) -> Node {
        let written = entry.text();
        let is_link = path_of_entry(written, named_in) != real;

        if is_link || Path::new(written).is_absolute() {
            self.rewritten_directories.push(RewrittenDirectory {
                entry: written.to_owned(),
                named_in: named_in.to_owned(),
            });
        }
        entry.derive(entry_for_path(real, named_in))
    }

    /// Refuses a link that leads out of the kustomization's directory, as kustomize's
    /// `RestrictionRootOnly` would. It cannot do so itself, because the copy has no links.
    pub fn check_link_stays_inside(&mut self, path: &Path, entry: &str, named_in: &Path) -> bool {
        let directory = directory_of(named_in);
        // A path that is outside by its text alone is kustomize's to refuse.
        if !path.starts_with(directory) {
            return true;
        }
        if path
            .canonicalize()
            .is_ok_and(|real| real.starts_with(directory))
        {
            return true;
        }

        let message = format!(
            "{} is a link that leads out of the kustomization's directory",
            code(entry)
        );
        let help = "Put the file itself in the kustomization's directory, or give the directory that has it a kustomization and list that.";
        self.refuse(&KUSTOMIZE, named_in, message, help);
        false
    }

    /// Copies the files that a kustomization or builtin config names.
    pub fn copy_named_files(&mut self, document: &Node, named_in: &Path) {
        // Files are named in many fields, so every string that names one counts.
        visit(document, &mut |field, node| {
            let Some(text) = node.as_str() else {
                return;
            };
            self.graph.inline_texts.push(text.to_owned());
            if text.contains('\n') || text.len() > LONGEST_PATH {
                return;
            }

            self.copy_or_refuse(text, field, named_in);
            // A generator's `files` may be written as `key=path`.
            if let Some((_, after_key)) = text.split_once('=') {
                self.copy_or_refuse(after_key, field, named_in);
            }
        });
    }

    fn copy_or_refuse(&mut self, entry: &str, field: &yaml::Path, named_in: &Path) {
        if is_web_url(entry) && fields::names_a_file(field) {
            self.refuse_remote(entry, named_in);
        } else {
            self.copy_if_file(entry, named_in);
        }
    }

    /// Adds a file to the copy, and gives its path. A string that names no file is no fault.
    pub fn copy_if_file(&mut self, entry: &str, named_in: &Path) -> Option<PathBuf> {
        let path = path_of_entry(entry, named_in);
        // A kustomization enters the copy only in its checked form.
        if !path.is_file() || file_names::is_kustomization(&path) {
            return None;
        }
        if Path::new(entry).is_absolute() {
            self.graph.has_unread_files = true;
            return None;
        }
        if !self.check_link_stays_inside(&path, entry, named_in) {
            return None;
        }

        if !path.starts_with(directory_of(named_in)) {
            // kustomize refuses the file in its own words, without reading it. An empty one will do.
            self.graph.has_unread_files = true;
            self.graph.files.entry(path.clone()).or_default();
            return Some(path);
        }

        let is_unread = self.graph.files.get(&path).is_none_or(Vec::is_empty);
        if is_unread {
            let bytes = self.read(&path, named_in)?;
            self.graph.files.insert(path.clone(), bytes);
        }
        Some(path)
    }
}

pub fn directory_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Where an entry leads by its text alone, before any link is followed.
pub fn path_of_entry(entry: &str, named_in: &Path) -> PathBuf {
    files::normalize(&directory_of(named_in).join(entry))
}

pub fn entry_for_path(path: &Path, named_in: &Path) -> String {
    let relative = pathdiff::diff_paths(path, directory_of(named_in)).unwrap_or_default();
    // The leading `./` keeps kustomize from taking it for a URL.
    Path::new(".").join(relative).to_string_lossy().into_owned()
}

/// Mirrors kustomize's `IsRemoteFile`.
fn is_web_url(entry: &str) -> bool {
    let Some((scheme, _)) = entry.split_once("://") else {
        return false;
    };
    matches!(scheme.to_lowercase().as_str(), "http" | "https")
}
