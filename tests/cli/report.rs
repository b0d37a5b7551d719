//! The formats of findings, and that none shows a secret.

use serde_json::{Value, json};

use crate::rules::object;
use crate::support::{command, directory, finish, run, run_in, template};

const SECRET: &str = "hunter2";

#[test]
fn text_has_the_place_a_snippet_and_the_fix() {
    let files = directory(&[(
        "a.yaml",
        &template("env: {É: é, TOKEN: hunter2},\r\n  head: {memory: 16GB}").replace("É", "A"),
    )]);
    insta::assert_snapshot!(run_in(&files, &["check", "a.yaml"]).stdout);
    assert!(
        finish(
            command(files.path(), &["check", "a.yaml"])
                .env("CLICOLOR_FORCE", "1")
                .env_remove("NO_COLOR"),
            b""
        )
        .stdout
        .contains("\u{1b}[")
    );
}

#[test]
fn sarif_has_the_rule_and_a_region_in_characters() {
    let files = directory(&[(
        "a b.yaml",
        &template("podAnnotations: {a: éé}, colour: red"),
    )]);
    let log: Value =
        serde_json::from_str(&run_in(&files, &["check", "--format=sarif", "."]).stdout).unwrap();
    let (run, expected) = (
        &log["runs"][0],
        json!({"artifactLocation": {"uri": "a%20b.yaml"}, "region": {"startLine": 4, "startColumn": 69}}),
    );
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"],
        expected
    );
    assert_eq!(
        run["results"][0]["ruleId"],
        run["tool"]["driver"]["rules"][0]["id"]
    );
}

#[test]
fn names_and_messages_cannot_add_a_github_command() {
    let files = directory(&[(
        "a,line=9::b.yaml",
        &template("head: {cpu: \"x\\n::error::100%\"}")
            .replace("name: t", "oops: 1, name: \"t\\r\\n::stop-commands::a\""),
    )]);
    let output = run_in(&files, &["check", "--format=github", "."]).stdout;
    assert!(output.lines().count() >= 2 && output.contains("100%25"));
    assert!(
        output
            .lines()
            .all(|line| line.starts_with("::error file=a%2Cline=9%3A%3Ab.yaml,line=")),
        "{output}"
    );
}

#[test]
fn no_format_shows_a_secret() {
    let inputs = [
        template(
            "env: {REDIS_PASSWORD: hunter2}, gcsFaultTolerance: {redisAddress: 'redis://a:hunter2@r'}, oops: 1",
        ),
        template("enf: {TOKEN: hunter2}, env: {pin: [hunter2]}"),
        template("env: {A: hunter2, A: hunter2}"),
        template("env: [A=hunter2]"),
        template("env: {A:hunter2}"),
        template("env: {A: &hunter2 }"),
        template("env: {A=hunter2: a}"),
        template("rayStartParams: {redis-password: hunter2 $X}"),
        template(
            "gcsFaultTolerance: {redisAddress: r, redisPasswordSecret: hunter2, password: hunter2}",
        ),
        template(
            "jobs: {a: {entrypoint: login hunter2, oops: 1, runtimeEnv: {env_vars: {a: hunter2$}, pip: 'https://a:hunter2@b'}}}",
        ),
        template("oops: 1 # hunter2\n"),
        template("env: {A: 'hunter2}"),
        object(
            "RayJob",
            [
                "entrypoint: 'a hunter2;', runtimeEnvYAML: 'env_vars: {A: hunter2', metadata: {a: $hunter2}",
                "",
                "rayStartParams: {redis-password: 'hunter2 a'}",
                "",
            ],
        ),
        object(
            "RayCluster",
            [
                "",
                "gcsFaultToleranceOptions: {redisAddress: r, redisPassword: {value: hunter2, valueFrom: {}}}",
                "",
                "env: [{name: A, valu: hunter2}]",
            ],
        ),
        "apiVersion: v1\nkind: Secret\nstringData: {a: hunter2\n".to_owned(),
    ];
    for input in inputs {
        for format in ["text", "json", "sarif", "github"] {
            let run = run(&["check", "--format", format, "-"], &input);
            assert!(
                run.code == 1 && !run.stdout.contains(SECRET) && !run.stderr.contains(SECRET),
                "{input}\n{}",
                run.stdout
            );
        }
    }
}

#[test]
fn rules_lists_and_explains() {
    assert!(run(&["rules"], "").stdout.lines().count() > 100);
    assert!(run(&["rules", "kuberay/name"], "").stdout.contains("Fix: "));
    let unknown = run(&["rules", "kuberay/nam"], "");
    assert!(unknown.code == 2 && unknown.stderr.contains("did you mean `kuberay/name`?"));
    assert!(
        run(&["completions", "bash"], "")
            .stdout
            .contains("install-plugin")
    );
}
