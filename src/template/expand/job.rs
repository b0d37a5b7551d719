//! RayJobs, and the ConfigMaps with their files.

use super::{Context, entrypoint, files, metadata, patches, submitter};
use crate::finding::Faults;
use crate::limits;
use crate::model::kuberay::SubmissionMode;
use crate::model::kuberay::{CLUSTER_LABEL, Cluster, Job, Kind};
use crate::model::kubernetes::annotations;
use crate::model::kubernetes::names::Syntax;
use crate::rules::input::LIMIT;
use crate::rules::runtime::{auth, expansions};
use crate::rules::template as rules;
use crate::template::types::SHARED_WITH_RAY_JOB;
use crate::template::{Mode, Resolved};
use crate::yaml::Node;

pub fn all(
    resolved: &Resolved<'_>,
    cluster: &Node,
    context: &Context,
    out: &mut Faults,
) -> Vec<Node> {
    let jobs = &resolved.spec()["jobs"];
    let copies = jobs
        .fields()
        .filter(|(_, job)| resolved.mode == Mode::Job || job["rerunOnChange"].is_true())
        .count();
    if copies > 1 && copies.saturating_mul(cluster.weight()) > limits::OUTPUT_BYTES {
        out.add(
            &LIMIT,
            jobs,
            format!(
                "the cluster times the jobs that copy or hash it is larger than {}",
                limits::describe(limits::OUTPUT_BYTES)
            ),
        );
        return Vec::new();
    }
    let build = |(key, job)| {
        Builder {
            resolved,
            cluster: Cluster { spec: cluster },
            context,
            job,
            out: &mut *out,
        }
        .objects(key)
    };
    jobs.fields()
        .filter(|(_, job)| job.is_map())
        .flat_map(build)
        .collect()
}

struct Builder<'a> {
    resolved: &'a Resolved<'a>,
    cluster: Cluster<'a>,
    context: &'a Context,
    job: &'a Node,
    out: &'a mut Faults,
}

