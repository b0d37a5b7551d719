//! Configs, waivers, policy, and the platform's config.

use crate::rules::{object, with_metadata};
use crate::support::{command, config, directory, findings, findings_with, finish, template};

const MISMATCH: &str = "workers: {a: {image: 'rayproject/ray:2.46.0'}}";

fn waiving(text: &str, rules: &str) -> String {
    text.replace(
        "{name: t}",
        &format!("{{name: t, annotations: {{rayform.dev/ignore: '{rules}'}}}}"),
    )
}

#[test]
fn a_rule_or_group_can_be_lowered_and_its_id_wins() {
    let text = template(MISMATCH);
    assert_eq!(findings_with(&text, "rules: {runtime: ignore}"), [""; 0]);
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
    assert_eq!(
        findings(&waiving(
            &template(MISMATCH),
            "kueue, runtime/image-version-mismatch"
        )),
        [""; 0]
    );
    assert_eq!(
        findings(
            &(waiving(&template(""), "runtime")
                + "---\n"
                + &template(MISMATCH).replace("name: t", "name: u"))
        )
        .len(),
        1
    );
    assert_eq!(
        findings_with(
            &waiving(&template("colour: red"), "template"),
            "rules: {template: ignore}"
        ),
        ["template/unknown-field spec.colour"]
    );
    let found = findings_with(
        &waiving(&template(""), "policy/queue, nonsense"),
        "policy: {requireQueue: true}",
    );
    assert_eq!(
        found
            .iter()
            .map(|finding| finding.split(' ').next().unwrap())
            .collect::<Vec<_>>(),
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
        "workers: {a: {replicas: {max: 1}}}, autoscaler: {image: a}, pod: {containers: [{name: b, image: b}], initContainers: [{name: c, image: c}]}, \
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
        "head: {cpu: 1}, workers: {a: {replicas: {max: 3}, cpu: 2, kuberay: {numOfHosts: 2}, pod: {containers: [{name: s, image: s, resources: {limits: {cpu: 500m}}}]}}}",
    );
    assert_eq!(
        findings_with(&text, "policy: {maxResources: {cpu: 16}}"),
        [""; 0]
    );
    assert_eq!(
        findings_with(&text, "policy: {maxResources: {cpu: 15.999}}"),
        ["policy/resources spec.workers.a.replicas.max"]
    );
}

#[test]
fn policy_holds_for_hand_written_objects() {
    let policy = "policy: {requiredLabels: [team], requireQueue: true, maxResources: {cpu: 1000}}";
    let unbounded = object("RayCluster", ["", "enableInTreeAutoscaling: true", "", ""]);
    assert_eq!(
        findings_with(&unbounded, policy),
        [
            "policy/label metadata.labels",
            "policy/queue metadata",
            "policy/resources spec.workerGroupSpecs[0]"
        ]
    );
    assert_eq!(
        findings_with(
            &with_metadata(
                &object("RayCluster", ["", "", "", ""]),
                "labels: {team: a, kueue.x-k8s.io/queue-name: q}"
            ),
            policy
        ),
        [""; 0]
    );
}

#[test]
fn a_repository_cannot_loosen_the_platforms_config() {
    let passes = |platform: &str, own: &str, text: &str| {
        let files = directory(&[
            ("platform.yaml", &config(platform)),
            ("own.yaml", &config(own)),
        ]);
        let mut command = command(files.path(), &["render", "--config=own.yaml", "-"]);
        finish(
            command.env("RAYFORM_CONFIG", "platform.yaml"),
            text.as_bytes(),
        )
        .code
            == 0
    };
    let (plain, mismatched) = (template(""), template(MISMATCH));
    assert!(!passes(
        "policy: {requireQueue: true}",
        "rules: {policy: ignore}",
        &plain
    ));
    assert!(!passes("", "policy: {requireQueue: true}", &plain));
    assert!(!passes("", "rules: {runtime: ignore}", &mismatched));
    assert!(passes(
        "rules: {runtime: warning}",
        "rules: {runtime: ignore}",
        &mismatched
    ));
    assert!(passes("rules: {runtime: warning}", "", &mismatched));
    assert!(passes("", "", &waiving(&mismatched, "runtime")));
    assert!(!passes(
        "rules: {runtime: error}",
        "",
        &waiving(&mismatched, "runtime")
    ));
    assert!(!passes(
        "failOn: warning",
        "failOn: error",
        &template("autoscaler: {version: v2}")
    ));
    assert!(!passes(
        "kuberayVersion: '1.5'",
        "kuberayVersion: '1.7'",
        &template("kuberay: {upgradeStrategy: {type: Recreate}}")
    ));
}

#[test]
fn a_config_that_is_not_in_force_is_a_warning() {
    let text = config("failOn: error") + "---\n" + &template("");
    assert_eq!(findings(&text), ["input/unused-config? kind"]);
    assert_eq!(findings_with(&text, "failOn: error"), [""; 0]);
}
