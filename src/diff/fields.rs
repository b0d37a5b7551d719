//! The fields in which two trees differ. List entries are matched by name where they have one.

use std::collections::{BTreeSet, HashMap};

use crate::finding::is_sensitive;
use crate::schema::Type;
use crate::yaml::embedded_yaml;
use crate::yaml::{Node, Path, Step, Value, to_json};

/// One field that differs. Values are given as they may be shown.
#[derive(Clone, Debug)]
pub struct FieldChange {
    /// The field.
    pub path: Path,
    /// The old value, if the field was there.
    pub old: Option<String>,
    /// The new value, if the field is there.
    pub new: Option<String>,
}

/// The fields that hold YAML in a string.
const EMBEDDED: [&str; 2] = ["serveConfigV2", "runtimeEnvYAML"];
const ORDER: &str = "in the order ";

impl FieldChange {
    /// Whether the field is a list that has its entries in another order.
    pub fn is_reordering(&self) -> bool {
        [&self.old, &self.new].iter().all(|side| side.as_ref().is_some_and(|text| text.starts_with(ORDER)))
    }
}

pub fn between(old: &Node, new: &Node, ty: &Type) -> Vec<FieldChange> {
    // Of another kind's fields nothing is known, and any could be a secret.
    let mut differ = Differ { path: Path::default(), changes: Vec::new(), is_known: !matches!(ty, Type::Any) };
    differ.compare(old, new, ty);
    differ.changes
}

struct Differ {
    path: Path,
    changes: Vec<FieldChange>,
    is_known: bool,
}

impl Differ {
    fn compare(&mut self, old: &Node, new: &Node, ty: &Type) {
        let is_entry = matches!(self.path.0.last(), Some(Step::Named(_) | Step::Index(_)));
        // A map or list that comes or goes is shown by its parts, unless it is a whole list entry.
        let both = |is: fn(&Node) -> bool| {
            (is(old) && is(new))
                || (!is_entry && [old, new].iter().all(|node| node.is_null() || (is(node) && !node.is_empty())))
        };
        if old == new {
            return;
        }
        if both(Node::is_map) {
            let keys: BTreeSet<&str> = old.entries().iter().chain(new.entries()).map(|(key, _)| key.as_str()).collect();
            let is_data = self.is_embedded();
            for key in keys {
                // Inside embedded YAML a null is a value.
                let [before, after] = [old, new].map(|side| match side.entry(key) {
                    Some(value) if value.is_null() && is_data => value.derive("null"),
                    _ => side[key].or(&ty.default_of(key)).clone(),
                });
                self.step(Step::Key(key.into()), &before, &after, ty.child(key));
            }
        } else if both(Node::is_list) {
            self.lists(old, new, ty);
        } else if let Some((old, new)) = self.embedded(old).zip(self.embedded(new)) {
            self.compare(&old, &new, &Type::Any);
        } else {
            let shown = |node: &Node| node.present().map(|node| self.show(node));
            self.changes.push(FieldChange { path: self.path.clone(), old: shown(old), new: shown(new) });
        }
    }

    /// The YAML inside a string, whose layout and key order are no change either.
    fn embedded(&self, node: &Node) -> Option<Node> {
        let holds_yaml = self.path.keys().next_back().is_some_and(|key| EMBEDDED.contains(&key));
        node.as_str().filter(|_| holds_yaml && self.is_known).and_then(|_| embedded_yaml(node).ok())
    }

    fn is_embedded(&self) -> bool {
        self.path.keys().any(|key| EMBEDDED.contains(&key))
    }

    fn step(&mut self, step: Step, old: &Node, new: &Node, ty: &Type) {
        self.path.0.push(step);
        self.compare(old, new, ty);
        self.path.0.pop();
    }

    fn lists(&mut self, old: &Node, new: &Node, ty: &Type) {
        let named = ["groupName", "mountPath", "name"].into_iter().find_map(|key| names(old, key).zip(names(new, key)));
        // Among an application's own data, even a name may be a secret.
        let is_data =
            self.is_embedded() && !matches!(self.path.keys().next_back(), Some("applications" | "deployments"));
        let Some((before, after)) = named.filter(|_| !is_data) else {
            return (0..old.items().len().max(new.items().len()))
                .for_each(|index| self.step(Step::Index(index), &old[index], &new[index], ty.item()));
        };
        let find = |names: &[&'_ str]| {
            names.iter().enumerate().map(|(index, name)| ((*name).to_owned(), index)).collect::<HashMap<_, _>>()
        };
        let (in_old, in_new) = (find(&before), find(&after));
        for name in before.iter().chain(after.iter().filter(|name| !in_old.contains_key(**name))) {
            let entry = |list: &'_ Node, index: &HashMap<String, usize>| {
                index.get(*name).map_or(Node::NULL, |index| list[*index].clone())
            };
            self.step(Step::Named((*name).into()), &entry(old, &in_old), &entry(new, &in_new), ty.item());
        }
        let shared = |names: &[&str], other: &HashMap<String, usize>| {
            names.iter().filter(|name| other.contains_key(**name)).copied().collect::<Vec<_>>().join(", ")
        };
        let (old_order, new_order) = (shared(&before, &in_new), shared(&after, &in_old));
        if old_order != new_order {
            let describe = |order: String| Some(format!("{ORDER}{}", shorten(&order)));
            self.changes.push(FieldChange {
                path: self.path.clone(),
                old: describe(old_order),
                new: describe(new_order),
            });
        }
    }

    fn show(&self, node: &Node) -> String {
        let is_harmless =
            self.is_known || matches!(self.path.keys().next_back(), Some("image" | "replicas" | "name" | "apiVersion"));
        let is_serve_size = matches!(
            self.path.keys().next_back(),
            Some("num_replicas" | "min_replicas" | "max_replicas" | "num_cpus" | "num_gpus")
        );
        match &node.value {
            Value::Int(_) | Value::Float(_) if is_serve_size && self.is_known => to_json(node),
            Value::Map(_) if !node.is_empty() => "{...}".to_owned(),
            Value::List(_) if !node.is_empty() => "[...]".to_owned(),
            _ if !is_harmless || is_sensitive(&self.path, node) => "(hidden)".to_owned(),
            Value::Str(text) if !text.is_empty() => shorten(text),
            _ => to_json(node),
        }
    }
}

/// The entries' names, if each has one of its own.
fn names<'a>(list: &'a Node, key: &str) -> Option<Vec<&'a str>> {
    let names: Vec<&str> = list.items().iter().map(|item| item[key].as_str()).collect::<Option<_>>()?;
    (names.iter().collect::<BTreeSet<_>>().len() == names.len()).then_some(names)
}

fn shorten(text: &str) -> String {
    const LONGEST: usize = 160;
    if text.len() > LONGEST { format!("{}...", &text[..text.floor_char_boundary(LONGEST)]) } else { text.to_owned() }
}
