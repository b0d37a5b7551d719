//! Existing Ray objects as templates. A draft takes what the typed fields can say; the draft is
//! rendered, and patches close the gap to the original. What still differs is listed.

mod cluster;
mod group;
mod hoist;
mod job;
mod notes;
mod refine;

use self::refine::Fidelity;
use std::collections::HashMap;

use crate::finding::{Fault, Faults, RuleGroup, Severity};
use crate::model::kuberay::{self, Kind, RayObject};
use crate::model::kubernetes::annotations;
use crate::model::kubernetes::{Spelling, normalize};
use crate::model::schema::Object;
use crate::pipeline::input::{Input, Item};
use crate::template::expand::{self, Context};
use crate::tools::diff::{self, Change};

use crate::config::settings::Settings;
use crate::parallel;
use crate::pipeline;
use crate::rules;
use crate::template::{self, types};
use crate::yaml::{self, Node, to_yaml, write_ordered};

/// The result of an import.
pub struct Imported {
    /// Each object as a template, or as it was.
    pub documents: Vec<String>,
    /// What differs, and what was left alone and why.
    pub notes: String,
}

/// Imports every RayCluster, RayJob and RayService. Other items pass through.
pub fn all(input: &Input, settings: &Settings) -> Imported {
    // A template takes its object's name, which only one template of a namespace can have.
    let mut namesakes = HashMap::new();
    let (templates, objects): (Vec<&Item>, Vec<&Item>) = input
        .items
        .iter()
        .filter(|item| item.is_checked())
        .partition(|item| item.is_for_rayform());
    for item in templates
        .into_iter()
        .filter(|item| item.resource.kind == template::TEMPLATE)
        .chain(objects)
    {
        namesakes
            .entry(item.resource.qualified_name())
            .or_insert(item);
    }
    let context = pipeline::context(input, settings);
    let checking = rules::Context {
        target: pipeline::target(input, settings),
        policies: settings.policies().collect(),
        others: &context.others,
    };
    let one = |item: &Item| {
        let unchanged = || item.document(&input.sources).into_owned();
        if item.resource.group() != kuberay::GROUP {
            return (unchanged(), String::new());
        }
        let namesake = namesakes
            .get(&item.resource.qualified_name())
            .filter(|first| first.at != item.at && !item.resource.name.is_empty());
        match namesake.map_or_else(
            || import(item, input, &context, &checking),
            |first| {
                Err(format!(
                    "its template would have the name of the one for {}",
                    first.resource
                ))
            },
        ) {
            Ok((template, note)) => (template_text(&template), note),
            Err(reason) => (
                unchanged(),
                format!("{}: left unchanged: {reason}\n", item.resource),
            ),
        }
    };
    let (documents, notes): (Vec<String>, Vec<String>) =
        parallel::map(&input.items, one).into_iter().unzip();
    Imported {
        documents,
        notes: notes.concat(),
    }
}

fn import(
    item: &Item,
    input: &Input,
    context: &Context,
    checking: &rules::Context<'_>,
) -> Result<(Node, String), String> {
    let parsed = item.parsed(&input.sources).map_err(|error| error.message)?;
    let root = annotations::without(&diff::as_written(&parsed.root), annotations::is_bookkeeping);
    let object = importable(item, &root)?;
    let mut faults = Faults::default();
    rules::input::report(&parsed.problems, &mut faults);
    let known = errors(&root, faults, checking);
    if let Some(error) = known
        .iter()
        .find(|error| matches!(error.rule.group, RuleGroup::Input | RuleGroup::Schema))
    {
        return Err(notes::describe(error, &root));
    }

    let attempt = |fidelity| {
        let template = template_of(object, fidelity, context)?;
        let rendered = render(&template, context)?;
        let is_new = |error: &&Fault| known.iter().all(|old| old.rule.id != error.rule.id);
        match errors(&rendered, Faults::default(), checking)
            .iter()
            .find(is_new)
        {
            Some(error) => Err(format!(
                "its template would fail: {}",
                notes::describe(error, &rendered)
            )),
            None => Ok((
                template,
                Change::between(&root, &rendered, &Default::default()),
            )),
        }
    };
    // A longer template is worth it only if it spares the cluster a restart.
    let exact = diff::is_hashed(object)
        .then(|| attempt(Fidelity::Exact).ok())
        .flatten();
    let harmless = exact.filter(|(_, change)| !change.as_ref().is_some_and(Change::restarts));
    let (template, change) = harmless.map_or_else(|| attempt(Fidelity::Compact), Ok)?;
    Ok((template, notes::of(object, change)))
}

