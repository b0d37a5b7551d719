//! Which objects a `target` selects. Mirrors kustomize's `resWrangler.Select`.
//!
//! The function needs this for objects that kustomize never holds at that moment, and in builds
//! that rayform did not start, so it cannot ask kustomize.

use std::sync::OnceLock;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::finding::{Resource, api_group};
use crate::model::kuberay::{self, Kind};
use crate::template::OWN_GROUP;
use crate::template::{PROFILE, TEMPLATE};
use crate::yaml::{Node, Text};

/// How kustomize names the namespace of an object that has none.
const DEFAULT_NAMESPACE: &str = "default";

/// An object as a selector sees it at one moment of a build.
#[derive(Clone)]
pub struct Identity {
    pub api_version: Text,
    pub kind: Text,
    /// Every name that it has had, oldest first.
    pub names: Vec<String>,
    /// Every namespace that it has had, oldest first.
    pub namespaces: Vec<String>,
    pub labels: Node,
    pub annotations: Node,
}

impl Identity {
    /// An object that has not been renamed or moved, with the labels and annotations of `metadata`.
    pub fn new(resource: &Resource, metadata: &Node) -> Identity {
        Identity {
            api_version: resource.api_version.clone(),
            kind: resource.kind.clone(),
            names: vec![resource.name.to_string()],
            namespaces: vec![effective_namespace(&resource.namespace).to_owned()],
            labels: metadata["labels"].clone(),
            annotations: metadata["annotations"].clone(),
        }
    }

    pub fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    pub fn namespace(&self) -> &str {
        self.namespaces.last().map_or("", String::as_str)
    }

    /// Whether this is the resource's present name and namespace.
    pub fn is(&self, resource: &Resource) -> bool {
        self.name() == resource.name && self.namespace() == effective_namespace(&resource.namespace)
    }
}

pub fn effective_namespace(namespace: &str) -> &str {
    if namespace.is_empty() {
        DEFAULT_NAMESPACE
    } else {
        namespace
    }
}

/// The `target` of a patch, the `select` of a replacement, or the kind of a field spec.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Selector {
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    labels: String,
    annotations: String,
    /// A `target` knows only an object's first and present names; other selectors know all.
    knows_every_name: bool,
}

impl Selector {
    pub fn of_target(target: &Node) -> Selector {
        Selector {
            group: Pattern::new(target["group"].text()),
            version: Pattern::new(target["version"].text()),
            kind: Pattern::new(target["kind"].text()),
            name: Pattern::new(target["name"].text()),
            namespace: Pattern::new(target["namespace"].text()),
            labels: target["labelSelector"].text().to_owned(),
            annotations: target["annotationSelector"].text().to_owned(),
            knows_every_name: false,
        }
    }

    pub fn of_replacement(select: &Node) -> Selector {
        Selector {
            knows_every_name: true,
            ..Selector::of_target(select)
        }
    }

    /// A merge patch without a `target` selects the object that it names itself.
    pub fn of_object(resource: &Resource) -> Selector {
        Selector {
            group: Pattern::new(resource.group()),
            kind: Pattern::new(&resource.kind),
            name: Pattern::new(&resource.name),
            namespace: Pattern::new(effective_namespace(&resource.namespace)),
            ..Selector::of_replacement(&Node::NULL)
        }
    }

    pub fn selects(&self, object: &Identity) -> bool {
        self.selects_by_name(object)
            && matches_labels(&self.labels, &object.labels)
            && matches_labels(&self.annotations, &object.annotations)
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
        self.group.text == OWN_GROUP || self.asks_for(TEMPLATE) || self.asks_for(PROFILE)
    }

    /// Whether it asks for KubeRay's objects, by kind or by group.
    pub fn asks_for_ray_kind(&self) -> bool {
        self.group.text == kuberay::GROUP
            || Kind::ALL.into_iter().any(|kind| self.asks_for(kind.name()))
    }

    fn asks_for(&self, kind: &str) -> bool {
        !self.kind.text.is_empty() && self.kind.matches(kind)
    }

    fn matches_history(&self, pattern: &Pattern, history: &[String]) -> bool {
        if self.knows_every_name {
            return history.iter().any(|value| pattern.matches(value));
        }
        history
            .first()
            .into_iter()
            .chain(history.last())
            .any(|value| pattern.matches(value))
    }
}

/// A regular expression that must match a whole value. An empty one matches anything.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    text: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub fn new(text: &str) -> Pattern {
        Pattern {
            text: text.to_owned(),
            compiled: OnceLock::new(),
        }
    }

    pub fn matches(&self, value: &str) -> bool {
        if self.text.is_empty() {
            return true;
        }
        if self
            .text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        {
            return self.text == value;
        }

        let compiled = self
            .compiled
            .get_or_init(|| Regex::new(&format!("^(?:{})$", self.text)).ok());
        compiled.as_ref().is_some_and(|regex| regex.is_match(value))
    }
}

/// Mirrors apimachinery's `labels.Parse` and `Requirement.Matches`.
fn matches_labels(selector: &str, labels: &Node) -> bool {
    let mut is_in_set = false;
    let ends_requirement = |c: char| {
        match c {
            '(' => is_in_set = true,
            ')' => is_in_set = false,
            _ => {}
        }
        c == ',' && !is_in_set
    };
    selector
        .split(ends_requirement)
        .all(|requirement| is_met(requirement.trim(), labels))
}

fn is_met(requirement: &str, labels: &Node) -> bool {
    if requirement.is_empty() {
        return true;
    }
    if let Some(key) = requirement.strip_prefix('!') {
        return !labels.has(key.trim());
    }

    let key_end = requirement
        .find(|c: char| c.is_whitespace() || "!=<>".contains(c))
        .unwrap_or(requirement.len());
    let (key, condition) = requirement.split_at(key_end);
    let value = labels[key].as_str();
    let is_among = |list: &str| {
        list.trim()
            .trim_matches(['(', ')'])
            .split(',')
            .any(|item| Some(item.trim()) == value)
    };
    let compare = |bound: &str| Some(value?.parse::<i64>().ok()?.cmp(&bound.trim().parse().ok()?));

    let condition = condition.trim();
    if let Some(list) = condition
        .strip_prefix("notin")
        .or(condition.strip_prefix("!="))
    {
        !is_among(list)
    } else if let Some(list) = condition.strip_prefix("in").or(condition.strip_prefix('=')) {
        is_among(list.trim_start_matches('='))
    } else if let Some(bound) = condition.strip_prefix('>') {
        compare(bound).is_some_and(|order| order.is_gt())
    } else if let Some(bound) = condition.strip_prefix('<') {
        compare(bound).is_some_and(|order| order.is_lt())
    } else {
        value.is_some()
    }
}
