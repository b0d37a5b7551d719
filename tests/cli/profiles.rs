//! Profiles and layering.

use serde_json::{Value, json};

use crate::support::{
    IMAGE, bare_template, findings, numbered, profile, render, results_with, template,
    template_with_metadata,
};

fn worker(text: &str) -> Value {
    render(text).remove(0)["spec"]["workerGroupSpecs"][0].take()
}

/// A group's variables as a map from name to value.
fn variables(group: &Value) -> Value {
    let list = &group["template"]["spec"]["containers"][0]["env"];

    let mut variables = json!({});
    for variable in list.as_array().unwrap() {
        variables[variable["name"].as_str().unwrap()] = variable["value"].clone();
    }
    variables
}

#[test]
fn documents_merge_first_and_then_each_group_is_layered() {
    let text = profile(
        "name: a",
        "odh: false, env: {A: a, B: a, C: a, D: a, E: a},
        presets: {p: {env: {D: preset, E: preset}}}, workers: {w: {env: {E: group}}}",
    ) + &profile("name: b", "env: {B: b, C: b}")
        + &template("extends: [a, b], env: {C: own}, workers: {w: {use: [p]}}");
    assert_eq!(
        variables(&worker(&text)),
        json!({"A": "a", "B": "b", "C": "own", "D": "preset", "E": "group"})
    );
}

#[test]
fn lists_add_up_and_sizes_are_replaced_whole() {
    let text = profile(
        "name: a",
        "imagePullSecrets: [a, b], workers: {w: {cpu: {request: 1, limit: 2}, replicas: {min: 1, max: 9}}}",
    ) + &template(
        "extends: [a], workers: {w: {imagePullSecrets: [b, c], cpu: {request: 4}, replicas: 3}}",
    );

    let group = worker(&text);
    assert_eq!(
        group["template"]["spec"]["imagePullSecrets"],
        json!([{"name": "a"}, {"name": "b"}, {"name": "c"}])
    );
    assert!(group["template"]["spec"]["containers"][0]["resources"]["limits"]["cpu"].is_null());
    assert_eq!(group["minReplicas"], 3);
    assert_eq!(group["maxReplicas"], 3);
}

#[test]
fn a_null_removes_from_every_lower_layer() {
    let text = profile(
        "name: a",
        "env: {A: a, B: b}, pod: {hostNetwork: true}, workers: {gone: {}, w: {env: {A: group}}}",
    ) + &template(
        "extends: [a], workers: {gone: null, w: {pod: null, env: {A: null, RAY_USAGE_STATS_ENABLED: null}}}",
    );

    let group = worker(&text);
    assert_eq!(group["groupName"], "w");
    assert_eq!(variables(&group), json!({"B": "b"}));
    assert!(group["template"]["spec"]["hostNetwork"].is_null());
}

#[test]
fn patches_apply_in_layer_order() {
    let text = profile(
        "name: a",
        "kuberay: {upgradeStrategy: {type: None}, suspend: true}, container: {workingDir: /a, tty: true}",
    ) + &template(
        "extends: [a], kuberay: {upgradeStrategy: {type: Recreate}, suspend: null},
        workers: {w: {container: {workingDir: /b, tty: null}}}",
    );

    let spec = render(&text).remove(0)["spec"].take();
    let container = &spec["workerGroupSpecs"][0]["template"]["spec"]["containers"][0];
    assert_eq!(spec["upgradeStrategy"]["type"], "Recreate");
    assert!(spec["suspend"].is_null());
    assert_eq!(container["workingDir"], "/b");
    assert!(container["tty"].is_null());
}

#[test]
fn the_templates_namespace_comes_first_and_may_extend_the_shared_profile() {
    let profiles = profile("name: a", "odh: false, env: {A: shared, B: shared}")
        + &profile("name: a, namespace: own", "extends: [a], env: {A: own}");
    let variables_in = |namespace: &str| {
        let metadata = format!("namespace: {namespace}");
        let user = template_with_metadata(&metadata, "extends: [a], workers: {w: {}}");
        variables(&worker(&format!("{profiles}{user}")))
    };

    assert_eq!(variables_in("own"), json!({"A": "own", "B": "shared"}));
    assert_eq!(variables_in("other"), json!({"A": "shared", "B": "shared"}));
}

#[test]
fn missing_ambiguous_circular_and_endless_references_are_errors() {
    let user = template("extends: [a]");
    let missing = String::new();
    let out_of_reach = profile("name: a, namespace: elsewhere", "");
    let ambiguous = profile("name: a", "env: {A: a}") + &profile("name: a", "env: {A: b}");
    let circular = profile("name: a", "extends: [b]") + &profile("name: b", "extends: [a]");
    let endless = numbered(40, |n| {
        let name = "a".repeat(n + 1);
        profile(&format!("name: {name}"), &format!("extends: [{name}a]"))
    });

    for profiles in [missing, out_of_reach, ambiguous, circular, endless] {
        assert_eq!(
            findings(&(profiles + &user)),
            ["template/profile spec.extends[0]"]
        );
    }

    let identical = profile("name: a", "env: {A: a}").repeat(2);
    assert_eq!(render(&(identical + &user)).len(), 1);
}

#[test]
fn a_profile_cannot_hold_what_belongs_to_one_template() {
    for (spec, field) in [
        ("mode: Job", "mode"),
        ("jobs: {}", "jobs"),
        (
            "gcsFaultTolerance: {externalStorageNamespace: a}",
            "gcsFaultTolerance.externalStorageNamespace",
        ),
    ] {
        assert_eq!(
            findings(&profile("name: a", spec)),
            [format!("template/unknown-field spec.{field}")]
        );
    }
}

#[test]
fn an_inherited_fault_is_reported_once_in_the_profile_and_names_its_users() {
    let user = template("extends: [a], workers: {a: {}, b: {}, c: {}, d: {}, e: {}}");
    let text = profile("name: a", "nodeSelector: {pool: not valid}")
        + &user
        + "---\n"
        + &user.replace("{name: t}", "{name: u}");

    let [result] = &results_with(&text, "")[..] else {
        panic!("{:?}", findings(&text))
    };
    assert_eq!(result["resourceRef"]["kind"], "RayProfile");
    assert_eq!(result["field"]["path"], "spec.nodeSelector.pool");
    assert_eq!(result["tags"]["line"], "4");

    let message = result["message"].as_str().unwrap();
    assert!(message.contains("affects RayClusterTemplate t, RayClusterTemplate u"));
}

#[test]
fn an_inherited_image_that_beats_the_templates_own_is_a_warning() {
    let text = profile("name: a", "presets: {p: {image: b}}")
        + &bare_template("extends: [a], image: a, workers: {w: {use: [p]}}");
    assert_eq!(findings(&text), ["template/inherited-image? spec.image"]);
}

#[test]
fn shared_nulls_neither_fail_nor_reach_the_output() {
    let text = profile(
        "name: a",
        "odh: false, env: {A: a}, presets: {p: {nodeSelector: {pool: null}}}",
    ) + &profile("name: b", "extends: [a], env: {A: null}")
        + &profile("name: c", "extends: [a], env: {A: null}")
        + &template("extends: [b, c], odh: {stopHook: false}, workers: {w: {use: [p]}}");
    assert_eq!(
        worker(&text)["template"]["spec"],
        json!({"containers": [{"name": "machine-learning", "image": IMAGE}]})
    );
}
