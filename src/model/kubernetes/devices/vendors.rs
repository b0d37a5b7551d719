//! What the names that vendors give their drivers, device classes and resources stand for.

/// The resource that a template's `gpu` counts.
pub const NVIDIA_GPU: &str = "nvidia.com/gpu";
/// The start of the resources that are slices of an NVIDIA GPU.
pub const MIG_PREFIX: &str = "nvidia.com/mig-";

/// A vendor's driver, whose device class has the same name.
pub struct Driver {
    pub name: &'static str,
    /// The resource under which the same devices are offered without claims.
    pub resource: &'static str,
}

const fn driver(name: &'static str, resource: &'static str) -> Driver {
    Driver { name, resource }
}

pub static DRIVERS: [Driver; 7] = [
    driver("gpu.nvidia.com", NVIDIA_GPU),
    driver("mig.nvidia.com", NVIDIA_GPU),
    driver("gpu.amd.com", "amd.com/gpu"),
    driver("gpu.intel.com", "intel.com/gpu"),
    driver("gaudi.intel.com", "habana.ai/gaudi"),
    driver("tpu.google.com", "google.com/tpu"),
    driver("neuron.aws.com", "aws.amazon.com/neuron"),
];

/// Words in the names of classes that hold network or processor parts, and no accelerator.
const NOT_ACCELERATORS: [&str; 12] = [
    "net",
    "dranet",
    "network",
    "networking",
    "nic",
    "rdma",
    "mrdma",
    "efa",
    "sriov",
    "domain",
    "cpu",
    "memory",
];

pub fn is_gpu(resource: &str) -> bool {
    resource.ends_with("/gpu")
}

/// Whether the name of a device class shows that it holds something else.
pub fn holds_no_accelerator(class: &str) -> bool {
    let mut words = class.split(['.', '-']);
    !class.contains("gpu") && words.any(|word| NOT_ACCELERATORS.contains(&word))
}
