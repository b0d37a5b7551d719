//! Runs rayform beside its peers and prints ratios and peak memory. `benches/run` provides the peers.
//! Arguments choose among the parts `peers`, `commands` and `growth`.

mod inputs;
mod process;

use std::fs;

use inputs::{resource_list, stream, write};
use process::{Job, OUTPUT, measure, megabytes_of};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");

fn main() {
    let parts: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if parts == ["event-loop"] {
        return event_loop();
    }
    let directory = tempfile::tempdir().expect("creating a directory");
    std::env::set_current_dir(&directory).expect("entering the directory");
    let binary =
        std::env::var("RAYFORM").unwrap_or_else(|_| env!("CARGO_BIN_EXE_rayform").to_owned());
    let links = [
        (binary.as_str(), "rayform"),
        (&format!("{HERE}/helm-baseline"), "chart"),
        (&format!("{HERE}/sdk.py"), "sdk.py"),
    ];
    links
        .into_iter()
        .try_for_each(|(target, link)| std::os::unix::fs::symlink(target, link))
        .expect("linking");
    std::os::unix::fs::symlink(
        std::env::current_exe().expect("finding the benchmark"),
        "bench",
    )
    .expect("linking");

    println!("The binary has {:.1} MB.", megabytes_of(&binary));
    for (name, part) in [
        ("peers", peers as fn()),
        ("commands", commands),
        ("growth", growth),
    ] {
        if parts.is_empty() || parts.iter().any(|part| part == name) {
            println!();
            part();
        }
    }
}

/// The parser alone, as the floor for passing items through.
fn event_loop() {
    let text = std::io::read_to_string(std::io::stdin()).expect("reading the input");
    assert!(granit_parser::Parser::new_from_str(&text).all(|event| event.is_ok()));
}

fn peers() {
    for count in [1, 1000] {
        write(
            format!("templates-{count}.yaml"),
            stream((0..count).map(inputs::baseline)),
        );
        write(
            format!("list-{count}.yaml"),
            resource_list((0..count).map(inputs::baseline)),
        );
        write(format!("values-{count}.yaml"), inputs::helm_values(count));
    }
    keep_output("./rayform render templates-1000.yaml", "clusters.yaml");
    keep_output("./rayform schema --kuberay 1.7", "raycluster.json");
    write(
        "foreign.yaml",
        resource_list((0..53_000).map(inputs::foreign)),
    );
    prepare_kustomization();

    println!("| Work | rayform | Peer | Peer's time | Ratio | Goal |\n|---|---|---|---|---|---|");
    let kubeconform = "kubeconform -strict -schema-location ./raycluster.json clusters.yaml";
    let rows = [
        (
            "function, 1 template",
            "./rayform < list-1.yaml",
            "Helm",
            "helm template chart -f values-1.yaml",
            "20x",
        ),
        (
            "`render`, 1 template",
            "./rayform render templates-1.yaml",
            "Helm",
            "helm template chart -f values-1.yaml",
            "20x",
        ),
        (
            "function, 1,000",
            "./rayform < list-1000.yaml",
            "Helm",
            "helm template chart -f values-1000.yaml",
            "10x",
        ),
        (
            "`render`, 1,000",
            "./rayform render templates-1000.yaml",
            "Helm",
            "helm template chart -f values-1000.yaml",
            "10x",
        ),
        (
            "`render`, 1,000",
            "./rayform render templates-1000.yaml",
            "CodeFlare SDK",
            "python sdk.py 1000",
            "100x",
        ),
        (
            "`check`, 1,000 clusters",
            "./rayform check clusters.yaml",
            "kubeconform",
            kubeconform,
            "5x",
        ),
        (
            "function, 50 MB of foreign items",
            "./rayform < foreign.yaml",
            "bare event loop",
            "./bench event-loop < foreign.yaml",
            "1.2x as long",
        ),
        (
            "function, 100 varied templates",
            "./rayform < sent.yaml",
            "whole kustomize build",
            KUSTOMIZE,
            "5%",
        ),
    ];
    for (work, own, peer, other, goal) in rows {
        let [own, other] = measure([&Job::new(own), &Job::new(other)]);
        let share = own.milliseconds / other.milliseconds;
        let ratio = match goal {
            "5%" => format!("{:.1}%", share * 100.0),
            "1.2x as long" => format!("{share:.2}x as long"),
            _ => format!("{:.1}x", 1.0 / share),
        };
        println!(
            "| {work} | {:.1} ms, {:.0} MB | {peer} | {:.0} ms, {:.0} MB | {ratio} | {goal} |",
            own.milliseconds, own.megabytes, other.milliseconds, other.megabytes
        );
    }
}

