//! The first look at a file: a search for a few words, which most files of a repository lack.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

/// A file without any of these holds nothing that `contents.rs` would note.
const WORDS: &[&str] = &[
    "ray.io/",
    "rayform.dev/",
    "RayCluster",
    "RayJob",
    "RayService",
    "RayCronJob",
    "RayProfile",
    "ray-cluster",
    "kuberay",
    "rayStartParams",
    "headGroupSpec",
    "additionalWorkerGroups",
    "head:",
    "argoproj.io/",
    "fluxcd.io/",
    "LoadRestrictionsNone",
    // `Ray` and `kind` in UTF-16, in either byte order.
    "R\0a\0y",
    "k\0i\0n\0d",
];

/// No word is longer, so none is cut in two unseen.
const OVERLAP: usize = 32;
const BUFFER_BYTES: usize = 64 << 10;

static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
    // Only this kind of match gets the vectorised search.
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(WORDS)
        .expect("a few short words are within every limit")
});

/// Searches one file after another, in the memory of one buffer.
pub struct Searcher {
    buffer: Vec<u8>,
}

impl Searcher {
    pub fn new() -> Searcher {
        Searcher {
            buffer: vec![0; BUFFER_BYTES],
        }
    }

    /// Whether a file has any of the words.
    pub fn is_of_interest(&mut self, path: &Path) -> io::Result<bool> {
        self.has_match(path, |bytes| SEARCH.is_match(bytes))
    }

    /// Whether a file names a version of KubeRay's or rayform's API.
    pub fn names_ray_api(&mut self, path: &Path) -> io::Result<bool> {
        self.has_match(path, |bytes| {
            ["ray.io/v", "rayform.dev/v"]
                .iter()
                .any(|word| memchr::memmem::find(bytes, word.as_bytes()).is_some())
        })
    }

    fn has_match(&mut self, path: &Path, is_match: impl Fn(&[u8]) -> bool) -> io::Result<bool> {
        let mut file = File::open(path)?;
        let mut kept = 0;

        loop {
            let read = file.read(&mut self.buffer[kept..])?;
            if read == 0 {
                return Ok(false);
            }

            let filled = kept + read;
            if is_match(&self.buffer[..filled]) {
                return Ok(true);
            }

            kept = filled.min(OVERLAP);
            self.buffer.copy_within(filled - kept..filled, 0);
        }
    }
}
