//! A source that is a Helm chart, and the values that its Application gives it.

use std::path::PathBuf;

use super::source::Source;
use crate::finding::code;
use crate::hosts::helm::{Release, Values};
use crate::hosts::repository::deployers::{Found, Reader, known_text, strings};
use crate::hosts::repository::deployment::Site;
use crate::yaml::embedded_yaml;

impl Reader<'_, '_> {
    /// Mirrors `helmTemplate`.
    pub(super) fn helm_source(&self, source: Source<'_>) -> Found {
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

/// An address may carry a login, so only its end is shown.
fn file_name(entry: &str) -> &str {
    if !entry.contains("://") {
        return entry;
    }
    let without_query = entry.split('?').next().unwrap_or_default();
    without_query.rsplit('/').next().unwrap_or_default()
}
