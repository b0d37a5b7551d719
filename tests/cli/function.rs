//! The KRM function's protocol, and that foreign items keep their bytes.

use serde_json::{Value, json};

use crate::support::{IMAGE, Run, run, yaml};

const HEAD: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n";
const FOREIGN: &str = "# about a\n- apiVersion: v1   # kept\n  kind: ConfigMap\n  metadata: {name: a}\n  data:\n    mode: 0755\n    v: 2.50\n    text: |+\n      é\n      # not a comment\n\n";

/// A template as kustomize sends it, as the inside of a list entry.
fn template(spec: &str) -> String {
    format!(
        "apiVersion: rayform.dev/v1alpha1\n  kind: RayClusterTemplate\n  metadata: {{name: t, annotations: {{kustomize.config.k8s.io/id: x}}}}\n  spec: {{image: {IMAGE}, {spec}}}\n"
    )
}

#[track_caller]
fn passing(input: &str) -> (String, Vec<Value>) {
    let run = run(&[], input);
    assert_eq!(run.code, 0, "{}", run.stderr);
    let items = yaml(&run.stdout)["items"].as_array().unwrap().clone();
    (run.stdout, items)
}

fn kinds(items: &[Value]) -> Vec<&str> {
    items
        .iter()
        .map(|item| item["kind"].as_str().unwrap())
        .collect()
}

fn rules(run: &Run) -> Vec<String> {
    yaml(&run.stdout)["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["tags"]["rule"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn foreign_items_keep_their_bytes_in_every_layout() {
    let list = format!(
        "{FOREIGN}- {}{}",
        template(""),
        FOREIGN.replace("name: a", "name: b")
    );
    let indented: String = list
        .lines()
        .map(|line| {
            if line.is_empty() {
                "\n".to_owned()
            } else {
                format!("    {line}\n")
            }
        })
        .collect();
    let inputs = [
        format!("{HEAD}{list}"),
        format!("{HEAD}{indented}"),
        format!("\u{feff}---\n{HEAD}{list}...\n"),
        format!("{HEAD}{list}").replace('\n', "\r\n"),
        format!("{HEAD}{list}").replace("- apiVersion", "-\n  apiVersion"),
        format!("items:\n{list}kind: ResourceList\napiVersion: config.kubernetes.io/v1beta1\n"),
    ];
    for input in inputs {
        let (output, items) = passing(&input);
        assert_eq!(kinds(&items), ["ConfigMap", "RayCluster", "ConfigMap"]);
        assert_eq!(items[0]["data"]["text"], "é\n# not a comment\n\n");
        let start = input.find("# about a").unwrap();
        let original = &input[start..start + input[start..].find("not a comment").unwrap()];
        assert!(output.contains(original), "{output}");
        assert_eq!(
            output.matches('\r').count(),
            if input.contains('\r') {
                output.matches('\n').count()
            } else {
                0
            }
        );
    }
}

#[test]
fn a_list_of_only_foreign_items_comes_back_as_it_was() {
    for input in [
        format!("{HEAD}{FOREIGN}"),
        format!("{HEAD}- {{kind: Kustomization}}\n- a: |\n    no final newline"),
    ] {
        assert_eq!(passing(&input).0, input);
    }
}

#[test]
fn an_item_that_is_no_map_keeps_its_end() {
    let list = r#"{"apiVersion":"config.kubernetes.io/v1","kind":"ResourceList","items":[{"kind":"A"},[1],"b"]}"#;
    assert_eq!(
        passing(list).1,
        [json!({"kind": "A"}), json!([1]), json!("b")]
    );
}

#[test]
fn rare_forms_of_a_list_give_valid_output() {
    let start = HEAD.replace("items:\n", "");
    let template = template("");
    let indented = template.replace("\n  ", "\n    ");
    let cases = [
        (
            format!("{start}? items\n: - kind: A\n    a: b\n  - {indented}"),
            json!({"kind": "A", "a": "b"}),
        ),
        (
            format!("%TAG !e! tag:yaml.org,2002:\n---\n{HEAD}- kind: !e!str 1\n- {template}"),
            json!({"kind": "1"}),
        ),
        (
            format!("%TAG ! tag:yaml.org,2002:\n---\n{HEAD}- kind: !str 1\n- {template}"),
            json!({"kind": "1"}),
        ),
        (
            format!("%YAML 1.1\n---\n{HEAD}- kind: A\n- {template}"),
            json!({"kind": "A"}),
        ),
        (format!("{HEAD}- |\n  - a\n- {template}"), json!("- a\n")),
        (
            format!(
                "{start}items: [!!str 1, {}]\n",
                yaml(&format!("  {template}"))
            ),
            json!("1"),
        ),
    ];
    for (input, foreign) in cases {
        let items = passing(&input).1;
        assert_eq!(
            (&items[0], kinds(&items[1..])),
            (&foreign, vec!["RayCluster"]),
            "{input}"
        );
    }
}

#[test]
fn an_alias_into_a_template_is_expanded_wherever_it_stands() {
    let source = format!("- {}", template("podLabels: &l {a: b}"));
    for foreign in [
        "- data: *l\n  apiVersion: v1\n  kind: ConfigMap\n",
        "- apiVersion: v1\n  kind: ConfigMap\n  data: *l\n",
    ] {
        assert_eq!(
            passing(&format!("{HEAD}{source}{foreign}")).1[1]["data"],
            json!({"a": "b"})
        );
    }
    let chained =
        "- {apiVersion: v1, kind: A, data: &m {l: *l}}\n- {apiVersion: v1, kind: B, data: *m}\n";
    assert_eq!(
        passing(&format!("{HEAD}{source}{chained}")).1[2]["data"],
        json!({"l": {"a": "b"}})
    );
}

#[test]
fn an_anchored_or_merged_template_is_still_a_template() {
    assert_eq!(
        kinds(&passing(&format!("{HEAD}- &t\n  {}", template(""))).1),
        ["RayCluster"]
    );
    let merged = template("").replace(
        "apiVersion: rayform.dev/v1alpha1\n  kind: RayClusterTemplate",
        "<<: *type",
    );
    let holder = "- {apiVersion: v1, kind: A, data: &type {apiVersion: rayform.dev/v1alpha1, kind: RayClusterTemplate}}\n";
    let (output, items) = passing(&format!("{HEAD}{holder}- {merged}"));
    assert_eq!(kinds(&items), ["A", "RayCluster"]);
    assert!(output.contains(holder));
}

#[test]
fn json_in_gives_json_out() {
    let mut list = yaml(&format!(
        "{HEAD}- {}- {{apiVersion: v1, kind: A, data: {{a: \"😀/é\"}}}}",
        template("env: {A: \"😀\"}")
    ));
    list["functionConfig"] =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "data": {"failOn": "error"}});
    let escaped = list
        .to_string()
        .replace('😀', r"\ud83d\ude00")
        .replace('/', r"\/");
    for input in [
        list.to_string(),
        format!("{list:#}").replace("  ", "\t"),
        escaped,
    ] {
        let run = run(&[], &input);
        let output: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
        assert_eq!(
            output["items"][0]["spec"]["headGroupSpec"]["template"]["spec"]["containers"][0]["env"]
                [0]["value"],
            "😀",
            "{run:?}"
        );
        assert_eq!(output["items"][1], list["items"][1]);
    }
}

