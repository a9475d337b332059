//! Runs Python's signal handlers during a call, so that Ctrl-C can interrupt it.

use std::cell::Cell;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::scene::{Interrupt, Result};

pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A call that Python has made into the library.
struct WatchedCall {
    interrupt: Interrupt,
    polled_at: Instant,
    /// What a signal handler has raised.
    exception: Option<PyErr>,
}

thread_local! {
    static CURRENT_CALL: Cell<Option<WatchedCall>> = const { Cell::new(None) };
}

/// Runs `work` without the GIL. If a signal handler raises an exception meanwhile, it interrupts `work` and returns that.
pub fn watch<T: Send>(py: Python<'_>, work: impl FnOnce(Interrupt) -> Result<T> + Send) -> PyResult<T> {
    let interrupt = Interrupt::unique(poll);
    CURRENT_CALL.set(Some(WatchedCall { interrupt, polled_at: Instant::now(), exception: None }));
    let result = py.detach(|| work(interrupt));
    match CURRENT_CALL.take().and_then(|call| call.exception) {
        Some(exception) => Err(exception),
        None => Ok(result?),
    }
}

/// Runs the handlers of pending signals, if this thread is in [`watch`] and has not done so lately.
pub fn poll() {
    // The call is out of its slot meanwhile, because a handler may make a call of its own.
    let Some(mut call) = CURRENT_CALL.take() else { return };
    if call.exception.is_none() && call.polled_at.elapsed() >= POLL_INTERVAL {
        call.exception = Python::try_attach(|py| py.check_signals().err()).flatten();
        call.polled_at = Instant::now();
        if call.exception.is_some() {
            call.interrupt.raise();
        }
    }
    CURRENT_CALL.set(Some(call));
}
