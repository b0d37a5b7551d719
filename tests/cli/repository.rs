//! `check` in a repository: the walk, the closing line, and what is named as not checked.
//! What needs kustomize or Helm is in the conformance suite.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{
    NO_FINDINGS, command, config, directory, finish, profile, run_in, template, template_named,
};

/// A hand-written cluster whose head has this much memory.
pub fn cluster(name: &str, memory: &str) -> String {
    format!(
        "apiVersion: ray.io/v1\nkind: RayCluster\nmetadata: {{name: {name}}}\nspec:\n  headGroupSpec:\n    rayStartParams: {{}}\n    \
         template: {{spec: {{containers: [{{name: ray, image: 'rayproject/ray:2.58.0', resources: {{limits: {{cpu: 1, memory: {memory}}}}}}}]}}}}\n"
    )
}

pub fn sound(name: &str) -> String {
    cluster(name, "2Gi")
}

/// A cluster that draws exactly one error, [`FAULT`].
pub fn faulty(name: &str) -> String {
    cluster(name, "lots")
}
pub const FAULT: &str = "schema/invalid-value";

pub fn results(files: &TempDir, arguments: &[&str]) -> Vec<Value> {
    let run = run_in(files, &[&["check", "--format=json"], arguments].concat());
    let results: Vec<Value> =
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));

    let has_error = results.iter().any(|result| result["severity"] == "error");
    assert_eq!(run.code, i32::from(has_error), "{run:?}");
    results
}

/// Each finding as `rule file`, with a `?` after the rule of a warning.
pub fn places(files: &TempDir, arguments: &[&str]) -> Vec<String> {
    let place = |result: &Value| {
        let mark = if result["severity"] == "warning" {
            "?"
        } else {
            ""
        };
        let text = |field: &Value| field.as_str().unwrap().to_owned();
        format!(
            "{}{mark} {}",
            text(&result["tags"]["rule"]),
            text(&result["file"]["path"])
        )
    };
    results(files, arguments).iter().map(place).collect()
}

pub fn closing_line(files: &TempDir, arguments: &[&str]) -> String {
    run_in(files, &[&["check"], arguments].concat()).stderr
}

#[test]
fn every_run_ends_with_one_line_in_every_format() {
    let files = directory(&[
        ("a.yaml", &faulty("a")),
        ("b.yaml", &template("jobs: {one: {entrypoint: ls}}")),
        ("values.yaml", "head: {resources: {}}\n"),
    ]);
    for format in ["text", "json", "sarif", "github"] {
        assert_eq!(
            closing_line(&files, &["--format", format]),
            "rayform: checked 3 Ray objects in 1 build against KubeRay 1.8 (assumed): 1 error, 1 warning; 1 not checked\n"
        );
    }

    let empty = directory(&[]);
    let run = run_in(&empty, &["check"]);
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
    assert!(
        run.stderr
            .starts_with("rayform: checked 0 Ray objects in 0 builds")
    );

    let broken = directory(&[("a.yaml", "apiVersion: ray.io/v1\nkind: RayCluster\n a: [")]);
    assert!(closing_line(&broken, &[]).ends_with(": 1 error, 0 warnings; 1 not checked\n"));
}

#[test]
fn the_walk_honours_gitignore_and_exclusions() {
    let files = directory(&[
        (".gitignore", "build/\n*.local.yaml\n"),
        (".rayform.yaml", &config("exclude: [third_party/**]")),
        ("build/a.yaml", &faulty("a")),
        ("b.local.yaml", &faulty("b")),
        ("third_party/x/c.yaml", &faulty("c")),
        ("old/d.yaml", &faulty("d")),
        ("sub/.gitignore", "e.yaml\n"),
        ("sub/e.yaml", &faulty("e")),
        ("sub/f.yaml", &sound("f")),
    ]);
    assert_eq!(places(&files, &[]), [format!("{FAULT} old/d.yaml")]);

    for pattern in ["old", "old/", "./old", "old/**", "d.yaml", "**/d.*"] {
        assert_eq!(
            places(&files, &["--exclude", pattern]),
            NO_FINDINGS,
            "{pattern}"
        );
    }
    assert_eq!(run_in(&files, &["check", "--exclude", "a{"]).code, 2);
    assert_eq!(
        places(&files, &["[os]*/[df].yaml", "--exclude", "old"]),
        NO_FINDINGS
    );

    // What is named is checked all the same.
    for (named, file) in [
        ("build", "build/a.yaml"),
        ("third_party", "third_party/x/c.yaml"),
        ("b.local.yaml", "b.local.yaml"),
    ] {
        assert_eq!(places(&files, &[named]), [format!("{FAULT} {file}")]);
    }
}

