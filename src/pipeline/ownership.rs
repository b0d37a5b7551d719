//! Which items are earlier outputs of which template, in a package that was rendered in place.

use std::collections::HashMap;

use crate::finding::{Faults, Resource, code};
use crate::input::{Input, Item};
use crate::kubernetes::annotations;
use crate::template::{self, rules};

/// The value of `rayform.dev/template` on a template's outputs.
pub fn mark_of(template: &Item) -> String {
    template.resource.qualified_name()
}

/// The name of an output's own file, without its extension.
pub fn file_stem(output: &Resource) -> String {
    format!("{}_{}", output.kind.to_lowercase(), output.name)
}

pub struct Ownership<'a> {
    items: &'a [Item],
    owners: HashMap<usize, usize>,
    outputs: HashMap<usize, Vec<usize>>,
}

impl<'a> Ownership<'a> {
    pub fn new(input: &'a Input) -> Ownership<'a> {
        let mut ownership = Ownership { items: &input.items, owners: HashMap::new(), outputs: HashMap::new() };
        if input.items.iter().all(|item| item.marks().template.is_empty()) {
            return ownership;
        }
        let mut templates: HashMap<(String, &str), Vec<usize>> = HashMap::new();
        for (index, item) in input.items.iter().enumerate().filter(|(_, item)| super::is_own(item, template::TEMPLATE))
        {
            for mark in marks(item, input) {
                templates.entry((mark, &item.marks().package)).or_default().push(index);
            }
        }
        for (index, item) in input.items.iter().enumerate() {
            let candidates = templates
                .get(&(item.marks().template.to_string(), &item.marks().package))
                .into_iter()
                .flatten()
                .copied();
            let directory = |item: &'a Item| item.marks().path.rsplit_once('/').map(|(directory, _)| directory);
            let fitting = candidates.filter(|owner| could_come_from(item, &input.items[*owner]));
            if let Some(owner) = fitting.max_by_key(|owner| directory(&input.items[*owner]) == directory(item)) {
                ownership.owners.insert(index, owner);
                ownership.outputs.entry(owner).or_default().push(index);
            }
        }
        ownership
    }

    pub fn is_superseded(&self, item: usize) -> bool {
        self.owners.contains_key(&item)
    }

    pub fn earlier_outputs(&self, template: usize) -> Vec<&'a Item> {
        self.outputs.get(&template).into_iter().flatten().map(|index| &self.items[*index]).collect()
    }
}

/// The marks that a template's outputs may carry: kustomize can rename a rendered package, but not inside a mark.
fn marks(template: &Item, input: &Input) -> Vec<String> {
    let root = template.root(&input.sources);
    let found = &root["metadata"]["annotations"];
    let mut marks = vec![mark_of(template)];
    if let Some(name) = annotations::previous_names(found).first() {
        let namespace = found[annotations::PREVIOUS_NAMESPACES].text().split(',').next().unwrap_or_default();
        marks.extend([name.to_string(), format!("{namespace}/{name}")]);
    }
    marks
}

/// A user who copies a generated file under a new name may forget the mark; that copy is theirs.
fn could_come_from(output: &Item, template: &Item) -> bool {
    let (resource, marks) = (&output.resource, output.marks());
    let original = marks.template.rsplit('/').next().unwrap_or_default();
    let file = marks.path.rsplit('/').next().and_then(|file| file.strip_suffix(".yaml")).unwrap_or_default();
    // A later mutator may have renamed the object, but not its file.
    let in_file =
        file.split_once('_').filter(|(kind, _)| kind.eq_ignore_ascii_case(&resource.kind)).map_or("", |(_, name)| name);
    match resource.kind.as_str() {
        "RayCluster" | "RayService" => resource.name == template.resource.name || in_file == original,
        "RayJob" | "ConfigMap" => resource.name.contains(original) || in_file.starts_with(original),
        _ => false,
    }
}

/// Warns of a marked item. Those with a template have been set aside before.
pub fn warn_of_orphan(item: &Item, out: &mut Faults) {
    let mark = &item.marks().template;
    if !mark.is_empty() {
        out.add_at(
            &rules::ORPHAN,
            item.at,
            format!("this is marked as rendered from {}, but no template among the items emits it", code(mark)),
        );
    }
}
