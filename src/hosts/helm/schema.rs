//! A `values.schema.json` for which Helm loads nothing else, from the network or the disk.

use serde_json::Value;

const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
/// These set the address that even a reference within the file starts from.
const ADDRESSES: [&str; 2] = ["$id", "id"];
/// The meta-schemas that Helm has built in.
const DRAFTS: [&str; 6] = [
    "json-schema.org/schema",
    "json-schema.org/draft-04/schema",
    "json-schema.org/draft-06/schema",
    "json-schema.org/draft-07/schema",
    "json-schema.org/draft/2019-09/schema",
    "json-schema.org/draft/2020-12/schema",
];

/// The schema, unless it needs another file. It is worth keeping: values that it refuses, such as
/// an empty image that the user must set, would give false findings.
pub fn self_contained(text: &str) -> Option<String> {
    let mut schema: Value = serde_json::from_str(text).ok()?;
    if !confine(&mut schema) {
        return None;
    }

    // Written anew, it cannot mean anything else to Helm's parser than to ours.
    Some(schema.to_string())
}

/// Removes a schema's addresses, and tells whether it then refers only to itself.
fn confine(schema: &mut Value) -> bool {
    match schema {
        Value::Array(items) => items.iter_mut().all(confine),
        Value::Object(fields) => {
            fields.retain(|key, value| !(ADDRESSES.contains(&key.as_str()) && value.is_string()));
            fields.iter_mut().all(|(key, value)| match value {
                Value::String(target) if key == "$schema" => is_draft(target),
                Value::String(target) if REFERENCES.contains(&key.as_str()) => {
                    target.starts_with('#')
                }
                _ => confine(value),
            })
        }
        _ => true,
    }
}

fn is_draft(url: &str) -> bool {
    let url = url.strip_suffix('#').unwrap_or(url);
    matches!(url.split_once("://"), Some(("http" | "https", rest)) if DRAFTS.contains(&rest))
}
