//! `check` takes placeholders in files for unknown values, and checks everything else.

use rayform::for_tests::pipeline::{self, Handled};
use rayform::for_tests::yaml::to_json;
use rayform::for_tests::{Input, Placeholders, Provenance, Settings, Source};
use serde_json::Value;

use crate::support::{
    IMAGE, NO_FINDINGS, bare_template, directory, profile, run, run_in, template,
};

const WARNING: &str = "input/placeholder";

const CLUSTER: &str = "\
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: one
spec:
  headGroupSpec:
    rayStartParams: {}
    template:
      spec:
        containers:
        - name: head
          image: rayproject/ray:2.58.0
          resources:
            limits: {cpu: 1, memory: 4Gi}
";

/// The cluster with more fields for its container, each on a line of its own.
fn cluster_with(fields: &[&str]) -> String {
    let lines: String = fields
        .iter()
        .map(|field| format!("          {field}\n"))
        .collect();
    format!("{CLUSTER}{lines}")
}

fn findings(text: &str) -> Vec<Value> {
    let run = run_in(
        &directory(&[("a.yaml", text)]),
        &["check", "--format=json", "a.yaml"],
    );
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"))
}

fn rules(text: &str) -> Vec<String> {
    let rule = |finding: &Value| finding["tags"]["rule"].as_str().unwrap().to_owned();
    findings(text).iter().map(rule).collect()
}

/// What a run in this process has found, and the objects that it hands on.
struct Outcome {
    rules: Vec<String>,
    objects: Vec<String>,
    ray_objects: usize,
}

fn run_with(text: &str, placeholders: Placeholders) -> Outcome {
    let source = Source::new("a.yaml", Provenance::File, text.as_bytes());
    let input = Input::of_manifests_with(vec![source], &placeholders);
    let settings = Settings {
        placeholders,
        ..Settings::default()
    };

    let outcome = pipeline::run(&input, &settings, |item, handled| match handled {
        Handled::Kept => vec![to_json(&item.root(&input.sources))],
        Handled::Expanded { outputs, .. } => outputs.iter().map(to_json).collect(),
        Handled::Unfilled => vec!["unfilled".to_owned()],
        Handled::Dropped | Handled::Local(_) => Vec::new(),
    });
    Outcome {
        rules: outcome
            .findings
            .shown
            .iter()
            .map(|finding| finding.rule.to_string())
            .collect(),
        objects: outcome.results.concat(),
        ray_objects: outcome.coverage.ray_objects,
    }
}

fn flux(values: &[(&str, &str)]) -> Placeholders {
    let values = values
        .iter()
        .map(|(name, value)| (name.to_string(), value.to_string()));
    Placeholders::Flux(values.collect())
}

