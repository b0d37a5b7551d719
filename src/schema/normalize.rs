//! One spelling for values that mean the same to the API server, so that trees can be compared.

use super::Type;
use crate::kubernetes::Quantity;
use crate::yaml::{Node, Value};

/// How far quantities are brought to one form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// Quantities stay as they are.
    AsWritten,
    /// Equal amounts are equal.
    Amount,
    /// As Go writes them, which keeps `1Gi` and `1073741824` apart. KubeRay hashes this form.
    Go,
}

/// The value without nulls, defaults, empty lists and empty maps, and with quantities in one form.
pub fn normalize(node: &Node, ty: &Type, spelling: Spelling) -> Node {
    match (&node.value, ty) {
        (Value::List(items), _) => Node::list(node.at, items.iter().map(|item| normalize(item, ty.item(), spelling))),
        (Value::Map(_), _) => {
            let fields = node.fields().filter(|(key, child)| !is_implied(ty, key, child));
            let normal = fields.map(|(key, child)| (key, normalize(child, ty.child(key), spelling)));
            Node::map(node.at, normal.filter(|(key, child)| !is_implied(ty, key, child)))
        }
        (_, Type::Quantity) => match (Quantity::of(node), spelling) {
            (Some(quantity), Spelling::Amount) => node.derive(quantity.shortest()),
            (Some(quantity), Spelling::Go) => node.derive(quantity.to_string()),
            _ => node.clone(),
        },
        _ => node.clone(),
    }
}

fn is_implied(owner: &Type, key: &str, value: &Node) -> bool {
    let Type::Object(object) = owner else { return false };
    let Some(field) = object.field(key) else { return false };
    if let Some(default) = field.default {
        return default.node() == *value;
    }
    match field.ty {
        // An empty class asks for none, and an absent one for the default.
        Type::String if key == "storageClassName" => false,
        Type::String | Type::List(_) | Type::KeyedList(..) | Type::Map(_) => value.is_empty(),
        // These are plain structs in Go; elsewhere `{}` means something, as in `emptyDir: {}`.
        Type::Object(_) => {
            matches!(key, "metadata" | "resources" | "scaleStrategy")
                && value.is_empty()
                && object.name != "AutoscalerOptions"
        }
        _ => (value.is_false() || value.as_int() == Some(0)) && is_plain_scalar(object.name, key),
    }
}

/// Whether Go holds the field without a pointer, and so cannot tell its zero from its absence.
fn is_plain_scalar(owner: &str, key: &str) -> bool {
    matches!(
        (owner, key),
        ("VolumeMount" | "PersistentVolumeClaimVolumeSource" | "NFSVolumeSource", "readOnly")
            | ("PodSpec", "hostNetwork" | "hostPID" | "hostIPC")
            | ("Container", "stdin" | "stdinOnce" | "tty")
            | ("ContainerPort", "hostPort")
            | ("Probe", "initialDelaySeconds")
            | ("RayJobSpec", "suspend" | "shutdownAfterJobFinishes")
    )
}
