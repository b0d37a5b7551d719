//! Ray definitions that only another program turns into objects, so that rayform can but name them.

use crate::finding::Position;
use crate::hosts::signs::{self, Signs};
use crate::pipeline;
use crate::pipeline::input::Source;
use crate::yaml::{Node, Origin, Path, visit};

/// Keys that only a Ray cluster's definition has.
const RAY_KEYS: [&str; 3] = ["rayStartParams", "headGroupSpec", "additionalWorkerGroups"];

/// The top-level values of KubeRay's chart `ray-cluster`.
const CHART_VALUES: &[&str] = &[
    "additionalWorkerGroups",
    "annotations",
    "common",
    "fullnameOverride",
    "gcsFaultTolerance",
    "global",
    "head",
    "image",
    "imagePullSecrets",
    "nameOverride",
    "service",
    "worker",
];
/// Some of those under its `head`.
const HEAD_VALUES: &[&str] = &[
    "autoscalerOptions",
    "containerEnv",
    "enableInTreeAutoscaling",
    "nodeSelector",
    "rayVersion",
    "resources",
    "serviceAccountName",
    "tolerations",
    "volumes",
];

pub struct BeyondReach {
    pub form: Form,
    pub position: Option<Position>,
}

#[derive(Clone, PartialEq)]
pub enum Form {
    /// An object inside another document, or inside a string.
    Embedded,
    /// An object in a script, or in a template that is not YAML yet.
    Template,
    /// Values for a chart that makes a Ray cluster.
    ChartValues,
    /// A use of the chart `ray-cluster`, by this name, path or address.
    ClusterChart(String),
    /// A document with a Ray kind, in another API group.
    ForeignGroup,
    TooLarge,
}

impl BeyondReach {
    pub fn whole_file(form: Form) -> BeyondReach {
        BeyondReach {
            form,
            position: None,
        }
    }

    fn at(form: Form, origin: Origin, sources: &[Source]) -> BeyondReach {
        let position = pipeline::positions(sources, &[(origin, None)])
            .pop()
            .flatten();
        BeyondReach { form, position }
    }
}

/// Whether a text may use a Ray chart, or hold values for one.
pub fn may_have_values(text: &str) -> bool {
    text.contains("ray-cluster")
        || text.starts_with("head:")
        || text.contains("\nhead:")
        || RAY_KEYS.iter().any(|key| text.contains(key))
}

/// The first definition in a text that cannot be parsed.
pub fn in_text(source: &Source) -> Option<BeyondReach> {
    let text = &source.text;
    let at =
        |form, offset| BeyondReach::at(form, Origin::new(0, offset), std::slice::from_ref(source));

    let signs = Signs::of(text);
    if let Some(offset) = signs.first_kind
        && signs.may_define_ray()
        && text.contains("spec")
    {
        return Some(at(Form::Template, offset));
    }
    if let Some(chart) =
        signs::settings_of("chart", text).find(|chart| signs::is_cluster_chart(chart.word))
    {
        return Some(at(Form::ClusterChart(chart.word.to_owned()), chart.offset));
    }

    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let code = line.trim_start();
        if !code.starts_with('#') && code.contains("kuberay/ray-cluster") {
            return Some(at(Form::ClusterChart(String::new()), offset));
        }
        if RAY_KEYS.iter().any(|key| {
            code.strip_prefix(key)
                .is_some_and(|rest| rest.starts_with(':'))
        }) {
            return Some(at(Form::ChartValues, offset));
        }
        offset += line.len();
    }
    None
}

/// The definitions in a document that is not itself a Ray object.
pub fn in_document(document: &Node, sources: &[Source]) -> Vec<BeyondReach> {
    let at = |form, node: &Node| BeyondReach::at(form, node.at, sources);
    if signs::is_ray_kind(document["kind"].text()) {
        let api_version = &document["apiVersion"];
        // The pipeline warns of a placeholder there.
        if pipeline::has_placeholder(api_version.text()) {
            return Vec::new();
        }
        return vec![at(Form::ForeignGroup, api_version)];
    }

    let mut found = Vec::new();
    let mut ray_key = None;
    visit(document, &mut |path, node| {
        if is_embedded_object(path, node) {
            found.push(at(Form::Embedded, node));
        } else if let Some(chart) = cluster_chart_in(node) {
            found.push(at(Form::ClusterChart(chart.text().to_owned()), chart));
        } else if ray_key.is_none() && is_ray_setting(path, node) {
            ray_key = Some(node);
        }
    });

    // Another operator's object, from which that operator makes a RayCluster.
    let kind = document["kind"].text();
    if found.is_empty() && !takes_values(document) && !kind.ends_with("Policy") {
        let head = ray_key.filter(|head| head["template"]["spec"]["containers"][0].has("image"));
        found.extend(head.map(|head| at(Form::Embedded, head)));
    }

    if found.is_empty() && takes_values(document) {
        let head = is_for_cluster_chart(document).then_some(&document["head"]);
        found.extend(head.or(ray_key).map(|node| at(Form::ChartValues, node)));
    }
    found
}

fn is_embedded_object(path: &Path, node: &Node) -> bool {
    if let Some(text) = node.as_str() {
        // A patch changes an object that is defined elsewhere.
        let is_patch = path.keys().next_back() == Some("patch");
        return !is_patch && text.contains("spec") && Signs::of(text).may_define_ray();
    }

    // A reference, as to an owner, has no `spec`.
    signs::is_ray_kind(node["kind"].text())
        && signs::is_ray_version(node["apiVersion"].text())
        && node["spec"].is_map()
}

/// The field with which Argo CD, Flux, helmfile or the like name the chart `ray-cluster`.
fn cluster_chart_in(node: &Node) -> Option<&Node> {
    let is_cluster_chart = |field: &&Node| signs::is_cluster_chart(field.text());
    let is_in_registry = |field: &&Node| field.text().starts_with("oci://");

    let by_name = [&node["chart"], &node["chart_ref"], &node["remoteChart"]];
    let by_address = [&node["repoURL"], &node["url"]]
        .into_iter()
        .filter(is_in_registry);
    // KubeRay's own Git repository has the chart too.
    let by_path = node
        .get("path")
        .filter(|path| path.text().contains("helm-chart/"));

    by_name
        .into_iter()
        .chain(by_address)
        .chain(by_path)
        .find(is_cluster_chart)
}

fn is_ray_setting(path: &Path, node: &Node) -> bool {
    let mut keys = path.keys().rev();
    let is_in_group = |key: &str| {
        ["head", "worker"]
            .iter()
            .any(|group| key.to_lowercase().contains(group))
    };

    let is_ray_key = match keys.next() {
        Some("rayStartParams") => keys.any(is_in_group),
        Some(key) => RAY_KEYS.contains(&key),
        None => false,
    };
    // A JSON schema names the same keys.
    is_ray_key && node.is_map() && !path.keys().any(|key| key == "properties")
}

/// Values are a document without a kind, or a part of the object that installs a chart.
fn takes_values(document: &Node) -> bool {
    let kind = document["kind"].text();
    document.is_map() && matches!(kind, "" | "Application" | "ApplicationSet" | "HelmRelease")
}

fn is_for_cluster_chart(document: &Node) -> bool {
    document
        .entries()
        .iter()
        .all(|(key, _)| CHART_VALUES.contains(&key.as_str()))
        && HEAD_VALUES.iter().any(|key| document["head"].has(key))
}
