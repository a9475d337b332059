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

/// A deadline for a tight loop. It reads the clock only now and then, and stays passed once it has passed.
#[derive(Clone, Copy, Debug)]
pub struct DeadlinePoll {
    deadline: Deadline,
    calls_left: u32,
}

impl DeadlinePoll {
    const INTERVAL: u32 = 4096;

    pub fn new(deadline: Deadline) -> Self {
        Self { deadline, calls_left: Self::INTERVAL }
    }

    #[inline]
    pub fn has_passed(&mut self) -> bool {
        if self.calls_left > 0 {
            self.calls_left -= 1;
            return false;
        }
        let has_passed = self.deadline.has_passed();
        if !has_passed {
            self.calls_left = Self::INTERVAL;
        }
        has_passed
    }
}
