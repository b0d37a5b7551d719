//! Which keys and values of an object may be shown.
//!
//! Reports end up in CI logs and pull requests, and a typo can move a secret anywhere: inside `{...}`
//! a comma turns the rest of a value into a key. So nothing is shown unless its place is known to
//! be harmless. A [`Zone`] is what is known of one place, and it yields the zones of the places below.

use super::{closest, harmless};
use crate::model::kubernetes::patch;
use crate::model::kubernetes::types as kubernetes;
use crate::model::schema::{Field, Object, Type};
use crate::yaml::{Node, Value};

/// What stands for text that is not shown.
pub const MASK: &str = "***";

/// What is known of a place in an object.
#[derive(Clone, Copy, Debug)]
pub enum Zone {
    /// A value that a type table describes, and whose own strings are names.
    Typed(&'static Type),
    /// The root of an object of a known type.
    Root(&'static Object),
    /// The root of an object without a type table, and the zone of its `spec` or data.
    Foreign(&'static Zone),
    /// Variables, as a map or a list.
    Variables,
    /// One variable or its source, where only names are expected and a value may land by mistake.
    Variable(&'static Type),
    /// Ray's runtime environment or Serve config, also as YAML inside a string.
    RayConfig,
    /// Settings of unknown meaning. The name of a key can tell that its value is harmless.
    Settings,
    /// Data, of which only the keys say anything harmless.
    Data,
    /// Names and figures, at any depth.
    Plain,
    /// A scalar that is shown if it passes the test.
    Scalar(fn(&str) -> bool),
    /// Free text, or a value that should not be here at all.
    Hidden,
}

/// How a key was written, as far as that is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Writing {
    /// With a colon or a value, like any key.
    Deliberate,
    /// So that it may be the rest of the value before it.
    MaybeCutOff,
}

impl Writing {
    /// Judges a key by its value alone. Hosts give a key without a value null or an empty string.
    pub fn by_value(value: &Node) -> Writing {
        if value.is_null() || value.as_str() == Some("") {
            Writing::MaybeCutOff
        } else {
            Writing::Deliberate
        }
    }

    /// Judges a key by the text in which a user wrote it.
    pub fn in_text(text: &str, key: &str, value: &Node) -> Writing {
        let Some((before, rest)) = text.split_at_checked(value.at.offset()) else {
            return Writing::by_value(value);
        };
        if rest.starts_with(['"', '\'']) {
            let has_colon = rest[1..]
                .strip_prefix(key)
                .and_then(|after| after.get(1..2))
                == Some(":");
            return if has_colon {
                Writing::Deliberate
            } else {
                Writing::by_value(value)
            };
        }

        let Some(after) = rest.strip_prefix(key) else {
            return Writing::by_value(value);
        };
        if before.ends_with(',') || !after.trim_start_matches(' ').starts_with(':') {
            Writing::MaybeCutOff
        } else {
            Writing::Deliberate
        }
    }
}

impl Zone {
    /// The zone of an object's root. `ty` is its type, or `Any`.
    pub fn of_object(root: &Node, ty: &Type) -> Zone {
        if let Type::Object(object) = ty {
            return Zone::Root(object);
        }

        let group = super::api_group(root["apiVersion"].text());
        match root["kind"].text() {
            kind if harmless::is_plain_kind(group, kind) => Zone::Foreign(&Zone::Plain),
            kind if kind.ends_with("Secret") => Zone::Foreign(&Zone::Data),
            _ => Zone::Foreign(&Zone::Settings),
        }
    }

    /// Whether a scalar here may be shown.
    pub fn shows(self, scalar: &Node) -> bool {
        let text = match &scalar.value {
            Value::Null => return true,
            Value::List(_) | Value::Map(_) => return false,
            Value::Str(text) => text.to_string(),
            _ => crate::yaml::to_json(scalar),
        };

        match self {
            Zone::Typed(ty) => takes_scalars(ty) && harmless::is_plain_text(&text),
            Zone::Plain => harmless::is_plain_text(&text),
            Zone::Variable(ty) => takes_scalars(ty) && harmless::is_reference(&text),
            Zone::Scalar(is_harmless) => is_harmless(&text),
            _ => false,
        }
    }

    /// `None` if a key of a map here may be shown, and else what to show in its place.
    pub fn mask_of_key(self, key: &str, value: &Node, writing: Writing) -> Option<String> {
        if self.expects_key(key) || self.shows_other_key(key, value, writing) {
            return None;
        }

        // In `{cpu:4}` and `{TOKEN=abc}` the start of the key helps to see the typo.
        let is_name = |start: &str| {
            self.expects_key(start)
                || (matches!(self, Zone::Variables) && harmless::is_variable_name(start))
        };
        match key.find([':', '=']) {
            Some(end) if is_name(&key[..end]) => Some(format!("{}{MASK}", &key[..=end])),
            _ => Some(MASK.to_owned()),
        }
    }

    /// The zone of a map's value.
    pub fn child(self, key: &str, value: &Node) -> Zone {
        match self {
            Zone::Root(object) => Zone::of_field(object, key),
            Zone::Typed(ty) => match map_type(ty) {
                Some(Type::Object(object)) => Zone::of_field(object, key),
                Some(Type::Map(values)) => Zone::Typed(values),
                _ => Zone::Hidden,
            },
            Zone::Foreign(body) => match key {
                "apiVersion" | "kind" => Zone::Plain,
                "metadata" => Zone::Typed(&METADATA),
                _ if matches!(body, Zone::Settings) => body.child(key, value),
                _ => *body,
            },
            Zone::Variables => Zone::Variable(&VARIABLE_SOURCE),
            Zone::Variable(ty) => match (ty.name(), key) {
                ("EnvVar", "name") => Zone::Scalar(harmless::is_variable_name),
                (_, "value") => Zone::Hidden,
                _ => Zone::Variable(ty.child(key)),
            },
            Zone::RayConfig => Zone::of_ray_setting(key),
            Zone::Settings => Zone::of_setting(key, value),
            Zone::Data if harmless::holds_variables(key) => Zone::Variables,
            Zone::Data | Zone::Plain => self,
            Zone::Scalar(_) | Zone::Hidden => Zone::Hidden,
        }
    }

    /// The zone of a list's entries.
    pub fn item(self) -> Zone {
        match self {
            Zone::Typed(Type::List(item) | Type::KeyedList(item, _)) => Zone::Typed(item),
            Zone::Variables => Zone::Variable(&VARIABLE),
            Zone::RayConfig | Zone::Settings | Zone::Data | Zone::Plain => self,
            _ => Zone::Hidden,
        }
    }

    fn of_field(owner: &Object, key: &str) -> Zone {
        let Some(Field { name, ty, .. }) = owner.field(key) else {
            return if key == patch::DIRECTIVE {
                Zone::Scalar(harmless::is_words)
            } else {
                Zone::Hidden
            };
        };

        match (owner.name, *name) {
            (_, "env") => Zone::Variables,
            (
                _,
                "redisUsername" | "redisPassword" | "redisUsernameSecret" | "redisPasswordSecret",
            ) => Zone::Variable(ty),
            (_, "runtimeEnv" | "runtimeEnvYAML" | "serveConfigV2") | ("Serve", "config") => {
                Zone::RayConfig
            }
            (_, "redisAddress") => Zone::Scalar(harmless::is_address),
            ("HTTPGetAction", "path" | "host") | ("HTTPHeader", "name") => {
                Zone::Scalar(harmless::is_words)
            }
            (_, "files") => Zone::Data,
            _ if !holds_text(ty) || harmless::is_name_field(owner.name, name) => Zone::Typed(ty),
            _ if map_type(ty).is_some() => Zone::Settings,
            _ => Zone::Hidden,
        }
    }

    fn of_ray_setting(key: &str) -> Zone {
        match key {
            _ if harmless::holds_variables(key) => Zone::Variables,
            _ if harmless::is_ray_section(key) => Zone::RayConfig,
            _ if harmless::is_ray_name(key) => Zone::Plain,
            _ if harmless::names_a_figure(key) => Zone::Scalar(harmless::is_figure),
            _ => Zone::Data,
        }
    }

    fn of_setting(key: &str, value: &Node) -> Zone {
        let is_scalar = !value.is_map() && !value.is_list();
        match key {
            _ if harmless::holds_variables(key) => Zone::Variables,
            "spec" if value["containers"].is_list() => Zone::Typed(&POD_SPEC),
            "args" | "command" | "entrypoint" => Zone::Hidden,
            "labels" | "matchLabels" | "nodeSelector" => Zone::Plain,
            "hard" | "limits" | "requests" if !is_scalar => Zone::Plain,
            _ if !is_scalar => Zone::Settings,
            _ if harmless::is_plain_setting(key) => Zone::Plain,
            _ if harmless::names_a_figure(key) => Zone::Scalar(harmless::is_figure),
            "name" | "namespace" => Zone::Scalar(harmless::is_reference),
            "address" => Zone::Scalar(harmless::is_address),
            _ => Zone::Hidden,
        }
    }

    /// Whether a key is one that belongs here, however it was written.
    fn expects_key(self, key: &str) -> bool {
        match self {
            Zone::RayConfig => harmless::is_ray_section(key) || harmless::is_ray_name(key),
            Zone::Settings => {
                harmless::is_words(key)
                    && (harmless::is_plain_setting(key) || harmless::names_a_figure(key))
            }
            _ => self
                .object()
                .is_some_and(|object| object.field(key).is_some()),
        }
    }

    fn shows_other_key(self, key: &str, value: &Node, writing: Writing) -> bool {
        let is_deliberate = writing == Writing::Deliberate;
        if let Some(object) = self.object() {
            let is_stray =
                is_deliberate && harmless::is_words(key) && !matches!(self, Zone::Variable(_));
            return is_stray || is_misplaced(key) || is_misspelt(key, object);
        }

        match self {
            Zone::Typed(ty) => match map_type(ty) {
                // A name such as `a100x8` passes if the value shows that the entry was meant for this map.
                Some(Type::Map(values)) if is_deliberate && values.takes(value) => {
                    harmless::is_name(key) || harmless::is_words(key)
                }
                Some(_) => harmless::is_words(key),
                None => false,
            },
            Zone::Plain => harmless::is_words(key) || (is_deliberate && harmless::is_name(key)),
            Zone::Variables => is_deliberate && harmless::is_variable_name(key),
            Zone::Foreign(_) | Zone::RayConfig | Zone::Settings | Zone::Data => {
                is_deliberate && harmless::is_words(key)
            }
            _ => false,
        }
    }

    fn object(self) -> Option<&'static Object> {
        match self {
            Zone::Root(object) => Some(object),
            Zone::Typed(ty) | Zone::Variable(ty) => match map_type(ty)? {
                Type::Object(object) => Some(object),
                _ => None,
            },
            _ => None,
        }
    }
}

static METADATA: Type = Type::Object(&kubernetes::OBJECT_META);
static POD_SPEC: Type = Type::Object(&kubernetes::POD_SPEC);
static VARIABLE: Type = Type::Object(&kubernetes::ENV_VAR);
static VARIABLE_SOURCE: Type = Type::Object(&kubernetes::ENV_VAR_SOURCE);

fn is_misspelt(key: &str, object: &Object) -> bool {
    harmless::is_name(key) && closest(key, object.fields().map(|field| field.name)).is_some()
}

/// Whether a key is one of the Kubernetes fields that often land on the wrong level.
fn is_misplaced(key: &str) -> bool {
    [
        &kubernetes::OBJECT_META,
        &kubernetes::POD_SPEC,
        &kubernetes::CONTAINER,
    ]
    .iter()
    .any(|object| object.field(key).is_some())
}

/// The type, or that of its choices, which takes a map.
fn map_type(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Map(_) | Type::Object(_) => Some(ty),
        Type::Either(choices) => choices.iter().find_map(map_type),
        _ => None,
    }
}

fn takes_scalars(ty: &Type) -> bool {
    match ty {
        Type::Any | Type::Map(_) | Type::Object(_) => false,
        // One name in the place of a list of names is as harmless.
        Type::List(item) | Type::KeyedList(item, _) => takes_scalars(item),
        Type::Either(choices) => choices.iter().any(takes_scalars),
        _ => true,
    }
}

/// Whether the type holds strings that no field of an inner object accounts for.
fn holds_text(ty: &Type) -> bool {
    match ty {
        Type::Any | Type::String => true,
        Type::List(inner) | Type::KeyedList(inner, _) | Type::Map(inner) => holds_text(inner),
        Type::Either(choices) => choices.iter().any(holds_text),
        _ => false,
    }
}
