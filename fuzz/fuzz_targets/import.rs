//! Checking and importing never panic, and import loses no object.
#![no_main]

use rayform::output;
use rayform::pipeline;
use rayform::pipeline::input::{Input, Provenance, Source};
use rayform::tools::import;

fn read(text: &str) -> Input {
    Input::of_manifests(vec![Source::new(
        "input",
        Provenance::File,
        text.as_bytes(),
    )])
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (input, settings) = (read(text), Default::default());
    output::render(
        &pipeline::run(&input, &settings, |_, _| ()).findings,
        output::Format::Text,
    );
    if input.faults.is_empty() {
        let output = import::all(&input, &settings).documents.join("---\n");
        assert_eq!(read(&output).items.len(), input.items.len(), "{output}");
    }
});
