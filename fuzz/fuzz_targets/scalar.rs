//! Any string, and any tree that can be read, survives writing and reading.
#![no_main]

use rayform::for_tests::yaml::{self, Node, Origin};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let strings = Node::map(
        Origin::BUILT_IN,
        [(text, Node::list(Origin::BUILT_IN, [Node::built_in(text)]))],
    );
    let parsed = yaml::parse(text, 0)
        .ok()
        .filter(|parsed| parsed.problems.is_empty() && parsed.root.is_map());
    for tree in parsed
        .map(|parsed| parsed.root)
        .into_iter()
        .chain([strings])
    {
        assert_eq!(yaml::parse(&yaml::to_yaml(&tree), 0).unwrap().root, tree);
    }
});
