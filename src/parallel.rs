//! Order-preserving parallel maps that start no thread for small jobs.

use rayon::prelude::*;

/// Fewer quick items than this are done sooner than the thread pool starts.
const QUICK_ITEMS_WORTH_THREADS: usize = 16;

/// Maps items that take microseconds each.
pub fn map<T: Sync, R: Send>(items: &[T], each: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if items.len() < QUICK_ITEMS_WORTH_THREADS {
        items.iter().map(each).collect()
    } else {
        map_heavy(items, each)
    }
}

/// Maps items that take a millisecond or more each.
pub fn map_heavy<T: Sync, R: Send>(items: &[T], each: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    // Rayon would start its pool even for one item.
    if items.len() <= 1 {
        items.iter().map(each).collect()
    } else {
        items.par_iter().map(each).collect()
    }
}
