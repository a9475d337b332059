//! Budgets large allocations, since one that fails aborts the whole process.

#[cfg(target_os = "linux")]
mod linux;

use std::fmt::Display;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Error, Result};
#[cfg(target_os = "linux")]
use linux::has_room_for;

const MIB: usize = 1 << 20;
/// The system is asked for its free memory each time that this much has been reserved.
const CHECK_INTERVAL: usize = 16 * MIB;
/// The memory that must stay free for the allocations that are too small to be budgeted.
const HEADROOM: usize = 4 * CHECK_INTERVAL;

/// The total of the live reservations.
static RESERVED: AtomicUsize = AtomicUsize::new(0);
/// The bytes that were reserved since the system was last found to have room.
static UNCHECKED: AtomicUsize = AtomicUsize::new(0);

/// Memory that other threads must not count on. Keep it until the allocation has been made and filled.
#[must_use]
pub struct Reservation(usize);

impl Drop for Reservation {
    fn drop(&mut self) {
        RESERVED.fetch_sub(self.0, Ordering::Relaxed);
    }
}

/// Reserves memory for `what`, or fails if the system has no room for it beside the other reservations.
///
/// It never waits, because the thread that holds a reservation may itself be waiting for this one's work.
pub fn reserve(bytes: usize, what: impl Display) -> Result<Reservation> {
    let others = RESERVED.fetch_add(bytes, Ordering::Relaxed);
    let reservation = Reservation(bytes);
    if UNCHECKED.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes) < CHECK_INTERVAL {
        return Ok(reservation);
    }
    UNCHECKED.store(0, Ordering::Relaxed);
    if !has_room_for(others.saturating_add(bytes).saturating_add(HEADROOM)) {
        return Err(shortage(format_args!("{what} ({} MiB)", bytes.div_ceil(MIB))));
    }
    Ok(reservation)
}

/// Fails unless there is room now for memory that is allocated later, or a little at a time.
pub fn check(bytes: usize, what: impl Display) -> Result<()> {
    reserve(bytes, what).map(drop)
}

/// Returns the error for a lack of memory, which [`Error::is_out_of_memory`] recognises.
pub fn shortage(what: impl Display) -> Error {
    let cause = io::Error::from(io::ErrorKind::OutOfMemory);
    Error::limit(format!("there is not enough memory for {what}")).with_source(cause)
}

/// Returns whether the system would grant this much. Memory that is never touched costs nothing.
#[cfg(not(target_os = "linux"))]
fn has_room_for(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted = probe.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(probe);
    is_granted
}
