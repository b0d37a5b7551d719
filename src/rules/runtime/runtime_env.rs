//! Ray's runtime environment, in a job or a Serve application.

use super::review::{self, Review, Topic, Verdict};
use crate::finding::{Faults, rules};
use crate::model::ray::Minor;
use crate::model::ray::python::{Reader, is_truthy};
use crate::model::ray::runtime_env::{BESIDE_CONTAINER, CONTAINERS, PACKAGE_MANAGERS, RUNTIME_ENV};
use crate::model::ray::uri::{self, SCHEMES, Source, Uri};
use crate::yaml::Node;

rules! {
    group: Runtime;

    REFUSED = Error "runtime/runtime-env",
        "A runtime environment has a value that Ray refuses, or parts that Ray does not combine.",
        "Follow the reference for runtime environments of your Ray version, which is read from the image's tag or `rayVersion`.";

    IGNORED = Warning "runtime/runtime-env-key",
        "A runtime environment has a key that its Ray version ignores unless a plugin provides it.",
        "Correct or remove the key, or waive this rule if a plugin reads it.";
}

const TOPIC: Topic = Topic {
    refused: &REFUSED,
    ignored: &IGNORED,
};

/// How an environment gets to the cluster.
#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    /// Through `ray job submit`, which uploads local paths.
    Submitter,
    /// Straight to the dashboard's job API.
    JobApi,
    /// In a Serve config.
    Serve,
}

/// What a path or URI in an environment is for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    WorkingDir,
    Module,
}

/// Checks a job's environment.
pub fn check(environment: &Node, route: Route, version: Option<Minor>, out: &mut Faults) {
    review::report(version, TOPIC, out, |review| {
        read(environment, route, review)
    });
}

/// Reads an environment as `RuntimeEnv` and `_validate_no_local_paths` do.
pub fn read<'a>(environment: &'a Node, route: Route, review: &mut Review<'a>) {
    review.under(TOPIC, |review| {
        review.model(environment, &RUNTIME_ENV, Reader::Plain);
        location(
            &environment["working_dir"],
            Purpose::WorkingDir,
            route,
            review,
        );
        for module in environment["py_modules"].items() {
            location(module, Purpose::Module, route, review);
        }

        for (name, value) in exclusive_keys(environment) {
            conflicts(name, value, environment, review);
        }

        blanks(environment, route, review);
    });
}

/// Most keys may be left blank. These make the code of one route crash.
fn blanks<'a>(environment: &'a Node, route: Route, review: &mut Review<'a>) {
    match route {
        Route::Serve => refuse_blank(environment, "py_modules", Node::is_null, review),
        Route::JobApi => refuse_blank(
            environment,
            "env_vars",
            |value| !value.is_null() && !value.is_map(),
            review,
        ),
        // An environment of only nulls is dropped as a whole.
        Route::Submitter if environment.fields().next().is_none() => {}
        Route::Submitter => refuse_blank(environment, "excludes", Node::is_null, review),
    }

    let variables = &environment["env_vars"];
    if Reader::Plain.number(variables) == Some(0.0) {
        review.refuse(variables, "needs a map");
    }
}

/// Reads what `override_runtime_envs_except_env_vars` makes of an application's environment and a deployment's.
pub fn read_merged<'a>(application: &'a Node, deployment: &'a Node, review: &mut Review<'a>) {
    review.under(TOPIC, |review| {
        refuse_blank(application, "env_vars", |value| !value.is_map(), review);
        refuse_blank(deployment, "env_vars", Node::is_null, review);

        let version = review.version;
        let is_inherited = |name: &str| deployment.entry(name).is_none();
        let mut refuse = |value, inherited| {
            let inherited = label(inherited, version);
            review.refuse(
                value,
                format!("cannot combine this with {inherited} of the application's environment"),
            );
        };

        for (inherited, inherited_value) in
            exclusive_keys(application).filter(|(name, _)| is_inherited(name))
        {
            for (name, value) in deployment.fields() {
                if excludes(inherited, inherited_value, name, version) {
                    refuse(value, inherited);
                }
            }
        }

        // Package managers rule out each other, so the loop above has found those.
        for name in CONTAINERS {
            let Some(value) = deployment.get(name) else {
                continue;
            };
            let mut inherited = application
                .fields()
                .map(|(name, _)| name)
                .filter(|name| is_inherited(name));
            if let Some(inherited) =
                inherited.find(|inherited| excludes(name, value, inherited, version))
            {
                refuse(value, inherited);
            }
        }
    });
}

/// The keys of an environment that can rule out others.
fn exclusive_keys(environment: &Node) -> impl Iterator<Item = (&'static str, &Node)> {
    PACKAGE_MANAGERS
        .into_iter()
        .chain(CONTAINERS)
        .filter_map(|name| Some((name, environment.get(name)?)))
}

