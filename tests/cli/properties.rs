//! Properties that hold for any input.

use std::hash::{DefaultHasher, Hash, Hasher};

use proptest::prelude::*;
use rayform::for_tests::yaml::{self, Node, Origin};
use rayform::for_tests::{Faults, entrypoint, expand, shell};
use serde_json::{Value, json};

use crate::support::{ROOT, documents};

/// Any string, and many that look like YAML's other types or syntax.
fn text() -> impl Strategy<Value = String> {
    prop_oneof![
        any::<String>(),
        "[-+.0-9_eExob:]{0,8}",
        "(?i)(y|n|yes|no|on|off|true|false|null|~|<<|=|\\.inf|\\.nan|2024-01-01|---|\\.\\.\\.)",
        "[a \t\n\r#:'\"\\\\|>&*!%@`,\\[\\]{}?\u{85}\u{2028}\u{feff}\u{7f}\u{0}-]{0,12}",
        "[a-z\"]{1000,1100}",
    ]
}

fn seeded_hash(text: &str, seed: u64) -> u64 {
    let mut hasher = DefaultHasher::new();
    (text, seed).hash(&mut hasher);
    hasher.finish()
}

/// JSON with its keys in an order that the seed picks.
fn shuffled(value: &Value, seed: u64) -> String {
    match value {
        Value::Object(map) => {
            let mut entries: Vec<String> = map
                .iter()
                .map(|(key, value)| format!("{}: {}", json!(key), shuffled(value, seed)))
                .collect();
            entries.sort_by_key(|entry| seeded_hash(entry, seed));
            format!("{{{}}}", entries.join(", "))
        }
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(|item| shuffled(item, seed)).collect();
            format!("[{}]", items.join(", "))
        }
        scalar => scalar.to_string(),
    }
}

fn rendered(text: &str) -> String {
    let objects = expand::expand(
        &yaml::parse(text, 0).unwrap().root,
        &expand::Context::default(),
        &mut Faults::default(),
    );
    objects.iter().map(yaml::to_yaml).collect()
}

/// A tree that has the key and the value in a map, and in a list.
fn tree_with(key: &str, value: &str) -> Node {
    let scalar = Node::built_in(value);
    let map = Node::map(Origin::BUILT_IN, [(key, scalar.clone())]);
    let list = Node::list(Origin::BUILT_IN, [scalar, map.clone()]);
    Node::map(Origin::BUILT_IN, [("list", list), ("map", map)])
}

fn with_cases(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(with_cases(2000))]

    #[test]
    fn any_string_survives_writing_and_reading(key in text(), value in text()) {
        let node = tree_with(&key, &value);
        let mut texts = vec![yaml::to_yaml(&node)];
        // JSON is read back as YAML, which limits the length of a key.
        if key.len() < 300 {
            texts.push(yaml::to_json(&node));
        }

        for written in texts {
            prop_assert_eq!(&yaml::parse(&written, 0).unwrap().root, &node);
            prop_assert_eq!(serde_yaml::from_str::<Value>(&written).unwrap(), json!(node));
        }
    }

    #[test]
    fn bash_reads_a_quoted_word_and_a_wrapped_entrypoint_as_written(value in text()) {
        prop_assume!(!value.trim().is_empty());

        prop_assert_eq!(shell::read(&shell::quote(&value)).words, [value.clone()]);

        let command = entrypoint::wrap(&value).command;
        prop_assert_eq!(entrypoint::unwrap(&command), Some(value.trim().to_owned()));
    }
}

proptest! {
    #![proptest_config(with_cases(64))]

    #[test]
    fn key_order_changes_no_byte(seed: u64) {
        for example in ["gpu-autoscaling", "queued-job", "serve", "log-sidecar", "fault-tolerance"] {
            let text = std::fs::read_to_string(format!("{ROOT}/examples/{example}/template.yaml")).unwrap();
            let expected = rendered(&text);
            prop_assert!(expected.len() > 1000);
            prop_assert_eq!(rendered(&shuffled(&documents(&text)[0], seed)), expected);
        }
    }
}
