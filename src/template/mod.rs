//! The user's API: templates and profiles, and how their layers become one set of settings per group.

mod conventions;
mod emitted;
pub mod expand;
mod layers;
mod library;
mod resolve;
pub mod types;
mod unused;

pub use conventions::Conventions;
pub use emitted::{EmittedKind, Naming};
pub use layers::{GroupSettings, Nulls};
pub use library::Library;
pub use resolve::{Mode, Resolved, resolve};

use crate::finding::{Faults, code, did_you_mean};
use crate::model::kuberay::types as ray;
use crate::model::kubernetes::types as kubernetes;
use crate::model::schema::{Object, Type};
use crate::rules::shape::Checker;
use crate::rules::template as rules;
use crate::yaml::Node;

/// The API group of templates, profiles and configs.
pub const OWN_GROUP: &str = "rayform.dev";
/// The kinds of a template, a profile and a config.
pub const OWN_KINDS: [&str; 3] = [TEMPLATE, PROFILE, CONFIG];
/// The version of templates, profiles and configs.
pub const API_VERSION: &str = "rayform.dev/v1alpha1";
/// A template's kind.
pub const TEMPLATE: &str = "RayClusterTemplate";
/// A profile's kind.
pub const PROFILE: &str = "RayProfile";
/// A config's kind.
pub const CONFIG: &str = "RayformConfig";

/// Checks the fields and types of a template or profile. Any layer may be incomplete by itself.
pub fn check_shape(root: &Node, kind: &'static Object, out: &mut Faults) {
    let checker = Checker {
        unknown: &rules::UNKNOWN_FIELD,
        missing: None,
        hint,
        ..Checker::under(&rules::INVALID)
    };
    checker.check(root, &Type::Object(kind), out);
    match root["metadata"].is_map() {
        true => out.require(&rules::MISSING, &root["metadata"], "name"),
        false => out.missing(
            &rules::MISSING,
            root,
            "metadata",
            "`metadata` with a `name` is required",
        ),
    }
}

/// Reports an object in rayform's group whose version or kind is not known.
pub fn check_unknown(root: &Node, out: &mut Faults) {
    let (version, kind) = (&root["apiVersion"], root["kind"].text());
    if version.text() == API_VERSION {
        let message = format!(
            "rayform has no kind {}{}",
            code(kind),
            did_you_mean(kind, OWN_KINDS)
        );
        out.missing(&rules::UNKNOWN_KIND, root, "kind", message);
    } else {
        out.add(
            &rules::UNKNOWN_KIND,
            version,
            format!(
                "unknown version {}; did you mean `{API_VERSION}`?",
                code(version.text())
            ),
        );
    }
}

/// Says where a field that exists elsewhere belongs.
fn hint(owner: &str, key: &str) -> Option<String> {
    let has = |object: &Object| object.field(key).is_some();
    let is_spec = matches!(owner, "TemplateSpec" | "ProfileSpec");
    let is_group = matches!(owner, "Head" | "WorkerGroup" | "Preset");
    let advice = match key {
        _ if owner == "ProfileSpec" && has(&types::TEMPLATE_SPEC) => "only a template can set it",
        "externalStorageNamespace" if owner == "SharedFaultTolerance" => {
            "only a template can set it"
        }
        "replicas" if owner == "Head" => "a cluster has exactly one head",
        "use" if owner == "Preset" => "a preset cannot use another",
        "minReplicas" | "maxReplicas" if is_group => "write `replicas: {min: ..., max: ...}`",
        "workerGroupSpecs" | "workerGroups" if is_spec => "did you mean `workers`?",
        "headGroupSpec" if is_spec => "did you mean `head`?",
        "labels" | "annotations" if is_spec || is_group => {
            "pods take `podLabels` and `podAnnotations`"
        }
        _ if is_spec && has(&types::WORKER_GROUP) => {
            "it belongs on `head`, a worker group or a preset"
        }
        _ if (is_spec || is_group) && has(&kubernetes::POD_SPEC) => "it belongs under `pod`",
        _ if (is_spec || is_group) && has(&kubernetes::CONTAINER) => "it belongs under `container`",
        _ if is_spec && has(&ray::CLUSTER_SPEC) => "KubeRay's own fields go under `kuberay`",
        _ if is_group && has(&ray::EITHER_GROUP) => "KubeRay's own fields go under `kuberay`",
        _ if owner == "Job" && key != "runtimeEnvYAML" && has(&ray::JOB_SPEC) => {
            "KubeRay's own fields go under `kuberay`"
        }
        "runtimeEnvYAML" if owner == "Job" => "write `runtimeEnv`, as YAML and not as a string",
        _ => return None,
    };
    Some(advice.to_owned())
}
