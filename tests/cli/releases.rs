//! Which KubeRay release objects are checked against, and what depends on it.

use serde_json::json;

use crate::hand_written::{HandWritten, ray_cluster, ray_cron_job, ray_job};
use crate::support::{
    NO_FINDINGS, findings, findings_with, first_message, platform, template, yaml,
};

fn cluster(spec: &str) -> String {
    ray_cluster().spec(spec).text()
}

fn release(version: &str) -> String {
    format!("kuberayVersion: '{version}'")
}

/// A RayCronJob in the layout of KubeRay 1.8.
fn nested_cron_job(job_labels: &str) -> HandWritten {
    let job = json!({
        "metadata": {"labels": yaml(&format!("{{{job_labels}}}"))},
        "spec": yaml(&ray_job().text())["spec"],
    });
    ray_cron_job().spec(&format!("jobTemplate: {job}"))
}

#[test]
fn a_patch_number_counts_and_its_absence_means_the_newest() {
    let restarting = template(
        "autoscaler: {version: v2}, head: {pod: {restartPolicy: Always}}, workers: {a: {replicas: {max: 4}}}",
    );
    for version in ["1.7", "1.7.3", "v1.7.4", "1.8"] {
        assert_eq!(
            findings_with(&restarting, &release(version)),
            NO_FINDINGS,
            "{version}"
        );
    }

    let refused = ["kuberay/autoscaler-restart-policy spec.head.pod.restartPolicy"];
    assert_eq!(findings_with(&restarting, &release("1.7.0")), refused);
    assert_eq!(
        findings_with(&restarting.replace("2.58.0", "2.55.0"), &release("1.7.3")),
        refused
    );

    let with_token = template("auth: token");
    assert_eq!(findings_with(&with_token, &release("1.5")), NO_FINDINGS);
    assert_eq!(
        findings_with(&with_token, &release("1.5.0")),
        ["schema/field-not-in-release spec.auth"]
    );
}

#[test]
fn a_finding_names_the_release_only_if_it_depends_on_it() {
    let too_new = cluster("idleSuspend: false");
    assert!(
        first_message(&too_new, &release("1.7.0"))
            .starts_with("with KubeRay 1.7.0, `idleSuspend` does not exist yet")
    );
    assert!(first_message(&too_new, &release("1.7.3")).starts_with("with KubeRay 1.7, "));

    let crossed = ray_cluster().group("minReplicas: 2, maxReplicas: 1").text();
    assert!(first_message(&crossed, "").starts_with("with KubeRay 1.8 (assumed), "));
    assert!(!first_message(&cluster("colour: red"), "").contains("KubeRay"));
}

#[test]
fn a_cron_job_has_its_releases_layout_or_either_if_that_is_assumed() {
    let flat = ray_cron_job().text();
    let nested = nested_cron_job("").text();
    let gate = "featureGates: {RayCronJob: true}";
    let under = |version: &str| format!("{gate}, {}", release(version));

    for text in [&flat, &nested] {
        assert_eq!(findings_with(text, gate), NO_FINDINGS);
    }
    assert_eq!(findings_with(&flat, &under("1.7")), NO_FINDINGS);
    assert_eq!(findings_with(&nested, &under("1.8")), NO_FINDINGS);
    assert_eq!(
        findings_with(&flat, &under("1.8")),
        ["schema/field-not-in-release spec.jobTemplate"]
    );
    assert_eq!(
        findings_with(&nested, &under("1.7")),
        ["schema/field-not-in-release spec.jobTemplate.spec"]
    );
}

#[test]
fn a_cron_job_is_queued_by_its_job_template() {
    let policy = "featureGates: {RayCronJob: true}, policy: {requireQueue: true}";
    assert_eq!(
        findings_with(
            &nested_cron_job("kueue.x-k8s.io/queue-name: q").text(),
            policy
        ),
        NO_FINDINGS
    );
    assert_eq!(
        findings_with(&nested_cron_job("").text(), policy),
        ["policy/queue spec.jobTemplate"]
    );
}