#[test]
fn a_gitignore_above_the_repository_has_no_say() {
    let files = directory(&[
        (".gitignore", "*\n"),
        ("repo/.git/HEAD", ""),
        ("repo/a.yaml", &faulty("a")),
    ]);
    let run = finish(&mut command(&files.path().join("repo"), &["check"]), b"");
    assert_eq!(run.code, 1, "{run:?}");
}

#[test]
fn files_that_are_not_about_ray_never_fail_a_run() {
    let files = directory(&[
        ("cluster.yaml", &sound("a")),
        ("broken.yaml", "apiVersion: v1\nkind: Service\n  a: ["),
        (
            "two.yaml",
            "apiVersion: v1\nkind: Service\nmetadata: {name: a}\napiVersion: apps/v1\nkind: Deployment\n",
        ),
        (
            "comment.yaml",
            "# kind: RayCluster, of ray.io/v1\nreplicas: {{ x\n",
        ),
        (
            "owned.yaml",
            "apiVersion: v1\nkind: Pod\nmetadata: {ownerReferences: [{apiVersion: ray.io/v1, kind: RayCluster}]}\nspec: {}\n",
        ),
        (
            "role.yaml",
            "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nrules: [{apiGroups: [ray.io]}]\n",
        ),
        ("page.yaml", "head: {title: Welcome}\n"),
        ("schema.json", include_str!("../../schema/rayform.json")),
        ("deep.json", &"[".repeat(10_000)),
    ]);
    let path = |name: &str| files.path().join(name);
    fs::write(path("binary.yaml"), [0xff, 0, 0xfe, 0x80]).unwrap();
    // A file with a hole takes no room.
    fs::File::create(path("huge.json"))
        .unwrap()
        .set_len(130 << 20)
        .unwrap();

    #[cfg(unix)]
    for (target, link) in [
        ("nowhere", "dangling"),
        ("nowhere", "gone.yaml"),
        (".", "loop"),
        ("..", "up"),
        ("me", "me"),
        ("cluster.yaml", "alias.yaml"),
    ] {
        std::os::unix::fs::symlink(target, path(link)).unwrap();
    }

    assert_eq!(places(&files, &[]), NO_FINDINGS);
    assert!(closing_line(&files, &[]).starts_with("rayform: checked 1 Ray object in 1 build"));
}

#[test]
fn a_ray_file_is_found_however_it_is_written() {
    let text = faulty("a");
    let json = serde_json::to_string_pretty(&crate::support::yaml(&text)).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms: [(&str, Vec<u8>); 8] = [
        ("a.YML", text.replace('\n', "\r\n").into()),
        ("a.yaml", format!("\u{feff}{text}").into()),
        ("a.yaml", utf16),
        (
            "a.yaml",
            text.replace("RayCluster", "\"RayCluster\" # ours").into(),
        ),
        ("a.yaml", format!("  {}", text.replace('\n', "\n  ")).into()),
        (
            "a.yaml",
            format!("{}\n{text}", "# padding\n".repeat(7000)).into(),
        ),
        ("a.json", json.clone().into()),
        (
            "a.json",
            format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{json}]}}"#).into(),
        ),
    ];

    for (index, (name, bytes)) in forms.into_iter().enumerate() {
        let files = directory(&[]);
        fs::write(files.path().join(name), bytes).unwrap();
        assert_eq!(
            places(&files, &[]),
            [format!("{FAULT} {name}")],
            "form {index}"
        );
    }
}

