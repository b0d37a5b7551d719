//! Texts that kubectl reads although a strict YAML parser does not.

use std::collections::BTreeMap;

use crate::support::{documents, findings, render, run, strings_at, template};

/// Puts ConfigMaps named `a` and `b` in place of `JSON(a)`, `YAML(b)` and the like.
fn with_objects(form: &str) -> String {
    let mut text = form.to_owned();
    for name in ["a", "b"] {
        let json = format!(
            r#"{{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {{"name": "{name}"}}}}"#
        );
        let yaml = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n");
        text = text.replace(&format!("JSON({name})"), &json);
        text = text.replace(&format!("YAML({name})"), &yaml);
    }
    text
}

#[test]
fn every_form_gives_both_objects() {
    let forms: BTreeMap<String, String> =
        serde_yaml::from_str(include_str!("fixtures/kubectl-forms.yaml")).unwrap();
    for (name, form) in forms {
        let run = run(&["render", "-"], &with_objects(&form));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{name}");

        let names = strings_at("/metadata/name", &documents(&run.stdout));
        assert_eq!(names, ["a", "b"], "{name}");
    }
}

#[test]
fn a_later_object_is_checked_at_its_own_line() {
    let text = with_objects("YAML(a)---\n\u{feff}") + &template("oops: 'a'#b\n");
    assert_eq!(findings(&text), ["template/unknown-field spec.oops"]);
    assert!(run(&["check", "-"], &text).stdout.contains("<stdin>:8:"));
}

#[test]
fn a_broken_stream_is_refused_where_it_breaks() {
    for (form, place) in [
        ("JSON(a)\nJSON(b)\n{\"a\": ]", ":3:"),
        ("JSON(a)\nleft over", ":2:"),
        ("JSON(a),JSON(b)", ":1:"),
    ] {
        let run = run(&["render", "-"], &with_objects(form));
        assert!(
            run.code == 1 && run.stderr.contains("input/syntax") && run.stderr.contains(place),
            "{run:?}"
        );
    }
}

#[test]
fn a_tag_directive_is_applied_and_not_copied() {
    let text =
        "%TAG !e! tag:yaml.org,2002:\n---\napiVersion: v1\nkind: ConfigMap\ndata: {a: !e!str 1}\n";
    assert_eq!(render(text)[0]["data"]["a"], "1");
}
