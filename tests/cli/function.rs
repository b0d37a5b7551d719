//! The KRM function's protocol, and that foreign items keep their bytes.

use serde_json::{Value, json};

use crate::support::{IMAGE, LIST_HEADER, Run, run, strings_at, yaml};

/// A list entry with much that rewriting would change.
const FOREIGN: &str = "\
# about a
- apiVersion: v1   # kept
  kind: ConfigMap
  metadata: {name: a}
  data:
    mode: 0755
    v: 2.50
    text: |+
      é
      # not a comment

";

/// A template as kustomize sends it, as the inside of a list entry.
fn template(spec: &str) -> String {
    format!(
        "apiVersion: rayform.dev/v1alpha1\n  kind: RayClusterTemplate\n  metadata: {{name: t, annotations: {{kustomize.config.k8s.io/id: x}}}}\n  spec: {{image: {IMAGE}, {spec}}}\n"
    )
}

/// What the function wrote.
struct Answer {
    text: String,
    items: Vec<Value>,
}

/// Runs the function, which must succeed.
#[track_caller]
fn passing(input: &str) -> Answer {
    let run = run(&[], input);
    assert_eq!(run.code, 0, "{}", run.stderr);

    Answer {
        items: yaml(&run.stdout)["items"].as_array().unwrap().clone(),
        text: run.stdout,
    }
}

fn kinds(items: &[Value]) -> Vec<String> {
    strings_at("/kind", items)
}

fn rules(run: &Run) -> Vec<String> {
    let answer = yaml(&run.stdout);
    strings_at("/tags/rule", answer["results"].as_array().unwrap())
}

fn indented(text: &str) -> String {
    let mut indented = String::new();
    for line in text.lines() {
        if !line.is_empty() {
            indented += "    ";
        }
        indented += line;
        indented += "\n";
    }
    indented
}

#[test]
fn foreign_items_keep_their_bytes_in_every_layout() {
    let list = format!(
        "{FOREIGN}- {}{}",
        template(""),
        FOREIGN.replace("name: a", "name: b")
    );
    let inputs = [
        format!("{LIST_HEADER}{list}"),
        format!("{LIST_HEADER}{}", indented(&list)),
        format!("\u{feff}---\n{LIST_HEADER}{list}...\n"),
        format!("{LIST_HEADER}{list}").replace('\n', "\r\n"),
        format!("{LIST_HEADER}{list}").replace("- apiVersion", "-\n  apiVersion"),
        format!("items:\n{list}kind: ResourceList\napiVersion: config.kubernetes.io/v1beta1\n"),
    ];

    for input in inputs {
        let Answer { text, items } = passing(&input);
        assert_eq!(kinds(&items), ["ConfigMap", "RayCluster", "ConfigMap"]);
        assert_eq!(items[0]["data"]["text"], "é\n# not a comment\n\n");

        let start = input.find("# about a").unwrap();
        let (original, _) = input[start..].split_once("not a comment").unwrap();
        assert!(text.contains(original), "{text}");

        // New lines end as those of the input do.
        let returns = text.matches('\r').count();
        if input.contains('\r') {
            assert_eq!(returns, text.matches('\n').count());
        } else {
            assert_eq!(returns, 0);
        }
    }
}

#[test]
fn a_list_of_only_foreign_items_comes_back_as_it_was() {
    for input in [
        format!("{LIST_HEADER}{FOREIGN}"),
        format!("{LIST_HEADER}- {{kind: Kustomization}}\n- a: |\n    no final newline"),
    ] {
        assert_eq!(passing(&input).text, input);
    }
}

#[test]
fn an_item_that_is_no_map_keeps_its_end() {
    let list = r#"{"apiVersion":"config.kubernetes.io/v1","kind":"ResourceList","items":[{"kind":"A"},[1],"b"]}"#;
    assert_eq!(
        passing(list).items,
        [json!({"kind": "A"}), json!([1]), json!("b")]
    );
}

#[test]
fn rare_forms_of_a_list_give_valid_output() {
    let start = LIST_HEADER.replace("items:\n", "");
    let template = template("");
    let indented = template.replace("\n  ", "\n    ");
    let cases = [
        (
            format!("{start}? items\n: - kind: A\n    a: b\n  - {indented}"),
            json!({"kind": "A", "a": "b"}),
        ),
        (
            format!(
                "%TAG !e! tag:yaml.org,2002:\n---\n{LIST_HEADER}- kind: !e!str 1\n- {template}"
            ),
            json!({"kind": "1"}),
        ),
        (
            format!("%TAG ! tag:yaml.org,2002:\n---\n{LIST_HEADER}- kind: !str 1\n- {template}"),
            json!({"kind": "1"}),
        ),
        (
            format!("%YAML 1.1\n---\n{LIST_HEADER}- kind: A\n- {template}"),
            json!({"kind": "A"}),
        ),
        (
            format!("{LIST_HEADER}- |\n  - a\n- {template}"),
            json!("- a\n"),
        ),
        (
            format!(
                "{start}items: [!!str 1, {}]\n",
                yaml(&format!("  {template}"))
            ),
            json!("1"),
        ),
    ];

    for (input, foreign) in cases {
        let items = passing(&input).items;
        assert_eq!(items[0], foreign, "{input}");
        assert_eq!(kinds(&items[1..]), ["RayCluster"], "{input}");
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
            passing(&format!("{LIST_HEADER}{source}{foreign}")).items[1]["data"],
            json!({"a": "b"})
        );
    }

    let chained =
        "- {apiVersion: v1, kind: A, data: &m {l: *l}}\n- {apiVersion: v1, kind: B, data: *m}\n";
    assert_eq!(
        passing(&format!("{LIST_HEADER}{source}{chained}")).items[2]["data"],
        json!({"l": {"a": "b"}})
    );
}

