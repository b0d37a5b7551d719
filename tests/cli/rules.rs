//! Rules on hand-written objects, beyond the corpus: runtime, Kueue, GitOps and older releases.

use serde_json::{Value, json};

use crate::support::{IMAGE, findings, findings_with, template, yaml};

/// A valid object of a kind, with flow-style additions to its own spec, its cluster's spec, its worker group and that group's container.
pub fn object(kind: &str, [own, cluster, group, container]: [&str; 4]) -> String {
    let merge = |mut base: Value, additions: &str| {
        base.as_object_mut().unwrap().extend(
            yaml(&format!("{{{additions}}}"))
                .as_object()
                .unwrap()
                .clone(),
        );
        base
    };
    let ray = json!({"name": "ray", "image": IMAGE, "resources": {"limits": {"cpu": 1, "memory": "1Gi"}}});
    let pod = |container: Value| json!({"spec": {"containers": [container]}});
    let worker = merge(
        json!({"groupName": "w", "rayStartParams": {}, "template": pod(merge(ray.clone(), container))}),
        group,
    );
    let cluster = merge(
        json!({"headGroupSpec": {"rayStartParams": {}, "template": pod(ray)}, "workerGroupSpecs": [worker]}),
        cluster,
    );
    let spec = match kind {
        "RayJob" => {
            json!({"entrypoint": "x", "shutdownAfterJobFinishes": true, "rayClusterSpec": cluster})
        }
        "RayService" => {
            json!({"serveConfigV2": "applications: [{import_path: 'a:b'}]", "rayClusterConfig": cluster})
        }
        "RayCronJob" => {
            json!({"schedule": "@daily", "jobTemplate": {"entrypoint": "x", "rayClusterSpec": cluster}})
        }
        _ => cluster,
    };
    format!(
        "---\n{}\n",
        json!({"apiVersion": "ray.io/v1", "kind": kind, "metadata": {"name": "x"}, "spec": merge(spec, own)})
    )
}

