//! What the plan needs to know of a kustomization. Its files' contents are not kept.

use std::path::{Path, PathBuf};

use super::near_ray::is_near_ray;
use crate::hosts::kustomize::{Adjustments, Graph};
use crate::hosts::repository::deployer_kinds;
use crate::hosts::repository::survey::Survey;

pub struct Outline {
    /// Every file that it names, or that its bases do.
    pub members: Vec<PathBuf>,
    /// Those of them that are objects of the build.
    pub resources: Vec<PathBuf>,
    /// Those that only become the data of a ConfigMap or Secret.
    pub generator_inputs: Vec<PathBuf>,
    /// Those that may have deployers.
    pub deployer_files: Vec<PathBuf>,
    /// The directories of its bases and Components, and its own.
    pub layers: Vec<PathBuf>,
    pub charts: Vec<PathBuf>,
    pub values_files: Vec<PathBuf>,
    pub operator_versions: Vec<String>,
    /// Whether `images` give the operator a tag, which is then among those versions.
    pub retags_operator: bool,
    /// Whether a patch may change the version of the operator.
    pub may_edit_operator: bool,
    pub is_component: bool,
    pub is_broken: bool,
    /// Whether its own file cannot be read, so that its members are not known.
    pub is_unreadable: bool,
    /// Whether Ray is in it or, if it is broken, near it.
    pub concerns_ray: bool,
}

impl Outline {
    pub fn of(
        directory: &Path,
        adjustments: &Adjustments,
        root: &Path,
        survey: &Survey<'_>,
    ) -> Outline {
        let graph = Graph::scan_available(directory, root, adjustments);

        let may_deploy = |file: &&Path| {
            let bytes = graph
                .files
                .get(*file)
                .map(Vec::as_slice)
                .unwrap_or_default();
            deployer_kinds::may_be_in(&String::from_utf8_lossy(bytes))
        };
        let mut operator_versions = graph.operator_versions();
        operator_versions.extend(graph.operator_tag().map(str::to_owned));

        Outline {
            members: graph.files.keys().cloned().collect(),
            resources: owned(graph.resource_files()),
            generator_inputs: owned(graph.generator_inputs()),
            deployer_files: owned(graph.resource_files().filter(may_deploy)),
            layers: graph.layers.keys().cloned().collect(),
            charts: owned(graph.charts()),
            values_files: owned(graph.values_files()),
            operator_versions,
            retags_operator: graph.operator_tag().is_some(),
            may_edit_operator: graph.edits_mention("ray"),
            is_component: graph.is_component(),
            is_broken: graph.is_broken(),
            is_unreadable: graph.is_unreadable(),
            concerns_ray: graph.mentions_ray() || is_near_ray(&graph, root, survey),
        }
    }

    pub fn includes(&self, directory: &Path) -> bool {
        self.layers.iter().any(|layer| layer == directory)
    }
}

fn owned<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<PathBuf> {
    paths.map(Path::to_owned).collect()
}
