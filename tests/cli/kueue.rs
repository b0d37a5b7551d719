//! What Kueue refuses of one object. `tests/conformance/test_kueue.py` asks the real one.

use crate::hand_written::ray_cluster;
use crate::support::{findings, rule_ids, template, template_with_metadata};

fn annotated_workers(annotations: &str) -> String {
    let annotations = annotations.replace("podset-", "kueue.x-k8s.io/podset-");
    template(&format!(
        "kueue: {{queue: q}}, workers: {{w: {{replicas: 4, podAnnotations: {{{annotations}}}}}}}"
    ))
}

#[test]
fn a_queued_group_needs_start_params() {
    let plain = ray_cluster().group("rayStartParams: null");
    assert!(findings(&plain.text()).is_empty());

    let queued = plain.metadata("labels: {kueue.x-k8s.io/queue-name: q}");
    assert_eq!(
        findings(&queued.text()),
        ["kueue/start-params spec.workerGroupSpecs[0].rayStartParams"]
    );
}

#[test]
fn labels_are_checked_with_or_without_a_queue() {
    let with_time_limit = |seconds: &str| {
        let labels = format!("labels: {{kueue.x-k8s.io/max-exec-time-seconds: {seconds}}}");
        rule_ids(&template_with_metadata(&labels, ""))
    };
    assert_eq!(with_time_limit("1h"), ["kueue/label"]);
    assert_eq!(with_time_limit("'3000000000'"), ["kueue/execution-time?"]);
    assert!(with_time_limit("'60'").is_empty());

    let bad_class = template("kueue: {queue: q, priorityClass: High_Priority}");
    assert_eq!(rule_ids(&bad_class), ["kueue/label"]);
}

#[test]
fn topology_annotations_must_agree_with_each_other_and_the_group() {
    let slice =
        |size: u32| format!("podset-slice-required-topology: rack, podset-slice-size: '{size}'");
    assert!(rule_ids(&annotated_workers(&slice(4))).is_empty());
    for annotations in [
        &slice(5),
        "podset-required-topology: rack, podset-preferred-topology: host",
    ] {
        assert_eq!(
            rule_ids(&annotated_workers(annotations)),
            ["kueue/topology"],
            "{annotations}"
        );
    }
}

#[test]
fn autoscaling_under_multikueue_is_a_warning() {
    let spec = "kueue: {queue: q, elastic: true}, kuberay: {managedBy: kueue.x-k8s.io/multikueue}, workers: {w: {replicas: {max: 2}}}";
    assert_eq!(rule_ids(&template(spec)), ["kueue/multikueue-autoscaling?"]);
}
