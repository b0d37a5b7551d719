//! One spelling for values that mean the same to the API server, so that trees can be compared.

use crate::model::kubernetes::Quantity;
use crate::model::schema::Type;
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
        (Value::List(items), _) => Node::list(
            node.at,
            items
                .iter()
                .map(|item| normalize(item, ty.item(), spelling)),
        ),
        (Value::Map(_), _) => {
            let fields = node
                .fields()
                .filter(|(key, child)| !is_implied(ty, key, child));
            let normal =
                fields.map(|(key, child)| (key, normalize(child, ty.child(key), spelling)));
            Node::map(
                node.at,
                normal.filter(|(key, child)| !is_implied(ty, key, child)),
            )
        }
        (_, Type::Quantity) => match (Quantity::of(node), spelling) {
            (Some(quantity), Spelling::Amount) => node.derive(quantity.shortest()),
            (Some(_), Spelling::Go) => written_back(node).unwrap_or_else(|| node.clone()),
            _ => node.clone(),
        },
        _ => node.clone(),
    }
}

/// The value with each quantity as a controller writes it back, so that Git and the cluster agree.
/// `None` means that nothing changes, and spares a copy.
pub fn respell_quantities(node: &Node, ty: &Type) -> Option<Node> {
    let mut changed: Option<Node> = None;
    match (&node.value, ty) {
        (_, Type::Quantity) => return written_back(node).filter(|written| written != node),
        (Value::List(items), Type::List(item_type) | Type::KeyedList(item_type, _)) => {
            for (index, item) in items.iter().enumerate() {
                if let Some(respelt) = respell_quantities(item, item_type) {
                    changed.get_or_insert_with(|| node.clone()).items_mut()[index] = respelt;
                }
            }
        }
        (Value::Map(entries), Type::Object(_) | Type::Map(_)) => {
            // Finding a field's type takes longer than seeing that its value is a word.
            for (key, child) in entries
                .iter()
                .filter(|(_, child)| !child.text().starts_with(char::is_alphabetic))
            {
                if let Some(respelt) = respell_quantities(child, ty.child(key)) {
                    changed
                        .get_or_insert_with(|| node.clone())
                        .set(key, respelt);
                }
            }
        }
        _ => {}
    }
    changed
}

fn written_back(quantity: &Node) -> Option<Node> {
    let text = match &quantity.value {
        Value::Int(number) => Quantity::as_written_back(&number.to_string())?,
        Value::Str(text) => Quantity::as_written_back(text)?,
        _ => return None,
    };
    Some(quantity.derive(text))
}

fn is_implied(owner: &Type, key: &str, value: &Node) -> bool {
    let Type::Object(object) = owner else {
        return false;
    };
    let Some(field) = object.field(key) else {
        return false;
    };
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
        (
            "VolumeMount" | "PersistentVolumeClaimVolumeSource" | "NFSVolumeSource",
            "readOnly"
        ) | ("PodSpec", "hostNetwork" | "hostPID" | "hostIPC")
            | ("Container", "stdin" | "stdinOnce" | "tty")
            | ("ContainerPort", "hostPort")
            | ("Probe", "initialDelaySeconds")
            | ("RayJobSpec", "suspend" | "shutdownAfterJobFinishes")
    )
}
