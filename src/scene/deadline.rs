//! Timeouts.

use std::time::{Duration, Instant};

use super::{Error, ErrorKind, Result};

/// The time at which work must stop. The default never passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deadline(Option<Timer>);

#[derive(Clone, Copy, Debug)]
struct Timer {
    start: Instant,
    timeout: Duration,
}

impl Deadline {
    /// Returns a deadline that passes `timeout` from now, or never.
    pub fn after(timeout: Option<Duration>) -> Self {
        Self(timeout.map(|timeout| Timer { start: Instant::now(), timeout }))
    }

    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|timer| timer.start.elapsed() > timer.timeout)
    }

    /// Fails with [`ErrorKind::Timeout`] if the deadline has passed.
    pub fn check(self) -> Result<()> {
        match self.0 {
            Some(Timer { timeout, .. }) if self.has_passed() => {
                Err(Error::new(ErrorKind::Timeout, format!("gave up after the timeout of {} s", timeout.as_secs_f64())))
            }
            _ => Ok(()),
        }
    }
}
