//! Ray Serve's config, which KubeRay passes on without looking.

use super::runtime_env;
use crate::finding::{Faults, code, rules};
use crate::schema::{Checker, FREE_MAP, Object, STRINGS, Type, field};
use crate::yaml::Node;
use crate::yaml::embedded_yaml;

rules! {
    CONFIG = Error "runtime/serve-config",
        "A Serve config is not YAML, or has a key or value that Ray Serve ignores or refuses.",
        "Follow Ray Serve's config schema. Its keys are in snake case, such as `import_path`.";
    NO_APPLICATION = Warning "runtime/no-serve-config",
        "A RayService has no Serve application, so it never becomes ready.",
        "Add an application to the Serve config.";
}

const FREE_LIST: Type = Type::List(&Type::Any);
// Pydantic reads a number in quotes too.
const NUMBER: Type = Type::Either(&[Type::Number, Type::String]);

static DEPLOY: Object = Object::new(
    "ServeDeploySchema",
    &[&[
        field("applications", Type::List(&Type::Object(&APPLICATION))).required(),
        field("proxy_location", Type::Enum(&["Disabled", "HeadOnly", "EveryNode"])),
        field("http_options", Type::Object(&HTTP_OPTIONS)),
        field("grpc_options", Type::Object(&GRPC_OPTIONS)),
        field("controller_options", FREE_MAP),
        field("logging_config", FREE_MAP),
        field("target_capacity", NUMBER),
    ]],
);

static HTTP_OPTIONS: Object = Object::new(
    "HTTPOptionsSchema",
    &[&[
        field("host", Type::String),
        field("port", NUMBER),
        field("root_path", Type::String),
        field("request_timeout_s", NUMBER),
        field("keep_alive_timeout_s", NUMBER),
        field("ssl_keyfile", Type::String),
        field("ssl_certfile", Type::String),
        field("ssl_keyfile_password", Type::String),
        field("ssl_ca_certs", Type::String),
    ]],
);

static GRPC_OPTIONS: Object = Object::new(
    "gRPCOptionsSchema",
    &[&[field("port", NUMBER), field("grpc_servicer_functions", STRINGS), field("request_timeout_s", NUMBER)]],
);

static APPLICATION: Object = Object::new(
    "ServeApplicationSchema",
    &[&[
        field("name", Type::String),
        field("import_path", Type::String).required(),
        field("route_prefix", Type::String),
        field("runtime_env", FREE_MAP),
        field("deployments", Type::KeyedList(&Type::Object(&DEPLOYMENT), &["name"])),
        field("args", FREE_MAP),
        field("autoscaling_policy", FREE_MAP),
        field("logging_config", FREE_MAP),
        field("external_scaler_enabled", Type::Bool),
    ]],
);

static DEPLOYMENT: Object = Object::new(
    "DeploymentSchema",
    &[&[
        field("name", Type::String).required(),
        field("num_replicas", Type::Either(&[Type::AtLeast(1), Type::Enum(&["auto"])])),
        field("max_ongoing_requests", NUMBER),
        field("max_queued_requests", Type::Int64),
        field("backpressure_config", FREE_MAP),
        field("user_config", FREE_MAP),
        field("autoscaling_config", FREE_MAP),
        field("graceful_shutdown_wait_loop_s", NUMBER),
        field("graceful_shutdown_timeout_s", NUMBER),
        field("health_check_period_s", NUMBER),
        field("health_check_timeout_s", NUMBER),
        field("ray_actor_options", Type::Object(&ACTOR_OPTIONS)),
        field("placement_group_bundles", FREE_LIST),
        field("placement_group_strategy", Type::String),
        field("placement_group_bundle_label_selector", FREE_LIST),
        field("max_replicas_per_node", NUMBER),
        field("logging_config", FREE_MAP),
        field("request_router_config", FREE_MAP),
        field("gang_scheduling_config", FREE_MAP),
        field("deployment_actors", FREE_LIST),
        field("rolling_update_percentage", NUMBER),
    ]],
);

static ACTOR_OPTIONS: Object = Object::new(
    "RayActorOptionsSchema",
    &[&[
        field("runtime_env", FREE_MAP),
        field("num_cpus", NUMBER),
        field("num_gpus", NUMBER),
        field("memory", NUMBER),
        field("resources", FREE_MAP),
        field("accelerator_type", Type::String),
        field("label_selector", FREE_MAP),
        field("fallback_strategy", FREE_LIST),
    ]],
);

pub fn check(spec: &Node, out: &mut Faults) {
    let holder = &spec["serveConfigV2"];
    match embedded_yaml(holder) {
        Err(cause) => out.add(&CONFIG, holder, cause),
        Ok(config) if config.is_empty() => {
            out.missing(&NO_APPLICATION, spec, "serveConfigV2", "the service has no Serve config")
        }
        Ok(config) => out.inside(holder, &config, |out| applications(&config, out)),
    }
}

fn applications(config: &Node, out: &mut Faults) {
    Checker::under(&CONFIG).check(config, &Type::Object(&DEPLOY), out);
    let applications = &config["applications"];
    out.forbid(
        &NO_APPLICATION,
        applications.present().filter(|list| list.is_empty()),
        "the list of applications is empty",
    );
    for (field, default) in [("name", "default"), ("route_prefix", "/")] {
        // A null route means that the application has none.
        let values = applications.items().iter().filter_map(|application| match application.entry(field) {
            Some(value) => Some((value.as_str()?, value)),
            None => Some((default, application)),
        });
        out.unique(&CONFIG, values, |value, _| format!("two applications have the `{field}` {}", code(value)));
    }
    applications.items().iter().for_each(|application| self::application(application, out));
}

fn application(application: &Node, out: &mut Faults) {
    let (import_path, route) = (&application["import_path"], &application["route_prefix"]);
    let parts = import_path.text().split_once(':').or(import_path.text().rsplit_once('.'));
    if import_path.as_str().is_some()
        && parts.is_none_or(|(module, name)| module.is_empty() || name.is_empty() || name.contains(':'))
    {
        out.add(&CONFIG, import_path, "an import path has the form `module:application`");
    }
    if route.as_str().is_some_and(|route| {
        !route.starts_with('/') || (route.len() > 1 && route.ends_with('/')) || route.contains(['{', '}'])
    }) {
        out.add(&CONFIG, route, "a route starts with `/`, does not end with one, and has no wildcards");
    }
    runtime_env::check(&application["runtime_env"], false, out);
    for deployment in application["deployments"].items() {
        runtime_env::check(&deployment["ray_actor_options"]["runtime_env"], false, out);
        if deployment["num_replicas"].as_int().is_some() && deployment.has("autoscaling_config") {
            out.add(
                &CONFIG,
                &deployment["num_replicas"],
                "a fixed `num_replicas` cannot stand beside `autoscaling_config`",
            );
        }
    }
}
