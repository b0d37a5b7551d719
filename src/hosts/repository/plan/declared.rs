//! Reads the deployers that a site holds, as they reach the cluster: patched, rendered and filled in.

use std::path::{Path, PathBuf};

use super::outline::Outline;
use super::sites::Sites;
use crate::config::settings::{Placeholders, Settings};
use crate::finding::Resource;
use crate::hosts::files::{self, Disk};
use crate::hosts::helm::{self, Release};
use crate::hosts::kustomize::{self, Graph, Job};
use crate::hosts::repository::deployer_kinds;
use crate::hosts::repository::deployers::Declared;
use crate::hosts::repository::deployment::{Deployment, Site};
use crate::hosts::repository::survey::Survey;
use crate::model::kuberay::operator;
use crate::pipeline::input::{Input, Provenance, Source};
use crate::{parallel, pipeline};

/// For each holder, its deployers and the objects beside them that those may need.
pub fn in_each(
    holders: &[Deployment],
    sites: &mut Sites,
    survey: &Survey<'_>,
    root: &Path,
) -> Vec<Vec<Declared>> {
    let mut all = Vec::new();
    let mut to_build = Vec::new();
    for (index, holder) in holders.iter().enumerate() {
        let mut objects = match &holder.site {
            Site::Chart(release) => in_chart(release),
            Site::Files(files) => in_files(files, survey),
            Site::Kustomization { .. } => Vec::new(),
        };

        if let Some(outline) = sites.outline(&holder.site, survey) {
            objects = in_files(&outline.deployer_files, survey);
            // The tag settles the version, and a build with the operator's CRDs takes seconds.
            if outline.retags_operator {
                objects.retain(|object| object.root["kind"].text() != "Deployment");
            }
            if is_worth_building(&outline, &objects) {
                to_build.push(index);
            }
        }
        all.push(objects);
    }
    apply_kustomizations(holders, &to_build, &mut all, root);

    for (holder, objects) in holders.iter().zip(&mut all) {
        if let Placeholders::Flux(variables) = &holder.options.placeholders {
            for object in objects {
                object.root = pipeline::substitute(&object.root, variables);
            }
        }
    }
    all
}

/// A build takes time, so there is none for remote charts, or for an operator that no edit names.
fn is_worth_building(outline: &Outline, written: &[Declared]) -> bool {
    written.iter().any(|Declared { root, .. }| {
        deployer_kinds::may_deploy_from_here(root)
            || (outline.may_edit_operator && !operator::versions_in(root).is_empty())
    })
}

/// What cannot be read is passed over: its sources are then checked with their defaults.
pub fn in_files(files: &[PathBuf], survey: &Survey<'_>) -> Vec<Declared> {
    let disk = Disk::default();
    let mut sources = Vec::new();
    for file in files {
        if let Some(mut source) = disk.neighbour(file) {
            source.name = survey.name_of(file);
            sources.push(source);
        }
    }
    in_sources(sources)
}

fn in_chart(release: &Release) -> Vec<Declared> {
    let Ok(rendering) = helm::render(release) else {
        return Vec::new();
    };

    let source = |file: helm::RenderedFile| {
        Source::new(
            files::relative_name(&file.template),
            Provenance::Stray,
            file.text.into_bytes(),
        )
    };
    in_sources(rendering.files.into_iter().map(source).collect())
}

fn in_sources(sources: Vec<Source>) -> Vec<Declared> {
    let input = Input::of_manifests(sources);
    let is_needed = |resource: &Resource| {
        deployer_kinds::may_need(resource)
            || operator::may_install(resource.group(), &resource.kind)
    };

    let needed = input.items.iter().filter(|item| is_needed(&item.resource));
    needed
        .map(|item| Declared {
            root: item.root(&input.sources),
            file: input.source_of(item).name.clone(),
        })
        .collect()
}

/// Replaces the objects of kustomizations by what kustomize makes of them. Where it fails, they stay as written.
fn apply_kustomizations(
    holders: &[Deployment],
    indices: &[usize],
    all: &mut [Vec<Declared>],
    root: &Path,
) {
    let mut wanted = Vec::new();
    for &index in indices {
        if let Site::Kustomization {
            directory,
            adjustments,
        } = &holders[index].site
        {
            wanted.push((index, directory, adjustments));
        }
    }

    let graphs = parallel::map(&wanted, |(_, directory, adjustments)| {
        Graph::scan_available(directory, root, adjustments)
    });
    let job = |graph| Job {
        graph,
        settings: Settings {
            placeholders: Placeholders::Unknown,
            ..Settings::default()
        },
        lent_files: Vec::new(),
    };
    let jobs: Vec<Job<'_>> = graphs.iter().map(job).collect();
    let builds = kustomize::build_all(&jobs, &|| ()).unwrap_or_default();

    for ((index, ..), built) in wanted.into_iter().zip(builds) {
        if let Some(output) = built.output {
            let mut objects = in_sources(vec![output]);
            name_files(&mut objects, &all[index]);
            all[index] = objects;
        }
    }
}

/// Gives each object of a build the file of the one that it was written as, where that is plain.
fn name_files(built: &mut [Declared], written: &[Declared]) {
    for object in built {
        let name = object.root["metadata"]["name"].text();
        let is_origin = |other: &&Declared| {
            other.root["kind"] == object.root["kind"]
                && name.contains(other.root["metadata"]["name"].text())
        };

        let origins = written.iter().filter(is_origin);
        if let Some(origin) =
            origins.max_by_key(|origin| origin.root["metadata"]["name"].text().len())
        {
            object.file = origin.file.clone();
        }
    }
}
