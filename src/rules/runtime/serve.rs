//! Ray Serve's config, which KubeRay passes on without looking.

use std::collections::HashSet;

use super::review::{self, Review, Topic, Verdict};
use super::runtime_env::{self, Route};
use super::serve_deployment;
use crate::finding::{Faults, rules};
use crate::model::ray::Minor;
use crate::model::ray::python::Reader;
use crate::model::ray::serve::{APPLICATION, DEPLOY, HTTP_OPTIONS};
use crate::yaml::{Node, embedded_yaml};

rules! {
    group: Runtime;

    CONFIG = Error "runtime/serve-config",
        "A Serve config is not YAML, or has something that Ray Serve refuses.",
        "Follow the Serve config schema of your Ray version, which is read from the image's tag or `rayVersion`.";

    IGNORED = Warning "runtime/serve-key",
        "A Serve config has a key that its Ray version ignores, or sets one deployment twice.",
        "Correct or remove it. Serve's keys are in snake case, such as `num_replicas`.";

    NO_APPLICATION = Warning "runtime/no-serve-config",
        "A RayService has no Serve application, so it never becomes ready.",
        "Add an application to the Serve config.";
}

const TOPIC: Topic = Topic {
    refused: &CONFIG,
    ignored: &IGNORED,
};

pub fn check(spec: &Node, version: Option<Minor>, out: &mut Faults) {
    let holder = &spec["serveConfigV2"];
    let config = match embedded_yaml(holder) {
        Ok(config) => config,
        Err(cause) => return out.add(&CONFIG, holder, cause),
    };
    if config.is_empty() {
        return out.missing(
            &NO_APPLICATION,
            spec,
            "serveConfigV2",
            "the service has no Serve config",
        );
    }

    out.inside(holder, &config, |out| {
        review::report(version, TOPIC, out, |review| read(&config, review));

        let applications = &config["applications"];
        if applications.is_list() && applications.is_empty() {
            out.add(
                &NO_APPLICATION,
                applications,
                "the list of applications is empty",
            );
        }
    });
}

/// Mirrors `ServeDeploySchema` and its validators.
fn read<'a>(config: &'a Node, review: &mut Review<'a>) {
    review.model(config, &DEPLOY, Reader::of_serve(review.version));
    tls(&config["http_options"], review);

    let applications = config["applications"].items();
    distinct(applications, "name", "default", review);
    distinct(applications, "route_prefix", "/", review);

    for entry in applications {
        application(entry, review);
    }
}

/// Mirrors `validate_ssl_config`.
fn tls<'a>(options: &'a Node, review: &mut Review<'a>) {
    let key = review.value(options, &HTTP_OPTIONS, "ssl_keyfile");
    let certificate = review.value(options, &HTTP_OPTIONS, "ssl_certfile");

    if let (Some(alone), None) | (None, Some(alone)) = (key.filled(), certificate.filled()) {
        review.refuse(
            alone,
            "needs both `ssl_keyfile` and `ssl_certfile`, or neither",
        );
    }
}

/// No two applications may have the same value for a key. A null route means that the application has none.
fn distinct<'a>(applications: &'a [Node], key: &str, default: &str, review: &mut Review<'a>) {
    let mut seen = HashSet::new();

    for application in applications
        .iter()
        .filter(|application| application.is_map())
    {
        match application.entry(key) {
            Some(value) if value.as_str().is_some_and(|text| !seen.insert(text)) => {
                review.refuse(
                    value,
                    format!("refuses two applications with the same `{key}`"),
                );
            }
            None if !seen.insert(default) => {
                let predicate = format!(
                    "refuses two applications with the same `{key}`, which is `{default}` if unset"
                );
                review.refuse(application, predicate);
            }
            _ => {}
        }
    }
}

fn application<'a>(application: &'a Node, review: &mut Review<'a>) {
    let environment = &application["runtime_env"];
    runtime_env::read(environment, Route::Serve, review);

    let external_scaler = review.value(application, &APPLICATION, "external_scaler_enabled");
    let is_scaled_externally =
        Reader::of_serve(review.version).boolean(external_scaler) == Some(true);
    let mut names = HashSet::new();

    for deployment in application["deployments"].items() {
        serve_deployment::read(deployment, review);

        let own_environment = &deployment["ray_actor_options"]["runtime_env"];
        runtime_env::read(own_environment, Route::Serve, review);
        runtime_env::read_merged(environment, own_environment, review);

        if is_scaled_externally && serve_deployment::is_autoscaled(deployment) {
            review.refuse(
                deployment,
                "refuses an autoscaled deployment beside `external_scaler_enabled`",
            );
        }

        let name = &deployment["name"];
        if name.as_str().is_some_and(|name| !names.insert(name)) {
            review.note(
                Verdict::Ignored,
                name,
                "lets this entry override an earlier one for the same deployment",
            );
        }
    }
}
