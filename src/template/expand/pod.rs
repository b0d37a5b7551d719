//! A group's pod and its Ray container, before the user's patches.

use super::{auth, env, volumes};
use crate::finding::Faults;
use crate::template::resolve::{Mode, Resolved};
use crate::yaml::{Node, Origin};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Head,
    Worker,
}

impl Role {
    /// The name of the Ray container.
    fn container_name(self) -> &'static str {
        match self {
            Role::Head => "ray-head",
            Role::Worker => "machine-learning",
        }
    }
}

/// The PodSpec for a group's settings. `resources` are the Ray container's requests and limits.
pub fn spec(
    settings: &Node,
    role: Role,
    resources: Node,
    resolved: &Resolved<'_>,
    out: &mut Faults,
) -> Node {
    let copy = |field: &str| settings[field].clone().unless_empty();
    let storage = volumes::build(&settings["volumes"], resolved.conventions, out);
    let variables = auth::with_variable_in_map(&settings["env"], resolved);
    let ports = match role {
        Role::Head => head_ports(&settings["rayStartParams"], resolved),
        Role::Worker => Node::NULL,
    };

    let container_fields = [
        ("env", env::build(&variables, out)),
        ("envFrom", copy("envFrom")),
        ("image", image(settings)),
        ("imagePullPolicy", copy("imagePullPolicy")),
        ("lifecycle", resolved.conventions.stop_hook().clone()),
        ("name", Node::built_in(role.container_name())),
        ("ports", ports),
        ("resources", resources),
        ("volumeMounts", storage.mounts),
    ];
    let container = Node::map(settings.at, container_fields);

    let pod_fields = [
        ("containers", Node::list(settings.at, [container])),
        (
            "imagePullSecrets",
            pull_secrets(&settings["imagePullSecrets"]),
        ),
        ("nodeSelector", copy("nodeSelector")),
        ("serviceAccountName", copy("serviceAccountName")),
        ("tolerations", copy("tolerations")),
        ("volumes", storage.volumes),
    ];
    Node::map(settings.at, pod_fields)
}

fn image(settings: &Node) -> Node {
    match settings["image"].non_empty() {
        Some(image) => image.clone(),
        // The missing image has been reported. A stand-in keeps later checks from repeating that.
        None => Node::built_in("missing"),
    }
}

fn pull_secrets(names: &Node) -> Node {
    let references = names
        .items()
        .iter()
        .map(|name| Node::map(name.at, [("name", name.clone())]));
    Node::list(names.at, references).unless_empty()
}

fn head_ports(params: &Node, resolved: &Resolved<'_>) -> Node {
    let conventions = resolved.conventions;
    let usual_ports = conventions.head_ports().items().iter();
    let mut ports: Vec<Node> = usual_ports
        .map(|port| following_its_param(port, params))
        .collect();

    if resolved.mode == Mode::Service
        && let Some(serve_port) = conventions.serve_port().non_null()
    {
        ports.push(serve_port.clone());
    }
    Node::list(Origin::BUILT_IN, ports).unless_empty()
}

/// A named port, with the number of the start param that moves it.
fn following_its_param(port: &Node, params: &Node) -> Node {
    let param = match port["name"].text() {
        "gcs" => &params["port"],
        "dashboard" => &params["dashboard-port"],
        "client" => &params["ray-client-server-port"],
        _ => return port.clone(),
    };

    let mut port = port.clone();
    if let Some(number) = param.as_int().or_else(|| param.text().parse().ok()) {
        port.set("containerPort", param.derive(number));
    }
    port
}
