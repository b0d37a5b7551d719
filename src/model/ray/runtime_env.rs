//! The keys of a runtime environment.
//! Mirrors `RuntimeEnv`, and the validators in Ray's `_private/runtime_env/validation.py`.

use super::python::Reader;
use super::shape::Shape::{
    self, Any, Bool, Either, List, Map, Optional, OrFalsy, Text, Unvalidated,
};
use super::shape::{FREE_MAP, Model, OtherKeys, TEXTS, key};
use crate::yaml::Node;

/// A runtime environment. Nothing in it is converted.
pub static RUNTIME_ENV: Model = Model {
    other_keys: OtherKeys::Ignored,
    keys: &[
        key("working_dir", Optional(&Text)),
        key("py_modules", Optional(&TEXTS)),
        key("excludes", Optional(&TEXTS)),
        key("pip", Optional(&Either(&[TEXTS, Text, Shape::Model(&PIP)]))),
        key("uv", Optional(&Either(&[TEXTS, Text, Shape::Model(&UV)]))).since(40),
        key("conda", Optional(&Either(&[Text, FREE_MAP]))),
        key("env_vars", OrFalsy(&VARIABLES)),
        key("config", Optional(&Shape::Model(&CONFIG))),
        key("preload_modules", Optional(&List(&MODULE_NAME))).since(61),
        key("py_executable", Optional(&Unvalidated(&Text))).since(43),
        key("image_uri", Optional(&Unvalidated(&Text))).since(24),
        key("container", Optional(&Unvalidated(&FREE_MAP))),
        key("java_jars", Optional(&Unvalidated(&TEXTS))),
        key("worker_process_setup_hook", Optional(&Unvalidated(&Text))),
        key("nsight", Any),
        key("_nsight", Any),
        key("rocprof_sys", Any).since(48),
        key("_rocprof_sys", Any).since(48),
        key("_ray_commit", Any),
        key("_ray_release", Any),
        key("_inject_current_ray", Any),
        key("docker", Any).until(47),
        key("mpi", Any).until(49),
    ],
};

/// The keys of which an environment may have only one.
pub const PACKAGE_MANAGERS: [&str; 3] = ["pip", "uv", "conda"];
/// The keys that run workers in a container of their own.
pub const CONTAINERS: [&str; 2] = ["container", "image_uri"];
/// The only keys that may stand beside one of those.
pub const BESIDE_CONTAINER: [&str; 2] = ["config", "env_vars"];

/// The value of `env_vars`.
pub(super) const VARIABLES: Shape = Map(&Text);

/// The long form of `pip`.
static PIP: Model = Model {
    other_keys: OtherKeys::Refused,
    keys: &[
        key("packages", Either(&[TEXTS, Text])).required(),
        key("pip_check", Bool),
        key("pip_version", Text),
        key("pip_install_options", TEXTS).since(49),
    ],
};

/// The long form of `uv`.
static UV: Model = Model {
    other_keys: OtherKeys::Refused,
    keys: &[
        key("packages", TEXTS).required(),
        key("uv_check", Bool),
        key("uv_version", Text),
        key("uv_pip_install_options", TEXTS).since(41),
    ],
};

/// `RuntimeEnvConfig`.
static CONFIG: Model = Model {
    other_keys: OtherKeys::Ignored,
    keys: &[
        key("setup_timeout_seconds", TIMEOUT),
        key("eager_install", Bool),
        key("log_files", Optional(&TEXTS)).since(11),
    ],
};

const TIMEOUT: Shape = Shape::Custom {
    expected: "a whole number of seconds above 0, or -1",
    allows: is_timeout,
};

fn is_timeout(node: &Node, reader: Reader) -> bool {
    matches!(reader.integer(node), Some(-1 | 1..))
}

const MODULE_NAME: Shape = Shape::Custom {
    expected: "a module's name, such as `torch.nn`",
    allows: is_module_name,
};

fn is_module_name(node: &Node, _: Reader) -> bool {
    let is_identifier = |part: &str| {
        part.starts_with(|c: char| !c.is_ascii_digit())
            && part.chars().all(|c| c.is_alphanumeric() || c == '_')
    };

    node.text().trim().split('.').all(is_identifier)
}
