//! Order-preserving parallel maps that start no thread for small jobs.

use rayon::prelude::*;

/// Maps items that take microseconds each.
pub fn map<T: Sync, R: Send>(items: &[T], each: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if items.len() < 16 {
        items.iter().map(each).collect()
    } else {
        map_heavy(items, each)
    }
}

/// Maps items that take a millisecond or more each.
pub fn map_heavy<T: Sync, R: Send>(items: &[T], each: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    if items.len() < 2 {
        items.iter().map(each).collect()
    } else {
        items.par_iter().map(each).collect()
    }
}
