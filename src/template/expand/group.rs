//! One group's spec. The head and the workers take the same path.

use super::{auth, env, metadata, patches, resources, start_params, volumes};
use crate::finding::Faults;
use crate::model::kubernetes::Objects;
use crate::model::kubernetes::devices::Claims;
use crate::template::{GroupSettings, Mode, Nulls, Resolved};
use crate::yaml::{Node, Origin};

pub struct Builder<'a> {
    pub resolved: &'a Resolved<'a>,
    pub others: &'a Objects,
    /// Whether pods keep Kubernetes' default restart policy.
    pub restarts: bool,
    pub nulls: &'a mut Nulls,
    pub out: &'a mut Faults,
}

impl Builder<'_> {
    /// Builds a worker group on its name and replicas, or the head without them.
    pub fn group(&mut self, settings: &GroupSettings, worker: Option<Node>) -> Node {
        let (values, is_head) = (&settings.values, worker.is_none());
        let resources = resources::requirements(values, self.resolved, self.out);
        let pod = self.pod(settings, resources.clone(), is_head);
        let template = Node::map(
            values.at,
            [("metadata", metadata::of_pod(values)), ("spec", pod)],
        );
        let extra_gpus = Claims::among(self.others).extra_gpus(
            &template,
            self.resolved.template["metadata"]["namespace"].text(),
        );
        let params = start_params::build(
            settings,
            &resources,
            extra_gpus,
            self.resolved,
            self.nulls,
            self.out,
        );

        let mut spec =
            worker.unwrap_or_else(|| self.resolved.conventions.get("headGroupSpec").clone());
        spec.at = values.at;
        spec.set("rayStartParams", params);
        spec.set("template", template);
        patches::kuberay(spec, settings.patches("kuberay"), patches::GROUP, self.out)
    }

    fn pod(&mut self, settings: &GroupSettings, resources: Node, is_head: bool) -> Node {
        let (values, conventions) = (&settings.values, self.resolved.conventions);
        let copy = |field: &str| values[field].clone().unless_empty();
        let (volumes, mounts) = volumes::build(&values["volumes"], conventions, self.out);
        let container = Node::map(
            values.at,
            [
                (
                    "env",
                    env::build(
                        &auth::with_variable(&values["env"], self.resolved),
                        self.out,
                    ),
                ),
                ("envFrom", copy("envFrom")),
                // The missing image has been reported; a stand-in keeps later checks from repeating that.
                (
                    "image",
                    values["image"]
                        .filled()
                        .cloned()
                        .unwrap_or_else(|| Node::built_in("missing")),
                ),
                ("imagePullPolicy", copy("imagePullPolicy")),
                ("lifecycle", conventions.get("stopHook").clone()),
                (
                    "name",
                    Node::built_in(if is_head {
                        "ray-head"
                    } else {
                        "machine-learning"
                    }),
                ),
                (
                    "ports",
                    if is_head {
                        self.head_ports(&values["rayStartParams"])
                    } else {
                        Node::NULL
                    },
                ),
                ("resources", resources),
                ("volumeMounts", mounts),
            ],
        );
        let secrets = values["imagePullSecrets"]
            .items()
            .iter()
            .map(|name| Node::map(name.at, [("name", name.clone())]));
        let pod = Node::map(
            values.at,
            [
                ("containers", Node::list(values.at, [container])),
                (
                    "imagePullSecrets",
                    Node::list(values["imagePullSecrets"].at, secrets).unless_empty(),
                ),
                ("nodeSelector", copy("nodeSelector")),
                (
                    "restartPolicy",
                    if self.restarts {
                        Node::NULL
                    } else {
                        Node::built_in("Never")
                    },
                ),
                ("serviceAccountName", copy("serviceAccountName")),
                ("tolerations", copy("tolerations")),
                ("volumes", volumes),
            ],
        );
        patches::refuse_typed_pod_fields(&pod, &settings.patches, self.out);
        patches::pod(pod, &settings.patches, self.out)
    }

    /// The named ports follow the params that move them.
    fn head_ports(&self, params: &Node) -> Node {
        let conventions = self.resolved.conventions;
        let serve = conventions
            .get("servePort")
            .present()
            .filter(|_| self.resolved.mode == Mode::Service);
        let moved = |port: &Node| {
            let param = match port["name"].text() {
                "gcs" => &params["port"],
                "dashboard" => &params["dashboard-port"],
                "client" => &params["ray-client-server-port"],
                _ => return port.clone(),
            };
            let number = param
                .as_int()
                .or(param.text().parse().ok())
                .map(|number| param.derive(number));
            Node::map(
                port.at,
                [
                    (
                        "containerPort",
                        number.unwrap_or_else(|| port["containerPort"].clone()),
                    ),
                    ("name", port["name"].clone()),
                ],
            )
        };
        Node::list(
            Origin::BUILT_IN,
            conventions
                .get("headPorts")
                .items()
                .iter()
                .chain(serve)
                .map(moved),
        )
        .unless_empty()
    }
}
