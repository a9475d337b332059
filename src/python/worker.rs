//! Runs the library's work without the GIL, and stops it when a signal handler raises an exception.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, OnceLock, PoisonError};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::signals;
use crate::scene::{Error, Interrupt, Result};

/// The threads of one process.
#[derive(Clone, Copy)]
struct ProcessPool {
    process_id: u32,
    threads: &'static ThreadPool,
}

/// Runs `work` on a pool of threads. The calling thread only watches for signals.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(Interrupt) -> Result<T> + Send) -> PyResult<T> {
    let pool = pool(py)?;
    signals::watch(py, |interrupt| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(1);
            scope.spawn(move |_| drop(sender.send(Error::catch_panic(|| work(interrupt)))));
            wait(&receiver)
        })
    })
}

/// Runs `work` on the calling thread, which saves waking two threads and moving its data between cores.
///
/// A signal is not seen while that thread waits for rayon, so the work's parallel parts must be short.
pub fn run_here<T: Send>(py: Python<'_>, work: impl FnOnce(Interrupt) -> Result<T> + Send) -> PyResult<T> {
    if !claim_global_pool() {
        return run(py, work);
    }
    signals::watch(py, |interrupt| Error::catch_panic(|| work(interrupt)))
}

fn wait<T>(receiver: &Receiver<Result<T>>) -> Result<T> {
    loop {
        match receiver.recv_timeout(signals::POLL_INTERVAL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Disconnected) => return Err(Error::internal("the work ended without a result")),
            Err(RecvTimeoutError::Timeout) => signals::poll(),
        }
    }
}

/// Returns whether this process may use rayon's global pool. It may not if it was forked from one that did.
fn claim_global_pool() -> bool {
    static OWNER: OnceLock<u32> = OnceLock::new();
    *OWNER.get_or_init(std::process::id) == std::process::id()
}

/// Returns this process's pool. A forked process has none of its parent's threads, so it makes a new one.
///
/// The GIL keeps `os.fork` from running while the mutex is locked.
fn pool(_gil: Python<'_>) -> Result<&'static ThreadPool> {
    static POOL: Mutex<Option<ProcessPool>> = Mutex::new(None);
    let process_id = std::process::id();
    let mut latest = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(pool) = latest.filter(|pool| pool.process_id == process_id) {
        return Ok(pool.threads);
    }
    let threads = ThreadPoolBuilder::new().thread_name(|index| format!("polykiln-{index}")).build();
    let threads = threads.map_err(|error| Error::limit(format!("cannot start threads: {error}")))?;
    Ok(latest.insert(ProcessPool { process_id, threads: Box::leak(Box::new(threads)) }).threads)
}
