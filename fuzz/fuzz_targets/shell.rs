//! Quoted text stays one word, and a wrapped entrypoint leaves the submitter's shell nothing to do.
#![no_main]

use rayform::for_tests::{entrypoint, shell};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Reading must not panic, whatever the text.
    shell::read(text);
    if text.trim().is_empty() {
        return;
    }

    assert_eq!(shell::read(&shell::quote(text)).words, [text]);

    let command = entrypoint::wrap(text).command;
    let reading = shell::read(&command);
    assert!(reading.operator.is_none());
    assert!(reading.breaks.is_none());
    assert!(!reading.expands);
    assert!(!command.contains('$'));

    assert_eq!(entrypoint::unwrap(&command).as_deref(), Some(text.trim()));
});
