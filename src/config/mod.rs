//! Reads a RayformConfig, or its ConfigMap form.

pub mod settings;

use crate::finding::{Faults, Severity, code, did_you_mean};
use crate::model::kuberay::{Gate, Release};
use crate::model::kubernetes::names::Syntax;
use crate::model::kubernetes::types::TYPE_AND_METADATA;
use crate::model::kubernetes::{Quantity, resources};
use crate::model::schema::{Field, Object, STRINGS, Type, field};
use crate::rules::Policy;
use crate::rules::catalogue;
use crate::rules::input::CONFIG;
use crate::rules::shape::Checker;
use crate::template::API_VERSION;
use crate::yaml::Node;
use settings::Config;

/// The config's kind.
pub const KIND: &str = crate::template::CONFIG;

/// A RayformConfig.
pub static RAYFORM_CONFIG: Object = Object::new(
    KIND,
    &[TYPE_AND_METADATA, &[field("spec", Type::Object(&SPEC))]],
);

const IN_BOTH_FORMS: &[Field] = &[
    field("kuberayVersion", Type::Either(&[Type::String, Type::Number]))
        .doc("The KubeRay release to check against, 1.4 to 1.8, with or without a patch number. By default it is that of the operator among the inputs, or else the newest."),
    field("failOn", Type::Enum(&["error", "warning"]))
        .doc("The least severity that fails a run. The default is `error`."),
];

static SPEC: Object = Object::new(
    "RayformConfigSpec",
    &[
        IN_BOTH_FORMS,
        &[
            field("featureGates", Type::Map(&Type::Bool)).doc(
                "The operator's feature gates, where they differ from the release's defaults.",
            ),
            field(
                "rules",
                Type::Map(&Type::Enum(&["ignore", "warning", "error"])),
            )
            .doc("Severities by rule id or group name."),
            field("policy", Type::Object(&POLICY)).doc("Limits that hold for every Ray object."),
        ],
    ],
);

static POLICY: Object = Object::new(
    "Policy",
    &[&[
        field("allowedImages", STRINGS)
            .doc("Every image must match one of these patterns. `*` matches any text."),
        field("requiredLabels", STRINGS).doc("Labels that every Ray object must have."),
        field("requireQueue", Type::Bool)
            .doc("Whether every object that owns a cluster must name a Kueue queue."),
        field(
            "maxResources",
            Type::Map(&Type::Either(&[Type::Quantity, Type::Number])),
        )
        .doc("The most of each resource for one fully scaled cluster."),
    ]],
);

static DATA: Object = Object::new(
    "RayformConfigData",
    &[IN_BOTH_FORMS, &[field("featureGates", Type::String)]],
);

/// Reads a config, and reports what is wrong with it.
pub fn read(root: &Node, out: &mut Faults) -> Config {
    let checker = Checker::under(&CONFIG);
    let (spec, gates) = match (root["apiVersion"].text(), root["kind"].text()) {
        (API_VERSION, KIND) => {
            checker.check(root, &Type::Object(&RAYFORM_CONFIG), out);
            let gates = &root["spec"]["featureGates"];
            (
                &root["spec"],
                gates
                    .fields()
                    .map(|(name, field)| (name, field.is_true(), field))
                    .collect(),
            )
        }
        ("v1", "ConfigMap") => {
            checker.check(&root["data"], &Type::Object(&DATA), out);
            (&root["data"], gate_list(&root["data"]["featureGates"], out))
        }
        (version, kind) => {
            let message = format!(
                "a config is a `{API_VERSION}` {KIND} or a ConfigMap, not a {} {}",
                code(version),
                code(kind)
            );
            out.add(&CONFIG, root["kind"].or(root), message);
            return Config::default();
        }
    };
    let release = release(&spec["kuberayVersion"], out);
    for (name, _, field) in &gates {
        check_gate(name, field, release, out);
    }
    Config {
        release,
        gates: gates
            .into_iter()
            .map(|(name, on, _)| (name.to_owned(), on))
            .collect(),
        fail_on: Severity::parse(spec["failOn"].text()),
        rules: spec["rules"]
            .fields()
            .map(|(name, level)| rule_level(name, level, out))
            .collect(),
        policy: policy(&spec["policy"], out),
    }
}

