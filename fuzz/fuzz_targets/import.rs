//! Checking and importing never panic, and import loses no object.
#![no_main]

use rayform::input::{Input, Provenance, Source};
use rayform::{import, pipeline, report};

fn read(text: &str) -> Input {
    Input::of_manifests(vec![Source::new("input", Provenance::File, text.as_bytes())])
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (input, settings) = (read(text), Default::default());
    report::render(&pipeline::run(&input, &settings, |_, _| ()).findings, report::Format::Text);
    if input.faults.is_empty() {
        let output = import::all(&input, &settings).documents.join("---\n");
        assert_eq!(read(&output).items.len(), input.items.len(), "{output}");
    }
});
