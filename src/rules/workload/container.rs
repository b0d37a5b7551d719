//! Containers: names, images, ports, probes and hooks.

use super::pod::Pod;
use super::{PROTOCOLS, env, exactly_one, port_or_name, protocol, resources, security, volumes};
use crate::finding::{Faults, rules};
use crate::model::kubernetes::names::Syntax;
use crate::yaml::Node;

rules! {
    group: Workload;

    NAME = Error "workload/container-name",
        "A container's name is no DNS label, or is taken by another container, KubeRay's own included.",
        "Rename the container. KubeRay may add `autoscaler`, `wait-gcs-ready` and `ray-job-submitter`.";

    IMAGE = Error "workload/image",
        "A container has no image, an image with spaces round it, or an unknown pull policy.",
        "Name an image, and use `Always`, `IfNotPresent` or `Never`.";

    PORT = Error "workload/port",
        "A container port has an invalid number, name or protocol, or repeats a name or host port.",
        "Use numbers from 1 to 65535 and distinct names of at most 15 characters.";

    PROBE = Error "workload/probe",
        "A probe or lifecycle hook has no handler or several, an invalid value, or is on a plain init container.",
        "Give it exactly one valid handler.";

    POLICY = Error "workload/container-policy",
        "A container's restart, resize or termination message policy is not one that Kubernetes has.",
        "Use one of the values that the message lists.";
}

const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];

pub fn check_all(pod: &Pod<'_>, out: &mut Faults) {
    let (containers, init_containers) = (
        pod.spec["containers"].items(),
        pod.spec["initContainers"].items(),
    );
    out.unique_names(
        &NAME,
        "container name",
        pod.containers().map(|container| &container["name"]),
    );
    pod.containers()
        .for_each(|container| check(container, pod, out));
    for container in init_containers
        .iter()
        .filter(|container| container["restartPolicy"].text() != "Always")
    {
        for field in PROBES.into_iter().chain(["lifecycle"]) {
            out.forbid(
                &PROBE,
                container.get(field),
                "an init container needs `restartPolicy: Always` for this",
            );
        }
    }
    let is_host_network = pod.spec["hostNetwork"].is_true();
    host_ports(containers, is_host_network, out);
    init_containers
        .chunks(1)
        .for_each(|alone| host_ports(alone, is_host_network, out));
}

fn check(container: &Node, pod: &Pod<'_>, out: &mut Faults) {
    out.require_syntax(&NAME, container, "name", Syntax::DnsLabel);
    out.require(&IMAGE, container, "image");
    if container["image"].text().trim() != container["image"].text() {
        out.add(
            &IMAGE,
            &container["image"],
            "the image has white space round it",
        );
    }
    for (field, value) in container.fields() {
        match field {
            "imagePullPolicy" => out.one_of(&IMAGE, value, &["Always", "IfNotPresent", "Never"]),
            "terminationMessagePolicy" => {
                out.one_of(&POLICY, value, &["File", "FallbackToLogsOnError"])
            }
            "restartPolicy" => {
                out.strictly_one_of(&POLICY, value, &["Always", "OnFailure", "Never"])
            }
            "restartPolicyRules" => restart_rules(value, container, out),
            "resizePolicy" => resize_policies(value, pod, out),
            "ports" => ports(value, out),
            "env" => value
                .items()
                .iter()
                .for_each(|variable| env::variable(variable, pod.spec, out)),
            "envFrom" => value
                .items()
                .iter()
                .for_each(|source| env::source_of_many(source, out)),
            "resources" => resources::check(value, pod.spec, out),
            "volumeMounts" => volumes::mounts(container, pod, out),
            "volumeDevices" => volumes::devices(container, pod, out),
            "securityContext" => security::check_container(value, pod.spec, out),
            "lifecycle" => hooks(value, pod, out),
            _ if PROBES.contains(&field) => probe(value, field == "readinessProbe", out),
            _ => {}
        }
    }
}

fn restart_rules(rules: &Node, container: &Node, out: &mut Faults) {
    let without_policy = rules.filled().filter(|_| !container.has("restartPolicy"));
    out.forbid(
        &POLICY,
        without_policy,
        "this needs the container's own `restartPolicy`",
    );
    for rule in rules.items() {
        out.strictly_one_of(
            &POLICY,
            &rule["action"],
            &["Restart", "RestartAllContainers"],
        );
        out.require(&POLICY, rule, "exitCodes");
        out.strictly_one_of(&POLICY, &rule["exitCodes"]["operator"], &["In", "NotIn"]);
    }
}

