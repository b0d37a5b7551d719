//! A kustomization and everything that it refers to, as the files of a private copy.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use super::file_names;
use super::place::Place;
use super::steps::{Selector, Step};
use crate::config::settings::Config;
use crate::finding::{Finding, Findings, Severity};
use crate::hosts::files;
use crate::pipeline::input::{Provenance, Source};
use crate::rules::input::SKIPPABLE;
use crate::yaml::Node;

/// What a scan found. Paths are real and absolute.
#[derive(Default)]
pub struct Graph {
    /// The directory that was scanned.
    pub root: PathBuf,
    /// The kustomizations, by directory.
    pub layers: BTreeMap<PathBuf, Layer>,
    /// Every other file of the copy.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// Those of the files that are listed under `resources`.
    pub(super) resource_files: BTreeSet<PathBuf>,
    /// The checked plugin configs, by the file of the copy that is to hold them.
    pub(super) plugin_configs: BTreeMap<PathBuf, Vec<Node>>,
    pub(super) wirings: Vec<Wiring>,
    /// What the kustomizations do. Each layer has a range of these.
    pub(super) steps: Vec<Step>,
    /// The text of inline patches and the like, in which group names may stand.
    pub(super) inline_texts: Vec<String>,
    /// Why the kustomization cannot be built, and warnings about its wiring.
    pub(super) findings: Findings,
    /// Whether it names a file that kustomize reads only without its load restrictions.
    pub(super) has_unread_files: bool,
    /// Whether kustomize is to run without its load restrictions, as it does under Flux.
    pub(super) is_unrestricted: bool,
    /// For each file of the copy that Helm has rendered, the chart's template that it came from.
    pub(super) rendered_from: BTreeMap<PathBuf, PathBuf>,
    /// Warnings about what the copy leaves out that could hold or change Ray objects.
    pub left_out: Vec<Finding>,
}

impl Graph {
    /// Whether any file names KubeRay's or rayform's API group.
    pub fn mentions_ray(&self) -> bool {
        if self.is_wired() {
            return true;
        }

        let patches = self.steps.iter().filter_map(Step::as_patch);
        let mut targets = patches.flat_map(|patch| &patch.targets);
        if targets.any(Selector::asks_for_ray_kind) {
            return true;
        }

        self.files
            .values()
            .any(|bytes| Source::new("", Provenance::Host, bytes).mentions_ray())
    }

    /// Whether the root is a Component, which cannot be built alone.
    pub fn is_component(&self) -> bool {
        self.layers.get(&self.root).is_some_and(Layer::is_component)
    }

    /// Whether the user has listed rayform in any of the kustomizations.
    pub(super) fn is_wired(&self) -> bool {
        !self.wirings.is_empty()
    }

    /// Whether the scan has seen everything that kustomize would use.
    pub(super) fn is_fully_known(&self) -> bool {
        !self.has_unread_files && !self.findings.reach(Severity::Error)
    }

    pub(super) fn root_layer(&self) -> &Layer {
        &self.layers[&self.root]
    }

    /// The root's kustomization file, as findings name it.
    pub(super) fn root_file_name(&self) -> String {
        let file = file_names::file_in(&self.root);
        files::relative_name(file.as_ref().unwrap_or(&self.root))
    }
}

/// One kustomization: the root, a base or a Component.
#[derive(Default)]
pub struct Layer {
    pub(super) file: PathBuf,
    /// The file's content as it stands in the copy, or null if it cannot be read.
    pub(super) kustomization: Node,
    /// Its resource files and bases.
    pub(super) resources: Vec<PathBuf>,
    pub(super) components: Vec<PathBuf>,
    /// Indices into [`Graph::steps`].
    pub(super) steps: Range<usize>,
}

impl Layer {
    pub(super) fn is_component(&self) -> bool {
        self.kustomization["kind"].text() == "Component"
    }
}

/// One listing of rayform as a plugin.
pub struct Wiring {
    pub config: Config,
    /// Where it is declared as an exec function, if no guard follows that.
    pub unguarded_exec: Option<Place>,
}

impl Wiring {
    /// The annotation that gives a config in the copy its index in [`Graph::wirings`].
    pub const INDEX_ANNOTATION: &str = "rayform.dev/wiring";

    pub fn skippable_warning(&self) -> Option<Finding> {
        let place = self.unguarded_exec.as_ref()?;
        let message = "without `--enable-exec`, kustomize skips this function and prints the templates unexpanded";
        Some(place.finding(&SKIPPABLE, message.to_owned()))
    }
}
