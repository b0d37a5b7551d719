//! The function never panics, its answer can be read, and no foreign item is lost or changed.
#![no_main]

use rayform::for_tests::yaml::{self, Node};
use rayform::for_tests::{Resource, Settings, TEMPLATE_ANNOTATION, output, run_function};

/// Whether rayform neither takes the item as its input nor could have emitted it.
fn is_foreign(item: &Node) -> bool {
    let resource = Resource::of(item);
    !resource.kind.starts_with("Ray")
        && resource.kind != "ConfigMap"
        && resource.group() != "rayform.dev"
        && !item["metadata"]["annotations"].has(TEMPLATE_ANNOTATION)
}

/// The foreign items of a ResourceList, if it can be read without a problem.
fn foreign_items(text: &str) -> Option<Vec<Node>> {
    let parsed = yaml::parse(text, 0).ok()?;
    if !parsed.flaws.is_empty() {
        return None;
    }

    let mut items = parsed.root["items"].items().to_vec();
    items.retain(is_foreign);
    Some(items)
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let response = run_function(input.into(), Settings::default());
    output::render(&response.findings, output::Format::Text);
    let mut answer = Vec::new();
    response.write(&mut answer).unwrap();

    if let Some(before) = foreign_items(input.trim_start_matches('\u{feff}'))
        && !response.failed
    {
        let answer = String::from_utf8(answer).unwrap();
        assert_eq!(foreign_items(&answer), Some(before), "{answer}");
    }
});