#[test]
fn what_cannot_be_checked_is_named_with_a_command() {
    let text = sound("a");
    let indented = format!("    {}", text.replace('\n', "\n    "));
    let definitions = [
        (
            "map.yaml",
            format!(
                "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: m}}\ndata:\n  a: |\n{indented}"
            ),
        ),
        ("play.yml", format!("- k8s:\n   definition:\n{indented}")),
        (
            "wrapper.yaml",
            format!(
                "apiVersion: a.example.com/v1\nkind: Wrapper\nmetadata: {{name: w}}\nspec:\n  template:\n{indented}"
            ),
        ),
        (
            "fleet.yaml",
            text.replace("ray.io", "a.example.com")
                .replace("RayCluster", "Fleet"),
        ),
        ("a.yaml.j2", text.clone()),
        ("a.yaml.example", text.clone()),
        (
            "bin/deploy",
            format!("kubectl apply -f - <<END\n{text}END\n"),
        ),
        (
            "scale-patch.yaml",
            "apiVersion: ray.io/v1\nkind: RayCluster\nmetadata: {name: a}\nspec: {suspend: true}\n"
                .to_owned(),
        ),
        (
            "deploy.sh",
            format!("kubectl apply -f - <<END\n{text}END\n"),
        ),
        (
            "install.sh",
            "helm install ray kuberay/ray-cluster\n".to_owned(),
        ),
        (
            "main.tf",
            "manifest = {\n  apiVersion = \"ray.io/v1\"\n  kind = \"RayJob\"\n  spec = {}\n}\n"
                .to_owned(),
        ),
        (
            "helm.tf",
            "resource \"helm_release\" \"a\" {\n  chart = \"ray-cluster\"\n}\n".to_owned(),
        ),
        (
            "values.tftpl",
            "head:\n  rayStartParams:\n    a: ${b}\n".to_owned(),
        ),
        (
            "helmfile.yaml",
            "releases:\n- {name: a, chart: kuberay/ray-cluster}\n".to_owned(),
        ),
        ("prod.yaml", "worker:\n  rayStartParams: {}\n".to_owned()),
        ("typo.yaml", text.replace("ray.io", "ray.com")),
        (".deploy/a.yaml", text.clone()),
    ];

    for (name, text) in definitions {
        let files = directory(&[(name, &text)]);
        assert_eq!(places(&files, &[]), [format!("input/unchecked? {name}")]);
        assert!(
            results(&files, &[])[0]["message"]
                .as_str()
                .unwrap()
                .contains("rayform check")
        );
        assert!(closing_line(&files, &[]).ends_with("; 1 not checked\n"));
        assert_eq!(run_in(&files, &["check", "--fail-on=warning"]).code, 1);
    }
}

#[test]
fn silencing_the_warning_does_not_hide_the_count() {
    let files = directory(&[
        (".rayform.yaml", &config("rules: {input/unchecked: ignore}")),
        ("a.yaml.j2", &sound("a")),
    ]);
    assert!(closing_line(&files, &[]).ends_with("0 errors, 0 warnings; 1 not checked\n"));
}

