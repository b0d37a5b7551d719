//! Ray and Python versions, as far as image tags show them.

use crate::finding::{Faults, code, rules};
use crate::model::kuberay::{Cluster, ImageTag, RayVersion};

rules! {
    group: Runtime;

    IMAGE_MISMATCH = Error "runtime/image-version-mismatch",
        "Image tags show different Ray or Python versions, or a Ray too old for the probes that `rayVersion` selects.",
        "Use one Ray and Python version in every group and in `rayVersion`.";

    RAY_VERSION = Warning "runtime/ray-version-mismatch",
        "`rayVersion` differs from the Ray version in the image's tag.",
        "Set `rayVersion` to the image's version. A template derives it when it is left out.";
}

/// From this `rayVersion` on, KubeRay probes an endpoint that older versions lack.
const UNIFIED_HEALTH_CHECK: RayVersion = RayVersion(2, 53, 0);

pub fn check(cluster: Cluster<'_>, out: &mut Faults) {
    let images = cluster.groups().map(|group| &group.container()["image"]);
    let autoscaler = cluster
        .autoscaler()
        .get("image")
        .filter(|_| cluster.is_autoscaled());
    let mut tagged = images
        .chain(autoscaler)
        .filter_map(|image| Some((image, ImageTag::of(image.text())?)));
    let Some((first_image, first)) = tagged.next() else {
        return;
    };
    for (image, tag) in tagged {
        let difference = match (tag.python, first.python) {
            _ if tag.ray != first.ray => format!("Ray {}", tag.ray),
            (Some(python), Some(other)) if python != other => format!("Python `py{python}`"),
            _ => continue,
        };
        out.add(
            &IMAGE_MISMATCH,
            image,
            format!(
                "this image has {difference}, so it cannot join {}",
                code(first_image.text())
            ),
        );
    }
    let field = &cluster.spec["rayVersion"];
    let Some(stated) = RayVersion::parse(field.text()) else {
        return;
    };
    let has_patch = field.text().matches('.').count() > 1;
    if (stated.0, stated.1) != (first.ray.0, first.ray.1) || (has_patch && stated != first.ray) {
        let probes_fail = stated >= UNIFIED_HEALTH_CHECK && first.ray < UNIFIED_HEALTH_CHECK;
        let rule = if probes_fail {
            &IMAGE_MISMATCH
        } else {
            &RAY_VERSION
        };
        out.add(
            rule,
            field,
            format!(
                "`rayVersion` is {stated}, but the image has Ray {}",
                first.ray
            ),
        );
    }
}