#[test]
fn a_fault_after_a_placeholder_has_its_own_line_and_column() {
    for form in [
        "${CPU}",
        "{{ .Cpu }}",
        "${CPU:-1}",
        "@@CPU@@",
        "#{CPU}#",
        "{{ a | b(\"é: x\") }}",
    ] {
        let line = format!("            limits: {{cpu: {form}, memory: 512m}}");
        let text = CLUSTER.replace("            limits: {cpu: 1, memory: 4Gi}", &line);

        for text in [
            text.clone(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            let found = findings(&text);
            assert_eq!(found.len(), 2, "{found:?}");
            assert_eq!(found[0]["tags"]["rule"], WARNING);

            let column = line[..line.find("memory").unwrap()].chars().count() + 1;
            assert_eq!(found[1]["tags"]["line"], "14");
            assert_eq!(found[1]["tags"]["column"], column.to_string(), "{form}");
        }
    }
}

#[test]
fn a_file_has_one_warning_which_shows_no_default() {
    let one = CLUSTER
        .replace("one", "{{.Name}}-a")
        .replace(":2.58.0", ":${TAG:-hunter2}");
    let found = findings(&format!("{one}---\n{one}"));

    assert_eq!(found.len(), 1, "{found:?}");
    assert_eq!(found[0]["tags"]["line"], "4");
    let message = found[0]["message"].as_str().unwrap();
    assert!(message.contains("not checked: Name, TAG."), "{message}");
}

#[test]
fn the_warning_can_be_waived() {
    let metadata = "name: $NAME\n  annotations: {rayform.dev/ignore: input/placeholder}";
    assert_eq!(rules(&CLUSTER.replace("name: one", metadata)), NO_FINDINGS);
}

#[test]
fn a_shells_variables_are_no_placeholders() {
    let sound = cluster_with(&[
        "env: [{name: A, value: $HOME/a}, {name: B, value: '${A}'}, {name: C, value: $(A)}]",
        "args:",
        "- \"{% for a in b %}",
        "  {{ a }}",
        "  {% endfor %}\"",
        "lifecycle:",
        "  postStart:",
        "    exec:",
        "      command:",
        "      - |",
        "        {% if a %}",
        "        $CMD",
        "        echo \"${ARGS[@]}\" {{.Id}} $(date +%Y%m%d) <in>out",
    ]);
    assert_eq!(rules(&sound), NO_FINDINGS);
    assert_eq!(
        rules(&sound.replace("cpu: 1,", "cpu: [1,")),
        ["input/syntax"]
    );
}

#[test]
fn a_systems_variable_in_a_runtime_environment_is_still_judged() {
    let job = |variable: &str, more: &str| {
        let runtime_env = format!("{{env_vars: {{A: {variable}}}}}");
        let job = format!("{{entrypoint: a, runtimeEnv: {runtime_env}}}");
        rules(&template(&format!("jobs: {{a: {job}}}, {more}")))
    };
    assert_eq!(job("$HOME", ""), ["template/runtime-env"]);
    assert_eq!(job("$BUCKET", "serviceAccountName: $ACCOUNT"), [WARNING]);
}

#[test]
fn unknown_keys_and_structures_may_be_anything() {
    let mount = "volumeMounts: [{name: data, mountPath: /data}]";
    for volumes in [
        "${VOLUMES}",
        "[{{ volume }}]",
        "[{name: d$REST, emptyDir: {}}]",
    ] {
        let text = format!("{}        volumes: {volumes}\n", cluster_with(&[mount]));
        assert_eq!(rules(&text), [WARNING], "{volumes}");
        assert_eq!(rules(&text.replace("4Gi", "512m")).len(), 2, "{volumes}");
    }

    assert_eq!(
        rules(&CLUSTER.replace("{cpu: 1, memory: 4Gi}", "${LIMITS}")),
        [WARNING]
    );
    assert_eq!(
        rules(&CLUSTER.replace("cpu: 1", "cpu: 1, ${DEVICE}: 1")),
        [WARNING]
    );
    assert_eq!(
        rules(&CLUSTER.replace("name: one", "name: one\n  labels:\n    {{ key }}: a")),
        [WARNING]
    );
}

#[test]
fn what_no_value_could_mend_is_still_an_error() {
    assert!(
        rules(&cluster_with(&["imagePulPolicy: ${POLICY}"]))
            .contains(&"schema/unknown-field".to_owned())
    );

    let mount = cluster_with(&["volumeMounts: [{name: data, mountPath: /data}]"]);
    let other_volume = format!("{mount}        volumes: [{{name: logs-$ID, emptyDir: {{}}}}]\n");
    assert_eq!(rules(&other_volume).len(), 2);
}

#[test]
fn placeholders_count_inside_a_serve_config() {
    let service = |replicas: &str| {
        let spec: String = CLUSTER
            .lines()
            .skip(5)
            .map(|line| format!("  {line}\n"))
            .collect();
        format!(
            "apiVersion: ray.io/v1\nkind: RayService\nmetadata: {{name: s}}\nspec:\n  serveConfigV2: |\n    applications:\n    \
             - name: {{{{ app }}}}\n      import_path: ${{MODULE}}\n      deployments: [{{name: d, num_replicas: {replicas}}}]\n  \
             rayClusterConfig:\n{spec}"
        )
    };
    assert_eq!(rules(&service("${N}")), [WARNING]);
    assert_eq!(rules(&service("many")).len(), 2);
}

#[test]
fn unknown_profiles_and_values_in_them_prove_nothing() {
    assert_eq!(
        rules(&bare_template("extends: [$BASE], head: {use: [gpu]}")),
        [WARNING]
    );
    assert_eq!(
        rules(&bare_template("extends: [$BASE], head: {memory: 512m}")).len(),
        2
    );

    let maybe_range = template("autoscaler: {idleTimeoutSeconds: 9}, workers: {a: {replicas: $N}}");
    assert_eq!(rules(&maybe_range), [WARNING]);

    let heir = bare_template("extends: [base]");
    let unknown_name = profile("name: ${NAME}", &format!("image: {IMAGE}"));
    assert_eq!(rules(&format!("{unknown_name}{heir}")), [WARNING]);

    let unknown_size = profile(
        "name: base",
        "image: $IMAGE, head: {cpu: ${CPU}, memory: 512m}",
    );
    assert_eq!(rules(&format!("{unknown_size}{heir}")).len(), 2);
}

#[test]
fn a_template_file_is_not_checked() {
    let templates = [
        cluster_with(&["{% if gpu %}", "tty: true", "{% endif %}"]),
        cluster_with(&["{{- range .Extra }}", "tty: true", "{{- end }}"]),
        cluster_with(&["%{ for a in b ~}", "tty: true", "%{ endfor ~}"]),
        cluster_with(&["${EXTRA}"]),
        cluster_with(&["env:", "  {{ toYaml .Env }}"]),
        cluster_with(&["workingDir: {{ a }}: b"]),
        CLUSTER.replace("ray.io/v1", "${VERSION}"),
    ];
    for text in templates {
        assert_eq!(rules(&text), ["input/unchecked"], "{text}");
    }
}

#[test]
fn render_fills_nothing_in_and_says_so() {
    let run = run(&["render", "-"], &CLUSTER.replace("4Gi", "$MEMORY"));
    assert_eq!(run.code, 1);
    assert!(
        run.stderr.contains("If the value is a placeholder"),
        "{}",
        run.stderr
    );
}

#[test]
fn only_objects_with_all_their_figures_are_handed_on() {
    let unfilled = [
        CLUSTER.replace("4Gi", "$MEMORY"),
        template("workers: {a: {replicas: $N}}"),
        template("extends: [$BASE]"),
        template("mode: $MODE"),
    ];
    for text in unfilled {
        let outcome = run_with(&text, Placeholders::Unknown);
        assert_eq!(outcome.objects, ["unfilled"], "{text}");
        assert_eq!(outcome.ray_objects, 1);
    }

    for text in [
        CLUSTER.replace("rayproject/ray:2.58.0", "{{ image }}"),
        bare_template("image: {{ image }}"),
    ] {
        let outcome = run_with(&text, Placeholders::Unknown);
        assert!(
            outcome.objects[0].contains(r#""image":"{{ image }}""#),
            "{text}"
        );
    }
}

#[test]
fn flux_reads_what_it_has_filled_in_as_yaml() {
    let values = || flux(&[("N", "2"), ("QUOTED", "\"2\""), ("EMPTY", "")]);
    let with_value = |value: &str| {
        let text = cluster_with(&[&format!("env: [{{name: A, value: \"{value}\"}}]")]);
        run_with(&text, values())
    };

    assert_eq!(with_value("${N}").rules.len(), 1);
    assert_ne!(with_value("${N}").rules, [WARNING]);
    assert_eq!(with_value("${SECRET:=1}").rules, [WARNING]);

    let filled = [
        ("${QUOTED}", "2"),
        ("${EMPTY:=a}", "a"),
        ("a: ${N}", "a: 2"),
        ("$${N} $N", "${N} $N"),
    ];
    for (written, expected) in filled {
        let outcome = with_value(written);
        assert_eq!(outcome.rules, NO_FINDINGS, "{written}");
        assert!(
            outcome.objects[0].contains(&format!(r#""value":"{expected}""#)),
            "{written}"
        );
    }

    let replicas = template("workers: {a: {replicas: \"${N}\"}}");
    assert!(run_with(&replicas, values()).objects[0].contains(r#""replicas":2"#));
}

#[test]
fn flux_leaves_other_forms_and_disabled_objects_alone() {
    let disabled = "name: one\n  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}";
    let texts = [
        CLUSTER.replace("4Gi", "$N"),
        CLUSTER.replace("4Gi", "'$${N}'"),
        CLUSTER
            .replace("4Gi", "'${N}'")
            .replace("name: one", disabled),
    ];
    for text in texts {
        let rules = run_with(&text, flux(&[("N", "4Gi")])).rules;
        assert!(
            rules.len() == 1 && rules[0].starts_with("schema/"),
            "{rules:?}"
        );
    }
}

#[test]
fn python_erb_and_bracket_placeholders_are_unknown_values() {
    for written in [
        "{m}",
        "{m}Gi",
        "'{m}'",
        "<%= m %>",
        "[[ .m ]]",
        "[[.Values.m]]Gi",
    ] {
        let limits = format!("limits:\n              cpu: 1\n              memory: {written}");
        let text = CLUSTER.replace("limits: {cpu: 1, memory: 4Gi}", &limits);
        assert_eq!(rules(&text), [WARNING], "{written}");
    }
}

#[test]
fn ytt_files_and_erb_control_flow_are_unchecked() {
    for text in [
        format!("#@ load(\"@ytt:data\", \"data\")\n{CLUSTER}"),
        CLUSTER.replace("name: one", "name: #@ data.values.name"),
        cluster_with(&["<% if debug %>", "tty: true", "<% end %>"]),
        cluster_with(&["[[ if .debug ]]", "tty: true", "[[ end ]]"]),
    ] {
        assert_eq!(rules(&text), ["input/unchecked"], "{text}");
    }
}

#[test]
fn yaml_that_looks_like_those_forms_is_checked_as_it_is() {
    for field in [
        "securityContext: {}",
        "securityContext: {runAsNonRoot: true}",
        "#@author someone",
        "#@ author: someone",
        "tty: true #@ someone",
        "env: [{name: TEST, value: '[[ -f x ]] && [[ ./a -nt b ]]'}]",
        "env: [{name: FORMAT, value: '{time} at /items/{id}'}]",
        "lifecycle: {preStop: {exec: {command: [bash, -c, '[[ -f x ]] || ray stop']}}}",
    ] {
        assert_eq!(rules(&cluster_with(&[field])), [""; 0], "{field}");
    }
}