#[test]
fn an_anchored_or_merged_template_is_still_a_template() {
    assert_eq!(
        kinds(&passing(&format!("{LIST_HEADER}- &t\n  {}", template(""))).items),
        ["RayCluster"]
    );

    let merged = template("").replace(
        "apiVersion: rayform.dev/v1alpha1\n  kind: RayClusterTemplate",
        "<<: *type",
    );
    let holder = "- {apiVersion: v1, kind: A, data: &type {apiVersion: rayform.dev/v1alpha1, kind: RayClusterTemplate}}\n";
    let Answer { text, items } = passing(&format!("{LIST_HEADER}{holder}- {merged}"));
    assert_eq!(kinds(&items), ["A", "RayCluster"]);
    assert!(text.contains(holder));
}

#[test]
fn json_in_gives_json_out() {
    let mut list = yaml(&format!(
        "{LIST_HEADER}- {}- {{apiVersion: v1, kind: A, data: {{a: \"😀/é\"}}}}",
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

        let pod = &output["items"][0]["spec"]["headGroupSpec"]["template"]["spec"];
        assert_eq!(pod["containers"][0]["env"][0]["value"], "😀", "{run:?}");
        assert_eq!(output["items"][1], list["items"][1]);
    }
}

#[test]
fn on_an_error_the_items_come_back_with_results_and_exit_1() {
    let list = format!("{FOREIGN}- {}", template("head: {memory: 512m}"));
    let run = run(&[], &format!("{LIST_HEADER}{list}"));
    assert_eq!(run.code, 1);
    assert!(run.stdout.ends_with(&list) && run.stderr.contains("error[template/memory-unit]"));

    let mut result = yaml(&run.stdout)["results"][0].take();
    let message = result["message"].take();
    let message = message.as_str().unwrap();
    assert!(message.starts_with("`512m` is 0.512 bytes"));

    let resource =
        json!({"apiVersion": "rayform.dev/v1alpha1", "kind": "RayClusterTemplate", "name": "t"});
    assert_eq!(
        result,
        json!({
            "message": null,
            "severity": "error",
            "resourceRef": resource,
            "field": {"path": "spec.head.memory"},
            "tags": {"rule": "template/memory-unit"},
        })
    );
}

#[test]
fn both_forms_of_config_apply() {
    let list = format!("{LIST_HEADER}- {}", template("autoscaler: {version: v2}"));
    assert_eq!(run(&[], &list).code, 0);

    for config in [
        "{apiVersion: v1, kind: ConfigMap, data: {failOn: warning}}",
        "{apiVersion: rayform.dev/v1alpha1, kind: RayformConfig, spec: {failOn: warning}}",
    ] {
        let run = run(&[], &format!("{list}functionConfig: {config}\n"));
        assert_eq!(run.code, 1);
        assert_eq!(rules(&run), ["template/no-effect"]);
    }

    let as_generator = run(&[], &format!("{list}functionConfig:\n  {}", template("")));
    assert_eq!(as_generator.code, 1);
    assert_eq!(rules(&as_generator), ["input/template-as-config"]);
}

#[test]
fn an_empty_list_passes_and_anything_else_that_is_no_list_fails() {
    for items in [" []", " null", ""] {
        assert_eq!(
            passing(&format!("{}{items}\n", LIST_HEADER.trim_end())).items,
            [Value::Null; 0]
        );
    }

    let no_items = LIST_HEADER.replace("items:\n", "");
    for input in [
        "",
        "# nothing\n",
        "kind: ConfigMap",
        &no_items,
        &format!("{LIST_HEADER}  a: b\n"),
        &format!("{LIST_HEADER}---\n{LIST_HEADER}"),
        &format!("{LIST_HEADER}- [\n"),
        &format!("{LIST_HEADER}- a: b\nitems: []\n"),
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

    let Answer { text: first, items } = passing(&format!("{LIST_HEADER}- {item}"));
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

    assert_eq!(passing(&first).text, first);
    assert_eq!(
        kinds(&passing(&first.replace("jobs: {a: {entrypoint: x}}", "")).items),
        ["RayClusterTemplate", "RayCluster"]
    );
}
