//! When a job must give up.

use std::time::{Duration, Instant};

use super::{Error, Result};

/// The default never passes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Deadline(Option<(Instant, Duration)>);

impl Deadline {
    pub fn after(allowed: Option<Duration>) -> Self {
        Self(allowed.map(|allowed| (Instant::now(), allowed)))
    }

    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|(start, allowed)| start.elapsed() > allowed)
    }

    pub fn check(self) -> Result<()> {
        match self.0.filter(|_| self.has_passed()) {
            Some((_, allowed)) => {
                Err(Error::new(format!("gave up after the --timeout of {} s", allowed.as_secs_f64())))
            }
            None => Ok(()),
        }
    }
}
