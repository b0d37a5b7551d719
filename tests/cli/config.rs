//! Configs, waivers, policy, and the platform's config.

use crate::hand_written::ray_cluster;
use crate::support::{
    Configs, NO_FINDINGS, config, findings, findings_with, platform, rule_ids_with, template,
    template_named, template_with_metadata,
};

const MISMATCH: &str = "workers: {a: {image: 'rayproject/ray:2.46.0'}}";

fn template_waiving(rules: &str, spec: &str) -> String {
    let annotations = format!("annotations: {{rayform.dev/ignore: '{rules}'}}");
    template_with_metadata(&annotations, spec)
}

fn passes(text: &str, configs: Configs<'_>) -> bool {
    configs.pass("render", text)
}

#[test]
fn a_rule_or_group_can_be_lowered_and_its_id_wins() {
    let text = template(MISMATCH);
    assert_eq!(
        findings_with(&text, "rules: {runtime: ignore}"),
        NO_FINDINGS
    );
    assert_eq!(
        findings_with(
            &text,
            "rules: {runtime: ignore, runtime/image-version-mismatch: warning}"
        ),
        ["runtime/image-version-mismatch? spec.workers.a.image"]
    );
}

#[test]
fn a_waiver_covers_one_resource_but_not_policy_or_template_errors() {
    let waived = template_waiving("kueue, runtime/image-version-mismatch", MISMATCH);
    assert_eq!(findings(&waived), NO_FINDINGS);

    let waived_elsewhere =
        template_waiving("runtime", "") + "---\n" + &template_named("u", MISMATCH);
    assert_eq!(findings(&waived_elsewhere).len(), 1);

    let unknown_field = template_waiving("template", "colour: red");
    assert_eq!(
        findings_with(&unknown_field, "rules: {template: ignore}"),
        ["template/unknown-field spec.colour"]
    );

    let unqueued = template_waiving("policy/queue, nonsense", "");
    assert_eq!(
        rule_ids_with(&unqueued, "policy: {requireQueue: true}"),
        ["policy/queue", "input/waiver?", "input/waiver?"]
    );
}

#[test]
fn a_bad_config_is_refused_at_its_field() {
    let cases = [
        ("kuberayVersion: '1.3'", "kuberayVersion"),
        (
            "featureGates: {RayCronjob: true}",
            "featureGates.RayCronjob",
        ),
        (
            "kuberayVersion: '1.4', featureGates: {RayCronJob: true}",
            "featureGates.RayCronJob",
        ),
        ("failOn: never", "failOn"),
        ("rules: {runtim: ignore}", "rules.runtim"),
        (
            "rules: {template/mode: warning}",
            "rules[\"template/mode\"]",
        ),
        (
            "policy: {maxResources: {gpu: 1}}",
            "policy.maxResources.gpu",
        ),
        ("policy: {allowedImages: a}", "policy.allowedImages"),
    ];
    for (spec, field) in cases {
        assert_eq!(
            findings_with(&template(""), spec),
            [format!("input/config spec.{field}")]
        );
    }
}

#[test]
fn allowed_images_cover_every_container() {
    let text = template(
        "workers: {a: {replicas: {max: 1}}},
        autoscaler: {image: a},
        pod: {containers: [{name: b, image: b}], initContainers: [{name: c, image: c}]},
        jobs: {a: {entrypoint: x, submitter: {container: {image: d}}}}",
    );
    let fields = [
        "autoscaler.image",
        "pod.containers[0].image",
        "pod.initContainers[0].image",
        "jobs.a.submitter.container.image",
    ];
    assert_eq!(
        findings_with(&text, "policy: {allowedImages: ['rayproject/*']}"),
        fields.map(|field| format!("policy/image spec.{field}"))
    );
}

#[test]
fn maximum_resources_count_hosts_and_sidecars_at_full_scale() {
    let text = template(
        "head: {cpu: 1}, workers: {a: {replicas: {max: 3}, cpu: 2, kuberay: {numOfHosts: 2},
        pod: {containers: [{name: s, image: s, resources: {limits: {cpu: 500m}}}]}}}",
    );
    assert_eq!(
        findings_with(&text, "policy: {maxResources: {cpu: 16}}"),
        NO_FINDINGS
    );
    assert_eq!(
        findings_with(&text, "policy: {maxResources: {cpu: 15.999}}"),
        ["policy/resources spec.workers.a.replicas.max"]
    );
}

#[test]
fn policy_holds_for_hand_written_objects() {
    let policy = "policy: {requiredLabels: [team], requireQueue: true, maxResources: {cpu: 1000}}";

    let unbounded = ray_cluster().spec("enableInTreeAutoscaling: true");
    assert_eq!(
        findings_with(&unbounded.text(), policy),
        [
            "policy/label metadata.labels",
            "policy/queue metadata",
            "policy/resources spec.workerGroupSpecs[0]"
        ]
    );

    let labelled = ray_cluster().metadata("labels: {team: a, kueue.x-k8s.io/queue-name: q}");
    assert_eq!(findings_with(&labelled.text(), policy), NO_FINDINGS);
}

#[test]
fn a_repository_cannot_loosen_the_platforms_config() {
    let unqueued = template("");
    let require_queue = "policy: {requireQueue: true}";
    assert!(!passes(
        &unqueued,
        platform(require_queue).with_own("rules: {policy: ignore}")
    ));
    assert!(!passes(&unqueued, platform("").with_own(require_queue)));

    let mismatched = template(MISMATCH);
    let lenient = platform("rules: {runtime: warning}");
    let ignore_runtime = "rules: {runtime: ignore}";
    assert!(!passes(&mismatched, platform("").with_own(ignore_runtime)));
    assert!(passes(&mismatched, lenient.with_own(ignore_runtime)));
    assert!(passes(&mismatched, lenient));

    let waived = template_waiving("runtime", MISMATCH);
    assert!(passes(&waived, platform("")));
    assert!(!passes(&waived, platform("rules: {runtime: error}")));

    let with_warning = template("autoscaler: {version: v2}");
    let configs = platform("failOn: warning").with_own("failOn: error");
    assert!(!passes(&with_warning, configs));

    let too_new = template("kuberay: {upgradeStrategy: {type: Recreate}}");
    let configs = platform("kuberayVersion: '1.5'").with_own("kuberayVersion: '1.7'");
    assert!(!passes(&too_new, configs));
}

#[test]
fn a_config_that_is_not_in_force_is_a_warning() {
    let text = config("failOn: error") + "---\n" + &template("");
    assert_eq!(findings(&text), ["input/unused-config? kind"]);
    assert_eq!(findings_with(&text, "failOn: error"), NO_FINDINGS);
}
