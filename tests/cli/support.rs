//! Runs the binary, and reads its output with a YAML parser that is not ours.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const IMAGE: &str = "rayproject/ray:2.58.0-py312";

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn command(directory: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rayform"));
    command
        .args(arguments)
        .current_dir(directory)
        .env_remove("RAYFORM_CONFIG")
        .env_remove("CLICOLOR_FORCE");
    command
}

pub fn finish(command: &mut Command, stdin: &[u8]) -> Run {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may refuse before it has read everything.
        scope.spawn(move || _ = pipe.write_all(stdin));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Run {
        code: output.status.code().expect("ended by a signal"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

pub fn run(arguments: &[&str], stdin: &str) -> Run {
    finish(&mut command(Path::new(ROOT), arguments), stdin.as_bytes())
}

/// A temporary directory with these files.
pub fn directory(files: &[(&str, &str)]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = directory.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    directory
}

pub fn run_in(directory: &tempfile::TempDir, arguments: &[&str]) -> Run {
    finish(&mut command(directory.path(), arguments), b"")
}

pub fn documents(text: &str) -> Vec<Value> {
    let read = |document| {
        let mut value = serde_yaml::Value::deserialize(document)
            .unwrap_or_else(|error| panic!("{error}:\n{text}"));
        value.apply_merge().unwrap();
        serde_json::to_value(value).unwrap()
    };
    serde_yaml::Deserializer::from_str(text)
        .map(read)
        .filter(|value| !value.is_null())
        .collect()
}

pub fn yaml(text: &str) -> Value {
    documents(text).remove(0)
}

/// A template named `t`. `spec` is the inside of a flow map.
pub fn bare_template(spec: &str) -> String {
    format!(
        "apiVersion: rayform.dev/v1alpha1\nkind: RayClusterTemplate\nmetadata: {{name: t}}\nspec: {{{spec}}}\n"
    )
}

/// The same with an image.
pub fn template(spec: &str) -> String {
    bare_template(&format!("image: {IMAGE}, {spec}"))
}

pub fn profile(metadata: &str, spec: &str) -> String {
    format!(
        "apiVersion: rayform.dev/v1alpha1\nkind: RayProfile\nmetadata: {{{metadata}}}\nspec: {{{spec}}}\n---\n"
    )
}

pub fn config(spec: &str) -> String {
    format!(
        "apiVersion: rayform.dev/v1alpha1\nkind: RayformConfig\nmetadata: {{name: c}}\nspec: {{{spec}}}\n"
    )
}

#[track_caller]
pub fn render(text: &str) -> Vec<Value> {
    let run = run(&["render", "-"], text);
    assert_eq!(run.code, 0, "{}", run.stderr);
    documents(&run.stdout)
}

/// The results of `check` under a config's spec.
#[track_caller]
pub fn results_with(text: &str, spec: &str) -> Vec<Value> {
    let files = directory(&[("config.yaml", &config(spec)), ("input.yaml", text)]);
    let run = run_in(
        &files,
        &[
            "check",
            "--format=json",
            "--config=config.yaml",
            "input.yaml",
        ],
    );
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
}

/// Each finding as `rule field`, with a `?` after the rule of a warning.
#[track_caller]
pub fn findings_with(text: &str, spec: &str) -> Vec<String> {
    let line = |result: &Value| {
        let mark = if result["severity"] == "warning" {
            "?"
        } else {
            ""
        };
        format!(
            "{}{mark} {}",
            result["tags"]["rule"].as_str().unwrap(),
            result["field"]["path"].as_str().unwrap_or_default()
        )
        .trim()
        .to_owned()
    };
    results_with(text, spec).iter().map(line).collect()
}

#[track_caller]
pub fn findings(text: &str) -> Vec<String> {
    findings_with(text, "")
}

/// Compares with a committed file. `UPDATE_EXPECTED=1 cargo test` rewrites the file instead.
#[track_caller]
pub fn assert_file(path: &str, actual: &str) {
    let file = Path::new(ROOT).join(path);
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, actual).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).is_ok_and(|expected| expected == actual),
        "{path} differs; run `UPDATE_EXPECTED=1 cargo test` and read `git diff`"
    );
}
