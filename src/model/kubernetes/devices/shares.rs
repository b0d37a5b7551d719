//! Parts of a GPU, which sharing schedulers and device plugins hand out.

use crate::model::kubernetes::Quantity;
use crate::yaml::Node;

/// Words in the resource names that device plugins give to such parts.
const SHARE_WORDS: [&str; 8] = [
    "gpu.shared",
    "gpu-mem",
    "gpumem",
    "gpu-core",
    "gpucores",
    "vgpu",
    "vcuda",
    "qgpu",
];

/// Whether the resource is a time slice of a GPU, or a part of its memory or cores.
pub fn is_gpu_share(resource: &str) -> bool {
    let Some((_domain, name)) = resource.split_once('/') else {
        return false;
    };
    SHARE_WORDS.iter().any(|word| name.contains(word))
}

/// How many GPUs a pod template asks of the KAI or Run:ai scheduler, which read annotations and
/// not limits.
pub fn annotated_gpus(template: &Node) -> Option<Quantity> {
    let annotations = &template["metadata"]["annotations"];

    let per_device = if let Some(fraction) = annotations.get("gpu-fraction") {
        Quantity::of(fraction)?
    } else if annotations.has("gpu-memory") {
        // An amount of GPU memory counts as the whole device that it lies on.
        Quantity::whole(1)
    } else {
        return None;
    };

    let devices = annotations["gpu-fraction-num-devices"].text();
    let total = per_device.times(devices.parse().unwrap_or(1));
    if total.is_positive() {
        Some(total)
    } else {
        None
    }
}
