//! Which builds can share a kustomize process without a change to their results, and how their copies differ then.
//!
//! kustomize builds a base just as it builds a root, except for the last steps. Those it takes once,
//! for all objects and with all `configurations`.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::private_copy::{CONFIGURATION, Files};
use crate::hosts::files;
use crate::hosts::kustomize::graph::Graph;
use crate::hosts::kustomize::plugin::isolation;
use crate::hosts::kustomize::scan::auto_wiring;
use crate::hosts::kustomize::trace::Trace;
use crate::model::kuberay;
use crate::yaml::{self, Node, to_yaml};
use crate::{config, template};

/// Fields that act on the whole process, or add to its last steps.
const FIELDS_FOR_ALL: [&str; 3] = ["crds", "openapi", "vars"];
/// Fields that only a root's count, or that would see the objects once they are marked.
const FIELDS_OF_ROOT: [&str; 3] = ["buildMetadata", "sortOptions", "validators"];

const REFERENCES: &str = "nameReference";

/// Beside a wired root's kustomization, the config of the run that isolates its objects.
const ISOLATION_FILE: &str = ".rayform-isolation.yaml";
/// Ends the name of a configuration without its references.
const SHORT_FORM_ENDING: &str = ".rayform-short";

/// What the builds of one process must have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Terms {
    is_unrestricted: bool,
    /// The configurations that name references. Only the last steps use those, and kustomize is slow
    /// to read and merge them. So the process gets them once, and the builds only get the rest.
    pub configurations: BTreeSet<Arc<str>>,
}

/// How a build takes part in a shared process.
pub struct Share {
    pub terms: Terms,
    pub changed_files: Files,
}

#[derive(Clone)]
enum Configuration {
    WithoutReferences,
    WithReferences { whole: Arc<str>, rest: Arc<str> },
    Unshareable,
}

/// The configurations that have been read, by their text. Most builds have the same ones.
#[derive(Default)]
pub struct Configurations {
    known: Mutex<HashMap<Vec<u8>, Configuration>>,
}

impl Share {
    /// `None` if the build needs a process of its own.
    pub fn of(graph: &Graph, trace: &Trace, configurations: &Configurations) -> Option<Share> {
        let mut objects = trace.routes.iter().map(|route| &route.resource);
        if needs_own_process(graph) || !objects.all(isolation::can_isolate) {
            return None;
        }

        let mut share = Share {
            terms: Terms {
                is_unrestricted: graph.is_unrestricted,
                configurations: BTreeSet::new(),
            },
            changed_files: Files::new(),
        };
        for (directory, layer) in &graph.layers {
            let mut kustomization = layer.kustomization.clone();
            if kustomization["configurations"].is_list() {
                for entry in kustomization.child_mut("configurations").items_mut() {
                    let configuration = configurations.named_by(entry, directory, graph)?;
                    share.shorten(entry, directory, configuration)?;
                }
            }

            // Otherwise rayform runs last already, and that run isolates the objects.
            if graph.is_wired() && *directory == graph.root {
                share.add_isolating_run(&mut kustomization, directory);
            }

            if kustomization != layer.kustomization {
                let text = to_yaml(&kustomization).into_bytes();
                share.changed_files.insert(layer.file.clone(), text);
            }
        }
        Some(share)
    }

    fn shorten(&mut self, entry: &mut Node, directory: &Path, read: Configuration) -> Option<()> {
        match read {
            Configuration::Unshareable => return None,
            Configuration::WithoutReferences => {}
            Configuration::WithReferences { whole, rest } => {
                // The file itself stays, since a generator may read it too.
                *entry = Node::built_in(format!("{}{SHORT_FORM_ENDING}", entry.text()));
                let path = files::normalize(&directory.join(entry.text()));
                self.changed_files.insert(path, rest.as_bytes().to_vec());
                self.terms.configurations.insert(whole);
            }
        }
        Some(())
    }

    fn add_isolating_run(&mut self, kustomization: &mut Node, directory: &Path) {
        let transformers = kustomization.child_mut("transformers").items_mut();
        transformers.push(Node::built_in(ISOLATION_FILE));

        let config = format!(
            "apiVersion: {}\nkind: {}\nmetadata: {{name: rayform-isolation}}\n",
            template::API_VERSION,
            config::KIND
        );
        self.changed_files
            .insert(directory.join(ISOLATION_FILE), config.into_bytes());
    }
}

fn needs_own_process(graph: &Graph) -> bool {
    let mut fields = graph.layers.values().flat_map(|layer| {
        let fields = layer.kustomization.fields();
        fields.map(|(field, _)| field)
    });
    // Go reads a field's name in any case, and takes some other letters for ASCII ones.
    let is_for_all = |field: &str| {
        !field.is_ascii() || FIELDS_FOR_ALL.contains(&field.to_ascii_lowercase().as_str())
    };

    let root = &graph.root_layer().kustomization;
    let has_odd_transformers = root.has("transformers") && !root["transformers"].is_list();

    fields.any(is_for_all)
        || FIELDS_OF_ROOT.iter().any(|field| root.has(field))
        || has_odd_transformers
        || graph.is_component()
}

impl Configurations {
    fn named_by(&self, entry: &Node, directory: &Path, graph: &Graph) -> Option<Configuration> {
        let bytes = match entry.as_str()? {
            auto_wiring::CONFIGURATION_FILE if !graph.is_wired() => CONFIGURATION.as_bytes(),
            name => graph.files.get(&files::normalize(&directory.join(name)))?,
        };

        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(configuration) = known.get(bytes) {
            return Some(configuration.clone());
        }

        let configuration = Configuration::read(bytes).unwrap_or(Configuration::Unshareable);
        known.insert(bytes.to_vec(), configuration.clone());
        Some(configuration)
    }
}

impl Configuration {
    fn read(bytes: &[u8]) -> Option<Configuration> {
        let text = std::str::from_utf8(bytes).ok()?;
        let parsed = yaml::parse(text.trim_start_matches('\u{feff}'), 0).ok()?;
        let mut rest = parsed.root;
        let references = rest.remove(REFERENCES);

        let has_other_spelling = rest
            .fields()
            .any(|(field, _)| field.to_uppercase() == REFERENCES.to_uppercase());
        if !parsed.flaws.is_empty() || has_other_spelling {
            return None;
        }
        if references.is_null() {
            return Some(Configuration::WithoutReferences);
        }
        if !references.items().iter().all(stays_in_namespace) {
            return None;
        }

        Some(Configuration::WithReferences {
            whole: text.into(),
            rest: to_yaml(&rest).into(),
        })
    }
}

/// Whether an entry of `nameReference` is only about plain names, in and of namespaced objects.
/// kustomize reads and writes the namespace of a reference that is a map.
fn stays_in_namespace(entry: &Node) -> bool {
    let names_kind = |node: &Node| !matches!(node["kind"].text(), "" | "Namespace");
    let is_name = |spec: &Node| {
        let path = spec["path"].text().replace(r"\/", "/");
        path.ends_with("name") || path.ends_with("Name") || path.ends_with(kuberay::CLUSTER_LABEL)
    };

    let specs = &entry["fieldSpecs"];
    let is_plain = |spec: &Node| names_kind(spec) && is_name(spec);
    names_kind(entry) && specs.is_list() && specs.items().iter().all(is_plain)
}
