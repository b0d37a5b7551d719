//! A template as KubeRay objects. Nodes are copied from the template with their origins, and
//! whatever is derived takes the origin of the field that it follows from.

mod auth;
mod cluster;
pub mod entrypoint;
mod env;
mod files;
mod group;
mod job;
mod metadata;
pub mod patches;
mod resources;
mod start_params;
mod submitter;
mod volumes;

pub use start_params::mapped_name;
pub use submitter::default_submitter;

use crate::finding::Faults;
use crate::model::kuberay::{self, Kind};
use crate::model::kubernetes::Objects;
use crate::model::kubernetes::respell_quantities;
use crate::model::schema::Type;
use crate::rules::template as rules;
use crate::template::{self, Library, Mode, Nulls, Resolved};
use crate::yaml::{Node, Origin, to_yaml};

/// The other items that a template can refer to.
#[derive(Debug, Default)]
pub struct Context {
    /// The profiles.
    pub profiles: Library,
    /// The ConfigMaps.
    pub config_maps: Library,
    /// The resource claims, their templates and the device classes.
    pub others: Objects,
}

/// The objects that a template stands for. They are only complete if no mandatory fault was raised.
pub fn expand(root: &Node, context: &Context, out: &mut Faults) -> Vec<Node> {
    template::check_shape(root, &template::types::TEMPLATE, out);
    let mut nulls = Nulls::default();
    let Some(resolved) = template::resolve(root, &context.profiles, &mut nulls, out) else {
        return Vec::new();
    };
    check_mode(&resolved, out);
    let cluster = cluster::spec(&resolved, &context.others, &mut nulls, out);
    nulls.report(out);

    let name = &root["metadata"]["name"];
    let mut objects = match resolved.mode {
        Mode::Cluster => vec![object(
            Kind::Cluster,
            root.at,
            metadata::of_cluster(&resolved),
            cluster.clone(),
        )],
        Mode::Service => {
            vec![object(
                Kind::Service,
                root.at,
                metadata::of_owner(&resolved, name),
                service(&resolved, &cluster, out),
            )]
        }
        Mode::Job => Vec::new(),
    };
    if resolved.mode != Mode::Service {
        objects.extend(job::all(&resolved, &cluster, context, out));
    }
    objects
}

fn check_mode(resolved: &Resolved<'_>, out: &mut Faults) {
    let spec = resolved.spec();
    match resolved.mode {
        Mode::Service => {
            out.forbid(
                &rules::MODE,
                spec["jobs"].filled(),
                "`mode: Service` takes no jobs",
            );
            match spec.get("serve") {
                Some(serve) => out.require(&rules::MISSING, serve, "config"),
                None => out.missing(&rules::MODE, spec, "serve", "`mode: Service` needs `serve`"),
            }
        }
        mode => {
            out.forbid(
                &rules::MODE,
                spec.get("serve"),
                "`serve` needs `mode: Service`",
            );
            if mode == Mode::Job && spec["jobs"].is_empty() {
                out.missing(&rules::MODE, spec, "jobs", "`mode: Job` needs a job");
            }
        }
    }
}

fn service(resolved: &Resolved<'_>, cluster: &Node, out: &mut Faults) -> Node {
    let serve = &resolved.spec()["serve"];
    let config = serve["config"]
        .filled()
        .map_or_else(|| Node::built_in(""), yaml_string);
    let spec = Node::map(
        serve.at,
        [
            ("rayClusterConfig", cluster.clone()),
            ("serveConfigV2", config),
        ],
    );
    patches::kuberay(spec, serve.get("kuberay"), patches::SERVICE, out)
}

fn object(kind: Kind, at: Origin, metadata: Node, spec: Node) -> Node {
    // This comes last: patches hold quantities too, and a job's name hashes its variables as they were written.
    let spec = respell_quantities(&spec, Type::Object(kind.schema()).child("spec")).unwrap_or(spec);

    let (version, kind) = (
        Node::new(at, kuberay::API_VERSION),
        Node::new(at, kind.name()),
    );
    Node::map(
        at,
        [
            ("apiVersion", version),
            ("kind", kind),
            ("metadata", metadata),
            ("spec", spec),
        ],
    )
}

/// Structured YAML as the string that KubeRay takes.
fn yaml_string(structured: &Node) -> Node {
    structured.derive(to_yaml(structured))
}
