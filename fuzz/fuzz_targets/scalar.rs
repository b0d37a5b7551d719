//! Any string, and any tree that can be read, survives writing and reading.
#![no_main]

use rayform::for_tests::yaml::{self, Node, Origin};

fn assert_reads_back(tree: &Node) {
    let reread = yaml::parse(&yaml::to_yaml(tree), 0).unwrap();
    assert_eq!(reread.root, *tree);
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // The text as a document.
    if let Ok(parsed) = yaml::parse(text, 0)
        && parsed.flaws.is_empty()
        && parsed.root.is_map()
    {
        assert_reads_back(&parsed.root);
    }

    // The text as a key and as a value.
    let list = Node::list(Origin::BUILT_IN, [Node::built_in(text)]);
    assert_reads_back(&Node::map(Origin::BUILT_IN, [(text, list)]));
});