#[test]
fn on_an_error_the_items_come_back_with_results_and_exit_1() {
    let list = format!("{FOREIGN}- {}", template("head: {memory: 512m}"));
    let run = run(&[], &format!("{HEAD}{list}"));
    assert_eq!(run.code, 1);
    assert!(run.stdout.ends_with(&list) && run.stderr.contains("error[template/memory-unit]"));
    let mut result = yaml(&run.stdout)["results"][0].take();
    assert!(
        result["message"]
            .take()
            .as_str()
            .unwrap()
            .starts_with("`512m` is 0.512 bytes")
    );
    let resource =
        json!({"apiVersion": "rayform.dev/v1alpha1", "kind": "RayClusterTemplate", "name": "t"});
    assert_eq!(
        result,
        json!({"message": null, "severity": "error", "resourceRef": resource, "field": {"path": "spec.head.memory"}, "tags": {"rule": "template/memory-unit"}})
    );
}

#[test]
fn both_forms_of_config_apply() {
    let list = format!("{HEAD}- {}", template("autoscaler: {version: v2}"));
    assert_eq!(run(&[], &list).code, 0);
    for config in [
        "{apiVersion: v1, kind: ConfigMap, data: {failOn: warning}}",
        "{apiVersion: rayform.dev/v1alpha1, kind: RayformConfig, spec: {failOn: warning}}",
    ] {
        let run = run(&[], &format!("{list}functionConfig: {config}\n"));
        assert_eq!(
            (run.code, rules(&run)),
            (1, vec!["template/no-effect".to_owned()])
        );
    }
    let as_generator = run(&[], &format!("{list}functionConfig:\n  {}", template("")));
    assert_eq!(
        (as_generator.code, rules(&as_generator)),
        (1, vec!["input/template-as-config".to_owned()])
    );
}

#[test]
fn an_empty_list_passes_and_anything_else_that_is_no_list_fails() {
    for items in [" []", " null", ""] {
        assert_eq!(
            passing(&format!("{}{items}\n", HEAD.trim_end())).1,
            [Value::Null; 0]
        );
    }
    let no_items = HEAD.replace("items:\n", "");
    for input in [
        "",
        "# nothing\n",
        "kind: ConfigMap",
        &no_items,
        &format!("{HEAD}  a: b\n"),
        &format!("{HEAD}---\n{HEAD}"),
        &format!("{HEAD}- [\n"),
        &format!("{HEAD}- a: b\nitems: []\n"),
    ] {
        let run = run(&[], input);
        assert!(
            run.code == 1 && run.stderr.contains("error[input/"),
            "{input}: {run:?}"
        );
    }
}

#[test]
fn in_place_the_template_stays_and_a_second_run_changes_nothing() {
    let annotations = "annotations:\n      internal.config.kubernetes.io/path: 'ray/t.yaml'";
    let item = template("jobs: {a: {entrypoint: x}}").replace(
        "{name: t, annotations: {kustomize.config.k8s.io/id: x}}",
        &format!("\n    name: t # mine\n    {annotations}"),
    );
    let (first, items) = passing(&format!("{HEAD}- {item}"));
    assert_eq!(
        kinds(&items),
        ["RayClusterTemplate", "RayCluster", "RayJob"]
    );
    assert!(first.contains(&item.replace(
        "annotations:\n",
        "annotations:\n      config.kubernetes.io/local-config: \"true\"\n"
    )));
    assert_eq!(
        items[2]["metadata"]["annotations"]["internal.config.kubernetes.io/path"],
        "ray/rayjob_t-a.yaml"
    );
    assert_eq!(passing(&first).0, first);
    assert_eq!(
        kinds(&passing(&first.replace("jobs: {a: {entrypoint: x}}", "")).1),
        ["RayClusterTemplate", "RayCluster"]
    );
}
