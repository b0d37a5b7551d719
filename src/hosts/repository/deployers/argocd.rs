//! What an Argo CD Application deploys.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};

use super::{Found, Reader, known_text, options_for, strings};
use crate::config::settings::Placeholders;
use crate::finding::code;
use crate::hosts::argocd::parameters::{self, Parameter};
use crate::hosts::files;
use crate::hosts::helm::{self, Release, Values};
use crate::hosts::kustomize::{self, Adjustments};
use crate::hosts::load::reading::{ARGOCD_SKIP_MARKER, is_manifest};
use crate::hosts::repository::deployment::{Options, Site};
use crate::yaml::{Node, Origin, embedded_yaml, to_json};

/// The two names of the cluster that Argo CD runs in.
const OWN_CLUSTER: [&str; 2] = ["https://kubernetes.default.svc", "in-cluster"];

/// One of an Application's sources, whose path is in this repository.
struct Source<'a> {
    application: &'a Node,
    fields: &'a Node,
    /// Its real path.
    directory: PathBuf,
    options: Options,
}

impl Reader<'_, '_> {
    pub(super) fn application(&mut self, application: &Node, file: &str) -> Vec<Found> {
        let spec = &application["spec"];
        let destination = &spec["destination"];
        let cluster = destination["server"].or(&destination["name"]).text();
        let other_cluster = if OWN_CLUSTER.contains(&cluster) {
            ""
        } else {
            cluster
        };
        let options = options_for(&destination["namespace"], other_cluster);

        let mut found = Vec::new();
        for fields in sources_of(spec) {
            if fields.has("chart") || !fields.has("path") {
                continue;
            }
            let Some(directory) = self
                .checkout
                .source(fields["repoURL"].text(), fields["path"].text())
            else {
                continue;
            };

            self.survey.extend_to(&directory);
            let name = application["metadata"]["name"].text();
            let source = Source {
                application,
                fields: &self.with_overrides(fields, &directory, name),
                directory,
                options: options.clone(),
            };
            found.extend(self.source(source, file));
        }
        found
    }

    /// A source's settings, under those of the files in its directory. Mirrors `mergeSourceParameters`.
    fn with_overrides(&self, fields: &Node, directory: &Path, application: &str) -> Node {
        let mut merged = fields.clone();
        for name in [
            ".argocd-source.yaml".to_owned(),
            format!(".argocd-source-{application}.yaml"),
        ] {
            if let Some(file) = self.checkout.path_from(directory, &name)
                && let Some(overrides) = files::document_in(&file)
            {
                merge(&mut merged, &overrides);
            }
        }
        merged
    }

    /// Mirrors `GetAppSourceType`: a source's own settings decide on the tool, and else its files do.
    fn source(&mut self, source: Source<'_>, file: &str) -> Vec<Found> {
        let Source {
            fields, directory, ..
        } = &source;
        if is_rayforms_plugin(&fields["plugin"]) {
            return self.plugin_source(source);
        }

        // Argo CD drops settings that say nothing, such as `recurse: false`.
        let is_set = |tool: &str| {
            fields[tool]
                .fields()
                .any(|(_, value)| !value.is_empty() && !value.is_false())
        };
        let is_plain = is_set("directory");
        let is_kustomized = kustomize::file_in(directory).is_some() && !is_set("helm");

        let site = if !is_plain && !is_kustomized && helm::is_chart(directory) {
            return vec![self.helm_source(source)];
        } else if !is_plain && is_kustomized {
            Site::Kustomization {
                directory: directory.clone(),
                adjustments: Adjustments {
                    edits: kustomize_edits(&fields["kustomize"], directory),
                    edits_file: file.to_owned(),
                    ..self.adjustments.clone()
                },
            }
        } else if fields.has("plugin") {
            // Another plugin may make anything of the files.
            return Vec::new();
        } else {
            Site::Files(self.directory_files(directory, &fields["directory"]))
        };
        vec![Found::new(site, directory, &source.options)]
    }

    /// Mirrors `getPotentiallyValidManifests`.
    fn directory_files(&self, directory: &Path, settings: &Node) -> Vec<PathBuf> {
        let mut files = if settings["recurse"].is_true() {
            self.survey.manifests_under(directory)
        } else {
            self.survey.manifests_in(directory)
        };

        let include = file_pattern(&settings["include"]);
        let exclude = file_pattern(&settings["exclude"]);
        files.retain(|file| {
            let relative = file.strip_prefix(directory).unwrap_or(file);
            include
                .as_ref()
                .is_none_or(|pattern| pattern.is_match(relative))
                && !exclude
                    .as_ref()
                    .is_some_and(|pattern| pattern.is_match(relative))
                && !self.opts_out(file)
        });
        files
    }

