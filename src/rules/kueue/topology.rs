//! The pod annotations of Kueue's topology-aware scheduling. Mirrors `tas_validation.go`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::finding::{Faults, code, rules};
use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::{Cluster, Group, RayObject};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Kueue;

    TOPOLOGY = Error "kueue/topology",
        "A group's topology annotations contradict each other or are malformed, or a slice is larger than the group.",
        "Use one of the required, preferred and unconstrained annotations. Give a slice both a topology and a size that the group's pods can fill.";
}

const REQUIRED: &str = "kueue.x-k8s.io/podset-required-topology";
const PREFERRED: &str = "kueue.x-k8s.io/podset-preferred-topology";
const UNCONSTRAINED: &str = "kueue.x-k8s.io/podset-unconstrained-topology";
const SLICE_TOPOLOGY: &str = "kueue.x-k8s.io/podset-slice-required-topology";
const SLICE_SIZE: &str = "kueue.x-k8s.io/podset-slice-size";
const SLICE_LAYERS: &str = "kueue.x-k8s.io/podset-slice-required-topology-constraints";
const GROUP_NAME: &str = "kueue.x-k8s.io/podset-group-name";

/// What Kueue makes of a group or a submitter.
#[derive(Clone, Copy)]
struct PodSet<'a> {
    annotations: &'a Node,
    count: i64,
}

