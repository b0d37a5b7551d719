//! How far a run has come. The threads that work count, and whoever draws it reads.

use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Default)]
pub struct Progress {
    /// The files that have been searched.
    pub files: Counter,
    /// Zero until the plan is made.
    pub builds_planned: Counter,
    pub builds_done: Counter,
}

#[derive(Default)]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, count: usize) {
        self.0.fetch_add(count as u64, Ordering::Relaxed);
    }

    pub fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}