    /// Only the files that rayform checks or follows are read to find out.
    fn opts_out(&self, file: &Path) -> bool {
        let matters = self.survey.has_ray_objects(file) || self.survey.may_deploy(file);
        matters && std::fs::read_to_string(file).is_ok_and(|text| text.contains(ARGOCD_SKIP_MARKER))
    }

    /// What `rayform argocd generate` would render.
    fn plugin_source(&mut self, source: Source<'_>) -> Vec<Found> {
        let Source {
            fields,
            directory,
            mut options,
            ..
        } = source;
        let mut paths = vec![directory.clone()];
        // The plugin fills nothing in.
        options.placeholders = Placeholders::Text;

        for parameter in plugin_parameters(&fields["plugin"], &mut options) {
            match parameter {
                Parameter::Paths(patterns) => {
                    for pattern in patterns {
                        let matches = self.checkout.matches_from(&directory, &pattern);
                        if matches.is_empty() {
                            options.unseen.push(format!("the path {}", code(&pattern)));
                        }
                        paths.extend(matches);
                    }
                }
                Parameter::Config(file) => {
                    options.config = self.checkout.path_from(&directory, &file);
                    if options.config.is_none() {
                        options.unseen.push(format!("the config {}", code(&file)));
                    }
                }
                Parameter::FailOn(severity) => options.fail_on = Some(severity),
            }
        }

        let mut files = Vec::new();
        let mut kustomizations = Vec::new();
        for path in paths {
            self.survey.extend_to(&path);
            if kustomize::file_in(&path).is_some() {
                kustomizations.push(path);
            } else if path.is_dir() {
                files.extend(self.survey.manifests_under(&path));
            } else if is_manifest(&path) {
                files.push(path);
            }
        }
        files.retain(|file| !self.opts_out(file));

        let mut found = vec![Found::new(Site::Files(files.clone()), &directory, &options)];
        options.lent_files = files;
        for path in kustomizations {
            // The plugin runs kustomize with its load restrictions.
            let site = Site::Kustomization {
                directory: path,
                adjustments: Adjustments::default(),
            };
            found.push(Found::new(site, &directory, &options));
        }
        found
    }

    /// Mirrors `helmTemplate`.
    fn helm_source(&self, source: Source<'_>) -> Found {
        let settings = &source.fields["helm"];
        let mut options = source.options.clone();
        let mut values = Vec::new();

        for entry in strings(&settings["valueFiles"]) {
            let files = self.value_files(entry, &source);
            let may_be_missing =
                settings["ignoreMissingValueFiles"].is_true() && !entry.contains("{{");
            if files.is_empty() && !may_be_missing {
                options
                    .unseen
                    .push(format!("the values file {}", code(file_name(entry))));
            }
            values.extend(files.into_iter().map(Values::File));
        }

        // `valuesObject` takes the place of `values`.
        let inline = match settings.get("valuesObject") {
            Some(object) => Ok(object.clone()),
            None => embedded_yaml(&settings["values"]),
        };
        match inline {
            Ok(inline) => values.extend(inline.non_empty().cloned().map(Values::Inline)),
            Err(_) => options
                .unseen
                .push("its `values`, which are not YAML".to_owned()),
        }

        for parameter in settings["parameters"].items() {
            let path = parameter["name"].text().to_owned();
            let value = parameter["value"].text().to_owned();
            if parameter["forceString"].is_true() {
                values.push(Values::SetString { path, value });
            } else {
                values.push(Values::Set { path, value });
            }
        }
        for parameter in settings["fileParameters"].items() {
            let path = parameter["name"].text().to_owned();
            match self.value_files(parameter["path"].text(), &source).pop() {
                Some(file) => values.push(Values::SetFile { path, file }),
                None => options.unseen.push(format!("the file for {}", code(&path))),
            }
        }

        let name = settings["releaseName"].or(&source.application["metadata"]["name"]);
        let namespace = settings["namespace"].as_str().unwrap_or(&options.namespace);
        let release = Release {
            name: known_text(name).to_owned(),
            namespace: namespace.to_owned(),
            values,
            api_versions: strings(&settings["apiVersions"])
                .map(str::to_owned)
                .collect(),
            kube_version: settings["kubeVersion"].text().to_owned(),
            ..Release::with_defaults(&source.directory)
        };
        Found::new(Site::Chart(release), &source.directory, &options)
    }

    /// Mirrors `getResolvedValueFiles`. `$name/` starts a path in the source with that `ref`.
    fn value_files(&self, entry: &str, source: &Source<'_>) -> Vec<PathBuf> {
        let Some((name, path)) = entry
            .strip_prefix('$')
            .and_then(|rest| rest.split_once('/'))
        else {
            return self.checkout.matches_from(&source.directory, entry);
        };

        let Some(other) = source.application["spec"]["sources"].find("ref", name) else {
            return Vec::new();
        };
        let url = other["repoURL"].text();
        if url != source.fields["repoURL"].text() && !self.checkout.may_be_at(url) {
            return Vec::new();
        }
        self.checkout
            .matches_from(&source.directory, &format!("/{path}"))
    }
}

