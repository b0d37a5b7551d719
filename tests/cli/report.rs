//! The formats of findings, that none shows a secret, and the explanations of the rules.

use std::path::Path;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::hand_written::{ray_cluster, ray_job};
use crate::support::{ROOT, command, directory, finish, run, run_in, template};

const SECRET: &str = "hunter2";

#[test]
fn text_has_the_place_a_snippet_and_the_fix() {
    let input = template("env: {A: é, TOKEN: hunter2},\r\n  head: {memory: 16GB}");
    let files = directory(&[("a.yaml", &input)]);

    insta::assert_snapshot!(run_in(&files, &["check", "a.yaml"]).stdout);
}

#[test]
fn text_has_colours_when_they_are_forced() {
    let mut check = command(Path::new(ROOT), &["check", "-"]);
    check.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR");

    let run = finish(&mut check, template("oops: 1").as_bytes());
    assert!(run.stdout.contains("\u{1b}["));
}

#[test]
fn text_gives_the_column_in_the_file_although_masking_shifts_the_snippet() {
    let input = template("env: {A: hunter2}, head: {memory: 16GB}");
    let column = input.lines().last().unwrap().find("memory").unwrap() + 1;

    let output = run(&["check", "-"], &input).stdout;
    assert!(
        output.contains(&format!(":4:{column}\n  |\n4 | ")),
        "{output}"
    );
    assert!(output.contains("{A: ***}"), "{output}");
}

/// The SARIF run for a template with an unknown field.
fn sarif_run(docs_url: &str) -> Value {
    let input = template("podAnnotations: {a: éé}, colour: red");
    let files = directory(&[("a b.yaml", &input)]);
    let mut check = command(files.path(), &["check", "--format=sarif", "."]);
    check.env("RAYFORM_DOCS_URL", docs_url);

    let log: Value = serde_json::from_str(&finish(&mut check, b"").stdout).unwrap();
    log["runs"][0].clone()
}

fn only_rule(sarif: &Value) -> &Value {
    &sarif["tool"]["driver"]["rules"][0]
}

#[test]
fn sarif_has_the_rule_and_a_region_in_characters() {
    let sarif = sarif_run("");
    let result = &sarif["results"][0];

    let expected = json!({
        "artifactLocation": {"uri": "a%20b.yaml"},
        "region": {"startLine": 4, "startColumn": 69},
    });
    assert_eq!(result["locations"][0]["physicalLocation"], expected);
    assert_eq!(result["ruleId"], only_rule(&sarif)["id"]);
}

#[test]
fn sarif_explains_a_rule_with_its_examples() {
    let sarif = sarif_run("");
    let help = only_rule(&sarif)["help"]["markdown"].as_str().unwrap();

    for file in ["bad.yaml", "finding.txt", "good.yaml"] {
        assert!(
            help.contains(&fixture("template/unknown-field", file)),
            "{help}"
        );
    }
}

#[test]
fn sarif_links_to_a_uri_that_holds_the_text_of_the_rule() {
    let sarif = sarif_run("");
    let uri = only_rule(&sarif)["helpUri"].as_str().unwrap();
    let encoded = uri.strip_prefix("data:text/plain;charset=utf-8,").unwrap();

    assert!(
        encoded
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "%/-._~".contains(character))
    );
    assert_eq!(
        percent_decode_str(encoded).decode_utf8().unwrap(),
        run(&["rules", "template/unknown-field"], "").stdout
    );
}

#[test]
fn sarif_links_to_the_section_of_the_rule_in_a_copy_of_the_docs() {
    for docs_url in ["https://example.com/docs", "https://example.com/docs/"] {
        assert_eq!(
            only_rule(&sarif_run(docs_url))["helpUri"],
            "https://example.com/docs/rules/template.md#unknown-field"
        );
    }

    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/rules/template.md")).unwrap();
    assert!(page.contains("\n## unknown-field\n"));
}

