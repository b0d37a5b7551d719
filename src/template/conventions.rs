//! The built-in layer: the resource map and the Open Data Hub conventions.
//!
//! The values are in `conventions.yaml`. A part that a template has switched off reads as null.

use std::sync::LazyLock;

use crate::yaml::{self, Node, Origin, Value};

static PARTS: LazyLock<Node> = LazyLock::new(|| {
    let parsed =
        yaml::parse(include_str!("conventions.yaml"), 0).expect("conventions.yaml is valid");
    as_built_in(&parsed.root)
});

static SWITCHED_OFF: Node = Node::NULL;

/// Which of the Open Data Hub conventions a template keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conventions {
    /// Whether any apply.
    pub enabled: bool,
    keeps_trusted_ca: bool,
    keeps_stop_hook: bool,
}

impl Conventions {
    /// Reads a template's `odh` field.
    pub fn of(odh: &Node) -> Conventions {
        let enabled = !odh.is_false();
        Conventions {
            enabled,
            keeps_trusted_ca: enabled && !odh["trustedCA"].is_false(),
            keeps_stop_hook: enabled && !odh["stopHook"].is_false(),
        }
    }

    /// Ray's resource names by Kubernetes' ones, whatever `odh` says.
    pub fn resource_mapping() -> &'static Node {
        &PARTS["resourceMapping"]
    }

    /// A submitter's requests and limits, whatever `odh` says.
    pub fn submitter_resources() -> &'static Node {
        &PARTS["submitterResources"]
    }

    /// The settings of every group.
    pub fn pods(self) -> &'static Node {
        part_if(self.enabled, "pods")
    }

    /// The settings of the head.
    pub fn head(self) -> &'static Node {
        part_if(self.enabled, "head")
    }

    /// The settings of every worker group.
    pub fn worker(self) -> &'static Node {
        part_if(self.enabled, "worker")
    }

    /// The autoscaler's options.
    pub fn autoscaler(self) -> &'static Node {
        part_if(self.enabled, "autoscaler")
    }

    /// The fields that `headGroupSpec` starts with.
    pub fn head_group_spec(self) -> &'static Node {
        part_if(self.enabled, "headGroupSpec")
    }

    /// The ports of the head's Ray container.
    pub fn head_ports(self) -> &'static Node {
        part_if(self.enabled, "headPorts")
    }

    /// The further port of a RayService's head.
    pub fn serve_port(self) -> &'static Node {
        part_if(self.enabled, "servePort")
    }

    /// The Ray container's `lifecycle`.
    pub fn stop_hook(self) -> &'static Node {
        part_if(self.keeps_stop_hook, "stopHook")
    }

    /// The settings that give every group the CA bundles as `volumes`.
    pub fn trusted_ca(self) -> &'static Node {
        part_if(self.keeps_trusted_ca, "trustedCA")
    }

    /// The Ray container's mounts of the CA bundles.
    pub fn trusted_ca_mounts(self) -> &'static Node {
        part_if(self.keeps_trusted_ca, "trustedCAMounts")
    }
}

fn part_if(is_kept: bool, key: &str) -> &'static Node {
    if is_kept { &PARTS[key] } else { &SWITCHED_OFF }
}

/// A copy without the origins in `conventions.yaml`, at which no finding may point.
fn as_built_in(node: &Node) -> Node {
    match &node.value {
        Value::Map(_) => {
            let fields = node.fields().map(|(key, child)| (key, as_built_in(child)));
            Node::map(Origin::BUILT_IN, fields)
        }
        Value::List(items) => Node::list(Origin::BUILT_IN, items.iter().map(as_built_in)),
        scalar => Node::built_in(scalar.clone()),
    }
}