fn resize_policies(policies: &Node, pod: &Pod<'_>, out: &mut Faults) {
    let never_restarts = pod.spec["restartPolicy"].text() == "Never";
    out.unique_names(
        &POLICY,
        "resource",
        policies
            .items()
            .iter()
            .map(|policy| &policy["resourceName"]),
    );
    for policy in policies.items() {
        out.strictly_one_of(&POLICY, &policy["resourceName"], &["cpu", "memory"]);
        out.strictly_one_of(
            &POLICY,
            &policy["restartPolicy"],
            if never_restarts {
                &["NotRequired"]
            } else {
                &["NotRequired", "RestartContainer"]
            },
        );
    }
}

fn ports(ports: &Node, out: &mut Faults) {
    out.unique_names(
        &PORT,
        "port name",
        ports.items().iter().map(|port| &port["name"]),
    );
    for port in ports.items() {
        out.syntax(&PORT, &port["name"], Syntax::PortName);
        out.range(&PORT, &port["containerPort"], 1..=65535);
        out.range(&PORT, &port["hostPort"], 0..=65535);
        out.one_of(&PORT, &port["protocol"], &PROTOCOLS);
    }
}

fn host_ports(containers: &[Node], is_host_network: bool, out: &mut Faults) {
    let mut taken = Vec::new();
    for port in containers
        .iter()
        .flat_map(|container| container["ports"].items())
    {
        let stated = port
            .get("hostPort")
            .filter(|number| number.as_int() != Some(0));
        if is_host_network && stated.is_some_and(|number| *number != port["containerPort"]) {
            out.add(
                &PORT,
                &port["hostPort"],
                "on the host's network, `hostPort` must equal `containerPort`",
            );
        }
        let number = stated.or(port.get("containerPort").filter(|_| is_host_network));
        taken.extend(number.map(|number| {
            (
                (number.as_int(), protocol(port), port["hostIP"].text()),
                number,
            )
        }));
    }
    out.unique(&PORT, taken, |(number, ..), _| {
        format!("the host port {} is used twice", number.unwrap_or_default())
    });
}

fn probe(probe: &Node, is_readiness: bool, out: &mut Faults) {
    handler(probe, &["exec", "httpGet", "tcpSocket", "grpc"], out);
    for field in [
        "initialDelaySeconds",
        "timeoutSeconds",
        "periodSeconds",
        "failureThreshold",
    ] {
        out.at_least(&PROBE, &probe[field], 0);
    }
    out.range(
        &PROBE,
        &probe["successThreshold"],
        0..=if is_readiness { i64::MAX } else { 1 },
    );
    out.at_least(&PROBE, &probe["terminationGracePeriodSeconds"], 1);
    out.forbid(
        &PROBE,
        probe
            .get("terminationGracePeriodSeconds")
            .filter(|_| is_readiness),
        "a readiness probe has no grace period",
    );
}

fn hooks(lifecycle: &Node, pod: &Pod<'_>, out: &mut Faults) {
    for hook in [&lifecycle["postStart"], &lifecycle["preStop"]] {
        handler(hook, &["exec", "httpGet", "tcpSocket", "sleep"], out);
        out.range(
            &PROBE,
            &hook["sleep"]["seconds"],
            0..=pod.spec["terminationGracePeriodSeconds"]
                .as_int()
                .unwrap_or(30),
        );
    }
}

fn handler(handler: &Node, kinds: &[&'static str], out: &mut Faults) {
    exactly_one(&PROBE, handler, kinds, out);
    out.require(&PROBE, &handler["exec"], "command");
    for action in ["httpGet", "tcpSocket", "grpc"] {
        port_or_name(&PROBE, &handler[action]["port"], out);
    }
    out.one_of(&PROBE, &handler["httpGet"]["scheme"], &["HTTP", "HTTPS"]);
    for header in handler["httpGet"]["httpHeaders"].items() {
        out.require_syntax(&PROBE, header, "name", Syntax::HeaderName);
    }
}
