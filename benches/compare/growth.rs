//! How the time grows when the input grows tenfold in one dimension.

use std::fs;

use crate::inputs::{self, IMAGE, profile, stream, template, write};
use crate::process::{Job, measure};

/// The number of templates where something else grows.
const TEMPLATES: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dimension {
    Templates,
    Groups,
    EnvEntries,
    Profiles,
    Findings,
    Files,
}

impl Dimension {
    fn name(self) -> &'static str {
        match self {
            Dimension::Templates => "templates",
            Dimension::Groups => "groups",
            Dimension::EnvEntries => "env entries",
            Dimension::Profiles => "profiles",
            Dimension::Findings => "findings",
            Dimension::Files => "files",
        }
    }
}

pub fn print_table() {
    println!("| Ten times the | From | Time before | Time after | Ratio |\n|---|---|---|---|---|");
    print_row(Dimension::Templates, 500);
    print_row(Dimension::Groups, 50);
    print_row(Dimension::EnvEntries, 250);
    print_row(Dimension::Profiles, 200);
    print_row(Dimension::Findings, 250);
    print_row(Dimension::Files, 500);
}

fn print_row(dimension: Dimension, size: usize) {
    let small = prepare_job(dimension, size);
    let large = prepare_job(dimension, size * 10);

    let [before, after] = measure([&small, &large]).map(|run| run.milliseconds);
    let name = dimension.name();
    let ratio = after / before;
    println!("| {name} | {size} | {before:.1} ms | {after:.1} ms | {ratio:.1} |");
}

/// Writes the input to a directory of its own, and gives the job that renders it.
fn prepare_job(dimension: Dimension, size: usize) -> Job {
    let directory = format!("{}-{size}", dimension.name().replace(' ', "-"));
    fs::create_dir(&directory).expect("creating a directory");

    let documents = documents(dimension, size);
    if dimension == Dimension::Files {
        for (index, document) in documents.into_iter().enumerate() {
            write(format!("{directory}/{index}.yaml"), [document]);
        }
    } else {
        write(format!("{directory}/all.yaml"), stream(documents));
    }

    let mut job = Job::new(&format!("./rayform render {directory}"));
    if dimension == Dimension::Findings {
        job.expected_exit_code = 1;
    }
    job
}

fn documents(dimension: Dimension, size: usize) -> Vec<String> {
    let lines = |line: fn(usize) -> String| (0..size).map(line).collect::<String>();

    match dimension {
        Dimension::Templates | Dimension::Files => inputs::varied(size).collect(),
        Dimension::Groups => {
            let groups = lines(|n| format!("    g{n}: {{cpu: 2}}\n"));
            templates_with(&format!("  workers:\n{groups}"))
        }
        Dimension::EnvEntries => {
            let variables = lines(|n| format!("    V{n}: $(V{})\n", n / 2));
            templates_with(&format!("  workers: {{a: {{}}}}\n  env:\n{variables}"))
        }
        Dimension::Findings => {
            let labels = lines(|n| format!("    l{n}: not valid\n"));
            templates_with(&format!("  podLabels:\n{labels}"))
        }
        Dimension::Profiles => {
            let mut documents: Vec<String> = (0..size)
                .map(|n| profile(&format!("p{n}"), &format!("  env: {{V{n}: x}}\n")))
                .collect();
            let names = lines(|n| format!("  - p{n}\n"));
            documents.extend(templates_with(&format!("  extends:\n{names}")));
            documents
        }
    }
}

fn templates_with(settings: &str) -> Vec<String> {
    let spec = format!("  image: {IMAGE}\n{settings}");
    (0..TEMPLATES)
        .map(|index| template(&format!("t-{index}"), &spec))
        .collect()
}
