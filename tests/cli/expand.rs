//! What templates expand to.

use serde_json::{Value, json};

use crate::support::{IMAGE, bare_template, findings, render, template, yaml};

fn cluster(spec: &str) -> Value {
    render(&template(spec)).remove(0)["spec"].take()
}

fn head(spec: &str) -> Value {
    cluster(spec)["headGroupSpec"].take()
}

fn head_pod(spec: &str) -> Value {
    head(spec)["template"]["spec"].take()
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["name"].as_str().unwrap())
        .collect()
}

#[test]
fn without_conventions_only_what_was_said_is_emitted() {
    let expected = json!({
        "rayVersion": "2.58.0",
        "headGroupSpec": {"rayStartParams": {"num-gpus": "0"}, "template": {"spec": {"containers": [{"name": "ray-head", "image": IMAGE}]}}},
        "workerGroupSpecs": [],
    });
    assert_eq!(cluster("odh: false"), expected);
}

#[test]
fn each_convention_can_be_dropped_or_overridden() {
    let pod = head_pod("odh: {trustedCA: false}");
    assert!(pod["volumes"].is_null() && pod["containers"][0]["lifecycle"].is_object());
    let pod = head_pod("odh: {stopHook: false}");
    assert!(pod["volumes"].is_array() && pod["containers"][0]["lifecycle"].is_null());

    let pod = head_pod(
        "env: {RAY_USAGE_STATS_ENABLED: '1'}, volumes: {odh-ca-cert: {emptyDir: {}, mountPath: /etc/ssl/certs/odh-ca-bundle.crt}}",
    );
    assert_eq!(
        pod["containers"][0]["env"],
        json!([{"name": "RAY_USAGE_STATS_ENABLED", "value": "1"}])
    );
    assert_eq!(
        names(&pod["volumes"]),
        ["odh-ca-cert", "odh-trusted-ca-cert"]
    );
    assert_eq!(
        pod["containers"][0]["volumeMounts"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
}

#[test]
fn sizes_set_requests_limits_and_num_cpus() {
    let cases = [
        (
            "cpu: 0.5, memory: 8",
            json!({"requests": {"cpu": "500m", "memory": "8G"}, "limits": {"cpu": "500m", "memory": "8G"}}),
            "1",
        ),
        (
            "cpu: {request: 2900m}, memory: {limit: '1.5'}",
            json!({"requests": {"cpu": "2900m"}, "limits": {"memory": "1500M"}}),
            "2",
        ),
        (
            "cpu: 1, memory: null, resources: {ephemeral-storage: {request: 1Gi}}",
            json!({"requests": {"cpu": "1", "ephemeral-storage": "1Gi"}, "limits": {"cpu": "1"}}),
            "1",
        ),
        (
            "cpu: {request: 0, limit: 0}, memory: null",
            json!({"requests": {"cpu": "0"}, "limits": {"cpu": "0"}}),
            "0",
        ),
    ];
    for (settings, resources, cpus) in cases {
        let head = head(&format!("head: {{{settings}}}"));
        assert_eq!(
            head["template"]["spec"]["containers"][0]["resources"],
            resources
        );
        assert_eq!(head["rayStartParams"]["num-cpus"], cpus);
    }
}

#[test]
fn mapped_resources_are_summed_by_ray_name() {
    let params = head(
        "resourceMapping: {example.com/fpga: FPGA}, head: {cpu: 1, memory: 1, gpu: 1, rayResources: {disk: 2}, resources: {nvidia.com/mig-1g.5gb: 2, \
         huawei.com/Ascend910: 1, huawei.com/Ascend310: 2, example.com/fpga: 1, ephemeral-storage: 5Gi}}",
    )["rayStartParams"]
        .take();
    assert_eq!(
        (&params["num-gpus"], &params["resources"]),
        (&json!("3"), &json!(r#"'{"FPGA":1,"NPU":3,"disk":2}'"#))
    );
}

#[test]
fn start_params_stay_text() {
    let params = head(r#"rayStartParams: {temp-dir: "/tmp/it's; rm $ x", node-name: $(POD), system-config: {a: null}, object-store-memory: 2000000000, block: null}"#)["rayStartParams"].take();
    assert_eq!(params["temp-dir"], r"'/tmp/it'\''s; rm $$ x'");
    assert_eq!(params["node-name"], "'$(POD)'");
    assert_eq!(params["system-config"], r#"'{"a":null}'"#);
    assert_eq!(params["object-store-memory"], "2000000000");
    assert!(params["block"].is_null());
    assert_eq!(
        head("head: {kuberay: {rayStartParams: {node-name: $HOSTNAME}}}")["rayStartParams"]["node-name"],
        "$HOSTNAME"
    );
}

#[test]
fn variables_come_before_those_that_refer_to_them() {
    let pod = head_pod("odh: false, env: {A: $(Z)/$(A), B: $$(Y), Y: b, Z: $(Y)}");
    assert_eq!(names(&pod["containers"][0]["env"]), ["Y", "Z", "A", "B"]);
}

#[test]
fn an_autoscaled_cluster_states_replicas_only_for_kueue_or_a_job() {
    let workers = "workers: {a: {replicas: {min: 1, max: 3}}, b: {}}";
    let standing = cluster(workers);
    assert_eq!(standing["enableInTreeAutoscaling"], true);
    for group in standing["workerGroupSpecs"].as_array().unwrap() {
        assert!(group["replicas"].is_null());
        assert_eq!(group["template"]["spec"]["restartPolicy"], "Never");
    }
    assert_eq!(
        cluster(&format!("{workers}, kueue: {{queue: q, elastic: true}}"))["workerGroupSpecs"][0]["replicas"],
        1
    );
    assert_eq!(
        cluster(&format!(
            "{workers}, mode: Job, jobs: {{a: {{entrypoint: x}}}}"
        ))["rayClusterSpec"]["workerGroupSpecs"][0]["replicas"],
        1
    );
}

#[test]
fn ray_version_comes_only_from_a_ray_tag() {
    let version = |spec: &str| render(&bare_template(spec))[0]["spec"]["rayVersion"].clone();
    assert_eq!(
        version("image: 'example.com/my-ray:2.52.1-cu128'"),
        "2.52.1"
    );
    assert!(version("image: 'example.com/app:2.52.1'").is_null());
    assert!(version(&format!("image: {IMAGE}, rayVersion: null")).is_null());
}

#[test]
fn metadata_goes_to_objects_and_kueue_only_to_the_owner() {
    let text = template("kueue: {queue: q}, jobs: {a: {entrypoint: x, labels: {own: job}}}").replace(
        "{name: t}",
        "{name: t, namespace: ns, labels: {team: a}, annotations: {note: b, kueue.x-k8s.io/x: c, config.kubernetes.io/local-config: 'true'}}",
    );
    let objects = render(&text);
    let labels = json!({"team": "a", "ray.io/cluster": "t", "kueue.x-k8s.io/queue-name": "q"});
    assert_eq!(
        objects[0]["metadata"],
        json!({"name": "t", "namespace": "ns", "labels": labels, "annotations": {"note": "b", "kueue.x-k8s.io/x": "c"}})
    );
    assert_eq!(
        objects[1]["metadata"],
        json!({"name": "t-a", "namespace": "ns", "labels": {"team": "a", "own": "job"}, "annotations": {"note": "b"}})
    );
    assert!(objects[0]["spec"]["headGroupSpec"]["template"]["metadata"].is_null());
}

#[test]
fn fault_tolerance_reaches_a_job() {
    let spec = cluster(
        "mode: Job, jobs: {a: {entrypoint: x}}, gcsFaultTolerance: {redisAddress: 'r:1', redisUsernameSecret: {name: s, key: u}}",
    );
    let expected = json!({"redisAddress": "r:1", "redisUsername": {"valueFrom": {"secretKeyRef": {"name": "s", "key": "u"}}}});
    assert_eq!(spec["rayClusterSpec"]["gcsFaultToleranceOptions"], expected);
}

#[test]
fn patches_keep_the_ray_container_first_and_replace_a_hook_whole() {
    let pod = head_pod(
        "container: {name: main, lifecycle: {preStop: {sleep: {seconds: 5}}}}, head: {pod: {containers: [{name: log, image: a}, {name: main, tty: true}]}}",
    );
    assert_eq!(names(&pod["containers"]), ["main", "log"]);
    assert_eq!(
        pod["containers"][0]["lifecycle"],
        json!({"preStop": {"sleep": {"seconds": 5}}})
    );
    assert_eq!(pod["containers"][0]["tty"], true);
}

#[test]
fn a_service_has_a_serve_port_and_its_config_as_a_string() {
    let spec = cluster(
        "mode: Service, serve: {config: {applications: [{import_path: 'a:b', route_prefix: null}]}, kuberay: {excludeHeadPodFromServeSvc: true}}",
    );
    assert_eq!(
        yaml(spec["serveConfigV2"].as_str().unwrap()),
        json!({"applications": [{"import_path": "a:b", "route_prefix": null}]})
    );
    assert_eq!(
        names(
            &spec["rayClusterConfig"]["headGroupSpec"]["template"]["spec"]["containers"][0]["ports"]
        ),
        ["gcs", "dashboard", "client", "serve"]
    );
    assert_eq!(spec["excludeHeadPodFromServeSvc"], true);
}

#[test]
fn each_mistake_is_one_finding_at_the_field_that_was_written() {
    let cases = [
        ("env: {A: !text }", "input/syntax spec.env.A"),
        (
            "workers: {a: {gpu: 1, cpu: 1, memory: }}",
            "template/accelerator-size spec.workers.a.memory",
        ),
        (
            "presets: {big: {cpu: 4, memory: 8}}, workers: {a: {use: [bgi], gpu: 1}}",
            "template/preset spec.workers.a.use[0]",
        ),
        (
            "container: {resources: null}",
            "template/typed-field spec.container.resources",
        ),
        (
            "kueue: {queue: ''}",
            "template/invalid-value spec.kueue.queue",
        ),
        (
            "jobs: {a: {entrypoint: true}}",
            "template/invalid-value spec.jobs.a.entrypoint",
        ),
        (
            "tolerrations: []",
            "template/unknown-field spec.tolerrations",
        ),
        (
            "head: {replicas: 2}",
            "template/unknown-field spec.head.replicas",
        ),
        (
            "head: {memory: 16GB}",
            "template/invalid-value spec.head.memory",
        ),
        (
            "head: {memory: 512m}",
            "template/memory-unit spec.head.memory",
        ),
        (
            "head: {memory: 4096}",
            "template/memory-unit spec.head.memory",
        ),
        ("env: {A: 1.0}", "template/invalid-value spec.env.A"),
        ("env: {A: on}", "template/invalid-value spec.env.A"),
        (
            "env: [{name: A, value: b}]",
            "template/invalid-value spec.env",
        ),
        ("env: {A: $(B), B: $(A)}", "template/env-cycle spec.env.B"),
        ("rayVersion: 2.10", "template/invalid-value spec.rayVersion"),
        (
            "mode: job, jobs: {a: {entrypoint: x, backoffLimit: 1}}",
            "template/invalid-value spec.mode",
        ),
        ("mode: Job", "template/mode spec.jobs"),
        ("mode: Service", "template/mode spec.serve"),
        ("serve: {config: {}}", "template/mode spec.serve"),
        ("workers: {cpu: }", "template/empty-value spec.workers.cpu"),
        (
            "volumes: {a: {emptyDir: }}",
            "template/empty-value spec.volumes.a.emptyDir",
        ),
        (
            "volumes: {a: {mountPath: /a}}",
            "template/missing-field spec.volumes.a",
        ),
        (
            "workers: {a: {use: [big]}}",
            "template/preset spec.workers.a.use[0]",
        ),
        (
            "workers: {a: {replicas: {min: 1}}}",
            "template/missing-field spec.workers.a.replicas.max",
        ),
        (
            "workers: {a: {replicas: {min: 3, max: 1}}}",
            "kuberay/replica-bounds spec.workers.a.replicas.min",
        ),
        (
            "workers: {a: {gpu: 1, cpu: 8}}",
            "template/accelerator-size spec.workers.a.memory",
        ),
        (
            "workers: {a: {cpu: -1}}",
            "workload/resources spec.workers.a.cpu",
        ),
        (
            "head: {rayResources: {GPU: 1}}",
            "template/typed-field spec.head.rayResources.GPU",
        ),
        (
            "head: {resources: {cpu: 1}}",
            "template/typed-field spec.head.resources.cpu",
        ),
        (
            "rayStartParams: {resources: {a: 1}}",
            "template/typed-field spec.rayStartParams.resources",
        ),
        (
            "rayStartParams: {node-name: $HOST}",
            "template/start-param spec.rayStartParams.node-name",
        ),
        (
            "rayStartParams: {node-name: $(hostname -i)}",
            "template/start-param spec.rayStartParams.node-name",
        ),
        (
            "rayStartParams: {num_cpus: 1}",
            "runtime/unknown-start-param spec.rayStartParams.num_cpus",
        ),
        (
            "container: {image: a}",
            "template/typed-field spec.container.image",
        ),
        (
            "pod: {tolerations: []}",
            "template/typed-field spec.pod.tolerations",
        ),
        (
            "head: {pod: {containers: [{name: ray-head, env: []}]}}",
            "template/typed-field spec.head.pod.containers[0].env",
        ),
        (
            "head: {pod: {containers: [{name: ray-head, $patch: delete}]}}",
            "template/invalid-value spec.head.pod.containers",
        ),
        (
            "kuberay: {workerGroupSpecs: []}",
            "template/typed-field spec.kuberay.workerGroupSpecs",
        ),
        (
            "head: {kuberay: {resources: {a: '1'}}}",
            "template/typed-field spec.head.kuberay.resources",
        ),
        (
            "container: {volumeMounts: [{name: a, mountPath: /a}]}",
            "workload/mount spec.container.volumeMounts[0].name",
        ),
        (
            "pod: {containers: [{name: log}]}",
            "workload/image spec.pod.containers[0].image",
        ),
        (
            "gcsFaultTolerance: {}",
            "template/missing-field spec.gcsFaultTolerance.redisAddress",
        ),
        (
            "gcsFaultTolerance: {redisAddress: r}, env: {REDIS_PASSWORD: a}",
            "kuberay/fault-tolerance-conflict spec.env.REDIS_PASSWORD",
        ),
        (
            "env: {RAY_REDIS_ADDRESS: r}",
            "kuberay/redis-without-fault-tolerance spec.env.RAY_REDIS_ADDRESS",
        ),
        (
            "kueue: {queue: q}, workers: {a: {replicas: {max: 2}}}",
            "kueue/autoscaling spec.workers.a.replicas",
        ),
        (
            "autoscaler: {version: v2}",
            "template/no-effect? spec.autoscaler.version",
        ),
        (
            "presets: {a: {cpu: 1}}",
            "template/no-effect? spec.presets.a",
        ),
        (
            "env: {A: a}, head: {env: {A: b}}",
            "template/no-effect? spec.env.A",
        ),
        (
            "volumes: {a: {emptyDir: {}, readOnly: true}}",
            "template/no-effect? spec.volumes.a.readOnly",
        ),
        (
            "head: {cpu: 1, memory: 1, resources: {example.com/xpu: 1}}",
            "runtime/unseen-accelerator? spec.head.resources[\"example.com/xpu\"]",
        ),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .map(|(spec, expected)| (spec, expected, findings(&template(spec))))
        .filter(|(_, expected, found)| found != &[**expected])
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_missing_or_misspelt_image_is_one_finding() {
    assert_eq!(
        findings(&bare_template("workers: {a: {}, b: {}}")),
        ["template/missing-field spec.image"]
    );
    assert_eq!(
        findings(&bare_template("imag: a, workers: {a: {}}")),
        ["template/unknown-field spec.imag"]
    );
    assert_eq!(
        findings(&bare_template("head: {image: a}, workers: {a: {}}")),
        ["template/missing-field spec.workers.a.image"]
    );
}

#[test]
fn an_unknown_kind_or_version_of_ours_is_an_error() {
    assert_eq!(
        findings(&template("").replace("RayClusterTemplate", "RayClusterTemplat")),
        ["template/unknown-kind kind"]
    );
    for version in [
        "rayform.dev/v1",
        "rayform.dev",
        "rayform.io/v1alpha1",
        "Rayform.dev/v1alpha1",
        "ray.io/v1",
    ] {
        assert_eq!(
            findings(&template("").replace("rayform.dev/v1alpha1", version)),
            ["template/unknown-kind apiVersion"],
            "{version}"
        );
    }
}

#[test]
fn a_bad_name_is_reported_once_however_many_objects_it_names() {
    let text = template("jobs: {a: {entrypoint: x}, b: {entrypoint: x}}");
    assert_eq!(
        findings(&text.replace("{name: t}", "{name: My_Cluster}")).len(),
        1
    );
    assert_eq!(findings(&text.replace("{name: t}", "{name: 1st}")).len(), 1);
    assert_eq!(
        findings(&text.replace("{name: t}", &format!("{{name: {}}}", "a".repeat(46)))),
        ["kuberay/name spec.jobs.a", "kuberay/name spec.jobs.b"]
    );
}

#[test]
fn the_heads_ports_follow_its_start_params() {
    let ports =
        head_pod("head: {rayStartParams: {port: 6380, dashboard-port: '9000'}}")["containers"][0]["ports"].take();
    assert_eq!(
        json!([
            ports[0]["containerPort"],
            ports[1]["containerPort"],
            ports[2]["containerPort"]
        ]),
        json!([6380, 9000, 10001])
    );
}

#[test]
fn near_misses_of_the_rules_pass() {
    assert_eq!(
        findings(&template("head: {resources: {example.com/uinput: 1}}")),
        [""; 0]
    );
    assert_eq!(
        findings(&bare_template("image: a, rayVersion: null")),
        [""; 0]
    );
    assert_eq!(
        head("rayStartParams: {node-name: $$(A)}")["rayStartParams"]["node-name"],
        "'$$(A)'"
    );
}

#[test]
fn a_queue_label_that_is_replaced_is_a_warning() {
    let text = template("kueue: {queue: a}").replace(
        "{name: t}",
        "{name: t, labels: {kueue.x-k8s.io/queue-name: b}}",
    );
    assert_eq!(
        findings(&text),
        ["template/no-effect? metadata.labels[\"kueue.x-k8s.io/queue-name\"]"]
    );
}

#[test]
fn every_quantity_is_spelt_as_a_controller_writes_it_back() {
    let sidecar = "{name: s, image: s, resources: {limits: {cpu: 1, memory: 1024Mi}}}";
    let spec = format!(
        "head: {{cpu: 2000m, memory: 1.5Gi, gpu: 1}}, pod: {{containers: [{sidecar}]}}, volumes: {{v: {{emptyDir: {{sizeLimit: 0.5Gi}}}}}}"
    );
    let objects = render(&template(&spec));
    let pod = &objects[0]["spec"]["headGroupSpec"]["template"]["spec"];

    assert_eq!(
        pod["containers"][0]["resources"]["limits"],
        json!({"cpu": "2", "memory": "1536Mi", "nvidia.com/gpu": "1"})
    );
    assert_eq!(
        pod["containers"][1]["resources"]["limits"],
        json!({"cpu": "1", "memory": "1Gi"})
    );
    assert!(
        pod["volumes"]
            .as_array()
            .unwrap()
            .contains(&json!({"name": "v", "emptyDir": {"sizeLimit": "512Mi"}}))
    );
}
