//! Which items are earlier outputs of which template, in a package that was rendered in place.

use std::collections::{HashMap, HashSet};

use crate::finding::{Faults, Resource, code};
use crate::input::{Input, Item, Provenance};
use crate::kubernetes::annotations;
use crate::template::{self, rules};
use crate::yaml::{Node, Text};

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
        let mut templates: HashMap<(Text, Text, &str), Vec<Owner<'_>>> = HashMap::new();
        for (index, item) in input.items.iter().enumerate().filter(|(_, item)| super::is_own(item, template::TEMPLATE))
        {
            let root = item.root(&input.sources);
            let earlier = root["metadata"]["annotations"][annotations::PREVIOUS_NAMESPACES].as_str();
            // kustomize records no namespace as `default`.
            let earlier = earlier.into_iter().flat_map(|list| [list.split(',').next().unwrap_or_default(), ""]);
            for namespace in earlier.chain([item.resource.namespace.as_str()]) {
                for name in names(item, &root) {
                    let owner = Owner { index, item, root: root.clone() };
                    templates.entry((namespace.into(), name, &item.marks().package)).or_default().push(owner);
                }
            }
        }
        for (index, item) in input.items.iter().enumerate() {
            let mark = &item.marks().template;
            let (namespace, name) = mark.rsplit_once('/').unwrap_or(("", mark));
            let within = |namespace: &str| templates.get(&(namespace.into(), name.into(), &item.marks().package));
            let candidates = [namespace, &item.resource.namespace].into_iter().filter_map(within).flatten();
            // Another mutator may have moved a template and its outputs to a new namespace.
            let is_near = |owner: &&Owner<'_>| {
                owner.is_named_by(item) || owner.item.resource.namespace == item.resource.namespace
            };
            let fitting = candidates.filter(is_near).filter(|owner| owner.could_have_emitted(item, name, input));
            if let Some(owner) =
                fitting.max_by_key(|owner| (owner.is_named_by(item), directory(owner.item) == directory(item)))
            {
                ownership.owners.insert(index, owner.index);
                ownership.outputs.entry(owner.index).or_default().push(index);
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

/// A template that may have earlier outputs.
struct Owner<'a> {
    index: usize,
    item: &'a Item,
    root: Node,
}

impl Owner<'_> {
    /// kustomize can rename a rendered package, but not inside a mark.
    fn is_named_by(&self, output: &Item) -> bool {
        let (mark, found) = (output.marks().template.as_str(), &self.root["metadata"]["annotations"]);
        let namespace = found[annotations::PREVIOUS_NAMESPACES].text().split(',').next().unwrap_or_default();
        let is_original = |name: &Text| mark == name.as_str() || mark == format!("{namespace}/{name}");
        mark == mark_of(self.item) || annotations::previous_names(found).first().is_some_and(is_original)
    }

    /// A user who copies a generated file under a new name may forget the mark; that copy is theirs.
    fn could_have_emitted(&self, output: &Item, own_name: &str, input: &Input) -> bool {
        let (kind, file) = (output.resource.kind.as_str(), file_name(output, input));
        let is_for_a_job = matches!(kind, "RayJob" | "ConfigMap");
        let is_derived = |name: &str| {
            name.strip_prefix(own_name).is_some_and(|rest| rest.is_empty() || (is_for_a_job && rest.starts_with('-')))
        };
        let is_listed = |name: &str| {
            let job = without_hash(name).trim_end_matches("-files");
            [name, job]
                .into_iter()
                .filter_map(|name| name.strip_prefix(own_name))
                .any(|rest| !is_for_a_job || self.root["spec"]["jobs"].has(rest.strip_prefix('-').unwrap_or("default")))
        };
        // A later mutator may have renamed the object, but not its file.
        let in_file =
            file.and_then(|file| file.strip_suffix(".yaml")?.strip_prefix(&kind.to_lowercase())?.split('_').nth(1));
        // Outside a generated file, only what the template still lists is taken for its output.
        let is_unfiled = file.is_none()
            && !output.marks().is_from_kustomize
            && input.sources[output.at.source()].provenance == Provenance::Host;
        let fits = |name: &Text| is_derived(name) && (is_unfiled || is_listed(name));
        (is_for_a_job || matches!(kind, "RayCluster" | "RayService"))
            && (in_file.is_some_and(is_derived) || names(output, &output.root(&input.sources)).iter().any(fits))
    }
}

/// An item's name, and the one that it had before kustomize renamed it.
fn names(item: &Item, root: &Node) -> Vec<Text> {
    let mut names = annotations::previous_names(&root["metadata"]["annotations"]);
    names.truncate(1);
    names.push(item.resource.name.as_str().into());
    names.dedup();
    names
}

/// The name of a rerun job or of a job's files, without the part that changes with each edit.
fn without_hash(name: &str) -> &str {
    let is_hash = |end: &str| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    name.rsplit_once('-').filter(|(_, end)| is_hash(end)).map_or(name, |(start, _)| start)
}

fn directory(item: &Item) -> Option<&str> {
    item.marks().path.rsplit_once('/').map(|(directory, _)| directory)
}

/// The name of an item's file, if that is known. kustomize invents paths.
fn file_name<'a>(item: &'a Item, input: &'a Input) -> Option<&'a str> {
    let source = &input.sources[item.at.source()];
    let path = if source.provenance == Provenance::Host { item.marks().path.as_str() } else { &source.name };
    path.rsplit('/').next().filter(|name| name.contains('.') && !item.marks().is_from_kustomize)
}

/// Under selectors, a new output of a rendered template cannot be told from a hidden one, and kpt would keep both.
pub fn refuse_hidden(template: &Node, outputs: &[Node], earlier: &[&Item], out: &mut Faults) {
    let found = &template["metadata"]["annotations"];
    // The annotation's prefix differs between kpt's releases.
    let is_selected = found.fields().any(|(key, _)| key.ends_with("/kpt-resource-id"));
    if !is_selected || !annotations::is_local_config(found) {
        return;
    }
    let seen: HashSet<_> =
        earlier.iter().map(|item| (item.resource.kind.as_str(), without_hash(&item.resource.name))).collect();
    for output in outputs.iter().map(Resource::of) {
        if !seen.contains(&(output.kind.as_str(), without_hash(&output.name))) {
            out.add(&rules::HIDDEN_OUTPUT, template, format!("{output} is new, or hidden by the selectors"));
        }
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
