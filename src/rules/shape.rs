//! Checks a tree against a type, and reports every mismatch.

use crate::finding::{Faults, Rule, closest, code, listing};
use crate::model::kuberay::Release;
use crate::model::kubernetes::{Quantity, patch};
use crate::model::schema::{Field, Object, Type};
use crate::yaml::{Node, Value, to_json};

/// The rules under which a check reports, and how strict it is.
pub struct Checker {
    /// For a field that the type lacks.
    pub unknown: &'static Rule,
    /// For a required field that is absent, or `None` if another layer may supply it.
    pub missing: Option<&'static Rule>,
    /// For a value of the wrong type, or outside its range.
    pub invalid: &'static Rule,
    /// The release whose fields count and the rule for those of others, or `None` for any release's.
    pub release: Option<(Release, &'static Rule)>,
    /// Says where an unknown field of a type belongs.
    pub hint: fn(owner: &str, key: &str) -> Option<String>,
}

impl Checker {
    /// A check with one rule for everything.
    pub const fn under(rule: &'static Rule) -> Checker {
        Checker {
            unknown: rule,
            missing: Some(rule),
            invalid: rule,
            release: None,
            hint: |_, _| None,
        }
    }

    /// Checks a value. A null counts as absent, as it does for the API server.
    pub fn check(&self, node: &Node, ty: &Type, out: &mut Faults) {
        match (ty, &node.value) {
            (Type::String, Value::Str(_)) | (Type::Any, _) | (_, Value::Null) => {}
            (Type::Object(object), Value::Map(_)) => self.object(node, object, out),
            (Type::Either(choices), _) => match choices.iter().find(|choice| choice.takes(node)) {
                Some(choice) => self.check(node, choice, out),
                None => self.wrong_type(node, ty, out),
            },
            _ if !ty.takes(node) => self.wrong_type(node, ty, out),
            (Type::Map(values), _) => {
                node.fields().for_each(|(key, value)| {
                    self.check(value, self.directive(key).unwrap_or(values), out)
                });
            }
            (Type::List(item), _) => self.items(node, item, out),
            (Type::KeyedList(item, keys), _) => {
                self.items(node, item, out);
                self.repeats(node, item, keys, out);
            }
            (Type::Int32 | Type::IntOrString, _) => {
                out.range(self.invalid, node, i32::MIN.into()..=i32::MAX.into())
            }
            (Type::AtLeast(minimum), _) => {
                out.range(self.invalid, node, (*minimum).into()..=i32::MAX.into())
            }
            (Type::Enum(values), _) => out.strictly_one_of(self.invalid, node, values),
            (Type::Quantity, Value::Str(text)) if Quantity::parse(text).is_none() => {
                out.add(
                    self.invalid,
                    node,
                    format!(
                        "{} is not a quantity such as `500m`, `2`, `8G` or `16Gi`",
                        code(text)
                    ),
                );
            }
            _ => {}
        }
    }

    fn object(&self, node: &Node, object: &Object, out: &mut Faults) {
        let mut required = 0;
        for (key, value) in node.entries() {
            let field = object.field(key);
            required += usize::from(
                field.is_some_and(|field| field.required_until.is_some()) && !value.is_null(),
            );
            match (field, self.release) {
                (None, _) => match self.directive(key) {
                    Some(ty) => self.check(value, ty, out),
                    None => self.unknown_field(node, object, key, value, out),
                },
                (Some(field), Some((release, rule))) if !field.exists_in(release) => {
                    out.add(rule, value, other_release(field, release));
                }
                (Some(field), _) => self.check(value, &field.ty, out),
            }
        }
        let Some(rule) = self.missing.filter(|_| required < object.required) else {
            return;
        };
        let release = self.release.map_or(Release::NEWEST, |(release, _)| release);
        for field in object
            .fields()
            .filter(|field| field.is_required_in(release) && !node.has(field.name))
        {
            out.missing(
                rule,
                node,
                field.name,
                format!("`{}` is required", field.name),
            );
        }
    }

    /// The type of a strategic merge directive, which only a layer can hold.
    fn directive(&self, key: &str) -> Option<&'static Type> {
        (self.missing.is_none() && key == patch::DIRECTIVE)
            .then_some(&Type::Enum(&["delete", "replace"]))
    }

