//! The function never panics, its answer can be read, and no foreign item is lost or changed.
#![no_main]

use rayform::for_tests::Resource;
use rayform::for_tests::TEMPLATE_ANNOTATION as TEMPLATE;
use rayform::for_tests::output;
use rayform::for_tests::run_function;
use rayform::for_tests::yaml::{self, Node};

fn foreign_items(text: &str) -> Option<Vec<Node>> {
    let parsed = yaml::parse(text, 0)
        .ok()
        .filter(|parsed| parsed.problems.is_empty())?;
    let is_foreign = |item: &&Node| {
        let kind = Resource::of(item).kind;
        !kind.starts_with("Ray")
            && Resource::of(item).group() != "rayform.dev"
            && !item["metadata"]["annotations"].has(TEMPLATE)
            && kind != "ConfigMap"
    };
    Some(
        parsed.root["items"]
            .items()
            .iter()
            .filter(is_foreign)
            .cloned()
            .collect(),
    )
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let response = run_function(input.into(), Default::default());
    output::render(&response.findings, output::Format::Text);
    let mut output = Vec::new();
    response.write(&mut output).unwrap();
    if let Some(before) =
        foreign_items(input.trim_start_matches('\u{feff}')).filter(|_| !response.failed)
    {
        let output = String::from_utf8(output).unwrap();
        assert_eq!(foreign_items(&output), Some(before), "{output}");
    }
});