#[test]
fn a_file_name_in_an_advised_command_stays_one_word() {
    let files = directory(&[("it's $(x).yaml", "head: {resources: {}}\n")]);
    let message = results(&files, &[])[0]["message"].to_string();
    assert!(
        message.contains(r#"-f 'it'\\''s $(x).yaml' |"#),
        "{message}"
    );
}

#[test]
fn a_missing_program_is_named_with_what_it_left_unchecked() {
    let files = directory(&[
        ("app/kustomization.yaml", "resources: [a.yaml]\n"),
        ("app/a.yaml", &sound("a")),
        (
            "chart/Chart.yaml",
            "apiVersion: v2\nname: c\nversion: 1.0.0\n",
        ),
        ("chart/templates/b.yaml", &sound("b")),
        ("c.yaml", &sound("c")),
    ]);
    let without_programs =
        |arguments: &[&str]| finish(command(files.path(), arguments).env("PATH", ""), b"");

    let run = without_programs(&["check"]);
    assert_eq!(run.code, 0);
    assert!(
        run.stderr.contains("checked 1 Ray object") && run.stderr.ends_with("; 2 not checked\n"),
        "{run:?}"
    );
    for part in [
        "Install kustomize",
        "app/kustomization.yaml",
        "nstall Helm",
        "chart/templates/b.yaml",
    ] {
        assert!(run.stdout.contains(part), "{part}: {}", run.stdout);
    }

    assert_eq!(without_programs(&["check", "app"]).code, 2);
}

#[test]
fn loose_files_with_one_name_are_alternatives_but_one_file_is_not() {
    let files = directory(&[("large.yaml", &sound("a")), ("small.yaml", &sound("a"))]);
    assert_eq!(places(&files, &[]), ["gitops/duplicate? small.yaml"]);
    assert_eq!(run_in(&files, &["render", "."]).code, 1);

    let files = directory(&[("both.yaml", &format!("{}---\n{}", sound("a"), sound("a")))]);
    assert_eq!(places(&files, &[]), ["gitops/duplicate both.yaml"]);
}

#[test]
fn a_loose_template_takes_the_nearest_profile_of_its_name() {
    let sized = |cpu: u32| profile("name: std", &format!("head: {{cpu: {cpu}}}"));
    let files = directory(&[
        ("a/profile.yaml", &sized(2)),
        ("a/t.yaml", &template_named("a", "extends: [std]")),
        ("b/profile.yaml", &sized(4)),
        ("b/deeper/t.yaml", &template_named("b", "extends: [std]")),
    ]);
    let run = run_in(&files, &["summary", "--format=json"]);
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));

    let summary: Value = serde_json::from_str(&run.stdout).unwrap();
    let cpu_of = |index: usize| summary["clusters"][index]["resources"]["cpu"]["max"].to_string();
    assert_eq!([cpu_of(0), cpu_of(1)], ["\"2\"", "\"4\""], "{summary}");
}

#[test]
fn a_hand_written_service_is_an_error_only_where_kuberay_cannot_go_on() {
    let service = |name: &str, labels: &str| {
        format!(
            "---\napiVersion: v1\nkind: Service\nmetadata: {{name: {name}, labels: {{{labels}}}}}\n"
        )
    };
    let job = template("mode: Job, jobs: {default: {entrypoint: ls}}");
    let cases = [
        (
            sound("a") + &service("a-head-svc", ""),
            vec!["gitops/name-clash a.yaml"],
        ),
        (
            sound("a") + &service("a-head-svc", "ray.io/identifier: a-head"),
            vec![],
        ),
        (
            job + &service("t-head-svc", ""),
            vec!["gitops/name-clash? a.yaml"],
        ),
    ];
    for (text, expected) in cases {
        assert_eq!(places(&directory(&[("a.yaml", &text)]), &[]), expected);
    }
}

#[test]
fn a_patch_beside_a_templated_kustomization_is_not_judged_as_an_object() {
    let patch =
        "apiVersion: ray.io/v1\nkind: RayCluster\nmetadata: {name: a}\nspec: {suspend: true}\n";

    for name in ["kustomization.yaml.j2", "kustomization.tmpl.yaml"] {
        let files = directory(&[
            (name, "namespace: {{ team }}\npatches: [{path: off.yaml}]\n"),
            ("cluster.yaml", &faulty("a")),
            ("off.yaml", patch),
        ]);
        assert_eq!(
            places(&files, &[]),
            [
                format!("{FAULT} cluster.yaml"),
                "input/unchecked? off.yaml".to_owned()
            ],
            "{name}"
        );
    }

    let alone = directory(&[("off.yaml", patch)]);
    assert_eq!(places(&alone, &[]), ["schema/missing-field off.yaml"]);
}