    fn unknown_field(
        &self,
        parent: &Node,
        object: &Object,
        key: &str,
        value: &Node,
        out: &mut Faults,
    ) {
        let names = object.fields().map(|field| field.name);
        let advice = match ((self.hint)(object.name, key), closest(key, names.clone())) {
            (Some(hint), _) => format!("; {hint}"),
            (None, Some(guess)) => {
                out.note_misspelt(parent, guess);
                format!("; did you mean `{guess}`?")
            }
            (None, None) if names.clone().count() <= 10 => {
                format!("; the fields are {}", listing(names))
            }
            (None, None) => String::new(),
        };
        out.add(
            self.unknown,
            value,
            format!("unknown field {}{advice}", code(key)),
        );
    }

    fn items(&self, list: &Node, ty: &Type, out: &mut Faults) {
        for item in list.items() {
            if item.is_null() && !matches!(ty, Type::Any) {
                self.wrong_type(item, ty, out)
            } else {
                self.check(item, ty, out)
            }
        }
    }

    fn repeats(&self, list: &Node, item: &Type, keys: &[&str], out: &mut Faults) {
        match keys {
            _ if list.items().len() < 2 => {}
            [key]
                if list
                    .items()
                    .iter()
                    .all(|entry| !entry[*key].text().is_empty()) =>
            {
                out.unique_names(
                    self.invalid,
                    key,
                    list.items().iter().map(|entry| &entry[*key]),
                );
            }
            [first, ..] => {
                let value = |entry: &Node, key: &str| {
                    entry[key].or(&item.default_of(key)).present().map(to_json)
                };
                let identities = list.items().iter().filter_map(|entry| {
                    Some((
                        keys.iter()
                            .map(|key| value(entry, key))
                            .collect::<Option<Vec<_>>>()?,
                        entry[*first].or(entry),
                    ))
                });
                out.unique(self.invalid, identities, |_, _| {
                    format!("two entries have the same {}", keys.join(" and "))
                });
            }
            _ => {
                let values = list.items().iter().map(|entry| (to_json(entry), entry));
                out.unique(self.invalid, values, |_, _| {
                    "the value stands twice".to_owned()
                });
            }
        }
    }

    fn wrong_type(&self, node: &Node, ty: &Type, out: &mut Faults) {
        let is_unquoted = matches!(node.value, Value::Bool(_) | Value::Int(_) | Value::Float(_));
        let advice = match &node.value {
            _ if is_unquoted && ty.takes(&Node::built_in("")) => "; add quotes",
            Value::Str(text) if text.parse::<f64>().is_ok() && ty.takes(&Node::built_in(0)) => {
                "; remove the quotes"
            }
            Value::Str(_) if ty.takes(&Node::built_in(true)) => {
                "; write `true` or `false`, without quotes"
            }
            Value::List(_) if matches!(ty, Type::Map(_)) => {
                "; write `name: value` entries, without dashes"
            }
            _ => "",
        };
        let found = if matches!(node.value, Value::Float(_)) {
            "a number with a fraction"
        } else {
            node.type_name()
        };
        out.add(
            self.invalid,
            node,
            format!("expected {}, found {found}{advice}", describe(ty)),
        );
    }
}

fn other_release(field: &Field, release: Release) -> String {
    if release < field.since {
        format!(
            "`{}` does not exist yet; it came in {}",
            field.name, field.since
        )
    } else {
        format!(
            "`{}` no longer exists; it was removed after {}",
            field.name, field.until
        )
    }
}

fn describe(ty: &Type) -> String {
    match ty {
        Type::Any => "a value",
        Type::Bool => "a boolean",
        Type::Int32 | Type::Int64 | Type::AtLeast(_) => "an integer",
        Type::Number => "a number",
        Type::String | Type::Enum(_) => "a string",
        Type::IntOrString | Type::Quantity => "an integer or a string",
        Type::List(_) | Type::KeyedList(..) => "a list",
        Type::Map(_) | Type::Object(_) => "a map",
        Type::Either(choices) => {
            return choices
                .iter()
                .map(describe)
                .collect::<Vec<_>>()
                .join(" or ");
        }
    }
    .to_owned()
}
