//! The benchmark's inputs. They are written piece by piece, since a child's peak memory counts its parent's.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

const IMAGE: &str = "rayproject/ray:2.58.0-py312";

/// Writes a file from parts.
pub fn write(path: impl AsRef<Path>, parts: impl IntoIterator<Item = String>) {
    let mut file = BufWriter::new(File::create(path).expect("creating an input"));
    parts
        .into_iter()
        .try_for_each(|part| file.write_all(part.as_bytes()))
        .and_then(|()| file.flush())
        .expect("writing an input");
}

/// Documents as a YAML stream.
pub fn stream(documents: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    documents
        .into_iter()
        .map(|document| format!("---\n{document}"))
}

/// Documents as kustomize sends them to a function.
pub fn resource_list(documents: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    let entry = |document: String| {
        let marked = document.replacen(
            "metadata:\n",
            "metadata:\n  annotations:\n    kustomize.config.k8s.io/id: x\n",
            1,
        );
        format!("- {}\n", marked.trim_end().replace('\n', "\n  "))
    };
    ["apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n".to_owned()]
        .into_iter()
        .chain(documents.into_iter().map(entry))
}

fn object(kind: &str, name: &str, spec: &str) -> String {
    format!(
        "apiVersion: rayform.dev/v1alpha1\nkind: {kind}\nmetadata:\n  name: {name}\n  namespace: team-a\nspec:\n{spec}"
    )
}

/// The cluster that the Helm chart writes too.
pub fn baseline(index: usize) -> String {
    let spec = format!(
        "  image: {IMAGE}\n  env: {{EPOCHS: \"3\"}}\n  head: {{cpu: 4, memory: 16Gi}}\n  workers:\n    \
         cpu: {{replicas: 2, cpu: 8, memory: 32Gi}}\n    gpu: {{replicas: 1, cpu: 8, memory: 32Gi, gpu: 1}}\n"
    );
    object("RayClusterTemplate", &format!("train-{index}"), &spec)
}

/// The chart's values for the same clusters.
pub fn helm_values(count: usize) -> impl Iterator<Item = String> {
    let values = include_str!("../helm-baseline/values.yaml");
    let (head, entry) = values.split_once('\n').expect("the chart has values");
    [format!("{head}\n")].into_iter().chain(
        (0..count).map(|index| entry.replace("name: train", &format!("name: train-{index}"))),
    )
}

/// A profile, then templates that use it with presets, patches, jobs, files and Serve in turn.
pub fn varied(count: usize, tag: &str) -> impl Iterator<Item = String> {
    let profile = format!(
        "  image: {IMAGE}{tag}\n  imagePullSecrets: [registry]\n  env: {{TOKEN: {{secretKeyRef: {{name: hf, key: token}}}}}}\n  \
         volumes: {{data: {{mountPath: /data, persistentVolumeClaim: {{claimName: data}}}}}}\n  pod: {{securityContext: {{runAsNonRoot: true}}}}\n  \
         presets:\n    l4: {{cpu: 8, memory: 32Gi, gpu: 1, nodeSelector: {{pool: l4}}, tolerations: [{{key: gpu, operator: Exists}}]}}\n"
    );
    let template = |index: usize| {
        let rest = match index % 4 {
            0 => {
                "  jobs:\n    a: {entrypoint: python a.py && echo $HOME}\n    b: {entrypoint: python b.py, files: {b.py: print(1)}, rerunOnChange: true}\n"
            }
            1 => {
                "  mode: Job\n  jobs:\n    default: {entrypoint: python a.py, runtimeEnv: {pip: [torch], env_vars: {A: b}}}\n"
            }
            2 => {
                "  mode: Service\n  serve: {config: {applications: [{name: a, import_path: 'app:main'}]}}\n"
            }
            _ => {
                "  container: {readinessProbe: {tcpSocket: {port: 8080}}}\n  pod: {containers: [{name: log, image: 'fluent-bit:4'}]}\n"
            }
        };
        let workers = format!(
            "  extends: [base]\n  workers:\n    gpu: {{use: [l4], replicas: {{min: 0, max: {}}}}}\n",
            index % 7 + 1
        );
        object(
            "RayClusterTemplate",
            &format!("t-{index}"),
            &(workers + rest),
        )
    };
    [object("RayProfile", "base", &profile)]
        .into_iter()
        .chain((0..count).map(template))
}

/// A Deployment of about 900 bytes.
pub fn foreign(index: usize) -> String {
    let variables: String = (0..10)
        .map(|n| {
            format!("        - name: SETTING_{n}\n          value: \"value {n} of {index}\"\n")
        })
        .collect();
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web-{index}\n  labels: {{app: web}}\nspec:\n  replicas: 2\n  \
         template:\n    spec:\n      containers:\n      - name: web\n        image: nginx:1.27\n        env:\n{variables}"
    )
}

/// Documents that grow in one dimension.
pub fn growing(dimension: &str, size: usize) -> Vec<String> {
    let entries = |entry: &dyn Fn(usize) -> String| (0..size).map(entry).collect::<String>();
    let many = |spec: String| {
        (0..20)
            .map(|index| {
                object(
                    "RayClusterTemplate",
                    &format!("t-{index}"),
                    &format!("  image: {IMAGE}\n{spec}"),
                )
            })
            .collect::<Vec<_>>()
    };
    match dimension {
        "groups" => many(format!(
            "  workers:\n{}",
            entries(&|n| format!("    g{n}: {{cpu: 2}}\n"))
        )),
        "env entries" => many(format!(
            "  workers: {{a: {{}}}}\n  env:\n{}",
            entries(&|n| format!("    V{n}: $(V{})\n", n / 2))
        )),
        "findings" => many(format!(
            "  podLabels:\n{}",
            entries(&|n| format!("    l{n}: not valid\n"))
        )),
        "profiles" => {
            let profiles = (0..size).map(|n| {
                object(
                    "RayProfile",
                    &format!("p{n}"),
                    &format!("  env: {{V{n}: x}}\n"),
                )
            });
            profiles
                .chain(many(format!(
                    "  extends:\n{}",
                    entries(&|n| format!("  - p{n}\n"))
                )))
                .collect()
        }
        _ => varied(size, "").collect(),
    }
}
