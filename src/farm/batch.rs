//! Runs independent work on all cores.

use rayon::prelude::*;

use crate::scene::{Error, Result};

/// Fixes the number of threads for the rest of the process.
pub fn use_threads(count: usize) -> Result<()> {
    let built = rayon::ThreadPoolBuilder::new().num_threads(count).build_global();
    built.map_err(|error| Error::new(format!("cannot start {count} threads: {error}")))
}

/// The results in the order of the items, whatever the order in which they finish.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    match items {
        // Starting threads would be a good part of one small thumbnail.
        [only] => vec![work(only)],
        _ => items.par_iter().with_max_len(1).map(&work).collect(),
    }
}
