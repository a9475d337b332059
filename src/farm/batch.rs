//! Runs independent work on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::Job;
use crate::scene::{Error, Result};

/// Fixes the number of threads for the rest of the process. The caller is one of them, so what it has freed is reused.
pub fn use_threads(count: usize) -> Result<()> {
    let built = rayon::ThreadPoolBuilder::new().num_threads(count).use_current_thread().build_global();
    built.map_err(|error| Error::invalid_option(format!("cannot start {count} threads: {error}")))
}

/// The results in the order of the items, whatever the order in which they finish.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    match items {
        // Starting threads would be a good part of one small thumbnail.
        [only] => vec![work(only)],
        _ => items.par_iter().with_max_len(1).map(&work).collect(),
    }
}

/// Like [`in_parallel`], so that no large job is left to run alone at the end. Jobs of about one size keep their order,
/// since neighbours share textures.
pub fn largest_first<J: AsRef<Job> + Sync, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    if jobs.len() < 2 {
        return jobs.iter().map(work).collect();
    }
    let mut order = Vec::from_iter(0..jobs.len());
    let next = AtomicUsize::new(0);
    order.sort_by_cached_key(|&i| std::cmp::Reverse(jobs[i].as_ref().cost().max(1).ilog2() / 2));
    let results = Mutex::new(Vec::from_iter(jobs.iter().map(|_| None)));
    // A queue, and not stolen work: a thread that waits for a job's frames must not start another job meanwhile.
    rayon::broadcast(|_| {
        while let Some(&i) = order.get(next.fetch_add(1, Ordering::Relaxed)) {
            let result = work(&jobs[i]);
            results.lock().unwrap_or_else(PoisonError::into_inner)[i] = Some(result);
        }
    });
    results.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().map_while(|result| result).collect()
}
