//! What Kueue refuses of one object. `tests/conformance/test_kueue.py` asks the real one.

use crate::rules::{object, with_metadata};
use crate::support::{findings, template};

fn rules(text: &str) -> Vec<String> {
    findings(text)
        .iter()
        .map(|finding| finding.split(' ').next().unwrap().to_owned())
        .collect()
}

fn labelled(labels: &str) -> String {
    template("").replace("{name: t}", &format!("{{name: t, labels: {{{labels}}}}}"))
}

fn annotated_workers(annotations: &str) -> String {
    let annotations = annotations.replace("podset-", "kueue.x-k8s.io/podset-");
    template(&format!(
        "kueue: {{queue: q}}, workers: {{w: {{replicas: 4, podAnnotations: {{{annotations}}}}}}}"
    ))
}

#[test]
fn a_queued_group_needs_start_params() {
    let plain = object("RayCluster", ["", "", "rayStartParams: null", ""]);
    let queued = with_metadata(&plain, "labels: {kueue.x-k8s.io/queue-name: q}");
    assert_eq!(
        findings(&queued),
        ["kueue/start-params spec.workerGroupSpecs[0].rayStartParams"]
    );
    assert!(findings(&plain).is_empty());
}

#[test]
fn labels_are_checked_with_or_without_a_queue() {
    assert_eq!(
        rules(&labelled("kueue.x-k8s.io/max-exec-time-seconds: 1h")),
        ["kueue/label"]
    );
    assert_eq!(
        rules(&labelled(
            "kueue.x-k8s.io/max-exec-time-seconds: '3000000000'"
        )),
        ["kueue/execution-time?"]
    );
    assert!(rules(&labelled("kueue.x-k8s.io/max-exec-time-seconds: '60'")).is_empty());
    assert_eq!(
        rules(&template("kueue: {queue: q, priorityClass: High_Priority}")),
        ["kueue/label"]
    );
}

#[test]
fn topology_annotations_must_agree_with_each_other_and_the_group() {
    let slice =
        |size: u32| format!("podset-slice-required-topology: rack, podset-slice-size: '{size}'");
    assert!(rules(&annotated_workers(&slice(4))).is_empty());
    for annotations in [
        &slice(5),
        "podset-required-topology: rack, podset-preferred-topology: host",
    ] {
        assert_eq!(
            rules(&annotated_workers(annotations)),
            ["kueue/topology"],
            "{annotations}"
        );
    }
}

#[test]
fn autoscaling_under_multikueue_is_a_warning() {
    let spec = "kueue: {queue: q, elastic: true}, kuberay: {managedBy: kueue.x-k8s.io/multikueue}, workers: {w: {replicas: {max: 2}}}";
    assert_eq!(rules(&template(spec)), ["kueue/multikueue-autoscaling?"]);
}
