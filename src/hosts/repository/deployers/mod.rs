//! The objects with which Argo CD and Flux deploy a path of this repository, read as deployments.

mod application_set;
mod argocd;
mod flux;

use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::deployer_kinds::{ARGO_GROUP, FLUX_HELM_GROUP, FLUX_KUSTOMIZE_GROUP};
use super::deployment::{Deployer, Deployment, Options, Site};
use super::survey::Survey;
use crate::finding::Resource;
use crate::hosts::kustomize::Adjustments;
use crate::pipeline;
use crate::yaml::Node;

/// An object, and the file that findings about it name.
pub struct Declared {
    pub root: Node,
    pub file: String,
}

/// Reads the deployers among objects that are deployed together.
pub struct Reader<'a, 'survey> {
    pub survey: &'a mut Survey<'survey>,
    pub checkout: &'a Checkout,
    /// The deployers, and the objects beside them.
    pub objects: &'a [Declared],
    /// The namespace of those that name none.
    pub namespace: &'a str,
    /// How kustomize is run where a deployer says nothing of it.
    pub adjustments: &'a Adjustments,
}

/// A site, before it is known who deploys it and where to.
struct Found {
    site: Site,
    home: PathBuf,
    options: Options,
}

impl Found {
    fn new(site: Site, home: &Path, options: &Options) -> Found {
        Found {
            site,
            home: home.to_owned(),
            options: options.clone(),
        }
    }
}

impl Reader<'_, '_> {
    /// What the deployers deploy from this repository. No deployment has a target yet.
    pub fn deployments(&mut self) -> Vec<Deployment> {
        let mut deployments = Vec::new();

        for Declared { root, file } in self.objects {
            let resource = Resource::of(root);
            match (resource.group(), resource.kind.as_str()) {
                (ARGO_GROUP, "Application") => {
                    deployments.extend(deployed_by(root, file, self.application(root, file)));
                }
                (ARGO_GROUP, "ApplicationSet") => {
                    for application in application_set::applications(root, self.checkout) {
                        let mut found = self.application(&application, file);
                        if root["spec"].has("templatePatch") {
                            for one in &mut found {
                                one.options.unseen.push("its `templatePatch`".to_owned());
                            }
                        }
                        deployments.extend(deployed_by(&application, file, found));
                    }
                }
                (FLUX_KUSTOMIZE_GROUP, "Kustomization") => {
                    deployments.extend(deployed_by(
                        root,
                        file,
                        self.flux_kustomization(root, file),
                    ));
                }
                (FLUX_HELM_GROUP, "HelmRelease") => {
                    deployments.extend(deployed_by(root, file, self.helm_release(root)));
                }
                _ => {}
            }
        }
        deployments
    }
}

fn deployed_by(
    root: &Node,
    file: &str,
    found: impl IntoIterator<Item = Found>,
) -> impl Iterator<Item = Deployment> {
    let deployer = Deployer {
        resource: Resource::of(root),
        file: file.to_owned(),
    };
    found.into_iter().map(
        move |Found {
                  site,
                  home,
                  options,
              }| Deployment {
            site,
            home,
            target: None,
            deployer: Some(deployer.clone()),
            options,
        },
    )
}

/// The options for a deployer's field with the namespace, and for a cluster.
fn options_for(namespace: &Node, cluster: &str) -> Options {
    Options {
        namespace: known_text(namespace).to_owned(),
        is_namespace_unknown: pipeline::has_placeholder(namespace.text()),
        cluster: cluster.to_owned(),
        ..Options::default()
    }
}

/// A field's text, or none if it is yet to be filled in.
fn known_text(field: &Node) -> &str {
    if pipeline::has_placeholder(field.text()) {
        ""
    } else {
        field.text()
    }
}

fn strings(list: &Node) -> impl Iterator<Item = &str> {
    list.items().iter().filter_map(Node::as_str)
}
