//! The ways in which KubeRay hands a job to Ray.

/// A RayJob's `submissionMode`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubmissionMode {
    /// A Kubernetes Job runs `ray job submit`. This is the default.
    K8sJob,
    /// The operator calls Ray's job API itself.
    Http,
    /// The user submits the job.
    Interactive,
    /// A container in the head pod runs `ray job submit`.
    Sidecar,
    /// Any other text. The CRD takes it, and nothing submits the job.
    Unknown,
}

impl SubmissionMode {
    pub const KNOWN: [SubmissionMode; 4] = [
        SubmissionMode::K8sJob,
        SubmissionMode::Http,
        SubmissionMode::Interactive,
        SubmissionMode::Sidecar,
    ];

    pub fn parse(name: &str) -> SubmissionMode {
        let known = SubmissionMode::KNOWN
            .into_iter()
            .find(|mode| mode.name() == name);
        known.unwrap_or(SubmissionMode::Unknown)
    }

    /// The value of the field.
    pub const fn name(self) -> &'static str {
        match self {
            SubmissionMode::K8sJob => "K8sJobMode",
            SubmissionMode::Http => "HTTPMode",
            SubmissionMode::Interactive => "InteractiveMode",
            SubmissionMode::Sidecar => "SidecarMode",
            SubmissionMode::Unknown => "",
        }
    }
}