impl Builder<'_> {
    fn objects(&mut self, key: &str) -> Vec<Node> {
        let job = self.job;
        self.check();
        let own_name = &self.resolved.template["metadata"]["name"];
        let name = match key {
            "default" => own_name.clone(),
            // A fault of the template's name is reported there.
            _ if !Syntax::ServiceName.allows(own_name.text()) => {
                own_name.derive(format!("{}-{key}", own_name.text()))
            }
            _ => job.derive(format!("{}-{key}", own_name.text())),
        };
        let (config_map, files) = self.files(&name);
        let name = if job["rerunOnChange"].is_true() {
            name.derive(format!("{}-{}", name.text(), self.fingerprint()))
        } else {
            name
        };
        let mut metadata = if self.owns_cluster() {
            metadata::of_owner(self.resolved, &name)
        } else {
            metadata::of_dependant(self.resolved, &name)
        };
        metadata::extend(&mut metadata, "labels", &job["labels"]);
        metadata::extend(&mut metadata, "annotations", &job["annotations"]);
        let entrypoint = self.entrypoint(&mut metadata);
        let spec = self.spec(entrypoint, &files);
        if self.resolved.mode == Mode::Cluster && !job.has("clusterName") {
            auth::check_selecting_job(Job { spec: &spec }, self.cluster, self.out);
        }
        config_map
            .into_iter()
            .chain([super::object(Kind::Job, job.at, metadata, spec)])
            .collect()
    }

    fn mode(&self) -> SubmissionMode {
        Job { spec: self.job }.mode()
    }

    fn owns_cluster(&self) -> bool {
        self.resolved.mode == Mode::Job && !self.job.has("clusterName")
    }

    fn check(&mut self) {
        let job = self.job;
        if job
            .get("entrypoint")
            .is_none_or(|field| field.as_str().is_some_and(|text| text.trim().is_empty()))
        {
            self.out.missing(
                &rules::MISSING,
                job,
                "entrypoint",
                "`entrypoint` is required",
            );
        }
        if matches!(self.mode(), SubmissionMode::Http | SubmissionMode::Sidecar) {
            for field in ["files", "filesFrom", "submitter"] {
                self.out.forbid(
                    &rules::JOB,
                    job.get(field),
                    "this needs `submissionMode: K8sJobMode`, the mode with a submitter pod",
                );
            }
        }
        for (key, value) in job["annotations"].fields() {
            let is_reserved = annotations::is_bookkeeping(key) || key == annotations::TEMPLATE;
            self.out.forbid(
                &rules::JOB,
                Some(value).filter(|_| is_reserved),
                "this annotation is a host's or rayform's own, and could drop the job",
            );
        }
        let directories = [
            job["files"].filled(),
            job.get("filesFrom"),
            job["runtimeEnv"].get("working_dir"),
        ];
        self.out.forbid(
            &rules::JOB,
            directories.into_iter().flatten().nth(1),
            "the job already has a working directory",
        );
        self.out.forbid(
            &rules::NO_EFFECT,
            job.get("files").filter(|files| files.is_empty()),
            "there are no files",
        );
        self.out
            .syntax(&rules::INVALID, &job["filesFrom"], Syntax::DnsSubdomain);
        self.out
            .syntax(&rules::INVALID, &job["clusterName"], Syntax::ServiceName);
        if self.mode() != SubmissionMode::Http && job.has("runtimeEnv") {
            expansions(&rules::RUNTIME_ENV, &job["runtimeEnv"], self.out);
        }
    }

    fn entrypoint(&self, metadata: &mut Node) -> Node {
        let written = &self.job["entrypoint"];
        if self.mode() == SubmissionMode::Http || written.as_str().is_none() {
            return written.clone();
        }
        let wrapped = entrypoint::wrap(written.text());
        if wrapped.is_encoded {
            metadata.child_mut("annotations").set(
                annotations::ENTRYPOINT,
                written.derive(written.text().trim()),
            );
        }
        written.derive(wrapped.command)
    }

    /// The ConfigMap for inline files, and the volume source for any.
    fn files(&mut self, job_name: &Node) -> (Option<Node>, Node) {
        let Some(files) = self.job["files"].filled() else {
            let name = &self.job["filesFrom"];
            return (
                None,
                Node::map(name.at, [("name", name.clone())]).unless_empty(),
            );
        };
        let inline = files::inline(files, self.out);
        let name = job_name.derive(format!(
            "{}-files-{}",
            job_name.text(),
            files::short_hash(files)
        ));
        let mut metadata = metadata::of_dependant(self.resolved, &name);
        // The files must be synced no later than their job.
        let timing = self.job["annotations"].filter(|key, _| {
            key == "argocd.argoproj.io/sync-wave" || key == annotations::ARGO_HOOK
        });
        metadata::extend(&mut metadata, "annotations", &timing);
        let config_map = [
            ("apiVersion", files.derive("v1")),
            ("data", inline.data),
            ("kind", files.derive("ConfigMap")),
            ("metadata", metadata),
        ];
        (
            Some(Node::map(files.at, config_map)),
            Node::map(files.at, [("items", inline.items), ("name", name)]),
        )
    }

    /// What `rerunOnChange` adds to the name. Changing what goes into it reruns people's jobs.
    fn fingerprint(&mut self) -> String {
        let (job, container) = (self.job, self.cluster.head().container());
        let mut files = job["files"].clone();
        if let Some(name) = job["filesFrom"].as_str() {
            match self
                .context
                .config_maps
                .find("ConfigMap", name, self.resolved.template, None)
            {
                Ok(found) => {
                    files = Node::map(
                        job.at,
                        found["data"]
                            .fields()
                            .chain(found["binaryData"].fields())
                            .map(|(key, file)| (key, file.clone())),
                    )
                }
                Err(cause) => self.out.add(
                    &rules::FILES,
                    &job["filesFrom"],
                    format!("`rerunOnChange` needs the files' contents, but {cause}"),
                ),
            }
        }
        files::short_hash(&Node::map(
            job.at,
            [
                ("entrypoint", job.derive(job["entrypoint"].text().trim())),
                ("env", container["env"].clone()),
                ("files", files.unless_empty()),
                ("image", self.resolved.head.values["image"].clone()),
                ("runtimeEnv", job["runtimeEnv"].clone().unless_empty()),
            ],
        ))
    }

    fn spec(&mut self, entrypoint: Node, files: &Node) -> Node {
        let job = self.job;
        let mut spec =
            job.filter(|key, value| SHARED_WITH_RAY_JOB.contains(&key) && !value.is_null());
        spec.set("entrypoint", entrypoint);
        if spec["ttlSecondsAfterFinished"].as_int() == Some(0) {
            spec.remove("ttlSecondsAfterFinished");
        }
        let environment = if files.is_null() {
            job["runtimeEnv"].clone()
        } else {
            files::as_working_dir(&job["runtimeEnv"], files)
        };
        spec.set(
            "runtimeEnvYAML",
            environment
                .filled()
                .filter(|environment| environment.is_map())
                .map(super::yaml_string)
                .unwrap_or_default(),
        );
        if self.owns_cluster() {
            spec.set("rayClusterSpec", self.cluster.spec.clone());
            if !job["kuberay"].has("deletionStrategy") {
                spec.set("shutdownAfterJobFinishes", job.derive(true));
            }
        } else {
            let name = job["clusterName"].or(&self.resolved.template["metadata"]["name"]);
            spec.set(
                "clusterSelector",
                Node::map(name.at, [(CLUSTER_LABEL, name.clone())]),
            );
        }
        if self.mode() == SubmissionMode::K8sJob {
            spec.set("submitterPodTemplate", self.submitter(files));
        }
        patches::kuberay(spec, job.get("kuberay"), patches::JOB, self.out)
    }

    /// Without an image, KubeRay's default submitter takes that of the cluster that the job selects.
    fn submitter(&mut self, files: &Node) -> Node {
        let has_image = self.resolved.has_cluster()
            || self.resolved.head.values.has("image")
            || self.job["submitter"]["container"].has("image");
        if !has_image && (!files.is_null() || self.job.has("submitter")) {
            self.out.missing(
                &rules::MISSING,
                self.resolved.spec(),
                "image",
                "a job with files or a `submitter` needs an image to submit from",
            );
        }
        if has_image {
            submitter::template(
                self.job,
                self.cluster.head(),
                files,
                self.resolved,
                self.out,
            )
        } else {
            Node::NULL
        }
    }
}
