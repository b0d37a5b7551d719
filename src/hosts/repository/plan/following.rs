//! Follows deployers from those that nothing deploys down to the Ray objects, and carries their targets along.

use std::collections::HashMap;
use std::path::PathBuf;

use super::declared;
use super::sites::Sites;
use crate::hosts::repository::checkout::Checkout;
use crate::hosts::repository::deployers::Reader;
use crate::hosts::repository::deployment::{Deployment, Site};
use crate::hosts::repository::survey::Survey;
use crate::hosts::repository::targets::Targets;
use crate::model::kuberay::operator;

/// A Kustomization that deploys itself under a longer prefix would never end.
const MAX_DEPTH: usize = 8;

#[derive(Default)]
pub struct Followed {
    /// All that a deployer deploys, Ray or not, each once.
    pub deployments: Vec<Deployment>,
    /// The operator's versions that each target installs.
    pub operator_versions: HashMap<Option<usize>, Vec<String>>,
    /// Indices into `deployments`.
    by_home: HashMap<PathBuf, Vec<usize>>,
}

/// What one site's objects deploy and install.
struct Holdings {
    target: Option<usize>,
    deployments: Vec<Deployment>,
    operator_versions: Vec<String>,
}

pub struct Follower<'a, 'survey> {
    pub survey: &'a mut Survey<'survey>,
    pub sites: &'a mut Sites,
    pub checkout: &'a Checkout,
    pub targets: &'a Targets,
}

impl Follower<'_, '_> {
    /// `sites` are those that stand alone, as far as their own files tell.
    pub fn follow(&mut self, mut sites: Vec<Deployment>) -> Followed {
        sites.retain(|site| self.may_deploy(site));
        let holdings = self.read(&sites);

        // One that another deploys is read again, with that one's target and variables.
        let mut is_top = Vec::new();
        for (index, site) in sites.iter().enumerate() {
            let others = holdings
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != index);
            let mut deployed = others.flat_map(|(_, holdings)| &holdings.deployments);
            is_top.push(!deployed.any(|deployment| self.reaches(deployment, site)));
        }

        let mut tops = Vec::new();
        let mut others = Vec::new();
        for ((site, holdings), is_top) in sites.into_iter().zip(holdings).zip(is_top) {
            if is_top {
                tops.push(holdings);
            } else {
                others.push((site, holdings));
            }
        }

        let mut followed = Followed::default();
        self.descend(tops, &mut followed);

        // Sites that deploy each other have no top.
        for (site, holdings) in others {
            if !followed
                .deployments
                .iter()
                .any(|deployment| self.reaches(deployment, &site))
            {
                self.descend(vec![holdings], &mut followed);
            }
        }
        followed
    }

    fn descend(&mut self, mut level: Vec<Holdings>, followed: &mut Followed) {
        for _ in 0..MAX_DEPTH {
            let mut holders = Vec::new();
            for holdings in level {
                let versions = followed
                    .operator_versions
                    .entry(holdings.target)
                    .or_default();
                versions.extend(holdings.operator_versions);

                for deployment in holdings.deployments {
                    if followed.add(&deployment) && self.may_deploy(&deployment) {
                        holders.push(deployment);
                    }
                }
            }
            level = self.read(&holders);
        }
    }

    fn may_deploy(&mut self, deployment: &Deployment) -> bool {
        match &deployment.site {
            Site::Files(files) => files.iter().any(|file| self.survey.may_deploy(file)),
            Site::Chart(release) => {
                let templates = release.chart.join("templates");
                self.survey
                    .files_under(&templates)
                    .any(|(_, contents)| contents.may_deploy)
            }
            site => self
                .sites
                .outline(site, self.survey)
                .is_some_and(|outline| !outline.deployer_files.is_empty()),
        }
    }

    /// Whether a deployment brings a site's deployers to the cluster.
    fn reaches(&mut self, deployment: &Deployment, site: &Deployment) -> bool {
        match (&deployment.site, &site.site) {
            (Site::Files(deployed), Site::Files(files)) => {
                let mut with_deployers = files.iter().filter(|file| self.survey.may_deploy(file));
                with_deployers.all(|file| deployed.contains(file))
            }
            (Site::Kustomization { .. }, Site::Kustomization { directory, .. }) => self
                .sites
                .outline(&deployment.site, self.survey)
                .is_some_and(|outline| outline.includes(directory)),
            (Site::Chart(deployed), Site::Chart(release)) => deployed.chart == release.chart,
            _ => false,
        }
    }

    fn read(&mut self, holders: &[Deployment]) -> Vec<Holdings> {
        let all = declared::in_each(holders, self.sites, self.survey, &self.checkout.root);

        let mut holdings = Vec::new();
        for (holder, objects) in holders.iter().zip(all) {
            let mut reader = Reader {
                survey: self.survey,
                checkout: self.checkout,
                objects: &objects,
                namespace: &holder.options.namespace,
                adjustments: &self.sites.adjustments,
            };
            let found = reader.deployments();

            let versions = objects
                .iter()
                .flat_map(|object| operator::versions_in(&object.root));
            holdings.push(Holdings {
                target: holder.target,
                operator_versions: versions.map(str::to_owned).collect(),
                deployments: found
                    .into_iter()
                    .flat_map(|child| self.placed(child, holder))
                    .collect(),
            });
        }
        holdings
    }

    /// A deployment for each of its targets. It goes where its deployer does, unless it lies under
    /// the paths of other targets only, as when one Argo CD serves several clusters.
    fn placed(&self, mut child: Deployment, holder: &Deployment) -> Vec<Deployment> {
        if !self.survey.is_surveyed(&child.site) {
            return Vec::new();
        }
        if child.options.cluster.is_empty() {
            child.options.cluster = holder.options.cluster.clone();
        }

        let mut targets = self.targets.of(&child.home);
        if targets == [None] || targets.contains(&holder.target) {
            targets = vec![holder.target];
        }
        let with_target = |target| Deployment {
            target,
            ..child.clone()
        };
        targets.into_iter().map(with_target).collect()
    }
}

impl Followed {
    /// Adds a deployment, and says whether it was new.
    fn add(&mut self, deployment: &Deployment) -> bool {
        let known = self.by_home.entry(deployment.home.clone()).or_default();
        if known
            .iter()
            .any(|&index| self.deployments[index].is_same_as(deployment))
        {
            return false;
        }

        known.push(self.deployments.len());
        self.deployments.push(deployment.clone());
        true
    }
}
