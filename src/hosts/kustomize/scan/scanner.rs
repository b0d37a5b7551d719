//! The state of a scan, and how it gets from an entry of a kustomization to a file that is safe to copy.
//!
//! Throughout, `entry` is a path as the user wrote it, and `named_in` is the kustomization file in
//! whose directory that path starts. Whatever is refused is recorded in the graph.

use std::path::{Component, Path, PathBuf};

use super::{relevance, untracked};
use crate::finding::{Faults, Finding, Rule, closest, code};
use crate::hosts::files::{self, Disk};
use crate::hosts::kustomize::gap::{Gap, Part, Relevance};
use crate::hosts::kustomize::graph::{self, Graph};
use crate::hosts::kustomize::place::Place;
use crate::hosts::kustomize::steps::StepReader;
use crate::hosts::kustomize::{fields, file_names};
use crate::hosts::signs::Signs;
use crate::pipeline;
use crate::pipeline::input::{Provenance, Source};
use crate::rules;
use crate::rules::input::{FOREIGN_CODE, KUSTOMIZE};
use crate::yaml::{self, Node, visit};

const HELP_FOR_MISSING: &str =
    "Name a file or directory of the repository, by its path from the kustomization's directory.";

/// Linux's `PATH_MAX`. A longer string names no file.
const LONGEST_PATH: usize = 4096;

pub struct Scanner<'a> {
    disk: &'a Disk,
    /// Set if what is not at hand is left out, and not refused.
    repository: Option<&'a Path>,
    pub graph: Graph,
    pub rewritten_directories: Vec<RewrittenDirectory>,
    /// The root's kustomization, if it has none on disk, until it is read.
    pub generated: Option<KustomizationFile>,
}

/// Where entries are written.
#[derive(Clone, Copy)]
pub struct Listing<'a> {
    /// The kustomization file in whose directory their paths start.
    pub file: &'a Path,
    /// The text that has them.
    pub source: &'a Source,
    /// The directory of the kustomization that they are a part of.
    pub layer: &'a Path,
}

