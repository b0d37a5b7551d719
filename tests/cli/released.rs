//! What a release rendered is still what rayform renders. The conformance suite has the kustomizations.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{ROOT, documents, run};

fn release() -> PathBuf {
    Path::new(ROOT).join("tests/released/6273716")
}

fn files_in(directory: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(directory)
        .sort_by_file_name()
        .into_iter();
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .collect()
}

/// An amount such as `500m` or `16Gi` as a number, without the help of the code under test.
fn amount(quantity: &Value) -> Value {
    let Some(text) = quantity.as_str() else {
        return quantity.as_f64().unwrap().into();
    };
    let digits = text.trim_end_matches(char::is_alphabetic);
    let factor = match &text[digits.len()..] {
        "" => 1.0,
        "m" => 0.001,
        "G" => 1e9,
        "Mi" => 1024.0 * 1024.0,
        "Gi" => 1024.0 * 1024.0 * 1024.0,
        unit => panic!("the test does not know the unit {unit}"),
    };
    (digits.parse::<f64>().unwrap() * factor).into()
}

fn turn_quantities_into_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => {
            for item in items {
                turn_quantities_into_numbers(item);
            }
        }
        Value::Object(fields) => {
            for (key, child) in fields {
                match (key.as_str(), child) {
                    ("requests" | "limits", Value::Object(amounts)) => {
                        for quantity in amounts.values_mut() {
                            *quantity = amount(quantity);
                        }
                    }
                    ("sizeLimit" | "divisor", quantity) => *quantity = amount(quantity),
                    (_, other) => turn_quantities_into_numbers(other),
                }
            }
        }
        _ => {}
    }
}

fn comparable(mut objects: Vec<Value>) -> Vec<Value> {
    for object in &mut objects {
        turn_quantities_into_numbers(object);
    }
    objects.sort_by_key(|object| format!("{} {}", object["kind"], object["metadata"]["name"]));
    objects
}

#[track_caller]
fn render(path: &Path) -> Vec<Value> {
    let run = run(&["render", path.to_str().unwrap()], "");
    assert_eq!(run.code, 0, "{}: {}", path.display(), run.stderr);
    comparable(documents(&run.stdout))
}

#[test]
fn each_plain_example_gives_the_same_objects() {
    let mut compared = 0;
    for entry in fs::read_dir(release().join("examples")).unwrap() {
        let example = entry.unwrap().path();
        if files_in(&example)
            .iter()
            .any(|file| file.ends_with("kustomization.yaml"))
        {
            continue;
        }

        let stored = fs::read_to_string(example.join(".expected/output.yaml")).unwrap();
        assert_eq!(
            render(&example),
            comparable(documents(&stored)),
            "{}",
            example.display()
        );
        compared += 1;
    }
    assert_eq!(compared, 9);
}

#[test]
fn a_rendered_kpt_package_gives_the_objects_in_its_files() {
    let package = release().join("package");
    let mut stored = Vec::new();
    for file in files_in(&package) {
        for mut object in documents(&fs::read_to_string(file).unwrap()) {
            let annotations = object["metadata"]
                .as_object_mut()
                .unwrap()
                .remove("annotations")
                .unwrap();
            if annotations.get("rayform.dev/template").is_some() {
                stored.push(object);
            }
        }
    }

    assert_eq!(stored.len(), 4);
    assert_eq!(render(&package), comparable(stored));
}
