//! Faults on which rayform once disagreed with the real API server and KubeRay.

use crate::support::{NO_FINDINGS, rule_ids_with};

const GATES: &str =
    "featureGates: {RayClusterNetworkPolicy: true, GCSFaultToleranceEmbeddedStorage: true}";

/// The groups of the rules that stand for a real component's refusal.
const REFUSING_GROUPS: [&str; 4] = ["input/", "schema/", "kuberay/", "workload/"];

/// A map of a RayCluster with a lone head.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Root,
    Metadata,
    Spec,
    Head,
    PodMetadata,
    Pod,
    Container,
}

/// Why a cluster is refused that has these fields added to its maps.
fn refusals(additions: &[(Slot, &str)]) -> Vec<String> {
    let added_to = |wanted: Slot| match additions.iter().find(|(slot, _)| *slot == wanted) {
        Some((_, fields)) => *fields,
        None => "",
    };

    let container = format!("{{name: ray, image: ray, {}}}", added_to(Slot::Container));
    let pod = format!("{{containers: [{container}], {}}}", added_to(Slot::Pod));
    let template = format!(
        "{{metadata: {{{}}}, spec: {pod}}}",
        added_to(Slot::PodMetadata)
    );
    let head = format!("{{template: {template}, {}}}", added_to(Slot::Head));
    let spec = format!("{{headGroupSpec: {head}, {}}}", added_to(Slot::Spec));
    let metadata = format!("{{name: a, {}}}", added_to(Slot::Metadata));

    refusals_of(&format!(
        "{{apiVersion: ray.io/v1, kind: RayCluster, metadata: {metadata}, spec: {spec}, {}}}",
        added_to(Slot::Root)
    ))
}

fn refusals_of(object: &str) -> Vec<String> {
    let mut rules = rule_ids_with(object, GATES);
    rules.retain(|rule| REFUSING_GROUPS.iter().any(|group| rule.starts_with(group)));
    rules
}

/// In each case, `<good|bad>` marks the value that decides.
#[track_caller]
fn assert_cases(rule: &str, slot: Slot, cases: &[&str]) {
    for case in cases {
        let (before, rest) = case.split_once('<').unwrap();
        let (choice, after) = rest.split_once('>').unwrap();
        let (good, bad) = choice.split_once('|').unwrap();
        let refusals_with = |value| refusals(&[(slot, &format!("{before}{value}{after}"))]);

        assert_eq!(refusals_with(good), NO_FINDINGS, "{case}");
        assert_eq!(refusals_with(bad), [rule], "{case}");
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
    assert_cases("workload/ingress", Slot::Head, &cases);
}

#[test]
fn network_policies_are_checked() {
    let cases = [
        "networkPolicy: {head: {ingressRules: [{ports: [{port: 80, endPort: <81|79>}]}]}}",
        "networkPolicy: {head: {ingressRules: [{from: [{<podSelector: {}|>}]}]}}",
        "networkPolicy: {head: {egressRules: [{to: [{ipBlock: {cidr: 10.0.0.0/<8|33>}}]}]}}",
        "networkPolicy: {head: {egressRules: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [<10|11>.1.0.0/16]}}]}]}}",
    ];
    assert_cases("workload/network-policy", Slot::Spec, &cases);
}

#[test]
fn claims_are_checked() {
    let cases = [
        "gcsFaultToleranceOptions: {backend: rocksdb, storage: {size: <1Gi|0>}}",
        "gcsFaultToleranceOptions: {backend: rocksdb, storage: {accessModes: [ReadWriteOncePod<|, ReadOnlyMany>]}}",
    ];
    assert_cases("workload/volume-claim", Slot::Spec, &cases);

    let source = "volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], \
        resources: {requests: {storage: 1Gi}}, dataSource: {kind: <PersistentVolumeClaim|Snapshot>, name: a}}}}}]";
    assert_cases("workload/volume-claim", Slot::Pod, &[source]);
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
    assert_cases("workload/volume", Slot::Pod, &cases);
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
    assert_cases("workload/service", Slot::Head, &cases);

    let node_ports = "serviceType: NodePort, headService: {spec: {ports: \
        [{name: a, port: 1, nodePort: 30000}, {name: b, port: 2, nodePort: <30001|30000>}]}}";
    assert_cases("workload/service-port", Slot::Head, &[node_ports]);
}

#[test]
fn security_settings_are_checked() {
    let rule = "workload/security-context";
    assert_cases(
        rule,
        Slot::Container,
        &["securityContext: {procMount: <Default|Unmasked>}"],
    );
    assert_cases(
        rule,
        Slot::Pod,
        &["hostIPC: <false|true>, securityContext: {sysctls: [{name: kernel.sem, value: a}]}"],
    );

    let annotations = [
        "annotations: {container.apparmor.security.beta.kubernetes.io/<ray|other>: unconfined}",
        "annotations: {seccomp.security.alpha.kubernetes.io/pod: <docker/default|default>}",
    ];
    assert_cases(rule, Slot::PodMetadata, &annotations);

    let systems = [
        "os: {name: <linux|windows>}, securityContext: {runAsUser: 1}",
        "hostNetwork: <true|false>, securityContext: {windowsOptions: {hostProcess: true}}",
        "securityContext: {windowsOptions: {runAsUserName: <a|a/b>}}",
    ];
    assert_cases("workload/operating-system", Slot::Pod, &systems);
}

#[test]
fn rarer_pod_fields_are_checked() {
    assert_cases(
        "workload/resources",
        Slot::Pod,
        &["overhead: {<cpu|cpus>: 1}"],
    );
    assert_cases(
        "workload/dns",
        Slot::Pod,
        &["hostnameOverride: a, hostNetwork: <false|true>"],
    );

    let cost = "annotations: {controller.kubernetes.io/pod-deletion-cost: <'-1'|low>}";
    assert_cases("workload/pod-metadata", Slot::PodMetadata, &[cost]);

    let rules = "<restartPolicy: Never, |>restartPolicyRules: [{action: Restart, exitCodes: {operator: In}}]";
    assert_cases("workload/container-policy", Slot::Container, &[rules]);

    let file = "env: [{name: A, valueFrom: {fileKeyRef: {volumeName: none, path: a, key: A}}}]";
    assert_eq!(refusals(&[(Slot::Container, file)]), ["workload/env"]);

    let keys = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
        [{topologyKey: a, labelSelector: {}, matchLabelKeys: [a], mismatchLabelKeys: [<b|a>]}]}}";
    assert_cases("workload/placement", Slot::Pod, &[keys]);
}

