//! The benchmark's inputs. They are written piece by piece, since a child's peak memory counts its parent's.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::iter::once;
use std::path::Path;

pub const IMAGE: &str = "rayproject/ray:2.58.0-py312";

/// Writes a file from parts.
pub fn write(path: impl AsRef<Path>, parts: impl IntoIterator<Item = String>) {
    let mut file = BufWriter::new(File::create(path).expect("creating an input"));
    for part in parts {
        file.write_all(part.as_bytes()).expect("writing an input");
    }
    file.flush().expect("writing an input");
}

/// Documents as a YAML stream.
pub fn stream(documents: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    documents
        .into_iter()
        .map(|document| format!("---\n{document}"))
}

/// Documents as kustomize sends them to a function.
pub fn resource_list(documents: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    let header = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n";
    once(header.to_owned()).chain(documents.into_iter().map(list_entry))
}

fn list_entry(document: String) -> String {
    let marked = document.replacen(
        "metadata:\n",
        "metadata:\n  annotations:\n    kustomize.config.k8s.io/id: x\n",
        1,
    );
    format!("- {}\n", marked.trim_end().replace('\n', "\n  "))
}

/// `spec` is a block of lines, each indented by two spaces.
pub fn template(name: &str, spec: &str) -> String {
    object("RayClusterTemplate", name, spec)
}

pub fn profile(name: &str, spec: &str) -> String {
    object("RayProfile", name, spec)
}

fn object(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "\
apiVersion: rayform.dev/v1alpha1
kind: {kind}
metadata:
  name: {name}
  namespace: team-a
spec:
{spec}"
    )
}

const BASELINE_SETTINGS: &str = r#"  env: {EPOCHS: "3"}
  head: {cpu: 4, memory: 16Gi}
  workers:
    cpu: {replicas: 2, cpu: 8, memory: 32Gi}
    gpu: {replicas: 1, cpu: 8, memory: 32Gi, gpu: 1}
"#;

/// The cluster that the Helm chart writes too.
pub fn baseline(index: usize) -> String {
    let spec = format!("  image: {IMAGE}\n{BASELINE_SETTINGS}");
    template(&format!("train-{index}"), &spec)
}

/// The chart's values for the same clusters.
pub fn helm_values(count: usize) -> impl Iterator<Item = String> {
    let values = include_str!("../helm-baseline/values.yaml");
    let (header, cluster) = values.split_once('\n').expect("the chart has values");

    let clusters =
        (0..count).map(|index| cluster.replace("name: train", &format!("name: train-{index}")));
    once(format!("{header}\n")).chain(clusters)
}

const PROFILE_SETTINGS: &str = "  imagePullSecrets: [registry]
  env: {TOKEN: {secretKeyRef: {name: hf, key: token}}}
  volumes: {data: {mountPath: /data, persistentVolumeClaim: {claimName: data}}}
  pod: {securityContext: {runAsNonRoot: true}}
  presets:
    l4: {cpu: 8, memory: 32Gi, gpu: 1, nodeSelector: {pool: l4}, tolerations: [{key: gpu, operator: Exists}]}
";

const CLUSTER_WITH_JOBS: &str = "  jobs:
    a: {entrypoint: python a.py && echo $HOME}
    b: {entrypoint: python b.py, files: {b.py: print(1)}, rerunOnChange: true}
";

const JOB: &str = "  mode: Job
  jobs:
    default: {entrypoint: python a.py, runtimeEnv: {pip: [torch], env_vars: {A: b}}}
";

const SERVICE: &str = "  mode: Service
  serve: {config: {applications: [{name: a, import_path: 'app:main'}]}}
";

const CLUSTER_WITH_PATCHES: &str = "  container: {readinessProbe: {tcpSocket: {port: 8080}}}
  pod: {containers: [{name: log, image: 'fluent-bit:4'}]}
";

/// A profile, then templates that use it with presets, patches, jobs, files and Serve in turn.
pub fn varied(count: usize) -> impl Iterator<Item = String> {
    let base = profile("base", &format!("  image: {IMAGE}\n{PROFILE_SETTINGS}"));
    once(base).chain((0..count).map(varied_template))
}

fn varied_template(index: usize) -> String {
    let variants = [CLUSTER_WITH_JOBS, JOB, SERVICE, CLUSTER_WITH_PATCHES];
    let variant = variants[index % variants.len()];
    let max = index % 7 + 1;

    let spec = format!(
        "  extends: [base]
  workers:
    gpu: {{use: [l4], replicas: {{min: 0, max: {max}}}}}
{variant}"
    );
    template(&format!("t-{index}"), &spec)
}

/// A Deployment of about 900 bytes.
pub fn foreign(index: usize) -> String {
    let mut deployment = format!(
        "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-{index}
  labels: {{app: web}}
spec:
  replicas: 2
  template:
    spec:
      containers:
      - name: web
        image: nginx:1.27
        env:
"
    );
    for n in 0..10 {
        deployment += &format!("        - name: SETTING_{n}\n");
        deployment += &format!("          value: \"value {n} of {index}\"\n");
    }
    deployment
}
