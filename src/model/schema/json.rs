//! The tables as JSON Schema (draft 7, which editors support best).

use serde_json::{Map, Value, json};

use super::{Object, Type};
use crate::model::release::Release;

const QUANTITY: &str =
    r"^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$";

/// A schema that takes any of the kinds of one `apiVersion`. With `partial`, no field is required
/// and a null is allowed for each, since another layer may complete or remove it.
pub fn json_schema(
    api_version: &str,
    kinds: &[&'static Object],
    release: Release,
    partial: bool,
) -> Value {
    let mut writer = Writer {
        definitions: Map::new(),
        release,
        partial,
    };
    let by_kind = |kind: &&'static Object| {
        json!({
            "if": {"properties": {"kind": {"const": kind.name}}, "required": ["kind"]},
            "then": writer.schema(&Type::Object(kind)),
        })
    };
    let branches: Vec<Value> = kinds.iter().map(by_kind).collect();
    let names: Vec<&str> = kinds.iter().map(|kind| kind.name).collect();
    // Other objects may share a file with ours, so they pass.
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": api_version,
        "if": {"properties": {"apiVersion": {"const": api_version}}, "required": ["apiVersion"]},
        "then": {"properties": {"kind": {"enum": names}}, "required": ["kind"], "allOf": branches},
        "definitions": writer.definitions,
    })
}

struct Writer {
    definitions: Map<String, Value>,
    release: Release,
    partial: bool,
}

impl Writer {
    fn schema(&mut self, ty: &Type) -> Value {
        let mut schema = match ty {
            Type::Any => json!({}),
            Type::Bool => json!({"type": "boolean"}),
            Type::Int32 => json!({"type": "integer", "format": "int32"}),
            Type::Int64 => json!({"type": "integer", "format": "int64"}),
            Type::AtLeast(minimum) => {
                json!({"type": "integer", "format": "int32", "minimum": minimum})
            }
            Type::Number => json!({"type": "number"}),
            Type::String => json!({"type": "string"}),
            Type::Enum(values) => json!({"type": "string", "enum": values}),
            Type::IntOrString => json!({"type": ["integer", "string"]}),
            Type::Quantity => json!({"type": ["integer", "string"], "pattern": QUANTITY}),
            Type::List(item) => json!({"type": "array", "items": self.schema(item)}),
            Type::KeyedList(item, []) => {
                json!({"type": "array", "items": self.schema(item), "uniqueItems": true})
            }
            Type::KeyedList(item, keys) => {
                json!({"type": "array", "items": self.schema(item), "x-kubernetes-list-map-keys": keys})
            }
            Type::Map(values) => {
                json!({"type": "object", "additionalProperties": self.schema(values)})
            }
            Type::Either(choices) => {
                json!({"anyOf": choices.iter().map(|ty| self.schema(ty)).collect::<Vec<_>>()})
            }
            Type::Object(object) => {
                self.define(object);
                json!({"allOf": [{"$ref": format!("#/definitions/{}", object.name)}]})
            }
        };
        self.allow_null(&mut schema);
        schema
    }

    fn define(&mut self, object: &Object) {
        if self.definitions.contains_key(object.name) {
            return;
        }
        let release = self.release;
        let mut properties = Map::new();
        for field in object
            .fields()
            .filter(|field| field.exists_in(release) || self.partial)
            .collect::<Vec<_>>()
        {
            let mut schema = self.schema(&field.ty);
            if !field.doc.is_empty() {
                schema["description"] = field.doc.into();
            }
            if let Some(default) = field.default {
                schema["default"] = json!(default.node());
            }
            properties.insert(field.name.to_owned(), schema);
        }
        let mut schema =
            json!({"type": "object", "properties": properties, "additionalProperties": false});
        if self.partial {
            schema["patternProperties"] = json!({"^\\$patch$": {"enum": ["delete", "replace"]}});
        } else {
            schema["required"] = object
                .fields()
                .filter(|field| field.is_required_in(release))
                .map(|field| field.name)
                .collect();
        }
        self.allow_null(&mut schema);
        self.definitions.insert(object.name.to_owned(), schema);
    }

    fn allow_null(&self, schema: &mut Value) {
        for (keyword, choice) in [("type", json!("null")), ("enum", Value::Null)] {
            match schema.get_mut(keyword).filter(|_| self.partial) {
                Some(Value::Array(choices)) => choices.push(choice),
                Some(single) => *single = json!([single.take(), choice]),
                None => {}
            }
        }
    }
}
