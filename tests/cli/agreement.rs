//! Faults on which rayform once disagreed with the real API server and KubeRay.

use crate::support::findings_with;

const GATES: &str =
    "featureGates: {RayClusterNetworkPolicy: true, GCSFaultToleranceEmbeddedStorage: true}";

/// The rules of the real components' groups that a cluster breaks. Each `(slot, text)` adds fields to a map.
fn refusals(additions: &[(&str, &str)]) -> Vec<String> {
    let slot = |name: &str| {
        additions
            .iter()
            .find(|(slot, _)| *slot == name)
            .map_or("", |(_, text)| text)
    };
    let template = format!(
        "{{metadata: {{{}}}, spec: {{containers: [{{name: ray, image: ray, {}}}], {}}}}}",
        slot("podMetadata"),
        slot("container"),
        slot("pod")
    );
    refusals_of(&format!(
        "{{apiVersion: ray.io/v1, kind: RayCluster, metadata: {{name: a, {}}}, \
         spec: {{headGroupSpec: {{template: {template}, {}}}, {}}}, {}}}",
        slot("metadata"),
        slot("head"),
        slot("spec"),
        slot("root")
    ))
}

fn refusals_of(object: &str) -> Vec<String> {
    let findings = findings_with(object, GATES);
    let rules = findings
        .iter()
        .filter_map(|finding| finding.split(' ').next());
    let is_refusal = |rule: &&str| {
        ["input/", "schema/", "kuberay/", "workload/"]
            .iter()
            .any(|it| rule.starts_with(it))
    };
    rules.filter(is_refusal).map(str::to_owned).collect()
}

/// In each case, `<good|bad>` marks the value that decides.
#[track_caller]
fn assert_cases(rule: &str, slot: &str, cases: &[&str]) {
    for case in cases {
        let (before, rest) = case.split_once('<').unwrap();
        let (choice, after) = rest.split_once('>').unwrap();
        let (good, bad) = choice.split_once('|').unwrap();
        assert_eq!(
            refusals(&[(slot, &format!("{before}{good}{after}"))]),
            [""; 0],
            "{case}"
        );
        assert_eq!(
            refusals(&[(slot, &format!("{before}{bad}{after}"))]),
            [rule],
            "{case}"
        );
    }
}

#[test]
fn the_ingress_is_checked() {
    let cases = [
        "enableIngress: true, ingressOptions: {host: <'*.example.com'|10.0.0.1>}",
        "enableIngress: true, ingressOptions: {path: </a|a>}",
        "enableIngress: true, ingressOptions: {path: /a//b, pathType: <ImplementationSpecific|Exact>}",
        "enableIngress: <false|true>, ingressOptions: {tls: [{secretName: A}]}",
    ];
    assert_cases("workload/ingress", "head", &cases);
}

#[test]
fn network_policies_are_checked() {
    let cases = [
        "networkPolicy: {head: {ingressRules: [{ports: [{port: 80, endPort: <81|79>}]}]}}",
        "networkPolicy: {head: {ingressRules: [{from: [{<podSelector: {}|>}]}]}}",
        "networkPolicy: {head: {egressRules: [{to: [{ipBlock: {cidr: 10.0.0.0/<8|33>}}]}]}}",
        "networkPolicy: {head: {egressRules: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [<10|11>.1.0.0/16]}}]}]}}",
    ];
    assert_cases("workload/network-policy", "spec", &cases);
}

#[test]
fn claims_are_checked() {
    let cases = [
        "gcsFaultToleranceOptions: {backend: rocksdb, storage: {size: <1Gi|0>}}",
        "gcsFaultToleranceOptions: {backend: rocksdb, storage: {accessModes: [ReadWriteOncePod<|, ReadOnlyMany>]}}",
    ];
    assert_cases("workload/volume-claim", "spec", &cases);
    let source = "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], \
        resources: {requests: {storage: 1Gi}}, dataSource: {kind: <PersistentVolumeClaim|Snapshot>, name: a}}}}}]";
    assert_cases("workload/volume-claim", "pod", &[source]);
}

#[test]
fn storage_drivers_are_checked() {
    let cases = [
        "volumes: [{name: v, iscsi: {targetPortal: a, lun: 1, iqn: <'iqn.2001-04.com.example:a'|a>}}]",
        "volumes: [{name: v, fc: {targetWWNs: [a], <lun: 0|>}}]",
        "volumes: [{name: v, azureDisk: {diskName: a, diskURI: /subscriptions/a, kind: <Managed|Shared>}}]",
        "volumes: [{name: v, gcePersistentDisk: {pdName: a, partition: <255|256>}}]",
        "volumes: [{name: v, image: {<reference: a|>}}]",
    ];
    assert_cases("workload/volume", "pod", &cases);
}

#[test]
fn services_are_checked() {
    let cases = [
        "headService: {spec: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0</8|>]}}",
        "headService: {spec: {type: LoadBalancer, healthCheckNodePort: 30000, externalTrafficPolicy: <Local|Cluster>}}",
        "headService: {spec: {type: ExternalName, externalName: <a.b.|a_b>}}",
        "headService: {spec: {ipFamilies: [IPv4<|, IPv4>]}}",
        "headService: {spec: {<clusterIP: None, |>clusterIPs: [None]}}",
        "headService: {spec: {externalIPs: [<010.0.0.1|127.0.0.1>]}}",
        "headService: {metadata: {finalizers: [<example.com/|>keep]}}",
    ];
    assert_cases("workload/service", "head", &cases);
    let node_ports = "serviceType: NodePort, headService: {spec: {ports: \
        [{name: a, port: 1, nodePort: 30000}, {name: b, port: 2, nodePort: <30001|30000>}]}}";
    assert_cases("workload/service-port", "head", &[node_ports]);
}

