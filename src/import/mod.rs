//! Existing Ray objects as templates. A draft takes what the typed fields can say; the draft is
//! rendered, and patches close the gap to the original. What still differs is listed.

mod cluster;
mod group;
mod hoist;
mod job;
mod refine;

use crate::diff::{self, Change};
use crate::expand::{self, Context};
use crate::finding::{Faults, Severity};
use crate::input::{self, Input, Item};
use crate::kuberay::{self, Kind, RayObject};
use crate::kubernetes::annotations;
use crate::schema::{Object, Spelling, normalize};
use crate::settings::Settings;
use crate::template::{self, types};
use crate::yaml::{self, Node, to_yaml, write_ordered};
use crate::{parallel, rules};

/// The result of an import.
pub struct Imported {
    /// Each object as a template, or as it was.
    pub documents: Vec<String>,
    /// What differs, and what was left alone and why.
    pub notes: String,
}

/// Imports every RayCluster, RayJob and RayService. Other items pass through.
pub fn all(input: &Input, settings: &Settings) -> Imported {
    let one = |item: &Item| {
        let unchanged = || item.document(&input.sources).into_owned();
        if item.resource.group() != kuberay::GROUP {
            return (unchanged(), String::new());
        }
        match import(item, input, settings) {
            Ok((template, change)) => (template_text(&template), note(item, change)),
            Err(reason) => (unchanged(), format!("{}: left unchanged: {reason}\n", item.resource)),
        }
    };
    let (documents, notes): (Vec<String>, Vec<String>) = parallel::map(&input.items, one).into_iter().unzip();
    Imported { documents, notes: notes.concat() }
}

fn import(item: &Item, input: &Input, settings: &Settings) -> Result<(Node, Option<Change>), String> {
    let parsed = item.parsed(&input.sources).map_err(|error| error.message)?;
    let root = annotations::without(&diff::as_written(&parsed.root), annotations::is_bookkeeping);
    let object = RayObject::of(&root)
        .filter(|object| object.kind != Kind::CronJob)
        .ok_or("templates emit only RayCluster, RayJob and RayService of `ray.io/v1`")?;
    if object.metadata()["name"].is_empty()
        || !object.metadata()["ownerReferences"].is_empty()
        || item.marks().is_local_config
    {
        return Err("it has no name of its own, belongs to another object, or is local config".to_owned());
    }
    let mut faults = Faults::default();
    input::rules::report(&parsed.problems, &mut faults);
    first_error(&root, &["input", "schema"], faults, settings).map_or(Ok(()), Err)?;

    let normal = normalize(&root, &object.ty(), Spelling::AsWritten);
    let goal = RayObject { root: &normal, ..object };
    let mut template = draft(goal)?;
    // A patch can uncover what the next must correct.
    for _ in 0..2 {
        let rendered = normalize(&render(&template)?, &object.ty(), Spelling::AsWritten);
        refine::close_gaps(template.child_mut("spec"), RayObject { root: &rendered, ..object }, goal);
    }
    hoist::shared_settings(template.child_mut("spec"));
    let rendered = render(&template)?;
    let groups = ["schema", "kuberay", "workload", "runtime", "kueue"];
    match first_error(&rendered, &groups, Faults::default(), settings) {
        Some(error) if first_error(&root, &groups, Faults::default(), settings).is_none() => {
            Err(format!("its template would fail: {error}"))
        }
        _ => Ok((template, Change::between(&root, &rendered))),
    }
}

fn first_error(root: &Node, groups: &[&str], mut faults: Faults, settings: &Settings) -> Option<String> {
    rules::check(root, root.weight(), settings, &mut faults);
    let error = faults
        .take()
        .into_iter()
        .find(|fault| fault.rule.severity == Severity::Error && groups.contains(&fault.rule.group()))?;
    Some(format!("{} [{}]", error.message, error.rule.id))
}

fn draft(object: RayObject<'_>) -> Result<Node, String> {
    let mut metadata = object
        .metadata()
        .filter(|key, _| matches!(key, "name" | "namespace" | "labels" | "annotations" | "finalizers"));
    let mut spec = match object.owned_cluster() {
        Some(cluster) => cluster::draft(object, cluster, &mut metadata)?,
        None => Node::empty_map(object.root.at),
    };
    match object.job() {
        Some(job) => job::draft(job, &mut metadata, &mut spec)?,
        None if object.kind == Kind::Service => {
            let config = rules::embedded_yaml(&object.spec()["serveConfigV2"])?;
            spec.set("mode", Node::built_in("Service"));
            spec.child_mut("serve").set("config", config.filled().ok_or("it has no Serve config")?.clone());
        }
        None => {}
    }
    let identity =
        [("apiVersion", Node::built_in(template::API_VERSION)), ("kind", Node::built_in(template::TEMPLATE))];
    Ok(Node::map(object.root.at, identity.into_iter().chain([("metadata", metadata), ("spec", spec)])))
}

/// The one object that a template stands for. It is read back from text first, so that each node has an origin of its own.
fn render(template: &Node) -> Result<Node, String> {
    let reread = yaml::parse(&to_yaml(template), 0).map_err(|error| error.message)?;
    let mut faults = Faults::default();
    let mut objects = expand::expand(&reread.root, &Context::default(), &mut faults);
    match faults.take().into_iter().find(|fault| fault.rule.is_mandatory()) {
        Some(fault) => Err(format!("a template cannot express it: {} [{}]", fault.message, fault.rule.id)),
        None => objects.pop().ok_or_else(|| "a template cannot express it".to_owned()),
    }
}

fn note(item: &Item, change: Option<Change>) -> String {
    let Some(change) = change else { return format!("{}: no difference\n", item.resource) };
    let verdict =
        if change.effects.iter().any(|effect| effect.restarts()) { "RESTARTS PODS" } else { "restarts nothing" };
    let lines: String = change.fields.iter().map(|field| format!("  {}\n", field.line())).collect();
    format!("{}: {verdict} ({})\n{lines}", item.resource, change.effects_in_words())
}

/// The template with its fields in the order in which people write them.
fn template_text(template: &Node) -> String {
    fn rank(parent: &str, key: &str) -> usize {
        const FIRST: [&str; 8] = ["apiVersion", "kind", "metadata", "name", "namespace", "min", "request", "mountPath"];
        let position = |object: &Object| object.fields().position(|field| field.name == key);
        let declared = match parent {
            "spec" => position(&types::TEMPLATE_SPEC),
            "env" | "workers" | "volumes" | "labels" | "annotations" | "rayStartParams" => return 0,
            _ => position(&types::JOB)
                .filter(|_| key != "kuberay")
                .or(position(&types::WORKER_GROUP).map(|index| index + 20)),
        };
        FIRST.iter().position(|first| *first == key).or(declared.map(|index| index + 10)).unwrap_or(100)
    }
    let mut text = String::new();
    write_ordered(&mut text, template, rank);
    text
}
