//! The fields in which two trees differ. List entries are matched by name where they have one.

use std::collections::{BTreeSet, HashMap};

use crate::finding::{MASK, Writing, Zone};
use crate::model::schema::Type;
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
        [&self.old, &self.new]
            .iter()
            .all(|side| side.as_ref().is_some_and(|text| text.starts_with(ORDER)))
    }
}

pub fn between(old: &Node, new: &Node, ty: &Type) -> Vec<FieldChange> {
    let zone = Zone::of_object(new, ty);
    let mut differ = Differ {
        path: Path::default(),
        zone,
        changes: Vec::new(),
        is_known: !matches!(ty, Type::Any),
    };
    differ.compare(old, new, ty);
    differ.changes
}

struct Differ {
    path: Path,
    /// What may be shown at `path`.
    zone: Zone,
    changes: Vec<FieldChange>,
    is_known: bool,
}

impl Differ {
    fn compare(&mut self, old: &Node, new: &Node, ty: &Type) {
        let is_entry = matches!(self.path.0.last(), Some(Step::Named(_) | Step::Index(_)));
        // A map or list that comes or goes is shown by its parts, unless it is a whole list entry.
        let both = |is: fn(&Node) -> bool| {
            (is(old) && is(new))
                || (!is_entry
                    && [old, new]
                        .iter()
                        .all(|node| node.is_null() || (is(node) && !node.is_empty())))
        };
        if old == new {
            return;
        }
        if both(Node::is_map) {
            let keys: BTreeSet<&str> = old
                .entries()
                .iter()
                .chain(new.entries())
                .map(|(key, _)| key.as_str())
                .collect();
            let is_data = self.is_embedded();
            for key in keys {
                // Inside embedded YAML a null is a value.
                let [before, after] = [old, new].map(|side| match side.entry(key) {
                    Some(value) if value.is_null() && is_data => value.derive("null"),
                    _ => side[key].or(&ty.default_of(key)).clone(),
                });
                let value = new[key].or(&old[key]);
                let step = match self.zone.mask_of_key(key, value, Writing::by_value(value)) {
                    Some(mask) => Step::Masked {
                        key: key.into(),
                        mask: mask.into(),
                    },
                    None => Step::Key(key.into()),
                };
                self.step(
                    step,
                    self.zone.child(key, value),
                    &before,
                    &after,
                    ty.child(key),
                );
            }
        } else if both(Node::is_list) {
            self.lists(old, new, ty);
        } else if let Some((old, new)) = self.embedded(old).zip(self.embedded(new)) {
            self.compare(&old, &new, &Type::Any);
        } else {
            let shown = |node: &Node| node.present().map(|node| self.show(node));
            self.changes.push(FieldChange {
                path: self.path.clone(),
                old: shown(old),
                new: shown(new),
            });
        }
    }

    /// The YAML inside a string, whose layout and key order are no change either.
    fn embedded(&self, node: &Node) -> Option<Node> {
        let holds_yaml = self
            .path
            .keys()
            .next_back()
            .is_some_and(|key| EMBEDDED.contains(&key));
        node.as_str()
            .filter(|_| holds_yaml && self.is_known)
            .and_then(|_| embedded_yaml(node).ok())
    }

    fn is_embedded(&self) -> bool {
        self.path.keys().any(|key| EMBEDDED.contains(&key))
    }

    fn step(&mut self, step: Step, zone: Zone, old: &Node, new: &Node, ty: &Type) {
        let outer = std::mem::replace(&mut self.zone, zone);
        self.path.0.push(step);
        self.compare(old, new, ty);
        self.path.0.pop();
        self.zone = outer;
    }

    fn lists(&mut self, old: &Node, new: &Node, ty: &Type) {
        let zone = self.zone.item();
        for key in ["groupName", "mountPath", "name"] {
            if let (Some(before), Some(after)) = (names(old, key), names(new, key)) {
                let name_zone = zone.child(key, &Node::NULL);
                return self.named_lists(
                    Named::new(old, before),
                    Named::new(new, after),
                    name_zone,
                    ty,
                );
            }
        }

        for index in 0..old.items().len().max(new.items().len()) {
            self.step(
                Step::Index(index),
                zone,
                &old[index],
                &new[index],
                ty.item(),
            );
        }
    }

    fn named_lists(&mut self, old: Named<'_>, new: Named<'_>, name_zone: Zone, ty: &Type) {
        let is_shown = |name: &str| name_zone.shows(&Node::built_in(name));

        let added = new
            .names
            .iter()
            .enumerate()
            .filter(|(_, name)| !old.has(name));
        for (index, name) in old.names.iter().enumerate().chain(added) {
            let step = if is_shown(name) {
                Step::Named((*name).into())
            } else {
                Step::Index(index)
            };
            self.step(
                step,
                self.zone.item(),
                &old.entry(name),
                &new.entry(name),
                ty.item(),
            );
        }

        let old_order = old.shared_with(&new);
        let new_order = new.shared_with(&old);
        if old_order != new_order {
            let describe = |order: Vec<&str>| {
                let names: Vec<&str> = order
                    .into_iter()
                    .map(|name| if is_shown(name) { name } else { MASK })
                    .collect();
                Some(format!("{ORDER}{}", shorten(&names.join(", "))))
            };
            self.changes.push(FieldChange {
                path: self.path.clone(),
                old: describe(old_order),
                new: describe(new_order),
            });
        }
    }

    fn show(&self, node: &Node) -> String {
        match &node.value {
            Value::Map(_) if !node.is_empty() => "{...}".to_owned(),
            Value::List(_) if !node.is_empty() => "[...]".to_owned(),
            _ if node.is_empty() => to_json(node),
            _ if !self.zone.shows(node) => "(hidden)".to_owned(),
            Value::Str(text) => shorten(text),
            _ => to_json(node),
        }
    }
}

/// A list whose entries each have a name of their own.
struct Named<'a> {
    list: &'a Node,
    names: Vec<&'a str>,
    indices: HashMap<&'a str, usize>,
}

impl<'a> Named<'a> {
    fn new(list: &'a Node, names: Vec<&'a str>) -> Named<'a> {
        let indices = names
            .iter()
            .enumerate()
            .map(|(index, name)| (*name, index))
            .collect();
        Named {
            list,
            names,
            indices,
        }
    }

    fn has(&self, name: &str) -> bool {
        self.indices.contains_key(name)
    }

    fn entry(&self, name: &str) -> Node {
        self.indices
            .get(name)
            .map_or(Node::NULL, |index| self.list[*index].clone())
    }

    /// The names that the other list has too, in this one's order.
    fn shared_with(&self, other: &Named<'_>) -> Vec<&'a str> {
        self.names
            .iter()
            .copied()
            .filter(|name| other.has(name))
            .collect()
    }
}

/// The entries' names, if each has one of its own.
fn names<'a>(list: &'a Node, key: &str) -> Option<Vec<&'a str>> {
    let names: Vec<&str> = list
        .items()
        .iter()
        .map(|item| item[key].as_str())
        .collect::<Option<_>>()?;
    (names.iter().collect::<BTreeSet<_>>().len() == names.len()).then_some(names)
}

fn shorten(text: &str) -> String {
    const LONGEST: usize = 160;
    if text.len() > LONGEST {
        format!("{}...", &text[..text.floor_char_boundary(LONGEST)])
    } else {
        text.to_owned()
    }
}
