//! Runs independent work on all cores.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::scene::{Error, Result};

/// A piece of work whose size can be estimated before it runs.
pub trait Workload: Sync {
    /// Returns the estimate, in arbitrary units.
    fn cost(&self) -> u64;
}

impl<W: Workload> Workload for &W {
    fn cost(&self) -> u64 {
        W::cost(self)
    }
}

/// Sets the number of threads for the rest of the process.
///
/// The calling thread is one of them, so that jobs can reuse the memory that it has freed.
pub fn use_threads(count: usize) -> Result<()> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(count).use_current_thread();
    builder.build_global().map_err(|error| Error::limit(format!("cannot start {count} threads: {error}")))
}

/// Runs `work` on each item, and returns the results in the order of the items.
pub fn in_parallel<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    match items {
        // Starting threads would take much of the time of one small thumbnail.
        [only] => vec![work(only)],
        _ => items.par_iter().with_max_len(1).map(&work).collect(),
    }
}

/// Does the same as [`in_parallel`], but starts the largest jobs first, so that none is left to run alone at the end.
///
/// Jobs of about the same size keep their order, since neighbouring models tend to use the same cached textures.
pub fn largest_first<J: Workload, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    if jobs.len() < 2 {
        return jobs.iter().map(work).collect();
    }
    // The costs in one class are within a factor of four.
    let size_class = |job: &J| job.cost().max(1).ilog2() / 2;
    let mut queue: Vec<_> = (0..jobs.len()).collect();
    queue.sort_by_cached_key(|&index| Reverse(size_class(&jobs[index])));
    let next = AtomicUsize::new(0);
    let results: Mutex<Vec<Option<R>>> = Mutex::new(jobs.iter().map(|_| None).collect());
    // Each thread takes one job at a time from the queue. With `par_iter`, a thread that waits for its job's frames could
    // steal a whole other job, and hold up the first until that one had finished.
    rayon::broadcast(|_| {
        while let Some(&index) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
            let result = work(&jobs[index]);
            results.lock().unwrap_or_else(PoisonError::into_inner)[index] = Some(result);
        }
    });
    results.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().flatten().collect()
}

/// Runs `work` on a pool of one thread, so that it holds as little as possible in memory at a time.
pub fn alone<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    match rayon::ThreadPoolBuilder::new().num_threads(1).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
