//! Checking and importing never panic, and import loses no object.
#![no_main]

use rayform::for_tests::import;
use rayform::for_tests::output;
use rayform::for_tests::pipeline;
use rayform::for_tests::{Input, Provenance, Source};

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
        let output = import(&input, &settings).documents.join("---\n");
        assert_eq!(read(&output).items.len(), input.items.len(), "{output}");
    }
});
