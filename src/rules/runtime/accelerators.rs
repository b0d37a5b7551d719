//! Accelerators that a pod has, and Ray does not know of or miscounts.

use super::start_params;
use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{Group, Release};
use crate::model::kubernetes::devices::{self, ExtraGpus};
use crate::model::kubernetes::{Quantity, resources};
use crate::model::shell;
use crate::yaml::Node;

rules! {
    group: Runtime;

    ACCELERATOR = Warning "runtime/unseen-accelerator",
        "A pod has an accelerator that Ray is not told about, or is told too few of.",
        "State the count with `num-gpus` or `resources` in the start params. In a template, use `rayResources`, or `resourceMapping` where one device is one unit in Ray.";
}

/// Counts whole devices, while Ray's `neuron_cores` counts their cores.
const NEURON_DEVICES: &str = "aws.amazon.com/neuron";

/// Whether a Kubernetes resource's name suggests a GPU or a similar device.
pub fn looks_like_accelerator(name: &str) -> bool {
    const WORDS: [&str; 6] = ["gpu", "mig-", "neuron", "gaudi", "ascend", "i915"];
    // These also stand inside words such as `input`.
    const STARTS: [&str; 4] = ["tpu", "npu", "xpu", "mlu"];
    const PARTS: [&str; 3] = ["mem", "core-", "cores"];

    let name = name.to_lowercase();
    let starts_a_word = |start: &&str| {
        name.split(['/', '.', '-', '_'])
            .any(|word| word.starts_with(start))
    };
    resources::is_device(&name)
        && (WORDS.iter().any(|word| name.contains(word)) || STARTS.iter().any(starts_a_word))
        && !PARTS.iter().any(|word| name.contains(word))
}

/// Warns of a limit that no start param accounts for. Shares of GPUs and Neuron devices have checks of their own.
pub fn report_unseen(name: &str, amount: &Node, out: &mut Faults) {
    if looks_like_accelerator(name)
        && !devices::is_gpu_share(name)
        && !devices::is_class(name)
        && name != NEURON_DEVICES
    {
        out.add(
            &ACCELERATOR,
            amount,
            format!(
                "the pod reserves {}, but Ray is not told about it",
                code(name)
            ),
        );
    }
}

pub(super) fn check(group: Group<'_>, extra_gpus: ExtraGpus, release: Release, out: &mut Faults) {
    neuron_cores(group, out);

    let gpus = &group.params()["num-gpus"];
    if gpus.text() == "0" && extra_gpus.are_certain() {
        out.add(
            &ACCELERATOR,
            gpus,
            "this hides the GPUs that the pod claims or shares from Ray",
        );
    }

    let states_gpus = gpus.as_str().is_some_and(|count| count != "0");
    let states_others =
        group.params()["resources"].text().contains(':') || !group.spec["resources"].is_empty();
    if states_gpus || states_others {
        return;
    }
    for (name, amount) in group.container()["resources"]["limits"].fields() {
        let is_reserved = Quantity::of(amount).is_some_and(|amount| !amount.is_zero());
        let is_derived =
            is_derived_resource(name, release) || (gpus.is_null() && is_derived_gpu(name));
        if is_reserved && !is_derived {
            report_unseen(name, amount, out);
        }
    }
}

/// Whether KubeRay turns a limit into `num-gpus`. Mirrors `IsGPUResourceKey`.
fn is_derived_gpu(name: &str) -> bool {
    let profile = name.strip_prefix("nvidia.com/mig-");
    name.ends_with("gpu")
        || profile
            .is_some_and(|profile| profile.ends_with("gb") && profile.matches('.').count() == 1)
}

/// Whether KubeRay turns a limit into one of Ray's custom resources. Mirrors `addWellKnownAcceleratorResources`.
fn is_derived_resource(name: &str, release: Release) -> bool {
    let is_ascend =
        name == "huawei.com/npu" || name.to_lowercase().starts_with("huawei.com/ascend");
    matches!(name, "google.com/tpu" | "aws.amazon.com/neuroncore")
        || (is_ascend && release >= Release::V1_7_3)
}

fn neuron_cores(group: Group<'_>, out: &mut Faults) {
    let limit = &group.container()["resources"]["limits"][NEURON_DEVICES];
    let Some(devices) = Quantity::of(limit)
        .map(Quantity::truncated)
        .filter(|devices| *devices > 0)
    else {
        return;
    };
    let problem = match stated_cores(group) {
        None => "Ray is not told about the pod's Neuron devices",
        Some(cores) if cores == devices => "Ray is told one core for each Neuron device",
        Some(_) => return,
    };

    let instance = group.pod()["nodeSelector"]["node.kubernetes.io/instance-type"].text();
    let cores = match instance.split('.').next().unwrap_or_default() {
        "inf2" | "trn1" | "trn1n" => format!("have {} cores here", devices.saturating_mul(2)),
        // Trainium 2 pairs its eight cores by default.
        "inf1" | "trn2" | "trn2u" => format!("have {} cores here", devices.saturating_mul(4)),
        _ => format!(
            "have {} cores on Trn1 and Inf2, and {} on Trn2 and Inf1",
            devices.saturating_mul(2),
            devices.saturating_mul(4)
        ),
    };
    out.add(
        &ACCELERATOR,
        limit,
        format!(
            "{problem}, but {devices} {cores}; state that number as the Ray resource `neuron_cores`"
        ),
    );
}

fn stated_cores(group: Group<'_>) -> Option<i128> {
    if let Some(cores) = Quantity::of(&group.spec["resources"]["neuron_cores"]) {
        return Some(cores.truncated());
    }
    let json = shell::read(group.params()["resources"].text())
        .words
        .pop()?;
    Some(
        start_params::resources(&json)?
            .get("neuron_cores")?
            .as_f64()? as i128,
    )
}
