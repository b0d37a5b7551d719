//! The steps from one object to its template: draft, render, refine and hoist.

use super::{Fidelity, cluster, hoist, job, notes, refine};
use crate::finding::Faults;
use crate::model::kuberay::{Kind, RayObject};
use crate::model::kubernetes::{Spelling, normalize};
use crate::template::{self, expand};
use crate::yaml::{self, Node};

/// A patch can uncover what the next must correct.
const REFINING_ROUNDS: usize = 2;

/// The fields of `metadata` that a template passes on.
const KEPT_METADATA: [&str; 5] = ["name", "namespace", "labels", "annotations", "finalizers"];

pub(super) fn to_template(
    original: RayObject<'_>,
    fidelity: Fidelity,
    context: &expand::Context,
) -> Result<Node, String> {
    let normalized = |root: &Node| normalize(root, &original.ty(), Spelling::AsWritten);
    let goal = RayObject {
        root: &normalized(original.root),
        ..original
    };

    let mut template = draft(goal)?;
    for _ in 0..REFINING_ROUNDS {
        let rendered = RayObject {
            root: &normalized(&render(&template, context)?),
            ..original
        };
        refine::close_gaps(template.child_mut("spec"), rendered, goal, fidelity);
    }

    let spec = template.child_mut("spec");
    if fidelity == Fidelity::Exact && original.kind == Kind::Service {
        refine::keep_params_absent(spec, original);
    }
    hoist::shared_settings(spec);
    Ok(template)
}

/// The one object that a template stands for.
pub fn render(template: &Node, context: &expand::Context) -> Result<Node, String> {
    // Reading it back from text gives each node an origin of its own.
    let reread = yaml::parse(&yaml::to_yaml(template), 0).map_err(|error| error.message)?;

    let mut faults = Faults::default();
    let mut objects = expand::expand(&reread.root, context, &mut faults);
    if let Some(fault) = faults.take().iter().find(|fault| fault.rule.is_mandatory()) {
        let cause = notes::describe_fault(fault, &reread.root);
        return Err(format!("a template cannot express it: {cause}"));
    }

    objects
        .pop()
        .ok_or_else(|| "a template cannot express it".to_owned())
}

/// A template with all that its typed fields can say about the object.
fn draft(object: RayObject<'_>) -> Result<Node, String> {
    let mut metadata = object
        .metadata()
        .filter(|key, _| KEPT_METADATA.contains(&key));
    let mut spec = match object.owned_cluster() {
        Some(cluster) => cluster::draft(object, cluster, &mut metadata)?,
        None => Node::empty_map(object.root.at),
    };

    if let Some(job) = object.job() {
        job::draft(job, &mut metadata, &mut spec)?;
    } else if object.kind == Kind::Service {
        draft_service(object, &mut spec)?;
    }

    let fields = [
        ("apiVersion", Node::built_in(template::API_VERSION)),
        ("kind", Node::built_in(template::TEMPLATE)),
        ("metadata", metadata),
        ("spec", spec),
    ];
    Ok(Node::map(object.root.at, fields))
}

fn draft_service(service: RayObject<'_>, spec: &mut Node) -> Result<(), String> {
    let config = yaml::embedded_yaml(&service.spec()["serveConfigV2"])?;
    if config.is_empty() {
        return Err("it has no Serve config".to_owned());
    }

    spec.set("mode", Node::built_in("Service"));
    spec.child_mut("serve").set("config", config);
    Ok(())
}
