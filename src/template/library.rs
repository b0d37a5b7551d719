//! Finds a profile or ConfigMap by the name that its author wrote, even after kustomize renamed it.

use std::collections::HashMap;

use crate::finding::{CANDIDATES, code, did_you_mean, listing};
use crate::model::kubernetes::annotations;
use crate::yaml::{Node, Text};

/// The objects of one kind that templates can refer to.
#[derive(Debug, Default)]
pub struct Library {
    /// By name, then by namespace.
    objects: HashMap<Text, HashMap<Text, Vec<Node>>>,
    default_namespace: String,
}

impl Library {
    /// Indexes objects under their present and original names.
    pub fn new(objects: impl IntoIterator<Item = Node>, default_namespace: &str) -> Library {
        let mut library = Library {
            default_namespace: default_namespace.to_owned(),
            ..Library::default()
        };
        for object in objects {
            let metadata = &object["metadata"];
            let present = Text::from(metadata["name"].text());
            let original = annotations::previous_names(&metadata["annotations"])
                .into_iter()
                .next()
                .filter(|name| *name != present);
            for name in original.into_iter().chain([present]) {
                let namesakes = library.objects.entry(name).or_default();
                let neighbours = namesakes
                    .entry(metadata["namespace"].text().into())
                    .or_default();
                let is_copy = |other: &Node| {
                    contents_match(other, &object)
                        && nearness(other, &object).is_some()
                        && nearness(&object, other).is_some()
                };
                if !neighbours.last().is_some_and(is_copy) {
                    neighbours.push(object.clone());
                }
            }
        }
        library
    }

    /// The object that a template means by a name, or why there is not exactly one. `asking` is
    /// passed over if it can be, so that a team's profile can extend the shared one of its name.
    pub fn find(
        &self,
        kind: &str,
        name: &str,
        template: &Node,
        asking: Option<&Node>,
    ) -> Result<&Node, String> {
        let namespace = template["metadata"]["namespace"]
            .filled()
            .map_or(self.default_namespace.as_str(), Node::text);
        let Some(namesakes) = self.objects.get(name) else {
            let mut names: Vec<&str> = self
                .objects
                .keys()
                .take(CANDIDATES)
                .map(Text::as_str)
                .collect();
            names.sort_unstable();
            let guess = if self.objects.len() > names.len() {
                String::new()
            } else {
                did_you_mean(name, names)
            };
            return Err(format!(
                "no {kind} {} is among the items{guess}",
                code(name)
            ));
        };
        let within = |namespace: &str| namesakes.get(namespace).map_or(&[][..], Vec::as_slice);
        let is_only_the_asker = |found: &[Node]| {
            found
                .iter()
                .all(|object| asking.is_some_and(|asking| contents_match(asking, object)))
        };
        let candidates = match (within(namespace), within("")) {
            ([], []) => {
                let mut namespaces: Vec<&str> = namesakes.keys().map(Text::as_str).collect();
                namespaces.sort_unstable();
                return Err(format!(
                    "the {kind} {} is only in other namespaces: {}",
                    code(name),
                    listing(namespaces.into_iter().take(3))
                ));
            }
            (own, shared) if is_only_the_asker(own) && !shared.is_empty() => shared,
            (own, _) => own,
        };
        let nearest = candidates
            .iter()
            .map(|object| nearness(object, template))
            .max()
            .flatten();
        let mut best = candidates
            .iter()
            .filter(|object| nearness(object, template) == nearest);
        match best.next() {
            Some(first) if best.all(|other| contents_match(first, other)) => Ok(first),
            _ => Err(format!(
                "several different {kind}s are named {}",
                code(name)
            )),
        }
    }
}

fn contents_match(one: &Node, other: &Node) -> bool {
    ["spec", "data", "binaryData"]
        .into_iter()
        .all(|field| one[field] == other[field])
}

/// How many renamings an object shares with the template, or `None` if it has had others.
fn nearness(object: &Node, template: &Node) -> Option<usize> {
    let shared = annotations::AFFIXES.into_iter().map(|key| {
        let list = |of: &Node| {
            format!(",{}", of["metadata"]["annotations"][key].text())
                .trim_end_matches(',')
                .to_owned()
        };
        let (own, templates) = (list(object), list(template));
        templates.ends_with(&own).then_some(own.len())
    });
    shared.sum()
}