fn release(field: &Node, out: &mut Faults) -> Option<Release> {
    let text = field
        .as_str()
        .map(str::to_owned)
        .or(field.as_number().map(|number| number.to_string()))?;
    match Release::parse(&text) {
        Ok(release) => Some(release),
        Err(cause) => {
            out.add(
                &CONFIG,
                field,
                format!("unknown release {}; {cause}", code(&text)),
            );
            None
        }
    }
}

fn check_gate(name: &str, field: &Node, release: Option<Release>, out: &mut Faults) {
    let Some(gate) = Gate::ALL.iter().find(|gate| gate.name == name) else {
        let guess = did_you_mean(name, Gate::ALL.iter().map(|gate| gate.name));
        return out.add(
            &CONFIG,
            field,
            format!("unknown feature gate {}{guess}", code(name)),
        );
    };
    if let Some(release) = release
        && !gate.exists_in(release)
    {
        out.add(
            &CONFIG,
            field,
            format!(
                "KubeRay {} has no feature gate {}",
                release.as_stated(),
                code(name)
            ),
        );
    }
}

fn gate_list<'a>(field: &'a Node, out: &mut Faults) -> Vec<(&'a str, bool, &'a Node)> {
    let parse = |pair: &'a str| {
        let gate = pair
            .split_once('=')
            .and_then(|(name, on)| Some((name.trim(), on.trim().parse().ok()?, field)));
        if gate.is_none() {
            out.add(
                &CONFIG,
                field,
                format!("{} is not `Name=true` or `Name=false`", code(pair)),
            );
        }
        gate
    };
    field
        .text()
        .split(',')
        .filter(|pair| !pair.trim().is_empty())
        .filter_map(parse)
        .collect()
}

fn rule_level(name: &str, level: &Node, out: &mut Faults) -> (String, Option<Severity>) {
    match catalogue::all().find(|rule| rule.is_named_by(name)) {
        None => out.add(
            &CONFIG,
            level,
            format!(
                "unknown rule {}{}",
                code(name),
                did_you_mean(name, catalogue::names())
            ),
        ),
        Some(rule) if rule.id == name && rule.is_mandatory() && level.text() != "error" => {
            out.add(
                &CONFIG,
                level,
                format!("errors of `{}` cannot be lowered", rule.group.name()),
            );
        }
        Some(_) => {}
    }
    (name.to_owned(), Severity::parse(level.text()))
}

fn policy(policy: &Node, out: &mut Faults) -> Policy {
    for pattern in policy["allowedImages"].items() {
        if let Err(error) = glob::Pattern::new(pattern.text()) {
            out.add(
                &CONFIG,
                pattern,
                format!("{} is not a pattern: {}", code(pattern.text()), error.msg),
            );
        }
    }
    policy["requiredLabels"]
        .items()
        .iter()
        .for_each(|label| out.syntax(&CONFIG, label, Syntax::LabelKey));
    for (name, most) in policy["maxResources"].fields() {
        if !resources::is_resource_name(name) {
            out.add(
                &CONFIG,
                most,
                format!(
                    "{} is not a resource such as `cpu`, `memory` or `nvidia.com/gpu`",
                    code(name)
                ),
            );
        }
    }
    let texts = |list: &Node| {
        list.items()
            .iter()
            .map(|item| item.text().to_owned())
            .collect()
    };
    Policy {
        allowed_images: policy.get("allowedImages").map(texts),
        required_labels: texts(&policy["requiredLabels"]),
        require_queue: policy["requireQueue"].is_true(),
        max_resources: policy["maxResources"]
            .fields()
            .filter_map(|(name, most)| Some((name.to_owned(), Quantity::of(most)?.to_string())))
            .collect(),
    }
}