fn refuse_blank<'a>(
    environment: &'a Node,
    key: &str,
    crashes: fn(&Node) -> bool,
    review: &mut Review<'a>,
) {
    if let Some(value) = environment.entry(key)
        && value.is_empty()
        && crashes(value)
    {
        review.refuse(value, "fails on an empty value here; remove the key");
    }
}

/// Reports a key that rules out another one of the same environment.
fn conflicts<'a>(name: &str, value: &'a Node, environment: &Node, review: &mut Review<'a>) {
    let version = review.version;
    // Two keys that rule out each other are reported once, at the later one.
    let is_reported_there =
        |other: &str| other > name && excludes(other, &environment[other], name, version);
    let mut others = environment.fields().map(|(other, _)| other);

    if let Some(other) =
        others.find(|other| excludes(name, value, other, version) && !is_reported_there(other))
    {
        review.refuse(
            value,
            format!("cannot combine `{name}` with {}", label(other, version)),
        );
    }
}

/// Whether a key with this value rules out another key, as in `RuntimeEnv.__init__`.
fn excludes(name: &str, value: &Node, other: &str, version: Minor) -> bool {
    let exists = |name| RUNTIME_ENV.key(name, version).is_some();

    if name == other {
        false
    } else if PACKAGE_MANAGERS.contains(&name) {
        PACKAGE_MANAGERS.contains(&other) && exists(name) && exists(other)
    } else {
        CONTAINERS.contains(&name)
            && exists(name)
            && is_truthy(value)
            && !BESIDE_CONTAINER.contains(&other)
    }
}

/// A key for a message, which names it only if it is Ray's.
fn label(name: &str, version: Minor) -> String {
    match RUNTIME_ENV.key(name, version) {
        Some(key) => format!("`{}`", key.name),
        None => "an unknown key".to_owned(),
    }
}

/// Mirrors `parse_uri` and `validate_uri`.
fn location<'a>(node: &'a Node, purpose: Purpose, route: Route, review: &mut Review<'a>) {
    let Some(text) = node.as_str() else { return };
    let version = review.version;

    let Some(uri) = Uri::parse(text) else {
        let is_unset = text.is_empty() && purpose == Purpose::WorkingDir && route == Route::JobApi;
        if route != Route::Submitter && !is_unset {
            review.refuse(node, "needs a URI here, since nothing uploads a local path");
        }
        return;
    };

    let source = match uri.scheme() {
        Some(scheme) if scheme.versions.has(version) => scheme.source,
        Some(scheme) => {
            let absence = scheme.versions.explain_absence(version);
            return review.note(
                Verdict::Unsupported,
                node,
                format!("has no scheme `{}`; {absence}", scheme.name),
            );
        }
        // The submitter takes it for a path with a colon.
        None if route == Route::Submitter && !uri.rest.starts_with("//") => return,
        None => {
            let remote = SCHEMES
                .iter()
                .filter(|scheme| scheme.source == Source::Remote && scheme.versions.has(version));
            let names: Vec<&str> = remote.map(|scheme| scheme.name).collect();
            return review.note(
                Verdict::Unsupported,
                node,
                format!("downloads only from `{}`", names.join("`, `")),
            );
        }
    };

    match source {
        Source::Remote => package(node, uri, purpose, route, review),
        Source::Uploaded if version >= uri::STRICT_ENDINGS => {
            package(node, uri, purpose, route, review)
        }
        Source::Local => {
            let is_package = uri::endings(version).any(|ending| text.ends_with(ending));
            if !uri.rest.starts_with("///") || is_package {
                review.refuse(
                    node,
                    "needs the absolute path of a directory after `local://`",
                );
            }
        }
        Source::Uploaded | Source::Cache => {}
    }
}

/// Checks that a URI names a file which Ray can unpack.
fn package<'a>(
    node: &'a Node,
    uri: Uri<'_>,
    purpose: Purpose,
    route: Route,
    review: &mut Review<'a>,
) {
    let name = uri.file_name();
    let suits = |ending: &&str| purpose == Purpose::Module || *ending != uri::WHEEL;
    let endings: Vec<&str> = uri::endings(review.version).filter(suits).collect();
    if endings.iter().any(|ending| name.ends_with(ending)) {
        return;
    }

    // Before the check was the same everywhere, only the submitter told a working directory from a module.
    if name.ends_with(uri::WHEEL)
        && route != Route::Submitter
        && review.version < uri::STRICT_ENDINGS
    {
        return;
    }

    // Ray may learn another format, but a URI without an ending has none.
    let verdict = if name.contains('.') {
        Verdict::Unsupported
    } else {
        Verdict::Refused
    };
    review.note(
        verdict,
        node,
        format!(
            "needs the URI of a file that ends in `{}`",
            endings.join("`, `")
        ),
    );
}