pub fn with_metadata(object: &str, entries: &str) -> String {
    object.replace(
        r#""metadata":{"name":"x"}"#,
        &format!(r#""metadata":{{"name":"x", {entries}}}"#),
    )
}

fn ids(text: &str, config: &str) -> Vec<String> {
    findings_with(text, config)
        .iter()
        .map(|finding| finding.split(' ').next().unwrap().to_owned())
        .collect()
}

#[track_caller]
fn assert_each(cases: &[(String, &str)], config: &str) {
    let found = cases
        .iter()
        .enumerate()
        .map(|(index, (text, expected))| (index, expected, ids(text, config).join(" ")));
    let wrong: Vec<_> = found
        .filter(|(_, expected, found)| found != *expected)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn cluster(spec: &str) -> String {
    object("RayCluster", ["", spec, "", ""])
}

fn group(settings: &str) -> String {
    object("RayCluster", ["", "", settings, ""])
}

fn container(settings: &str) -> String {
    object("RayCluster", ["", "", "", settings])
}

fn job(spec: &str) -> String {
    object("RayJob", [spec, "", "", ""])
}

fn serve(config: &str) -> String {
    object(
        "RayService",
        [&format!("serveConfigV2: {}", json!(config)), "", "", ""],
    )
}

const AUTOSCALED: &str = "enableInTreeAutoscaling: true";

#[test]
fn what_every_component_accepts_and_ray_cannot_run_is_refused() {
    let head_with = |fields: &str| {
        format!(
            "headGroupSpec: {{template: {{spec: {{containers: [{{name: ray, image: a, {fields}}}]}}}}}}"
        )
    };
    assert_each(
        &[
            (cluster(""), ""),
            (
                container("image: rayproject/ray:2.46.0-py312"),
                "runtime/image-version-mismatch",
            ),
            (
                container("image: rayproject/ray:2.58.0-py311"),
                "runtime/image-version-mismatch",
            ),
            (container("image: example.com/app:1.0.0"), ""),
            (
                cluster("rayVersion: 2.57.0"),
                "runtime/ray-version-mismatch?",
            ),
            (
                cluster("rayVersion: 2.58.0").replace(IMAGE, "rayproject/ray:2.46.0"),
                "runtime/image-version-mismatch",
            ),
            (
                group(r#"rayStartParams: {resources: '{"a": 1}'}"#),
                "runtime/start-param-shell",
            ),
            (
                group(r#"rayStartParams: {resources: '"{\"a\": 1}"', node-ip-address: $POD_IP}"#),
                "",
            ),
            (
                group("rayStartParams: {temp-dir: /a b}"),
                "runtime/start-param-shell",
            ),
            (
                group("rayStartParams: {num-cpus: '0.5'}"),
                "runtime/start-param",
            ),
            (
                group("rayStartParams: {object-store-memory: 2Gi}"),
                "runtime/start-param",
            ),
            (
                group("rayStartParams: {object-store-memory: '2000000000'}"),
                "runtime/object-store",
            ),
            (
                group("rayStartParams: {from-the-future: a}"),
                "runtime/unknown-start-param",
            ),
            (
                object(
                    "RayCluster",
                    [
                        "",
                        "",
                        r#"rayStartParams: {resources: "'{\"a\": 1}'"}"#,
                        "args: [$KUBERAY_GEN_RAY_START_CMD]",
                    ],
                ),
                "runtime/start-command-variable?",
            ),
            (
                container("resources: {limits: {memory: 512m}}"),
                "runtime/memory-unit",
            ),
            (
                container("resources: {limits: {gpu.intel.com/i915: 1}}"),
                "runtime/unseen-accelerator?",
            ),
            (
                group(&format!(
                    "template: {{spec: {{containers: [{{name: log, image: fluent-bit}}, {{name: b, image: '{IMAGE}'}}]}}}}"
                )),
                "runtime/sidecar-first",
            ),
            (group("replicas: 5, maxReplicas: 2"), "runtime/replicas?"),
            (
                cluster("gcsFaultToleranceOptions: {}"),
                "kuberay/fault-tolerance-backend",
            ),
            (
                object("RayCluster", ["", AUTOSCALED, "", "resources: {}"]),
                "runtime/autoscaler",
            ),
            (
                object("RayCluster", ["", AUTOSCALED, "groupName: headgroup", ""]),
                "runtime/autoscaler",
            ),
            (
                cluster(&format!("{AUTOSCALED}, workerGroupSpecs: null")),
                "runtime/autoscaler",
            ),
            (
                object(
                    "RayCluster",
                    [
                        "",
                        AUTOSCALED,
                        "",
                        "resources: {limits: {cpu: 1, nvidia.com/mig-1g.5gb: 1}}",
                    ],
                ),
                "runtime/autoscaler-resources?",
            ),
            (
                object(
                    "RayJob",
                    [
                        "",
                        &head_with("ports: [{name: gcs, containerPort: 6379}]"),
                        "",
                        "",
                    ],
                ),
                "runtime/dashboard",
            ),
            (
                template("autoscaler: {enabled: true}, serviceAccountName: 1st"),
                "runtime/autoscaler-account",
            ),
            (job("entrypoint: ''"), "runtime/entrypoint"),
            (job("entrypoint: null, submissionMode: InteractiveMode"), ""),
            (job("submissionMode: HttpMode"), "runtime/submission-mode"),
            (job("entrypoint: a && b"), "runtime/entrypoint-shell?"),
            (job("entrypoint: a && b, submissionMode: HTTPMode"), ""),
            (job("entrypoint: 'a # b'"), "runtime/submitter-script"),
            (job("entrypoint: a;"), "runtime/submitter-script"),
            (
                job("runtimeEnvYAML: 'env_vars: {A: $B}'"),
                "runtime/submitter-expansion?",
            ),
            (
                job("runtimeEnvYAML: 'env_vars: {A: yes}'"),
                "runtime/runtime-env",
            ),
            (
                job("runtimeEnvYAML: 'workingDir: a'"),
                "runtime/runtime-env-key?",
            ),
            (
                object(
                    "RayJob",
                    ["", "gcsFaultToleranceOptions: {redisAddress: r}", "", ""],
                ),
                "runtime/job-fault-tolerance?",
            ),
            (
                serve("applications: [{importPath: 'a:b'}]"),
                "runtime/serve-config",
            ),
            (
                serve(
                    "applications: [{name: a, import_path: 'a:b'}, {name: b, import_path: 'a:c'}]",
                ),
                "runtime/serve-config",
            ),
            (serve("applications: ["), "runtime/serve-config"),
            (
                object("RayCronJob", ["", "", "", ""]),
                "runtime/cron-job-gate",
            ),
            (
                cluster("").replace("ray.io/v1", "ray.io/v1alpha1"),
                "schema/deprecated-version?",
            ),
            (
                cluster("").replace("RayCluster", "RayClusters"),
                "schema/unknown-kind",
            ),
        ],
        "",
    );
}

#[test]
fn what_kueue_cannot_admit_is_refused() {
    let queued = |object: String| with_metadata(&object, "labels: {kueue.x-k8s.io/queue-name: q}");
    let groups = |count: usize| {
        format!(
            "workers: {{{}}}, kueue: {{queue: q}}",
            (0..count)
                .map(|n| format!("g{n}: {{}},"))
                .collect::<String>()
        )
    };
    assert_each(
        &[
            (queued(job("")), ""),
            (queued(cluster(AUTOSCALED)), "kueue/autoscaling"),
            (queued(group("groupName: Head")), "kueue/groups"),
            (queued(group("minReplicas: 1")), "kueue/replicas?"),
            (queued(job("shutdownAfterJobFinishes: false")), "kueue/job"),
            (
                queued(job(
                    "rayClusterSpec: null, clusterSelector: {ray.io/cluster: c}",
                )),
                "kueue/job",
            ),
            (queued(job("suspend: true")), "kueue/suspend?"),
            (template(&groups(17)), ""),
            (template(&groups(18)), "kueue/groups"),
            (
                template(&(groups(17) + ", mode: Job, jobs: {a: {entrypoint: x}}")),
                "kueue/groups",
            ),
        ],
        "",
    );
}

#[test]
fn clashes_between_objects_and_with_gitops_are_found() {
    let stored = |address: &str, namespace: &str| {
        with_metadata(
            &cluster(&format!(
                "gcsFaultToleranceOptions: {{redisAddress: '{address}', externalStorageNamespace: s}}"
            )),
            &format!("namespace: {namespace}"),
        )
    };
    let service = "---\n{apiVersion: v1, kind: Service, metadata: {name: x-head-svc}}\n";
    assert_each(
        &[
            (cluster("").repeat(2), "gitops/duplicate"),
            (
                template("").replace("name: t", "name: x") + &cluster(""),
                "gitops/duplicate",
            ),
            (
                cluster("") + &with_metadata(&cluster(""), "namespace: other"),
                "",
            ),
            (cluster("") + &job(""), "gitops/name-clash"),
            (cluster("") + service, "gitops/name-clash"),
            (service.repeat(2), ""),
            (
                job("rayClusterSpec: null, clusterSelector: {ray.io/cluster: outside}"),
                "",
            ),
            (
                stored("redis.shared:6379", "a") + &stored("redis.shared:6379", "b"),
                "gitops/storage-namespace",
            ),
            (stored("redis:6379", "a") + &stored("redis:6379", "b"), ""),
            (
                object(
                    "RayService",
                    [
                        "",
                        "gcsFaultToleranceOptions: {redisAddress: r, externalStorageNamespace: s}",
                        "",
                        "",
                    ],
                ),
                "gitops/storage-namespace",
            ),
            (
                with_metadata(
                    &cluster(""),
                    "annotations: {argocd.argoproj.io/hook: PreSync}",
                ),
                "gitops/hook",
            ),
            (
                object("RayCluster", ["", AUTOSCALED, "replicas: 1", ""]),
                "gitops/autoscaled-replicas?",
            ),
            (
                job(
                    "deletionStrategy: {onSuccess: {policy: DeleteSelf}, onFailure: {policy: DeleteCluster}}",
                ),
                "gitops/self-deletion?",
            ),
            (
                job("").replace(r#""name":"x""#, r#""generateName":"x-""#),
                "gitops/generated-name?",
            ),
        ],
        "",
    );
}

#[test]
fn rules_follow_the_target_release() {
    assert_each(
        &[
            (
                cluster("upgradeStrategy: {type: Recreate}"),
                "schema/field-not-in-release",
            ),
            (
                group("minReplicas: 2, maxReplicas: 1"),
                "runtime/replica-bounds",
            ),
            (
                cluster("gcsFaultToleranceOptions: {redisAddress: ''}"),
                "runtime/redis-address",
            ),
            (group("rayStartParams: {labels: a=b}"), ""),
            (job("deletionPolicy: DeleteCluster"), "kuberay/feature-gate"),
            (
                job("submissionMode: SidecarMode"),
                "runtime/submission-mode",
            ),
            (
                object("RayCronJob", ["", "", "", ""]),
                "schema/unknown-kind",
            ),
        ],
        "kuberayVersion: '1.4'",
    );
    assert_each(
        &[(
            object("RayCronJob", ["schedule: TZ=UTC 0 3 * * *", "", "", ""]),
            "",
        )],
        "kuberayVersion: '1.6', featureGates: {RayCronJob: true}",
    );
    let result =
        &crate::support::results_with(&cluster("tlsOptions: {}"), "kuberayVersion: 1.5.2")[0];
    assert!(
        result["message"]
            .as_str()
            .unwrap()
            .starts_with("with KubeRay 1.5, `tlsOptions` does not exist yet")
    );
}

#[test]
fn ten_faults_give_ten_findings_in_one_run() {
    let text = format!(
        "apiVersion: ray.io/v1\nkind: RayCluster\nmetadata: {{name: {}}}\nspec:\n  headGroupSpec:\n    template:\n      spec:\n        tolerrations: []\n        containers:\n        \
         - {{name: ray, image: '{IMAGE}', resources: {{limits: {{memory: 16GB}}}}, volumeMounts: [{{name: data, mountPath: /data}}]}}\n  workerGroupSpecs:\n  \
         - {{groupName: a, minReplicas: 3, maxReplicas: 1, template: {{spec: {{containers: [{{name: ray, image: 'rayproject/ray:2.46.0'}}]}}}}}}\n  \
         - {{groupName: a, template: {{spec: {{containers: [{{name: ray, image: a, resources: {{requests: {{cpu: 2}}, limits: {{cpu: 1, memory: 512m}}}}}}]}}}}}}\n",
        "n".repeat(60)
    ) + &group("groupName: GPU_workers");
    let expected = [
        "kuberay/name",
        "schema/unknown-field",
        "schema/invalid-value",
        "workload/mount",
        "kuberay/replica-bounds",
        "runtime/image-version-mismatch",
        "kuberay/duplicate-group",
        "workload/request-above-limit",
        "runtime/memory-unit",
        "workload/group-name",
    ];
    assert_eq!(ids(&text, ""), expected);

    let labels: String = (0..10).map(|n| format!("l{n}: not valid,")).collect();
    assert_eq!(
        findings(&group(&format!(
            "template: {{metadata: {{labels: {{{labels}}}}}, spec: {{containers: [{{name: a, image: a}}]}}}}"
        )))
        .len(),
        10
    );
}
