//! The built-in layer: the resource map and the Open Data Hub conventions.

use std::sync::LazyLock;

use crate::yaml::{self, Node, Origin, Value};

static VALUES: LazyLock<Node> = LazyLock::new(|| {
    let parsed =
        yaml::parse(include_str!("conventions.yaml"), 0).expect("conventions.yaml is valid");
    without_origins(&parsed.root)
});

fn without_origins(node: &Node) -> Node {
    match &node.value {
        Value::Map(_) => Node::map(
            Origin::BUILT_IN,
            node.fields()
                .map(|(key, child)| (key, without_origins(child))),
        ),
        Value::List(items) => Node::list(Origin::BUILT_IN, items.iter().map(without_origins)),
        scalar => Node::built_in(scalar.clone()),
    }
}

/// Which of the Open Data Hub conventions a template keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conventions {
    /// Whether any apply.
    pub enabled: bool,
    trusted_ca: bool,
    stop_hook: bool,
}

impl Conventions {
    /// Reads a template's `odh` field.
    pub fn of(odh: &Node) -> Conventions {
        let enabled = !odh.is_false();
        Conventions {
            enabled,
            trusted_ca: enabled && !odh["trustedCA"].is_false(),
            stop_hook: enabled && !odh["stopHook"].is_false(),
        }
    }

    /// A part of `conventions.yaml` that holds whatever `odh` says.
    pub fn always(part: &str) -> &'static Node {
        &VALUES[part]
    }

    /// A part of `conventions.yaml`, or null if the template has switched it off.
    pub fn get(self, part: &str) -> &'static Node {
        let is_on = match part {
            "trustedCA" | "trustedCAMounts" => self.trusted_ca,
            "stopHook" => self.stop_hook,
            _ => self.enabled,
        };
        Conventions::always(if is_on { part } else { "" })
    }
}
