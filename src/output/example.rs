//! A rule's example, from its folder in `fixtures`. `fixtures/README.md` describes the files.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::finding::Rule;

/// The text of each file, by its path below `fixtures`. Only a command that shows an example
/// parses it.
static FIXTURES: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let json = include_str!(concat!(env!("OUT_DIR"), "/fixtures.json"));
    serde_json::from_str(json).expect("build.rs writes a map of strings")
});

pub struct Example {
    /// The input that draws the rule, after its config if it has one.
    pub bad: Vec<File>,
    /// A command line and what it prints.
    pub finding: &'static str,
    /// The files of the mended input that are new or changed.
    pub good: Vec<File>,
}

#[derive(Clone, Copy)]
pub struct File {
    /// The path inside the rule's folder.
    path: &'static str,
    text: &'static str,
}

impl Example {
    /// A rule that is being written has none yet.
    pub fn of(rule: &Rule) -> Option<Example> {
        let files = files_of(rule);
        let starting_with = |start: &str| -> Vec<File> {
            let matching = files.iter().filter(|file| file.path.starts_with(start));
            matching.copied().collect()
        };

        let finding = files.iter().find(|file| file.path == "finding.txt")?.text;
        let bad = [starting_with("config"), starting_with("bad")].concat();
        let mut good = starting_with("good");
        good.retain(|file| !bad.iter().any(|twin| file.repeats(twin)));

        Some(Example { bad, finding, good })
    }
}

impl File {
    /// The text, under a comment with the path.
    pub fn listing(&self) -> String {
        format!("# {}\n{}", self.path, self.text)
    }

    fn repeats(&self, bad: &File) -> bool {
        self.path.strip_prefix("good") == bad.path.strip_prefix("bad") && self.text == bad.text
    }
}

fn files_of(rule: &Rule) -> Vec<File> {
    let folder = format!("{}/", rule.id);

    let mut files = Vec::new();
    for (path, text) in FIXTURES.iter() {
        if let Some(path) = path.strip_prefix(&folder) {
            files.push(File { path, text });
        }
    }
    files
}
