//! Types as static tables. One description of a type serves validation, merging, comparison and
//! the JSON Schema for editors, and costs nothing at start-up.

mod json;

pub use json::json_schema;

use crate::model::release::Release;
use crate::yaml::{Node, Value};

/// The type of a value.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    /// Anything; nulls inside it are data.
    Any,
    /// A boolean.
    Bool,
    /// A 32-bit integer.
    Int32,
    /// A 64-bit integer.
    Int64,
    /// A 32-bit integer with a minimum.
    AtLeast(i32),
    /// Any number.
    Number,
    /// A string.
    String,
    /// One of these strings.
    Enum(&'static [&'static str]),
    /// A 32-bit integer or a string.
    IntOrString,
    /// An integer, or a string such as `500m` or `16Gi`.
    Quantity,
    /// A list.
    List(&'static Type),
    /// A list whose entries differ in these keys, or as wholes if there are none.
    KeyedList(&'static Type, &'static [&'static str]),
    /// A map with keys of the user's choice.
    Map(&'static Type),
    /// A map with known keys.
    Object(&'static Object),
    /// The first of these types that takes this kind of value.
    Either(&'static [Type]),
}

impl Type {
    /// Whether the type takes this kind of value, whatever is inside it.
    pub fn takes(&self, node: &Node) -> bool {
        match (self, &node.value) {
            (Type::Either(choices), _) => choices.iter().any(|choice| choice.takes(node)),
            (Type::Any, _)
            | (Type::Bool, Value::Bool(_))
            | (Type::Int32 | Type::Int64 | Type::AtLeast(_) | Type::Number, Value::Int(_))
            | (Type::Number, Value::Float(_))
            | (Type::IntOrString | Type::Quantity, Value::Int(_) | Value::Str(_))
            | (Type::String | Type::Enum(_), Value::Str(_))
            | (Type::List(_) | Type::KeyedList(..), Value::List(_))
            | (Type::Map(_) | Type::Object(_), Value::Map(_)) => true,
            _ => false,
        }
    }

    /// The type of a map's value.
    pub fn child(&self, key: &str) -> &Type {
        match self {
            Type::Object(object) => object.field(key).map_or(&Type::Any, |field| &field.ty),
            Type::Map(values) => values,
            _ => &Type::Any,
        }
    }

    /// The value that the API server gives a map's field when it is left out, or null.
    pub fn default_of(&self, key: &str) -> Node {
        let Type::Object(object) = self else {
            return Node::NULL;
        };
        object
            .field(key)
            .and_then(|field| field.default)
            .map(Default::node)
            .unwrap_or_default()
    }

    /// The type of a list's entries.
    pub fn item(&self) -> &Type {
        match self {
            Type::List(item) | Type::KeyedList(item, _) => item,
            _ => &Type::Any,
        }
    }

    /// The name of an object type.
    pub fn name(&self) -> &str {
        match self {
            Type::Object(object) => object.name,
            _ => "",
        }
    }
}

/// A map with known keys.
#[derive(Debug)]
pub struct Object {
    /// The type's name.
    pub name: &'static str,
    /// The fields, in parts that several types can share.
    parts: &'static [&'static [Field]],
    /// How many fields are required in some release.
    pub required: usize,
}

impl Object {
    /// A type with the fields of all parts.
    pub const fn new(name: &'static str, parts: &'static [&'static [Field]]) -> Object {
        let (mut required, mut part) = (0, 0);
        while part < parts.len() {
            let mut index = 0;
            while index < parts[part].len() {
                required += parts[part][index].required_until.is_some() as usize;
                index += 1;
            }
            part += 1;
        }
        Object {
            name,
            parts,
            required,
        }
    }

    /// All fields, in the order of their declaration.
    pub fn fields(&self) -> impl Iterator<Item = &'static Field> + Clone + use<> {
        self.parts.iter().copied().flatten()
    }

    /// The field with this name.
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.parts
            .iter()
            .find_map(|part| part.iter().find(|field| field.name == name))
    }
}

/// The value that the API server gives a field that is left out.
#[derive(Clone, Copy, Debug)]
pub enum Default {
    /// An integer.
    Int(i64),
    /// A string.
    Str(&'static str),
}

impl Default {
    /// The default as a node.
    pub fn node(self) -> Node {
        match self {
            Default::Int(number) => Node::built_in(number),
            Default::Str(text) => Node::built_in(text),
        }
    }
}

/// One key of an [`Object`].
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The key.
    pub name: &'static str,
    /// The value's type.
    pub ty: Type,
    /// What the field means, for editors.
    pub doc: &'static str,
    /// The value when it is left out.
    pub default: Option<Default>,
    /// The first release that has the field.
    pub since: Release,
    /// The last release that has the field.
    pub until: Release,
    /// The last release that requires the field.
    pub required_until: Option<Release>,
}

/// An optional field of every release.
pub const fn field(name: &'static str, ty: Type) -> Field {
    Field {
        name,
        ty,
        doc: "",
        default: None,
        since: Release::OLDEST,
        until: Release::NEWEST,
        required_until: None,
    }
}

impl Field {
    /// The field must be there.
    pub const fn required(self) -> Field {
        self.required_until(Release::NEWEST)
    }

    /// The field must be there, up to and including a release.
    pub const fn required_until(self, release: Release) -> Field {
        Field {
            required_until: Some(release),
            ..self
        }
    }

    /// The field came with a release.
    pub const fn since(self, since: Release) -> Field {
        Field { since, ..self }
    }

    /// The field went after a release.
    pub const fn until(self, until: Release) -> Field {
        Field { until, ..self }
    }

    /// The field has a default.
    pub const fn default(self, default: Default) -> Field {
        Field {
            default: Some(default),
            ..self
        }
    }

    /// The field has a description.
    pub const fn doc(self, doc: &'static str) -> Field {
        Field { doc, ..self }
    }

    /// Whether a release has the field.
    pub fn exists_in(&self, release: Release) -> bool {
        self.since <= release && !release.is_past(self.until)
    }

    /// Whether a release refuses an object without the field.
    pub fn is_required_in(&self, release: Release) -> bool {
        self.required_until
            .is_some_and(|last| !release.is_past(last))
            && self.exists_in(release)
    }
}

/// A list of strings.
pub const STRINGS: Type = Type::List(&Type::String);
/// A map of anything.
pub const FREE_MAP: Type = Type::Map(&Type::Any);
/// A map of strings.
pub const STRING_MAP: Type = Type::Map(&Type::String);
