//! The examples and the generated files. Examples with a kustomization are built by the conformance suite.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::support::{ROOT, assert_file, run};

fn has_kustomization(folder: &Path) -> bool {
    WalkDir::new(folder)
        .into_iter()
        .any(|entry| entry.unwrap().file_name() == "kustomization.yaml")
}

/// The paths of the examples that need no kustomize, from the repository's root.
fn plain_examples() -> Vec<String> {
    let mut examples = Vec::new();
    for entry in fs::read_dir(Path::new(ROOT).join("examples")).unwrap() {
        let entry = entry.unwrap();
        if entry.path().is_dir() && !has_kustomization(&entry.path()) {
            examples.push(format!("examples/{}", entry.file_name().display()));
        }
    }
    examples
}

#[test]
fn each_plain_example_gives_its_expected_output() {
    let examples = plain_examples();
    assert!(examples.len() >= 10);

    for example in examples {
        let run = run(&["render", &example], "");
        if example == "examples/failing" {
            assert_eq!((run.code, run.stdout.as_str()), (1, ""));
            assert_file(&format!("{example}/.expected/findings.txt"), &run.stderr);
        } else {
            assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{example}");
            assert_file(&format!("{example}/.expected/output.yaml"), &run.stdout);
        }
    }
}

#[test]
fn generated_files_are_current() {
    assert_file("schema/rayform.json", &run(&["schema"], "").stdout);
    assert_file(
        "functions/kustomize/configuration.yaml",
        &run(&["schema", "--kustomize"], "").stdout,
    );
}

#[test]
fn the_pages_of_the_rules_are_current() {
    let index = run(&["rules", "--markdown"], "").stdout;
    assert_file("docs/rules.md", &index);

    let groups: BTreeSet<&str> = index
        .lines()
        .filter_map(|line| line.strip_prefix("## "))
        .collect();
    for group in &groups {
        let page = run(&["rules", group, "--markdown"], "").stdout;
        assert_file(&format!("docs/rules/{group}.md"), &page);
    }

    let pages = fs::read_dir(Path::new(ROOT).join("docs/rules")).unwrap();
    assert_eq!(
        pages.count(),
        groups.len(),
        "docs/rules has a page of no group"
    );
}
