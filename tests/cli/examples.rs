//! The examples and the generated files. Examples with a kustomization are built by the conformance suite.

use std::path::Path;

use crate::support::{ROOT, assert_file, run};

#[test]
fn each_plain_example_gives_its_expected_output() {
    let mut count = 0;
    for entry in std::fs::read_dir(Path::new(ROOT).join("examples")).unwrap() {
        let path = entry.unwrap().path();
        let is_kustomized = walkdir::WalkDir::new(&path)
            .into_iter()
            .any(|entry| entry.unwrap().file_name() == "kustomization.yaml");
        if path.is_file() || is_kustomized {
            continue;
        }
        let example = format!("examples/{}", path.file_name().unwrap().to_str().unwrap());
        let run = run(&["render", &example], "");
        if example == "examples/failing" {
            assert_eq!((run.code, run.stdout.as_str()), (1, ""));
            assert_file(&format!("{example}/.expected/findings.txt"), &run.stderr);
        } else {
            assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{example}");
            assert_file(&format!("{example}/.expected/output.yaml"), &run.stdout);
        }
        count += 1;
    }
    assert!(count >= 10);
}

#[test]
fn generated_files_are_current() {
    assert_file("docs/rules.md", &run(&["rules", "--markdown"], "").stdout);
    assert_file("schema/rayform.json", &run(&["schema"], "").stdout);
    assert_file(
        "functions/kustomize/configuration.yaml",
        &run(&["schema", "--kustomize"], "").stdout,
    );
}
