//! The kustomizations and charts of a survey, and which of them are built when nothing deploys them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::charts;
use super::outline::Outline;
use crate::hosts::helm::{self, Release};
use crate::hosts::kustomize::Adjustments;
use crate::hosts::repository::deployment::{Deployment, Site};
use crate::hosts::repository::survey::Survey;
use crate::hosts::repository::targets::Targets;
use crate::parallel;

pub struct Sites {
    /// How kustomize is run where no deployer says.
    pub adjustments: Adjustments,
    /// The repository's root.
    root: PathBuf,
    /// Each kustomization that the arguments lead to, as it is without a deployer.
    pub outlines: HashMap<PathBuf, Rc<Outline>>,
    /// The same with a deployer's edits.
    adjusted: HashMap<PathBuf, Vec<(Adjustments, Rc<Outline>)>>,
}

impl Sites {
    pub fn of(survey: &Survey<'_>, root: &Path) -> Sites {
        let adjustments = Adjustments {
            is_unrestricted: survey
                .files
                .values()
                .any(|contents| contents.lifts_load_restrictions),
            ..Adjustments::default()
        };

        let in_sight = |directory: &&PathBuf| {
            survey.is_in_sight(directory) && charts::owner_of(directory, survey).is_none()
        };
        let directories: Vec<&PathBuf> = survey.kustomizations.iter().filter(in_sight).collect();
        let outlines = parallel::map(&directories, |directory| {
            Outline::of(directory, &adjustments, root, survey)
        });

        let by_directory = directories
            .into_iter()
            .cloned()
            .zip(outlines.into_iter().map(Rc::new));
        Sites {
            outlines: by_directory.collect(),
            adjusted: HashMap::new(),
            root: root.to_owned(),
            adjustments,
        }
    }

    /// The outline of a site, if it is a kustomization.
    pub fn outline(&mut self, site: &Site, survey: &Survey<'_>) -> Option<Rc<Outline>> {
        let Site::Kustomization {
            directory,
            adjustments,
        } = site
        else {
            return None;
        };

        let is_plain = adjustments.edits.is_null()
            && adjustments.generated.is_empty()
            && adjustments.is_unrestricted == self.adjustments.is_unrestricted;
        if is_plain && let Some(outline) = self.outlines.get(directory) {
            return Some(outline.clone());
        }

        let known = self.adjusted.entry(directory.clone()).or_default();
        if let Some((_, outline)) = known.iter().find(|(used, _)| used == adjustments) {
            return Some(outline.clone());
        }
        let outline = Rc::new(Outline::of(directory, adjustments, &self.root, survey));
        known.push((adjustments.clone(), outline.clone()));
        Some(outline)
    }

    /// Each kustomization and chart that is named, or that is not a part of another, for each of its targets.
    pub fn standing_alone(&self, survey: &Survey<'_>, targets: &Targets) -> Vec<Deployment> {
        let mut alone = self.outermost_kustomizations(survey, targets);
        alone.extend(self.outermost_charts(survey, targets));
        alone.retain(|site| survey.is_named(&site.home) || !targets.is_only_context(&site.home));
        alone
    }

    fn outermost_kustomizations(&self, survey: &Survey<'_>, targets: &Targets) -> Vec<Deployment> {
        let included = self.inclusions(targets);

        let mut outermost = Vec::new();
        for directory in &survey.kustomizations {
            if self
                .outlines
                .get(directory)
                .is_none_or(|outline| outline.is_component)
            {
                continue;
            }

            for target in targets.of(directory) {
                let is_named = survey.is_named(directory) || targets.lists(target, directory);
                if is_named || !included.contains(&(directory.as_path(), target)) {
                    let site = Site::Kustomization {
                        directory: directory.clone(),
                        adjustments: self.adjustments.clone(),
                    };
                    outermost.push(Deployment::with_defaults(site, directory, target));
                }
            }
        }
        outermost
    }

    /// The kustomizations that are built as a part of another: with `None` by any, and with a target
    /// by one of that target's.
    fn inclusions(&self, targets: &Targets) -> HashSet<(&Path, Option<usize>)> {
        let mut included = HashSet::new();
        for (outer, outline) in &self.outlines {
            if outline.is_component {
                continue;
            }

            let outer_targets = targets.of(outer);
            for inner in &outline.layers {
                // Those in a cycle do not count as included, or none would report it.
                if self
                    .outlines
                    .get(inner)
                    .is_some_and(|other| other.includes(outer))
                {
                    continue;
                }
                included.insert((inner.as_path(), None));
                included.extend(
                    outer_targets
                        .iter()
                        .map(|target| (inner.as_path(), *target)),
                );
            }
        }
        included
    }

    fn outermost_charts(&self, survey: &Survey<'_>, targets: &Targets) -> Vec<Deployment> {
        let in_sight = || {
            survey
                .charts
                .iter()
                .filter(|chart| survey.is_in_sight(chart))
        };

        let mut parts: HashSet<PathBuf> = in_sight()
            .flat_map(|chart| helm::local_dependencies(chart))
            .collect();
        parts.extend(
            self.outlines
                .values()
                .flat_map(|outline| outline.charts.clone()),
        );

        let mut outermost = Vec::new();
        for chart in in_sight() {
            let is_part = parts.contains(chart) || charts::is_vendored(chart, survey);
            if is_part && !survey.is_singled_out(chart) {
                continue;
            }
            for target in targets.of(chart) {
                let site = Site::Chart(Release::with_defaults(chart));
                outermost.push(Deployment::with_defaults(site, chart, target));
            }
        }
        outermost
    }
}
