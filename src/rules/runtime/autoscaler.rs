//! What Ray's autoscaler needs. It reads the RayCluster itself, not as the operator does.

use super::start_params;
use crate::finding::{Faults, rules};
use crate::model::kuberay::{Cluster, Group};
use crate::model::kubernetes::devices::ExtraGpus;

rules! {
    group: Runtime;

    AUTOSCALER = Error "runtime/autoscaler",
        "Ray's autoscaler stops with an error on this cluster, or mistakes a group for the head.",
        "Give it a `workerGroupSpecs` list, a CPU figure for every group, whole custom resources and no group named `headgroup`.";

    ACCOUNT = Error "runtime/autoscaler-account",
        "An autoscaled head's service account is longer than 50 characters or starts with a digit, so KubeRay rewrites its name.",
        "Use a service account with a shorter name that starts with a letter.";

    BLIND = Warning "runtime/autoscaler-resources",
        "The autoscaler does not see a resource that the group's pods have, so it never scales up for it.",
        "State it as `num-gpus` or `resources` in the start params, or spell the group's resources `CPU`, `GPU`, `TPU` and `memory`.";

    RESTARTS = Warning "runtime/autoscaler-restart-policy",
        "Autoscaled workers restart in place when Ray stops an idle one, so they are not reclaimed.",
        "Set `restartPolicy: Never` on the workers.";
}

/// Ray finds claimed and shared GPUs once a pod runs, but the autoscaler must know them beforehand.
pub fn check_extra_gpus(group: Group<'_>, extra_gpus: ExtraGpus, out: &mut Faults) {
    let limits = &group.container()["resources"]["limits"];
    let is_stated = group.params().has("num-gpus")
        || group.spec["resources"].has("GPU")
        || limits.fields().any(|(name, _)| name.ends_with("gpu"));
    let can_grow = group.number("minReplicas") < group.number("maxReplicas");
    if extra_gpus.are_certain() && !is_stated && !group.is_head && can_grow {
        out.add(
            &BLIND,
            group.spec,
            "the autoscaler does not count GPUs that a pod claims or shares",
        );
    }
}

pub fn check(cluster: Cluster<'_>, out: &mut Faults) {
    if !cluster.is_autoscaled() {
        return;
    }
    if !cluster.spec.has("workerGroupSpecs") {
        out.missing(
            &AUTOSCALER,
            cluster.spec,
            "workerGroupSpecs",
            "the autoscaler needs this list, even an empty one",
        );
    }
    cluster
        .groups()
        .filter(|group| group.container().is_map())
        .for_each(|group| resources(group, out));
    let account = &cluster.head().pod()["serviceAccountName"];
    if account.text().len() > 50 || account.text().starts_with(|c: char| c.is_ascii_digit()) {
        out.add(
            &ACCOUNT,
            account,
            "KubeRay would run the head under a changed name, which no service account has",
        );
    }
    for group in cluster.workers() {
        if group.name() == "headgroup" {
            out.add(
                &AUTOSCALER,
                &group.spec["groupName"],
                "the autoscaler calls the head `headgroup`",
            );
        }
        let policy = group.pod().get("restartPolicy").filter(|policy| {
            policy.text() == "Always" && cluster.autoscaler()["version"].text() != "v2"
        });
        out.forbid(
            &RESTARTS,
            policy,
            "an idle worker restarts instead of leaving",
        );
    }
}

fn resources(group: Group<'_>, out: &mut Faults) {
    let (params, stated) = (group.params(), &group.spec["resources"]);
    if !stated.has("CPU")
        && !params.has("num-cpus")
        && group.size("cpu").is_null()
        && !out.is_misspelt(group.container(), "resources")
    {
        out.add(
            &AUTOSCALER,
            group.container(),
            "the autoscaler needs a CPU limit, a CPU request or `num-cpus` for every group",
        );
    }
    if let Some(text) = params["resources"]
        .as_str()
        .filter(|text| !text.starts_with('{') || *text == "{}")
    {
        // It cuts one character from each end and drops backslashes.
        let mut inner = text.chars();
        let json = inner
            .next()
            .and(inner.next_back())
            .map(|_| inner.as_str().replace('\\', ""))
            .unwrap_or_default();
        if !start_params::resources(&json)
            .is_some_and(|resources| resources.values().all(serde_json::Number::is_u64))
        {
            out.add(
                &AUTOSCALER,
                &params["resources"],
                "the autoscaler reads custom resources only as quoted JSON with whole numbers",
            );
        }
    }
    for (name, amount) in stated.fields() {
        if ["CPU", "GPU", "TPU", "memory"]
            .iter()
            .any(|exact| exact.eq_ignore_ascii_case(name) && *exact != name)
        {
            out.add(
                &BLIND,
                amount,
                "the autoscaler takes this spelling for a custom resource",
            );
        }
    }
    for (name, amount) in group.container()["resources"]["limits"]
        .fields()
        .filter(|_| stated.is_empty())
    {
        let is_unseen = (name.starts_with("nvidia.com/mig-") && !params.has("num-gpus"))
            || (name == "aws.amazon.com/neuroncore" && !params.has("resources"));
        out.forbid(
            &BLIND,
            Some(amount).filter(|_| is_unseen && !group.is_head),
            "the autoscaler does not count this resource",
        );
    }
}
