//! Runs the library's work on a pool of threads, while the calling thread waits without the GIL and watches for signals.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::scene::{Error, Interrupt, Result};

const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The threads of one process.
#[derive(Clone, Copy)]
struct ProcessPool {
    process_id: u32,
    threads: &'static ThreadPool,
}

/// Returns the result of `work`. If a signal handler raises an exception meanwhile, it interrupts `work` and returns that.
pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce(Interrupt) -> Result<T> + Send) -> PyResult<T> {
    let pool = pool(py)?;
    let interrupt = Interrupt::unique();
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(1);
            scope.spawn(move |_| {
                // After an interrupt, nothing is waiting for the result.
                let _ = sender.send(catch_panic(|| work(interrupt)));
            });
            wait(&receiver).inspect_err(|_| interrupt.raise())
        })
    });
    Ok(outcome??)
}

/// Runs short work on the calling thread, without the GIL, which saves waking two threads. It must not use rayon.
pub fn run_here<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    Ok(py.detach(|| catch_panic(work))?)
}

fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::internal("the work panicked")))
}

fn wait<T>(receiver: &Receiver<Result<T>>) -> PyResult<Result<T>> {
    loop {
        match receiver.recv_timeout(SIGNAL_POLL_INTERVAL) {
            Ok(result) => return Ok(result),
            Err(RecvTimeoutError::Disconnected) => return Ok(Err(Error::internal("the work ended without a result"))),
            Err(RecvTimeoutError::Timeout) => Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))?,
        }
    }
}

/// Returns this process's pool. A forked process has none of its parent's threads, so rayon's global pool will not do.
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