#[test]
fn sarif_says_so_if_the_address_of_the_docs_would_give_no_valid_link() {
    for docs_url in [
        "docs",
        "/docs",
        "https://example.com/a b",
        "https://example.com/#a",
        "https://example.com/100%",
    ] {
        let sarif = sarif_run(docs_url);
        let uri = only_rule(&sarif)["helpUri"].as_str().unwrap();
        let notifications = &sarif["invocations"][0]["toolExecutionNotifications"];

        assert!(uri.starts_with("data:"), "{docs_url}");
        assert!(notifications.to_string().contains("RAYFORM_DOCS_URL"));
    }
}

#[test]
fn names_and_messages_cannot_add_a_github_command() {
    let input = template("head: {cpu: \"x\\n::error::100%\"}")
        .replace("name: t", "oops: 1, name: \"t\\r\\n::stop-commands::a\"");
    let files = directory(&[("a,line=9::b.yaml", &input)]);

    let output = run_in(&files, &["check", "--format=github", "."]).stdout;
    assert!(output.lines().count() >= 2 && output.contains("100%25"));
    for line in output.lines() {
        assert!(
            line.starts_with("::error file=a%2Cline=9%3A%3Ab.yaml,line="),
            "{output}"
        );
    }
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
        ray_job().spec("entrypoint: 'a hunter2;', runtimeEnvYAML: 'env_vars: {A: hunter2', metadata: {a: $hunter2}").group("rayStartParams: {redis-password: 'hunter2 a'}").text(),
        ray_cluster().spec("gcsFaultToleranceOptions: {redisAddress: r, redisPassword: {value: hunter2, valueFrom: {}}}").container("env: [{name: A, valu: hunter2}]").text(),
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

fn fixture(rule: &str, file: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join("fixtures").join(rule).join(file)).unwrap()
}

/// The names of the files that `rayform rules ID` shows.
fn files_in_example(rule: &str) -> Vec<String> {
    let text = run(&["rules", rule], "").stdout;
    let comments = text.lines().filter_map(|line| line.strip_prefix("  # "));
    comments
        .filter(|comment| comment.ends_with(".yaml"))
        .map(str::to_owned)
        .collect()
}

#[test]
fn rules_lists_all_rules_or_a_group() {
    assert!(run(&["rules"], "").stdout.lines().count() > 100);

    let group = run(&["rules", "kueue"], "").stdout;
    assert!(group.contains("kueue/label (error)") && group.contains("kueue/suspend (warning)"));
    assert!(!group.contains("gitops/") && !group.contains("Bad:"));
}

#[test]
fn rules_explains_a_rule_with_its_fixture() {
    let text = run(&["rules", "kuberay/name"], "").stdout;
    assert!(text.contains("Fix: "));

    let unindented = text.replace("\n  ", "\n");
    for file in ["bad.yaml", "finding.txt", "good.yaml"] {
        assert!(
            unindented.contains(&fixture("kuberay/name", file)),
            "{text}"
        );
    }
}

#[test]
fn an_example_shows_its_config_and_only_the_good_files_that_differ() {
    assert_eq!(
        files_in_example("policy/label"),
        ["config.yaml", "bad.yaml", "good.yaml"]
    );
    assert_eq!(
        files_in_example("runtime/cron-job-gate"),
        ["bad.yaml", "good-config.yaml"]
    );
    assert_eq!(
        files_in_example("input/kustomize"),
        [
            "bad/kustomization.yaml",
            "bad/template.yaml",
            "good/kustomization.yaml"
        ]
    );
}

#[test]
fn rules_suggests_a_name_for_a_mistyped_one() {
    let unknown = run(&["rules", "kuberay/nam"], "");

    assert_eq!(unknown.code, 2);
    assert!(unknown.stderr.contains("did you mean `kuberay/name`?"));
}

#[test]
fn completions_know_the_commands() {
    let script = run(&["completions", "bash"], "").stdout;
    assert!(script.contains("install-plugin"));
}