fn importable<'a>(item: &Item, root: &'a Node) -> Result<RayObject<'a>, &'static str> {
    match RayObject::of(root).filter(|object| object.kind != Kind::CronJob) {
        None => Err("templates emit only RayCluster, RayJob and RayService"),
        Some(object) if object.metadata()["name"].is_empty() => {
            Err("a template needs a fixed name, which `generateName` does not give")
        }
        Some(object) if !object.metadata()["ownerReferences"].is_empty() => {
            Err("it belongs to another object")
        }
        Some(_) if item.marks().is_local_config => Err("it is local config"),
        Some(_) if !item.marks().template.is_empty() => Err("it was rendered from a template"),
        Some(object) => Ok(object),
    }
}

fn errors(root: &Node, mut faults: Faults, checking: &rules::Context<'_>) -> Vec<Fault> {
    rules::check(root, root.weight(), checking, &mut faults);
    faults
        .take()
        .into_iter()
        .filter(|fault| fault.severity == Severity::Error)
        .collect()
}

fn template_of(
    original: RayObject<'_>,
    fidelity: Fidelity,
    context: &Context,
) -> Result<Node, String> {
    let normal = |root: &Node| normalize(root, &original.ty(), Spelling::AsWritten);
    let goal = RayObject {
        root: &normal(original.root),
        ..original
    };
    let mut template = draft(goal)?;
    // A patch can uncover what the next must correct.
    for _ in 0..2 {
        let rendered = RayObject {
            root: &normal(&render(&template, context)?),
            ..original
        };
        refine::close_gaps(template.child_mut("spec"), rendered, goal, fidelity);
    }
    if fidelity == Fidelity::Exact && original.kind == Kind::Service {
        refine::keep_params_absent(template.child_mut("spec"), original);
    }
    hoist::shared_settings(template.child_mut("spec"));
    Ok(template)
}

fn draft(object: RayObject<'_>) -> Result<Node, String> {
    let mut metadata = object.metadata().filter(|key, _| {
        matches!(
            key,
            "name" | "namespace" | "labels" | "annotations" | "finalizers"
        )
    });
    let mut spec = match object.owned_cluster() {
        Some(cluster) => cluster::draft(object, cluster, &mut metadata)?,
        None => Node::empty_map(object.root.at),
    };
    match object.job() {
        Some(job) => job::draft(job, &mut metadata, &mut spec)?,
        None if object.kind == Kind::Service => {
            let config = yaml::embedded_yaml(&object.spec()["serveConfigV2"])?;
            spec.set("mode", Node::built_in("Service"));
            spec.child_mut("serve").set(
                "config",
                config.filled().ok_or("it has no Serve config")?.clone(),
            );
        }
        None => {}
    }
    let identity = [
        ("apiVersion", Node::built_in(template::API_VERSION)),
        ("kind", Node::built_in(template::TEMPLATE)),
    ];
    Ok(Node::map(
        object.root.at,
        identity
            .into_iter()
            .chain([("metadata", metadata), ("spec", spec)]),
    ))
}

/// The one object that a template stands for. It is read back from text first, so that each node has an origin of its own.
fn render(template: &Node, context: &Context) -> Result<Node, String> {
    let reread = yaml::parse(&to_yaml(template), 0).map_err(|error| error.message)?;
    let mut faults = Faults::default();
    let mut objects = expand::expand(&reread.root, context, &mut faults);
    match faults
        .take()
        .into_iter()
        .find(|fault| fault.rule.is_mandatory())
    {
        Some(fault) => Err(format!(
            "a template cannot express it: {}",
            notes::describe(&fault, &reread.root)
        )),
        None => objects
            .pop()
            .ok_or_else(|| "a template cannot express it".to_owned()),
    }
}

/// The template with its fields in the order in which people write them.
fn template_text(template: &Node) -> String {
    fn rank(parent: &str, key: &str) -> usize {
        const FIRST: &str = "apiVersion kind metadata name namespace min request requests mountPath enabled version \
            key operator value command import_path route_prefix runtime_env queue redisAddress";
        let position = |object: &Object| object.fields().position(|field| field.name == key);
        let declared = match parent {
            "spec" => position(&types::TEMPLATE_SPEC),
            "env" | "workers" | "volumes" | "labels" | "annotations" | "rayStartParams" => {
                return 0;
            }
            _ => position(&types::JOB)
                .filter(|_| key != "kuberay")
                .or(position(&types::WORKER_GROUP).map(|index| index + 20)),
        };
        FIRST
            .split(' ')
            .position(|first| first == key)
            .or(declared.map(|index| index + 100))
            .unwrap_or(usize::MAX)
    }
    let mut text = String::new();
    write_ordered(&mut text, template, rank);
    text
}