impl<'a> PodSet<'a> {
    /// Kueue counts `replicas` as written, without the group's bounds.
    fn of_group(group: Group<'a>) -> PodSet<'a> {
        let replicas = if group.is_head {
            1
        } else {
            group.number("replicas")
        };
        let count = replicas.saturating_mul(group.number("numOfHosts").max(1));
        PodSet {
            annotations: &group.spec["template"]["metadata"]["annotations"],
            count,
        }
    }
}

pub fn check(object: RayObject<'_>, cluster: Cluster<'_>, out: &mut Faults) {
    let groups = cluster
        .groups()
        .map(PodSet::of_group)
        .filter(|pod_set| !pod_set.annotations.is_empty());
    let mut pod_sets: Vec<PodSet<'_>> = groups.collect();
    for pod_set in &pod_sets {
        placement(pod_set.annotations, out);
        slice(*pod_set, out);
        slice_layers(*pod_set, out);
    }

    if let Some(job) = object.job()
        && job.mode() == SubmissionMode::K8sJob
    {
        pod_sets.push(PodSet {
            annotations: &job.spec["submitterPodTemplate"]["metadata"]["annotations"],
            count: 1,
        });
    }
    pairs(&pod_sets, out);
}

/// Mirrors `ValidateTASPodSetRequest`.
fn placement(annotations: &Node, out: &mut Faults) {
    let mut choices = [REQUIRED, PREFERRED, UNCONSTRAINED]
        .into_iter()
        .filter_map(|key| annotations.get(key));
    if let Some(second) = choices.nth(1) {
        out.add(
            &TOPOLOGY,
            second,
            "a pod takes only one of the required, preferred and unconstrained annotations",
        );
    }
    for key in [REQUIRED, PREFERRED, SLICE_TOPOLOGY] {
        if let Some(label) = annotations[key].as_str() {
            out.text_syntax(&TOPOLOGY, &annotations[key], label, Syntax::LabelKey);
        }
    }

    const GO_BOOLEANS: [&str; 12] = [
        "1", "t", "T", "TRUE", "true", "True", "0", "f", "F", "FALSE", "false", "False",
    ];
    if annotations[UNCONSTRAINED]
        .as_str()
        .is_some_and(|text| !GO_BOOLEANS.contains(&text))
    {
        out.add(
            &TOPOLOGY,
            &annotations[UNCONSTRAINED],
            "this must be `true` or `false`",
        );
    }

    let Some(name) = annotations.get(GROUP_NAME) else {
        return;
    };
    if !name.text().starts_with('+') && name.text().parse::<u64>().is_ok() {
        out.add(
            &TOPOLOGY,
            name,
            "the name of a pod set group cannot be a number",
        );
    }
    if [SLICE_TOPOLOGY, SLICE_SIZE, SLICE_LAYERS]
        .iter()
        .any(|key| annotations.has(key))
    {
        out.add(
            &TOPOLOGY,
            name,
            "a pod set group cannot be combined with slices",
        );
    }
    if !annotations.has(REQUIRED) && !annotations.has(PREFERRED) {
        out.add(
            &TOPOLOGY,
            name,
            "a pod set group needs a required or preferred topology",
        );
    }
}

fn slice(pod_set: PodSet<'_>, out: &mut Faults) {
    match (
        pod_set.annotations.get(SLICE_TOPOLOGY),
        pod_set.annotations.get(SLICE_SIZE),
    ) {
        (None, None) => {}
        (Some(topology), None) => out.add(
            &TOPOLOGY,
            topology,
            format!("a slice also needs `{SLICE_SIZE}`"),
        ),
        (None, Some(size)) => out.add(
            &TOPOLOGY,
            size,
            format!("a slice also needs `{SLICE_TOPOLOGY}`"),
        ),
        (Some(_), Some(size)) => match size.text().parse::<i32>() {
            Ok(pods) if pods > 0 => slice_fits(pods, pod_set, size, out),
            _ => out.add(&TOPOLOGY, size, "a slice's size must be a positive number"),
        },
    }
}

/// Mirrors `ValidateSliceSizeAnnotationUpperBound`.
fn slice_fits(size: i32, pod_set: PodSet<'_>, field: &Node, out: &mut Faults) {
    if i64::from(size) > pod_set.count {
        out.add(
            &TOPOLOGY,
            field,
            format!(
                "a slice has {size} pods, but the group starts with {}",
                pod_set.count
            ),
        );
    }
}

#[derive(Deserialize)]
struct Layer {
    #[serde(alias = "Topology")]
    topology: String,
    #[serde(alias = "Size")]
    size: i32,
}

/// Mirrors `validateSliceRequiredTopologyConstraintsAnnotation`.
fn slice_layers(pod_set: PodSet<'_>, out: &mut Faults) {
    let Some(field) = pod_set.annotations.get(SLICE_LAYERS) else {
        return;
    };
    if pod_set.annotations.has(SLICE_TOPOLOGY) || pod_set.annotations.has(SLICE_SIZE) {
        out.add(
            &TOPOLOGY,
            field,
            "this cannot be combined with the other slice annotations",
        );
    }

    let layers: Vec<Layer> = serde_json::from_str(field.text()).unwrap_or_default();
    if !(1..=3).contains(&layers.len()) || layers.iter().any(|layer| layer.size < 1) {
        out.add(
            &TOPOLOGY,
            field,
            "this must be a JSON list of one to three maps, each with a `topology` and a positive `size`",
        );
        return;
    }

    slice_fits(layers[0].size, pod_set, field, out);
    for layer in &layers {
        out.text_syntax(&TOPOLOGY, field, &layer.topology, Syntax::LabelKey);
    }
    let topologies = layers.iter().map(|layer| (layer.topology.as_str(), field));
    out.unique(&TOPOLOGY, topologies, |name, _| {
        format!("the topology {} stands twice", code(name))
    });
    for [outer, inner] in layers.array_windows() {
        if outer.size % inner.size != 0 {
            out.add(
                &TOPOLOGY,
                field,
                format!(
                    "slices of {} pods cannot fill one of {}",
                    inner.size, outer.size
                ),
            );
        }
    }
}

/// Mirrors `ValidatePodSetGroupingTopology`: a pod set group is one leader and its workers.
fn pairs(pod_sets: &[PodSet<'_>], out: &mut Faults) {
    let mut groups: BTreeMap<&str, Vec<PodSet<'_>>> = BTreeMap::new();
    for pod_set in pod_sets {
        let is_placed = pod_set.annotations.has(REQUIRED) || pod_set.annotations.has(PREFERRED);
        if is_placed && let Some(name) = pod_set.annotations[GROUP_NAME].as_str() {
            groups.entry(name).or_default().push(*pod_set);
        }
    }

    for members in groups.values() {
        let field = &members[0].annotations[GROUP_NAME];
        let [first, second] = members[..] else {
            out.add(
                &TOPOLOGY,
                field,
                format!(
                    "a pod set group needs two members, and this one has {}",
                    members.len()
                ),
            );
            continue;
        };
        if first.count != 1 && second.count != 1 {
            out.add(
                &TOPOLOGY,
                field,
                "one member of a pod set group must be a single pod",
            );
        }
        if [REQUIRED, PREFERRED]
            .into_iter()
            .any(|key| first.annotations[key] != second.annotations[key])
        {
            out.add(
                &TOPOLOGY,
                field,
                "both members of a pod set group must ask for the same topology",
            );
        }
    }
}