#[test]
fn the_operator_among_the_inputs_gives_the_release_unless_one_is_stated() {
    let installers = [
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: o}\n\
         spec: {template: {spec: {containers: [{name: o, image: 'example.com/kuberay/operator:v1.6.1'}]}}}",
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: o}\n\
         spec: {source: {chart: kuberay-operator, targetRevision: 1.6.1}}",
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: o}\n\
         spec: {chart: {spec: {chart: kuberay-operator, version: 1.6.1}}}",
    ];
    let too_new = cluster("idleSuspend: false");
    for installer in installers {
        let text = format!("{installer}\n{too_new}");
        assert!(
            first_message(&text, "").starts_with("with KubeRay 1.6.1, "),
            "{installer}"
        );
        assert_eq!(findings_with(&text, &release("1.8")), NO_FINDINGS);
    }

    let two_releases = format!(
        "{}\n---\n{}\n{too_new}",
        installers[0],
        installers[1].replace("1.6.1", "1.7.0")
    );
    assert_eq!(findings(&two_releases), NO_FINDINGS);
}

#[test]
fn a_platform_overrides_the_release_only_if_it_states_one() {
    const SILENT: &str = "failOn: error";
    const OLD: &str = "kuberayVersion: '1.6'";
    const NEW: &str = "kuberayVersion: '1.8'";
    const GATE_ON: &str = "featureGates: {RayClusterMTLS: true}";
    const GATE_OFF: &str = "featureGates: {RayClusterMTLS: false}";

    let too_new = cluster("idleSuspend: false");
    assert!(!platform(SILENT).with_own(OLD).pass("check", &too_new));
    assert!(platform(NEW).with_own(OLD).pass("check", &too_new));
    assert!(!platform(OLD).with_own(NEW).pass("check", &too_new));

    let gated = cluster("tlsOptions: {enabled: true}");
    assert!(platform(SILENT).with_own(GATE_ON).pass("check", &gated));
    assert!(!platform(GATE_OFF).with_own(GATE_ON).pass("check", &gated));
    assert!(!platform(NEW).with_own(GATE_ON).pass("check", &gated));
}

#[test]
fn the_old_api_version_is_checked_like_the_current_one() {
    let old = || ray_cluster().root("apiVersion: ray.io/v1alpha1");
    let deprecated = "schema/deprecated-version? apiVersion";

    assert_eq!(findings(&old().text()), [deprecated]);
    assert_eq!(
        findings(&old().group("rayStartParams: null").text()),
        [
            deprecated,
            "schema/missing-field spec.workerGroupSpecs[0].rayStartParams"
        ]
    );
    assert_eq!(
        findings(&old().group("numOfHosts: 2").text()),
        [
            deprecated,
            "schema/unknown-field spec.workerGroupSpecs[0].numOfHosts"
        ]
    );

    let waived = old().metadata("annotations: {rayform.dev/ignore: schema}");
    let policy = "policy: {allowedImages: ['other/*']}";
    assert_eq!(findings_with(&waived.text(), policy).len(), 2);
}

#[test]
fn no_waiver_gets_an_unknown_form_past_a_policy() {
    let waiver = "annotations: {rayform.dev/ignore: 'schema, runtime'}";
    let policy = "policy: {requiredLabels: [], allowedImages: ['rayproject/*']}";

    let unknown = ray_cluster()
        .root("apiVersion: ray.io/v2")
        .metadata(waiver)
        .text();
    assert_eq!(findings(&unknown), NO_FINDINGS);
    assert_eq!(findings_with(&unknown, policy), ["policy/unchecked kind"]);

    let hidden = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "items": [yaml(&cluster(""))]});
    assert_eq!(
        findings_with(&hidden.to_string(), policy),
        ["policy/unchecked items", "input/unchecked?"]
    );

    let both_layouts = nested_cron_job("").metadata(waiver).text().replace(
        r#""jobTemplate":{"#,
        r#""jobTemplate":{"rayClusterSpec":{},"#,
    );
    assert_eq!(
        findings_with(&both_layouts, policy),
        ["policy/unchecked spec.jobTemplate"]
    );
}
