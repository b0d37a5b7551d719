//! A part of a kustomization that is not at hand, and that its copy does without.

use std::path::PathBuf;

use super::place::Place;
use crate::finding::{Finding, Resource};
use crate::yaml::Step;

pub struct Gap {
    /// The directory of the kustomization that lists it.
    pub layer: PathBuf,
    pub place: Place,
    /// What it is, and why it is not at hand.
    pub reason: String,
    pub part: Part,
    pub relevance: Relevance,
    /// Whether a replacement or variable takes a value from it for a Ray object.
    pub feeds_ray: bool,
}

/// What the missing part would have done.
#[derive(Clone, PartialEq)]
pub enum Part {
    /// A file of objects.
    Objects,
    Base,
    Component,
    Chart,
    GeneratorPlugin,
    TransformerPlugin,
    /// A validator.
    Check,
    /// A patch, a replacement, or some of a chart's values.
    Edit,
    /// A file that tells kustomize about fields.
    Configuration,
    /// Some of the keys of this generated ConfigMap or Secret.
    Data(Resource),
    /// A patch whose Ray object only another gap can have.
    OrphanPatch,
}

impl Part {
    pub fn may_hold_objects(&self) -> bool {
        matches!(
            self,
            Part::Objects
                | Part::Base
                | Part::Component
                | Part::Chart
                | Part::GeneratorPlugin
                | Part::TransformerPlugin
        )
    }

    pub fn may_edit_objects(&self) -> bool {
        matches!(self, Part::Component | Part::TransformerPlugin | Part::Edit)
    }

    /// Whether it may be, or list, rayform's Component.
    pub fn may_configure(&self) -> bool {
        matches!(self, Part::Base | Part::Component | Part::Configuration)
    }
}

/// How likely a missing part is to hold or change Ray objects, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relevance {
    /// It is known to be about something else.
    Unrelated,
    /// Its name speaks of something else. Only a patch that finds no Ray object makes it suspect.
    Unlikely,
    /// It could be anything.
    Unknown,
    /// It has Ray objects, by its name or its values.
    Ray,
}

/// The fields that a replacement or variable would have filled, had its source been at hand.
pub enum Unfilled {
    /// The map keys that lead to a field, in the objects of a kind.
    Field { kind: String, keys: Vec<String> },
    /// A variable as it is written, such as `$(NAME)`.
    Variable(String),
}

impl Unfilled {
    /// `path` is one of a replacement's `fieldPaths`, such as `spec.containers.[name=ray].image`.
    pub fn field(kind: &str, path: &str) -> Unfilled {
        let mut keys = Vec::new();
        let mut rest = path;
        while !rest.is_empty() {
            // Brackets hold a key with dots, or pick a list's entry.
            let (key, after) = match rest.strip_prefix('[') {
                Some(inside) => inside.split_once(']').unwrap_or((inside, "")),
                None => rest.split_once('.').unwrap_or((rest, "")),
            };

            let picks_entry = key.contains('=') || key == "*" || key.parse::<usize>().is_ok();
            if !key.is_empty() && !picks_entry {
                keys.push(key.to_owned());
            }
            rest = after;
        }

        let kind = kind.to_owned();
        Unfilled::Field { kind, keys }
    }

    /// Whether a finding is about the stand-in that the real value would have replaced.
    pub fn explains(&self, finding: &Finding) -> bool {
        let (kind, keys) = match self {
            Unfilled::Field { kind, keys } => (kind, keys),
            Unfilled::Variable(usage) => return finding.message.contains(usage),
        };

        let mut found_keys = finding.field.0.iter().filter_map(|step| match step {
            Step::Key(key) | Step::Masked { key, .. } => Some(key.as_str()),
            Step::Index(_) | Step::Named(_) => None,
        });
        let has_kind = finding
            .resource
            .as_ref()
            .is_some_and(|resource| resource.kind == *kind);
        has_kind && keys.iter().all(|key| found_keys.next() == Some(key))
    }
}
