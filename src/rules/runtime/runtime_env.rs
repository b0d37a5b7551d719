//! Ray's runtime environment, in a job or a Serve application.

use crate::finding::{Faults, closest, code, rules};
use crate::schema::{Checker, FREE_MAP, Object, STRING_MAP, STRINGS, Type, field};
use crate::yaml::Node;

rules! {
    SHAPE = Error "runtime/runtime-env",
        "A runtime environment has a misspelt key, a value of the wrong type, or parts that Ray does not combine.",
        "Quote every value of `env_vars`, choose one of `pip`, `uv` and `conda`, and use remote URIs where nothing uploads files.";
    UNKNOWN_KEY = Warning "runtime/runtime-env-key",
        "A runtime environment has a key that Ray ignores unless a plugin provides it.",
        "Remove the key, or waive this rule if a plugin reads it.";
}

const PACKAGES: Type = Type::Either(&[STRINGS, Type::String, FREE_MAP]);

static RUNTIME_ENV: Object = Object::new(
    "RuntimeEnv",
    &[&[
        field("working_dir", Type::String),
        field("py_modules", STRINGS),
        field("py_executable", Type::String),
        field("excludes", STRINGS),
        field("pip", PACKAGES),
        field("uv", PACKAGES),
        field("conda", Type::Either(&[Type::String, FREE_MAP])),
        field("env_vars", STRING_MAP),
        field("config", FREE_MAP),
        field("container", FREE_MAP),
        field("image_uri", Type::String),
        field("java_jars", STRINGS),
        field("worker_process_setup_hook", Type::String),
        field("nsight", Type::Any),
        field("rocprof_sys", Type::Any),
    ]],
);

/// `uploads` says whether a client packs local directories before Ray sees the environment.
pub fn check(environment: &Node, uploads: bool, out: &mut Faults) {
    for (key, value) in environment.fields().filter(|(key, _)| !key.starts_with('_')) {
        match (RUNTIME_ENV.field(key), closest(key, RUNTIME_ENV.fields().map(|field| field.name))) {
            (Some(field), _) => Checker::under(&SHAPE).check(value, &field.ty, out),
            (None, Some(guess)) => {
                out.add(&SHAPE, value, format!("unknown key {}; did you mean `{guess}`?", code(key)))
            }
            (None, None) => out.add(&UNKNOWN_KEY, value, format!("Ray has no runtime environment key {}", code(key))),
        }
    }
    for (_, value) in environment["env_vars"].entries().iter().filter(|(_, value)| value.is_null()) {
        out.add(&SHAPE, value, "expected a string, found null");
    }
    let second = ["pip", "uv", "conda"].into_iter().filter_map(|manager| environment[manager].filled()).nth(1);
    out.forbid(&SHAPE, second, "Ray takes only one of `pip`, `uv` and `conda`");
    for location in environment["py_modules"].items().iter().chain([&environment["working_dir"]]) {
        if !uploads && location.as_str().is_some_and(|location| !location.contains("://")) {
            out.add(&SHAPE, location, "nothing uploads a local path here, so Ray needs a remote URI");
        }
    }
}
