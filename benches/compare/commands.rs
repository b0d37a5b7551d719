//! The time and memory of each command, on few and on many templates.

use crate::inputs::{self, resource_list, stream, write};
use crate::kustomization;
use crate::process::{Job, measure, megabytes_of};

const COUNTS: [usize; 3] = [4, 1000, 10_000];

/// The memory that the function may take beyond the size of its input and output.
const SPARE_MEGABYTES: f64 = 20.0;

pub fn print_table() {
    println!("| Varied templates | 4 | 1,000 | 10,000 |\n|---|---|---|---|");
    for count in COUNTS {
        write_inputs(count);
    }

    print_row("function", "./rayform < varied-list-N.yaml");
    print_row("`render`", "./rayform render varied-N.yaml");
    print_row("`check`", "./rayform check varied-N.yaml");
    print_row("`check` of the output", "./rayform check objects-N.yaml");
    print_row("`summary`", "./rayform summary varied-N.yaml");
    print_row(
        "`diff`, all changed",
        "./rayform diff varied-N.yaml edited-N.yaml",
    );
    print_row("`import` of the output", "./rayform import objects-N.yaml");

    kustomization::prepare();
    let render = Job::new("./rayform render wired");
    let [own, plain] = measure([&render, &Job::new(kustomization::BUILD)]);
    println!(
        "\n`render` of the kustomization takes {:.0} ms, and `kustomize build` {:.0} ms.",
        own.milliseconds, plain.milliseconds
    );
}

fn write_inputs(count: usize) {
    let templates = || inputs::varied(count);
    write(format!("varied-{count}.yaml"), stream(templates()));
    write(
        format!("varied-list-{count}.yaml"),
        resource_list(templates()),
    );

    let edited =
        templates().map(|text| text.replace(inputs::IMAGE, &format!("{}-gpu", inputs::IMAGE)));
    write(format!("edited-{count}.yaml"), stream(edited));

    let render = Job::new(&format!("./rayform render varied-{count}.yaml"));
    render.save_output(&format!("objects-{count}.yaml"));
}

/// `N` in the command stands for the number of templates.
fn print_row(name: &str, command: &str) {
    let cells = COUNTS.map(|count| cell(&Job::new(&command.replace('N', &count.to_string()))));
    println!("| {name} | {} |", cells.join(" | "));
}

fn cell(job: &Job) -> String {
    let [run] = measure([job]);
    let taken = format!("{:.1} ms, {:.0}", run.milliseconds, run.peak_megabytes);

    // Only the function reads standard input, and only it has a goal for its memory.
    match &job.stdin {
        Some(input) => {
            let allowed = megabytes_of(input) + run.output_megabytes + SPARE_MEGABYTES;
            format!("{taken} of {allowed:.0} MB")
        }
        None => format!("{taken} MB"),
    }
}