impl Listing<'_> {
    pub fn place_of(&self, entry: &Node) -> Place {
        Place::of(entry, self.source)
    }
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
    pub fn new(root: &Path, disk: &'a Disk, repository: Option<&'a Path>) -> Scanner<'a> {
        let graph = Graph {
            root: root.to_owned(),
            ..Graph::default()
        };
        Scanner {
            disk,
            repository,
            graph,
            rewritten_directories: Vec::new(),
            generated: None,
        }
    }

    pub fn allows_gaps(&self) -> bool {
        self.repository.is_some()
    }

    pub fn leave_out(
        &mut self,
        entry: &Node,
        listing: Listing<'_>,
        reason: String,
        part: Part,
        relevance: Relevance,
    ) {
        self.graph.gaps.push(Gap {
            layer: listing.layer.to_owned(),
            place: listing.place_of(entry),
            reason,
            part,
            relevance,
            feeds_ray: false,
        });
    }

    /// Records why the kustomization cannot be built, at the line of an entry.
    pub fn refuse_at(&mut self, rule: &Rule, place: &Place, message: String, help: &str) {
        self.graph.findings.shown.push(Finding {
            leaves_gap: true,
            ..place.finding_with_help(rule, message, help)
        });
    }

    /// Records why the kustomization cannot be built.
    pub fn refuse(&mut self, rule: &Rule, file: &Path, message: impl Into<String>, help: &str) {
        let name = self.graph.name_of(file);
        self.refuse_by_name(rule, &name, message, help);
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
        let (path, source) = self.read_kustomization_text(directory)?;
        self.parse_kustomization(path, source)
    }

    pub fn read_kustomization_text(&mut self, directory: &Path) -> Option<(PathBuf, Source)> {
        let path = self.find_kustomization(directory)?;
        let bytes = self.read(&path, &path)?;
        let source = Source::new(files::relative_name(&path), Provenance::File, &bytes);
        Some((path, source))
    }

    pub fn parse_kustomization(
        &mut self,
        path: PathBuf,
        source: Source,
    ) -> Option<KustomizationFile> {
        let faults = match yaml::parse(&source.text, 0) {
            Ok(parsed) if parsed.root.is_null() => {
                let help =
                    "List its `resources`, or delete the file. kustomize refuses an empty one.";
                self.refuse(&KUSTOMIZE, &path, "this kustomization is empty", help);
                return None;
            }
            Ok(parsed) if !parsed.root.is_map() => {
                let message = format!("this kustomization is {}", parsed.root.type_name());
                let help = "Write a map, with the files under `resources`.";
                self.refuse(&KUSTOMIZE, &path, message, help);
                Vec::new()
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

        // The `target` of a patch has a kind, and no version.
        let signs = Signs::of(&source.text);
        self.graph.has_ray_elsewhere |= signs.first_kind.is_some() || signs.may_define_ray();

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

    /// The real path of an entry that must name a file or directory. `part` is what would be missing.
    pub fn resolve(&mut self, entry: &Node, listing: Listing<'_>, part: Part) -> Option<PathBuf> {
        let written = entry.text();
        let path = path_of_entry(written, listing.file);

        if is_remote(written, &path) {
            let version = relevance::operator_version(written).map(str::to_owned);
            self.graph.operator_versions.extend(version);
            self.pass_over_remote(entry, listing, part, relevance::of_address(written));
            return None;
        }

        let real = self.disk.real_path(&path);
        let lacking = match &real {
            Ok(real) if real.is_file() || file_names::file_in(real).is_some() => None,
            Ok(_) => self.why_untracked(&path.join("kustomization.yaml"), false),
            Err(_) => self.why_untracked(&path, !has_manifest_extension(written)),
        };
        if let Some(why) = lacking {
            let reason = format!("{} {why}", code(written));
            let relevance = relevance::of_local_path(written);
            self.leave_out(entry, listing, reason, part, relevance);
            return None;
        }

        match real {
            Ok(real) => return Some(real),
            // Only a path inside the boundary gives the system's own error.
            Err(error) if error.root_cause().is::<std::io::Error>() && !path.exists() => {
                self.refuse_missing(entry, listing, &code(written));
            }
            Err(error) => {
                let message = format!("cannot use {}: {}", code(written), error.root_cause());
                let place = listing.place_of(entry);
                self.refuse_at(&KUSTOMIZE, &place, message, HELP_FOR_MISSING);
            }
        }
        None
    }

    /// Whether the file that an entry names is at hand. If not, it is left out or refused.
    pub fn has_file(
        &mut self,
        entry: &Node,
        listing: Listing<'_>,
        part: Part,
        relevance: Relevance,
    ) -> bool {
        let written = entry.text();
        if is_web_url(written) {
            self.pass_over_remote(entry, listing, part, relevance);
            return false;
        }

        let path = path_of_entry(written, listing.file);
        if path.exists() {
            return true;
        }

        // A generator's literal may have slipped into the place of a file.
        let name = if is_plainly_a_file(written) {
            code(written)
        } else {
            "the file of this entry".to_owned()
        };
        match self.why_untracked(&path, false) {
            Some(why) => self.leave_out(entry, listing, format!("{name} {why}"), part, relevance),
            None => self.refuse_missing(entry, listing, &name),
        }
        false
    }

    /// Why a path is absent on purpose, if it is and the scan may do without it.
    pub fn why_untracked(&self, path: &Path, is_directory: bool) -> Option<&'static str> {
        let repository = self.repository?;
        if path.exists() {
            return None;
        }
        untracked::reason(path, is_directory, repository)
    }

    pub fn refuse_missing(&mut self, entry: &Node, listing: Listing<'_>, name: &str) {
        let path = path_of_entry(entry.text(), listing.file);

        let mut message = format!("{name} does not exist");
        if let Some(similar) = self.similar_path(&path) {
            let guess = pathdiff::diff_paths(similar, directory_of(listing.file));
            let guess = guess.unwrap_or_default();
            message += &format!("; did you mean {}?", code(&guess.to_string_lossy()));
        }

        let place = listing.place_of(entry);
        self.refuse_at(&KUSTOMIZE, &place, message, HELP_FOR_MISSING);
        self.graph.missing.push(path);
    }

    /// A path that exists, and differs by a typo in the first name that does not.
    fn similar_path(&self, path: &Path) -> Option<PathBuf> {
        let directory = path.ancestors().find(|ancestor| ancestor.is_dir())?;
        let mut rest = path.strip_prefix(directory).ok()?.components();
        let wrong = rest.next()?.as_os_str().to_str()?;

        let entries = self.disk.real_path(directory).ok()?.read_dir().ok()?;
        let mut names: Vec<String> = entries
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .filter(|name| name != wrong)
            .collect();
        names.sort();

        // A shared extension would make any two short names look alike.
        let guess = closest(stem(wrong), names.iter().map(|name| stem(name)))?;
        let name = names.iter().find(|name| stem(name) == guess)?;

        let mut similar = directory.join(name);
        similar.extend(rest);
        similar.exists().then_some(similar)
    }

    fn pass_over_remote(
        &mut self,
        entry: &Node,
        listing: Listing<'_>,
        part: Part,
        relevance: Relevance,
    ) {
        let reason = describe_remote(entry.text());
        if self.allows_gaps() {
            self.leave_out(entry, listing, reason, part, relevance);
        } else {
            let place = listing.place_of(entry);
            self.refuse_at(&FOREIGN_CODE, &place, reason, FOREIGN_CODE.fix);
        }
    }

    /// Whether a path exists in the repository, whatever links it has.
    pub fn is_in_repository(&self, path: &Path) -> bool {
        let Some(repository) = self.repository else {
            return false;
        };
        path.canonicalize()
            .is_ok_and(|real| real.starts_with(repository))
    }

    /// Refuses a file that an unrestricted kustomize would look for outside the copy.
    pub fn check_stays_in_repository(&mut self, entry: &str, named_in: &Path) -> bool {
        if !self.graph.is_unrestricted {
            return true;
        }

        let path = path_of_entry(entry, named_in);
        let is_in_copy = Path::new(entry).is_relative() && self.may_read(&path, named_in);
        if (is_in_copy || !path.exists()) && !climbs_past_top(entry, named_in) {
            return true;
        }

        let message = format!(
            "{} is absolute, or leads out of the repository",
            code(entry)
        );
        self.refuse(&KUSTOMIZE, named_in, message, HELP_FOR_MISSING);
        false
    }

    /// Mirrors kustomize's `RestrictionRootOnly`, or else holds it to the repository.
    pub fn may_read(&self, path: &Path, named_in: &Path) -> bool {
        if self.graph.is_unrestricted && self.is_in_repository(path) {
            return true;
        }

        let directory = directory_of(named_in);
        path.starts_with(directory)
            && path
                .canonicalize()
                .is_ok_and(|real| real.starts_with(directory))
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
        // A path that is outside by its text alone is kustomize's to refuse.
        if !path.starts_with(directory_of(named_in)) || self.may_read(path, named_in) {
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
        if fields::names_a_file(field) {
            if is_web_url(entry) {
                let message = describe_remote(entry);
                self.refuse(&FOREIGN_CODE, named_in, message, FOREIGN_CODE.fix);
                return;
            }
            if !self.check_stays_in_repository(entry, named_in) {
                return;
            }
        }
        self.copy_if_file(entry, named_in);
    }

    /// Adds a file to the copy, and gives its path. A string that names no file is no fault.
    pub fn copy_if_file(&mut self, entry: &str, named_in: &Path) -> Option<PathBuf> {
        let path = path_of_entry(entry, named_in);
        // A kustomization enters the copy only in its checked form.
        if !path.is_file() || file_names::is_kustomization(&path) {
            return None;
        }
        if Path::new(entry).is_absolute() {
            self.pass_over_unread(&path);
            return None;
        }
        if !self.check_link_stays_inside(&path, entry, named_in) {
            self.pass_over_unread(&path);
            return None;
        }

        if !path.starts_with(directory_of(named_in)) && !self.may_read(&path, named_in) {
            // kustomize refuses the file in its own words, without reading it. An empty one will do.
            self.pass_over_unread(&path);
            self.graph.files.entry(path.clone()).or_default();
            return Some(path);
        }

        self.add_file(&path, named_in)?;
        Some(path)
    }

    /// Reads a file into the copy, unless it is there, and gives its content.
    pub fn add_file(&mut self, path: &Path, named_in: &Path) -> Option<&[u8]> {
        let is_unread = self.graph.files.get(path).is_none_or(Vec::is_empty);
        if is_unread {
            let bytes = self.read(path, named_in)?;
            self.graph.files.insert(path.to_owned(), bytes);
            self.list_as_member(path);
        }
        self.graph.files.get(path).map(Vec::as_slice)
    }

    /// Lists a file by its real path, so that `check` does not take it for a loose manifest.
    pub fn list_as_member(&mut self, path: &Path) {
        if let Ok(real) = path.canonicalize() {
            self.graph.files.entry(real).or_default();
        }
    }

    /// Notes a file that the copy cannot have, and whether it is about Ray.
    fn pass_over_unread(&mut self, path: &Path) {
        self.graph.has_unread_files = true;

        if self.is_in_repository(path) {
            self.list_unused_file(path);
        }
    }

    /// Lists a member whose content the copy does not need. Gives whether it may define Ray objects.
    pub fn list_unused_file(&mut self, path: &Path) -> bool {
        self.list_as_member(path);

        let has_ray = graph::may_define_ray(&self.disk.read(path).unwrap_or_default());
        self.graph.has_ray_elsewhere |= has_ray;
        has_ray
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

/// Whether an entry has more `..` than there are directories above it. In the copy, there are more.
fn climbs_past_top(entry: &str, named_in: &Path) -> bool {
    let mut path = directory_of(named_in).to_owned();
    for component in Path::new(entry).components() {
        if component != Component::ParentDir {
            path.push(component);
        } else if !path.pop() {
            return true;
        }
    }
    false
}

pub fn has_manifest_extension(entry: &str) -> bool {
    [".yaml", ".yml", ".json"]
        .iter()
        .any(|extension| entry.ends_with(extension))
}

fn is_plainly_a_file(entry: &str) -> bool {
    let extensions = [".env", ".py", ".txt"];
    let is_in_path = |c: char| c.is_alphanumeric() || matches!(c, '.' | '/' | '-' | '_');

    let has_extension = extensions.iter().any(|known| entry.ends_with(known));
    (has_extension || has_manifest_extension(entry)) && entry.chars().all(is_in_path)
}

/// A file's name without its extension.
fn stem(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, _extension)) if !stem.is_empty() => stem,
        _ => name,
    }
}

/// Whether kustomize would clone or download an entry. `path` is where it would lie otherwise.
fn is_remote(entry: &str, path: &Path) -> bool {
    if entry.contains("://") || entry.starts_with("git@") {
        return true;
    }

    let first_name = entry.split('/').next().unwrap_or_default();
    let is_ssh_address = first_name.contains('@') && first_name.contains(':');
    (is_ssh_address || entry.starts_with("github.com")) && !path.exists()
}

fn describe_remote(url: &str) -> String {
    // A URL may carry a login before an `@`, and a token after a `?`.
    let (address, query) = url.split_once(['?', '#']).unwrap_or((url, ""));
    if query.contains('@') {
        return "this entry is remote".to_owned();
    }

    let without_login = address.rsplit('@').next().unwrap_or_default();
    format!("{} is remote", code(without_login))
}

/// Mirrors kustomize's `IsRemoteFile`.
fn is_web_url(entry: &str) -> bool {
    let Some((scheme, _)) = entry.split_once("://") else {
        return false;
    };
    matches!(scheme.to_lowercase().as_str(), "http" | "https")
}