#[test]
fn security_settings_are_checked() {
    let rule = "workload/security-context";
    assert_cases(
        rule,
        "container",
        &["securityContext: {procMount: <Default|Unmasked>}"],
    );
    assert_cases(
        rule,
        "pod",
        &["hostIPC: <false|true>, securityContext: {sysctls: [{name: kernel.sem, value: a}]}"],
    );
    let annotations = [
        "annotations: {container.apparmor.security.beta.kubernetes.io/<ray|other>: unconfined}",
        "annotations: {seccomp.security.alpha.kubernetes.io/pod: <docker/default|default>}",
    ];
    assert_cases(rule, "podMetadata", &annotations);
    let systems = [
        "os: {name: <linux|windows>}, securityContext: {runAsUser: 1}",
        "hostNetwork: <true|false>, securityContext: {windowsOptions: {hostProcess: true}}",
        "securityContext: {windowsOptions: {runAsUserName: <a|a/b>}}",
    ];
    assert_cases("workload/operating-system", "pod", &systems);
}

#[test]
fn rarer_pod_fields_are_checked() {
    assert_cases("workload/resources", "pod", &["overhead: {<cpu|cpus>: 1}"]);
    assert_cases(
        "workload/dns",
        "pod",
        &["hostnameOverride: a, hostNetwork: <false|true>"],
    );
    let cost = "annotations: {controller.kubernetes.io/pod-deletion-cost: <'-1'|low>}";
    assert_cases("workload/pod-metadata", "podMetadata", &[cost]);
    let rules = "<restartPolicy: Never, |>restartPolicyRules: [{action: Restart, exitCodes: {operator: In}}]";
    assert_cases("workload/container-policy", "container", &[rules]);
    let file = "env: [{name: A, valueFrom: {fileKeyRef: {volumeName: none, path: a, key: A}}}]";
    assert_eq!(refusals(&[("container", file)]), ["workload/env"]);
    let keys = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
        [{topologyKey: a, labelSelector: {}, matchLabelKeys: [a], mismatchLabelKeys: [<b|a>]}]}}";
    assert_cases("workload/placement", "pod", &[keys]);
}

#[test]
fn a_pods_own_resources_must_hold_the_operators_containers() {
    let pod = ("pod", "resources: {requests: {memory: 256Mi}}");
    assert_eq!(refusals(&[pod]), [""; 0]);
    assert_eq!(
        refusals(&[pod, ("spec", "enableInTreeAutoscaling: true")]),
        ["workload/request-above-limit"]
    );
}

#[test]
fn owners_and_statuses_are_checked() {
    let owner = "ownerReferences: [{apiVersion: v1, kind: A, name: a, uid: <a|''>}]";
    assert_cases("schema/metadata", "metadata", &[owner]);
    assert_cases(
        "schema/unknown-field",
        "root",
        &["status: {state: <1|{a: b}>}"],
    );
    let port = "headService: {status: {loadBalancer: {ingress: [{ports: [{port: 1, protocol: TCP<, error: a|>}]}]}}}";
    assert_cases("schema/missing-field", "head", &[port]);
}

#[test]
fn the_submission_mode_becomes_a_label() {
    let job = "{apiVersion: ray.io/v1, kind: RayJob, metadata: {name: a}, spec: {submissionMode: HTTP mode, \
        rayClusterSpec: {headGroupSpec: {template: {spec: {containers: [{name: ray, image: ray}]}}}}}}";
    assert_eq!(refusals_of(job), ["workload/cluster-label"]);
}

#[test]
fn each_number_of_a_duration_needs_a_unit() {
    let service = "{apiVersion: ray.io/v1, kind: RayService, \
        metadata: {name: a, annotations: {ray.io/initializing-timeout: 30m0}}, \
        spec: {rayClusterConfig: {headGroupSpec: {template: {spec: {containers: [{name: ray, image: ray}]}}}}}}";
    assert_eq!(refusals_of(service), ["kuberay/service-timeout"]);
}

#[test]
fn a_label_key_of_the_pod_may_not_repeat_its_selector() {
    let spread = "topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, \
        labelSelector: {matchLabels: {team: a}}, matchLabelKeys: [team]}]";
    assert_eq!(refusals(&[("pod", spread)]), [""; 0]);
    assert_eq!(
        refusals(&[("pod", spread), ("podMetadata", "labels: {team: a}")]),
        ["workload/placement"]
    );
}

#[test]
fn a_scheduled_job_cannot_carry_an_empty_submitter_template() {
    let job = "{submissionMode: HTTPMode, clusterSelector: {ray.io/cluster: a}, submitterPodTemplate: {}}";
    let object = |kind, spec| {
        format!("{{apiVersion: ray.io/v1, kind: {kind}, metadata: {{name: a}}, spec: {spec}}}")
    };
    assert_eq!(refusals_of(&object("RayJob", job)), [""; 0]);
    let scheduled = format!("{{schedule: '@daily', jobTemplate: {job}}}");
    assert_eq!(
        refusals_of(&object("RayCronJob", &scheduled)),
        ["workload/submitter"]
    );
}
