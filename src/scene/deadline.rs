//! Timeouts and interrupts.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::{Error, ErrorKind, Result};

/// The time at which work must stop. The default never passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deadline {
    timer: Option<Timer>,
    interrupt: Option<Interrupt>,
}

#[derive(Clone, Copy, Debug)]
struct Timer {
    start: Instant,
    timeout: Duration,
}

impl Timer {
    fn has_run_out(self) -> bool {
        self.start.elapsed() > self.timeout
    }
}

/// The means to stop one call.
///
/// Raising one lowers the one before, so wait for its call to end before raising another.
#[derive(Clone, Copy, Debug)]
pub struct Interrupt {
    id: u64,
    poll: fn(),
}

/// The id of the interrupt that is raised. One number for the process lets a [`Deadline`] be copied freely.
static RAISED_INTERRUPT: AtomicU64 = AtomicU64::new(0);

impl Interrupt {
    /// Returns a new interrupt. Each check of it first calls `poll`, which may raise it.
    pub fn unique(poll: fn()) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), poll }
    }

    pub fn raise(self) {
        RAISED_INTERRUPT.store(self.id, Ordering::Relaxed);
    }

    fn is_raised(self) -> bool {
        (self.poll)();
        RAISED_INTERRUPT.load(Ordering::Relaxed) == self.id
    }
}

impl Deadline {
    /// Returns a deadline that passes `timeout` from now, or never.
    pub fn after(timeout: Option<Duration>) -> Self {
        Self { timer: timeout.map(|timeout| Timer { start: Instant::now(), timeout }), interrupt: None }
    }

    /// Returns a deadline that also passes when an interrupt is raised.
    pub fn or_interrupt(self, interrupt: Option<Interrupt>) -> Self {
        Self { interrupt, ..self }
    }

    pub fn has_passed(self) -> bool {
        self.timer.is_some_and(Timer::has_run_out) || self.interrupt.is_some_and(Interrupt::is_raised)
    }

    /// Fails with [`ErrorKind::Timeout`] if the deadline has passed.
    pub fn check(self) -> Result<()> {
        let message = match self.timer {
            Some(timer) if timer.has_run_out() => {
                format!("gave up after the timeout of {} s", timer.timeout.as_secs_f64())
            }
            _ if self.interrupt.is_some_and(Interrupt::is_raised) => "interrupted".to_owned(),
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Timeout, message))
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