/// A JSON merge patch. Its values lose their origins, which would point into the wrong file.
fn merge(target: &mut Node, patch: &Node) {
    for (key, value) in patch.entries() {
        if value.is_map() {
            merge(target.child_mut(key), value);
        } else {
            target.set(key, without_origins(value));
        }
    }
}

fn without_origins(node: &Node) -> Node {
    if node.is_list() {
        return Node::list(Origin::BUILT_IN, node.items().iter().map(without_origins));
    }
    if node.is_map() {
        let entries = node
            .entries()
            .iter()
            .map(|(key, value)| (key.clone(), without_origins(value)));
        return Node::map_with_nulls(Origin::BUILT_IN, entries.collect());
    }
    Node::built_in(node.value.clone())
}

/// `sources` takes the place of `source`.
fn sources_of(spec: &Node) -> &[Node] {
    match spec["sources"].non_empty() {
        Some(sources) => sources.items(),
        None => std::slice::from_ref(&spec["source"]),
    }
}

/// A plugin without a name is found by discovery, and only its parameters tell whose it is.
fn is_rayforms_plugin(plugin: &Node) -> bool {
    match plugin["name"].as_str() {
        Some(name) => name.starts_with("rayform"),
        None => plugin["parameters"]
            .items()
            .iter()
            .any(|entry| parameters::is_known(entry["name"].text())),
    }
}

fn plugin_parameters(plugin: &Node, options: &mut Options) -> Vec<Parameter> {
    let read = || -> anyhow::Result<Vec<Parameter>> {
        let mut found = Vec::new();
        for entry in parameters::entries(&to_json(&plugin["parameters"]))? {
            found.extend(entry.into_parameter()?);
        }
        Ok(found)
    };

    read().unwrap_or_else(|_| {
        options
            .unseen
            .push("its plugin's parameters, which rayform would refuse".to_owned());
        Vec::new()
    })
}

/// An address may carry a login, so only its end is shown.
fn file_name(entry: &str) -> &str {
    if !entry.contains("://") {
        return entry;
    }
    let without_query = entry.split('?').next().unwrap_or_default();
    without_query.rsplit('/').next().unwrap_or_default()
}

/// As in Argo CD, `*` also matches slashes, and braces hold alternatives.
fn file_pattern(field: &Node) -> Option<GlobMatcher> {
    Some(Glob::new(field.non_empty()?.text()).ok()?.compile_matcher())
}

/// The fields that Argo CD sets in the kustomization. Mirrors `kustomize.Build`.
fn kustomize_edits(settings: &Node, directory: &Path) -> Node {
    let mut edits = settings.filter(|key, _| {
        matches!(
            key,
            "namePrefix"
                | "nameSuffix"
                | "namespace"
                | "commonAnnotations"
                | "patches"
                | "replicas"
        )
    });

    let mut components = settings["components"].items().to_vec();
    if settings["ignoreMissingComponents"].is_true() {
        components.retain(|component| directory.join(component.text()).exists());
    }
    edits.set(
        "components",
        Node::list(settings.at, components).unless_empty(),
    );

    let images = settings["images"].items().iter().map(image_entry);
    edits.set("images", Node::list(settings.at, images).unless_empty());

    if let Some(pairs) = settings["commonLabels"].non_empty() {
        let entry = [
            ("pairs", pairs.clone()),
            (
                "includeSelectors",
                pairs.derive(!settings["labelWithoutSelector"].is_true()),
            ),
            (
                "includeTemplates",
                settings["labelIncludeTemplates"].clone(),
            ),
        ];
        edits.set("labels", Node::list(pairs.at, [Node::map(pairs.at, entry)]));
    }
    edits.unless_empty()
}

/// An entry of `images` for `[old=]name[:tag][@digest]`, as `kustomize edit set image` reads it.
fn image_entry(image: &Node) -> Node {
    let (old, new) = image.text().split_once('=').unwrap_or(("", image.text()));
    let (tagged, digest) = new.split_once('@').unwrap_or((new, ""));
    let (name, tag) = match tagged.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, tag),
        _ => (tagged, ""),
    };

    let field = |text: &str| image.derive(text).unless_empty();
    let mut entry = Node::map(
        image.at,
        [("newTag", field(tag)), ("digest", field(digest))],
    );
    if old.is_empty() {
        entry.set("name", field(name));
    } else {
        entry.set("name", field(old));
        entry.set("newName", field(name));
    }
    entry
}
