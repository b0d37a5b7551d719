//! Which objects a `target` selects. Mirrors kustomize's `resWrangler.Select`.
//!
//! The function needs this for objects that kustomize never holds at that moment, and in builds
//! that rayform did not start, so it cannot ask kustomize.

use serde::{Deserialize, Serialize};

use super::identity::{Identity, effective_namespace};
use super::label_selector;
use super::pattern::Pattern;
use crate::finding::{Resource, api_group};
use crate::model::kuberay::{self, Kind};
use crate::template::{OWN_GROUP, PROFILE, TEMPLATE};
use crate::yaml::Node;

/// The `target` of a patch, the `select` of a replacement, or the kind of a field spec.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Selector {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    label_selector: String,
    annotation_selector: String,
    known_names: KnownNames,
}

/// By which of the names and namespaces that an object has had a selector can find it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum KnownNames {
    FirstAndPresent,
    All,
}

impl Selector {
    pub fn of_target(target: &Node) -> Selector {
        Selector {
            group: Pattern::new(target["group"].text()),
            version: Pattern::new(target["version"].text()),
            kind: Pattern::new(target["kind"].text()),
            name: Pattern::new(target["name"].text()),
            namespace: Pattern::new(target["namespace"].text()),
            label_selector: target["labelSelector"].text().to_owned(),
            annotation_selector: target["annotationSelector"].text().to_owned(),
            known_names: KnownNames::FirstAndPresent,
        }
    }

    pub fn of_replacement(select: &Node) -> Selector {
        Selector {
            known_names: KnownNames::All,
            ..Selector::of_target(select)
        }
    }

    /// A merge patch without a `target` selects the object that it names itself.
    pub fn of_object(resource: &Resource) -> Selector {
        Selector {
            group: Pattern::new(resource.group()),
            version: Pattern::new(""),
            kind: Pattern::new(&resource.kind),
            name: Pattern::new(&resource.name),
            namespace: Pattern::new(effective_namespace(&resource.namespace)),
            label_selector: String::new(),
            annotation_selector: String::new(),
            known_names: KnownNames::All,
        }
    }

    pub fn selects(&self, object: &Identity) -> bool {
        self.selects_by_name(object)
            && label_selector::matches(&self.label_selector, &object.labels)
            && label_selector::matches(&self.annotation_selector, &object.annotations)
    }

    /// Like [`Selector::selects`], whatever the object's labels and annotations.
    pub fn selects_by_name(&self, object: &Identity) -> bool {
        self.selects_type(&object.api_version, &object.kind)
            && self.matches_history(&self.name, &object.names)
            && self.matches_history(&self.namespace, &object.namespaces)
    }

    pub fn selects_type(&self, api_version: &str, kind: &str) -> bool {
        let version = api_version.rsplit('/').next().unwrap_or_default();
        self.kind.matches(kind)
            && self.group.matches(api_group(api_version))
            && self.version.matches(version)
    }

    /// Whether it asks for templates or profiles, by kind or by group.
    pub fn asks_for_own_kind(&self) -> bool {
        self.group.text() == OWN_GROUP || self.asks_for(TEMPLATE) || self.asks_for(PROFILE)
    }

    /// Whether it asks for KubeRay's objects, by kind or by group.
    pub fn asks_for_ray_kind(&self) -> bool {
        self.group.text() == kuberay::GROUP
            || Kind::ALL.into_iter().any(|kind| self.asks_for(kind.name()))
    }

    /// A selector without a kind takes any, but asks for none.
    fn asks_for(&self, kind: &str) -> bool {
        !self.kind.text().is_empty() && self.kind.matches(kind)
    }

    fn matches_history(&self, pattern: &Pattern, history: &[String]) -> bool {
        let matches = |value: &String| pattern.matches(value);
        match self.known_names {
            KnownNames::All => history.iter().any(matches),
            KnownNames::FirstAndPresent => {
                history.first().is_some_and(matches) || history.last().is_some_and(matches)
            }
        }
    }
}