const KUSTOMIZE: &str = "kustomize build --enable-alpha-plugins --enable-exec wired";

fn keep_output(line: &str, file: &str) {
    Job::new(line).run();
    fs::rename(OUTPUT, file).expect("keeping an output");
}

/// Writes a kustomization, and keeps in `sent.yaml` what kustomize sends to the function.
fn prepare_kustomization() {
    let wire = |exec: &str| {
        let annotations = format!("{{config.kubernetes.io/function: 'exec: {{{exec}}}'}}");
        write(
            "wired/fn.yaml",
            [format!(
                "apiVersion: rayform.dev/v1alpha1\nkind: RayformConfig\nmetadata: {{name: rayform, annotations: {annotations}}}\n"
            )],
        );
    };
    fs::create_dir_all("wired").expect("creating a directory");
    write("wired/templates.yaml", stream(inputs::varied(100, "")));
    write(
        "wired/kustomization.yaml",
        ["resources: [templates.yaml]\ntransformers: [fn.yaml]\n".to_owned()],
    );
    wire("path: tee, args: [../sent.yaml]");
    Job::new(KUSTOMIZE).run();
    wire("path: ../rayform");
}

fn commands() {
    println!("| Varied templates | 4 | 1,000 | 10,000 |\n|---|---|---|---|");
    let counts = [4, 1000, 10_000];
    for count in counts {
        write(
            format!("varied-{count}.yaml"),
            stream(inputs::varied(count, "")),
        );
        write(
            format!("edited-{count}.yaml"),
            stream(inputs::varied(count, "-gpu")),
        );
        write(
            format!("varied-list-{count}.yaml"),
            resource_list(inputs::varied(count, "")),
        );
        keep_output(
            &format!("./rayform render varied-{count}.yaml"),
            &format!("objects-{count}.yaml"),
        );
    }
    let lines = [
        ("function", "./rayform < varied-list-N.yaml"),
        ("`render`", "./rayform render varied-N.yaml"),
        ("`check`", "./rayform check varied-N.yaml"),
        ("`check` of the output", "./rayform check objects-N.yaml"),
        ("`summary`", "./rayform summary varied-N.yaml"),
        (
            "`diff`, all changed",
            "./rayform diff varied-N.yaml edited-N.yaml",
        ),
        ("`import` of the output", "./rayform import objects-N.yaml"),
    ];
    for (name, line) in lines {
        let cell = |count: usize| {
            let job = Job::new(&line.replace('N', &count.to_string()));
            let [run] = measure([&job]);
            let allowed = job.stdin.map(|input| {
                format!(
                    " of {:.0}",
                    megabytes_of(input) + run.output_megabytes + 20.0
                )
            });
            format!(
                "{:.1} ms, {:.0}{} MB",
                run.milliseconds,
                run.megabytes,
                allowed.unwrap_or_default()
            )
        };
        println!("| {name} | {} |", counts.map(cell).join(" | "));
    }
    prepare_kustomization();
    let [own, plain] = measure([&Job::new("./rayform render wired"), &Job::new(KUSTOMIZE)]);
    println!(
        "\n`render` of the kustomization takes {:.0} ms, and `kustomize build` {:.0} ms.",
        own.milliseconds, plain.milliseconds
    );
}

fn growth() {
    println!("| Ten times the | From | Time before | Time after | Ratio |\n|---|---|---|---|---|");
    for (dimension, size) in [
        ("templates", 500),
        ("groups", 50),
        ("env entries", 250),
        ("profiles", 200),
        ("findings", 250),
        ("files", 500),
    ] {
        let jobs = [size, size * 10].map(|size| {
            let directory = format!("{}-{size}", dimension.replace(' ', "-"));
            fs::create_dir(&directory).expect("creating a directory");
            match inputs::growing(dimension, size) {
                documents if dimension == "files" => documents
                    .into_iter()
                    .enumerate()
                    .for_each(|(n, text)| write(format!("{directory}/{n}.yaml"), [text])),
                documents => write(format!("{directory}/all.yaml"), stream(documents)),
            }
            Job {
                exit_code: i32::from(dimension == "findings"),
                ..Job::new(&format!("./rayform render {directory}"))
            }
        });
        let [small, large] = measure(jobs.each_ref()).map(|run| run.milliseconds);
        println!(
            "| {dimension} | {size} | {small:.1} ms | {large:.1} ms | {:.1} |",
            large / small
        );
    }
}
