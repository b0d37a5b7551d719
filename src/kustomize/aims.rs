//! Patches whose target is an object that rayform has yet to emit. kustomize would apply them to
//! nothing and succeed.

use std::collections::BTreeMap;
use std::ops::Range;

use regex_lite::Regex;
use serde::{Deserialize, Serialize};

use crate::finding::{Finding, Resource};
use crate::input::rules::MISSED_PATCH;
use crate::kuberay::{self, Kind};
use crate::kubernetes::annotations::{self, PREVIOUS_NAMESPACES};
use crate::template;
use crate::yaml::{Node, Origin, visit};

const PASSED: &str = "internal.config.kubernetes.io/rayform-passed-";

/// The target of one patch or replacement.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aim {
    file: String,
    target: BTreeMap<String, String>,
}

impl Aim {
    /// The targets in a kustomization or builtin config that could select an emitted kind.
    pub fn all_in(document: &Node, file: &str) -> Vec<Aim> {
        let mut aims = Vec::new();
        visit(document, &mut |path, node| {
            if node.is_map() && matches!(path.keys().next_back(), Some("target" | "select")) {
                let target = node.fields().map(|(key, value)| (key.to_owned(), value.text().to_owned())).collect();
                aims.push(Aim { file: file.to_owned(), target });
            }
        });
        aims.retain(|aim| {
            ["RayCluster", "RayJob", "RayService", "ConfigMap"].into_iter().any(|kind| aim.accepts("kind", [kind]))
        });
        aims
    }

    /// Whether the target names one of KubeRay's kinds, or its group.
    pub fn names_ray_kind(&self) -> bool {
        let by_kind =
            self.target.contains_key("kind") && Kind::ALL.into_iter().any(|kind| self.accepts("kind", [kind.name()]));
        by_kind || self.target.get("group").is_some_and(|group| group == kuberay::GROUP)
    }

    fn accepts<'a>(&self, field: &str, values: impl IntoIterator<Item = &'a str>) -> bool {
        let pattern = self.target.get(field).filter(|pattern| !pattern.is_empty());
        let compiled = pattern.and_then(|pattern| Regex::new(&format!("^(?:{pattern})$")).ok());
        compiled.is_none_or(|regex| values.into_iter().any(|value| regex.is_match(value)))
    }

    /// Only terms of equality and existence are judged; a set counts as a match.
    fn selects(&self, field: &str, entries: &Node) -> bool {
        let selector = self.target.get(field).map_or("", String::as_str);
        let holds = |term: &str| match (term.split_once("!="), term.split_once('='), term.strip_prefix('!')) {
            (Some((key, value)), ..) => entries[key.trim()].text() != value.trim(),
            (_, Some((key, value)), _) => entries[key.trim()].as_str() == Some(value.trim_start_matches('=').trim()),
            (.., Some(key)) => !entries.has(key.trim()),
            _ => term.is_empty() || entries.has(term),
        };
        selector.contains('(') || selector.split(',').map(str::trim).all(holds)
    }

    fn matches(&self, object: &Node) -> bool {
        let (resource, metadata) = (Resource::of(object), &object["metadata"]);
        let names = annotations::previous_names(&metadata["annotations"]);
        let namespace = if resource.namespace.is_empty() { "default" } else { &resource.namespace };
        self.accepts("kind", [resource.kind.as_str()])
            && self.accepts("group", [resource.group()])
            && self.accepts("version", resource.api_version.rsplit('/').next())
            && self.accepts("name", names.iter().chain([&resource.name]).map(|name| name.as_str()))
            && self
                .accepts("namespace", metadata["annotations"][PREVIOUS_NAMESPACES].text().split(',').chain([namespace]))
            && self.selects("labelSelector", &metadata["labels"])
            && self.selects("annotationSelector", &metadata["annotations"])
    }
}

/// A builtin transformer that notes these aims on every template.
pub fn marker(aims: Range<usize>) -> Node {
    let at = Origin::BUILT_IN;
    let field = [
        ("kind", Node::built_in(template::TEMPLATE)),
        ("path", Node::built_in("metadata/annotations")),
        ("create", Node::built_in(true)),
    ];
    Node::map(
        at,
        [
            ("apiVersion", Node::built_in("builtin")),
            ("kind", Node::built_in("AnnotationsTransformer")),
            ("metadata", Node::map(at, [("name", Node::built_in(format!("rayform-passed-{}", aims.start)))])),
            ("annotations", Node::map(at, aims.map(|index| (format!("{PASSED}{index}"), Node::built_in("true"))))),
            ("fieldSpecs", Node::list(at, [Node::map(at, field)])),
        ],
    )
}

/// The patches that went by a template without touching it, and would have touched its outputs.
pub fn missed(aims: &[Aim], template: &Node, outputs: &[Node]) -> Vec<Finding> {
    let marks = template["metadata"]["annotations"].fields();
    let passed = marks.filter_map(|(key, _)| aims.get(key.strip_prefix(PASSED)?.parse::<usize>().ok()?));
    let finding = |aim: &Aim| {
        let output = outputs.iter().find(|output| aim.matches(output))?;
        let message = format!(
            "a patch is aimed at {}, which comes from {} only after the patch has run",
            Resource::of(output),
            Resource::of(template)
        );
        Some(Finding::about_file(&MISSED_PATCH, &aim.file, message))
    };
    passed.filter(|aim| !aim.matches(template)).filter_map(finding).collect()
}
