//! Input past a limit is refused, in bounded memory.

use std::process::Command;

use crate::support::{directory, finish, results_with, template};

/// Runs under a cap on the address space.
#[track_caller]
fn assert_refused(arguments: &str, stdin: &str, expected: &str) {
    let script = format!("ulimit -v 1000000; exec \"$0\" {arguments}");
    let mut command = Command::new("sh");
    let run = finish(
        command
            .args(["-c", &script, env!("CARGO_BIN_EXE_rayform")])
            .env("RAYON_NUM_THREADS", "2"),
        stdin.as_bytes(),
    );
    assert!(
        run.code == 1 && run.stderr.contains(expected),
        "{}: {:.600}",
        run.code,
        run.stderr
    );
}

fn numbered(count: usize, entry: impl Fn(usize) -> String) -> String {
    (0..count).map(entry).collect()
}

#[test]
fn endless_input_is_refused() {
    for arguments in ["< /dev/zero", "render - < /dev/zero", "check /dev/zero"] {
        assert_refused(arguments, "", "larger than 128 MiB");
    }
    let files = directory(&[]);
    std::fs::File::create(files.path().join("a.yaml"))
        .unwrap()
        .set_len(1 << 32)
        .unwrap();
    assert_refused(
        &format!("render {}", files.path().display()),
        "",
        "larger than 128 MiB",
    );
}

#[test]
fn deep_nesting_is_refused_even_through_aliases() {
    assert_refused(
        "render -",
        &template(&format!("a: {}", "[".repeat(100_000))),
        "error[input/",
    );
    assert_refused(
        "render -",
        &template(&format!("a: {}{}", "[".repeat(101), "]".repeat(101))),
        "deeper than 100",
    );
    assert_refused(
        "render -",
        &template(&format!(
            "a0: &a0 [], {}",
            numbered(500, |n| format!("a{}: &a{0} [*a{n}],", n + 1))
        )),
        "deeper than 100",
    );
}

#[test]
fn alias_bombs_are_refused() {
    let classic = format!(
        "a0: &a0 [x], {}",
        numbered(30, |n| format!(
            "a{}: &a{0} [{}],",
            n + 1,
            format!("*a{n},").repeat(9)
        ))
    );
    let wide = format!("a: &a {}, b: [{}]", "x".repeat(1 << 20), "*a,".repeat(5000));
    let spread = format!(
        "---\n{}",
        template(&format!(
            "a: &a {}, b: [{}]",
            "x".repeat(10_000),
            "*a,".repeat(1000)
        ))
    )
    .repeat(100);
    for text in [
        template(&classic),
        template(&wide),
        spread,
        format!("apiVersion: v1\nkind: A\ndata: {{{classic}}}"),
    ] {
        assert_refused("render -", &text, "error[input/limit]");
    }
}

#[test]
fn output_that_multiplies_is_refused() {
    let (env, groups) = (
        |count| numbered(count, |n| format!("V{n}: x,")),
        |count| numbered(count, |n| format!("g{n}: {{env: {{A: b}}}},")),
    );
    let jobs = numbered(1000, |n| format!("j{n}: {{entrypoint: x}},"));
    assert_refused(
        "render -",
        &template(&format!(
            "env: {{{}}}, workers: {{{}}}",
            env(10_000),
            groups(10_000)
        )),
        "error[input/limit]",
    );
    assert_refused(
        "render -",
        &template(&format!(
            "mode: Job, env: {{{}}}, workers: {{{}}}, jobs: {{{jobs}}}",
            env(1000),
            groups(20)
        )),
        "error[input/limit]",
    );
    let large = format!(
        "---\napiVersion: rayform.dev/v1alpha1\nkind: RayProfile\nmetadata: {{name: p}}\nspec: {{env: {{A: {}}}}}\n",
        "x".repeat(1 << 20)
    );
    let users = numbered(1000, |n| {
        format!(
            "---\n{}",
            template("extends: [p]").replace("name: t", &format!("name: t{n}"))
        )
    });
    assert_refused("render -", &(large + &users), "the output would be larger");
}

#[test]
fn an_object_too_large_for_the_api_server_is_a_finding() {
    assert_refused(
        "render -",
        &template(&format!(
            "env: {{A: {}}}, workers: {{a: {{}}}}",
            "x".repeat(800_000)
        )),
        "schema/object-too-large",
    );
}

#[test]
fn findings_are_capped_and_errors_are_the_last_to_go() {
    let results = results_with(
        &template(&format!(
            "presets: {{{}}}, zzz: 1",
            numbered(1500, |n| format!("p{n}: {{}},"))
        )),
        "",
    );
    assert_eq!(results.len(), 1001);
    assert_eq!(results[999]["tags"]["rule"], "template/unknown-field");
    assert_eq!(results[1000]["message"], "501 more findings are not shown");
}

#[test]
fn a_foreign_object_that_cannot_be_rewritten_is_refused_and_not_dropped() {
    let object = |data: String| format!(r#"{{"apiVersion": "v1", "kind": "A", "data": {data}}}"#);
    assert_refused(
        "render -",
        &object(format!("\"{}\", \"b\": 1", "x".repeat(17 << 20))),
        "larger than 16 MiB",
    );
    assert_refused(
        "render -",
        &object("[".repeat(150) + &"]".repeat(150)),
        "deeper than 100",
    );
}