#[test]
fn a_pods_own_resources_must_hold_the_operators_containers() {
    let pod = (Slot::Pod, "resources: {requests: {memory: 256Mi}}");
    assert_eq!(refusals(&[pod]), NO_FINDINGS);
    assert_eq!(
        refusals(&[pod, (Slot::Spec, "enableInTreeAutoscaling: true")]),
        ["workload/request-above-limit"]
    );
}

#[test]
fn owners_and_statuses_are_checked() {
    let owner = "ownerReferences: [{apiVersion: v1, kind: A, name: a, uid: <a|''>}]";
    assert_cases("schema/metadata", Slot::Metadata, &[owner]);
    assert_cases(
        "schema/unknown-field",
        Slot::Root,
        &["status: {state: <1|{a: b}>}"],
    );

    let port = "headService: {status: {loadBalancer: {ingress: [{ports: [{port: 1, protocol: TCP<, error: a|>}]}]}}}";
    assert_cases("schema/missing-field", Slot::Head, &[port]);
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
    assert_eq!(refusals(&[(Slot::Pod, spread)]), NO_FINDINGS);
    assert_eq!(
        refusals(&[
            (Slot::Pod, spread),
            (Slot::PodMetadata, "labels: {team: a}")
        ]),
        ["workload/placement"]
    );
}

#[test]
fn a_scheduled_job_cannot_carry_an_empty_submitter_template() {
    let job = "{submissionMode: HTTPMode, clusterSelector: {ray.io/cluster: a}, submitterPodTemplate: {}}";
    let object = |kind, spec| {
        format!("{{apiVersion: ray.io/v1, kind: {kind}, metadata: {{name: a}}, spec: {spec}}}")
    };
    assert_eq!(refusals_of(&object("RayJob", job)), NO_FINDINGS);

    let scheduled = format!("{{schedule: '@daily', jobTemplate: {job}}}");
    assert_eq!(
        refusals_of(&object("RayCronJob", &scheduled)),
        ["workload/submitter"]
    );
}
