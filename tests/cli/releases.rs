//! Which KubeRay release objects are checked against, and what depends on it.

use serde_json::json;

use crate::rules::{object, with_metadata};
use crate::support::{
    command, config, directory, findings, findings_with, finish, results_with, template, yaml,
};

const NONE: [&str; 0] = [];

fn cluster(spec: &str) -> String {
    object("RayCluster", ["", spec, "", ""])
}

fn release(version: &str) -> String {
    format!("kuberayVersion: '{version}'")
}

fn message(text: &str, config: &str) -> String {
    results_with(text, config)[0]["message"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// A RayCronJob in the layout of KubeRay 1.8.
fn nested_cron_job(labels: &str) -> String {
    let mut cron_job = yaml(&object("RayCronJob", ["", "", "", ""]));
    let mut job = cron_job["spec"]["jobTemplate"].take();
    job["shutdownAfterJobFinishes"] = true.into();
    cron_job["spec"]["jobTemplate"] =
        json!({"metadata": {"labels": yaml(&format!("{{{labels}}}"))}, "spec": job});
    cron_job.to_string()
}

#[test]
fn a_patch_number_counts_and_its_absence_means_the_newest() {
    let restarting = template(
        "autoscaler: {version: v2}, head: {pod: {restartPolicy: Always}}, workers: {a: {replicas: {max: 4}}}",
    );
    for version in ["1.7", "1.7.3", "v1.7.4", "1.8"] {
        assert_eq!(
            findings_with(&restarting, &release(version)),
            NONE,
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
    assert_eq!(findings_with(&with_token, &release("1.5")), NONE);
    assert_eq!(
        findings_with(&with_token, &release("1.5.0")),
        ["schema/field-not-in-release spec.auth"]
    );
}

#[test]
fn a_finding_names_the_release_only_if_it_depends_on_it() {
    let too_new = cluster("idleSuspend: false");
    assert!(
        message(&too_new, &release("1.7.0"))
            .starts_with("with KubeRay 1.7.0, `idleSuspend` does not exist yet")
    );
    assert!(message(&too_new, &release("1.7.3")).starts_with("with KubeRay 1.7, "));

    let crossed = object("RayCluster", ["", "", "minReplicas: 2, maxReplicas: 1", ""]);
    assert!(message(&crossed, "").starts_with("with KubeRay 1.8 (assumed), "));
    assert!(!message(&cluster("colour: red"), "").contains("KubeRay"));
}

#[test]
fn a_cron_job_has_its_releases_layout_or_either_if_that_is_assumed() {
    let flat = object("RayCronJob", ["", "", "", ""]);
    let nested = nested_cron_job("");
    let gate = "featureGates: {RayCronJob: true}";
    let under = |version: &str| format!("{gate}, {}", release(version));

    for text in [&flat, &nested] {
        assert_eq!(findings_with(text, gate), NONE);
    }
    assert_eq!(findings_with(&flat, &under("1.7")), NONE);
    assert_eq!(findings_with(&nested, &under("1.8")), NONE);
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
        findings_with(&nested_cron_job("kueue.x-k8s.io/queue-name: q"), policy),
        NONE
    );
    assert_eq!(
        findings_with(&nested_cron_job(""), policy),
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
            message(&text, "").starts_with("with KubeRay 1.6.1, "),
            "{installer}"
        );
        assert_eq!(findings_with(&text, &release("1.8")), NONE);
    }

    let two_releases = format!(
        "{}\n---\n{}\n{too_new}",
        installers[0],
        installers[1].replace("1.6.1", "1.7.0")
    );
    assert_eq!(findings(&two_releases), NONE);
}

#[test]
fn a_platform_overrides_the_release_only_if_it_states_one() {
    let passes = |platform: &str, own: &str, text: &str| {
        let files = directory(&[
            ("platform.yaml", &config(platform)),
            ("own.yaml", &config(own)),
        ]);
        let mut command = command(files.path(), &["check", "--config=own.yaml", "-"]);
        finish(
            command.env("RAYFORM_CONFIG", "platform.yaml"),
            text.as_bytes(),
        )
        .code
            == 0
    };
    let too_new = cluster("idleSuspend: false");
    assert!(!passes("failOn: error", &release("1.6"), &too_new));
    assert!(passes(&release("1.8"), &release("1.6"), &too_new));
    assert!(!passes(&release("1.6"), &release("1.8"), &too_new));

    let gated = cluster("tlsOptions: {enabled: true}");
    let gate = |state: bool| format!("featureGates: {{RayClusterMTLS: {state}}}");
    assert!(passes("failOn: error", &gate(true), &gated));
    assert!(!passes(&gate(false), &gate(true), &gated));
    assert!(!passes(&release("1.8"), &gate(true), &gated));
}

#[test]
fn the_old_api_version_is_checked_like_the_current_one() {
    let old = |group: &str| {
        object("RayCluster", ["", "", group, ""]).replace("ray.io/v1", "ray.io/v1alpha1")
    };
    let deprecated = "schema/deprecated-version? apiVersion";
    assert_eq!(findings(&old("")), [deprecated]);
    assert_eq!(
        findings(&old("rayStartParams: null")),
        [
            deprecated,
            "schema/missing-field spec.workerGroupSpecs[0].rayStartParams"
        ]
    );
    assert_eq!(
        findings(&old("numOfHosts: 2")),
        [
            deprecated,
            "schema/unknown-field spec.workerGroupSpecs[0].numOfHosts"
        ]
    );

    let waived = with_metadata(&old(""), "annotations: {rayform.dev/ignore: schema}");
    assert_eq!(
        findings_with(&waived, "policy: {allowedImages: ['other/*']}").len(),
        2
    );
}

#[test]
fn no_waiver_gets_an_unknown_form_past_a_policy() {
    let waive =
        |text: &str| with_metadata(text, "annotations: {rayform.dev/ignore: 'schema, runtime'}");
    let policy = "policy: {requiredLabels: [], allowedImages: ['rayproject/*']}";

    let unknown = waive(&cluster("").replace("ray.io/v1", "ray.io/v2"));
    assert_eq!(findings(&unknown), NONE);
    assert_eq!(findings_with(&unknown, policy), ["policy/unchecked kind"]);

    let hidden = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "items": [yaml(&cluster(""))]});
    assert_eq!(
        findings_with(&hidden.to_string(), policy),
        ["policy/unchecked items"]
    );

    let both_layouts = waive(&nested_cron_job("").replace(
        r#""jobTemplate":{"#,
        r#""jobTemplate":{"rayClusterSpec":{},"#,
    ));
    assert_eq!(
        findings_with(&both_layouts, policy),
        ["policy/unchecked spec.jobTemplate"]
    );
}
