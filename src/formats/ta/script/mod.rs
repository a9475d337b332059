//! Unit scripts: the COB file, the virtual machine that runs it, and the clips that are made by running it.

pub mod binding;
mod clips;
pub mod cob;
pub mod cycle;
mod events;
mod instructions;
mod measure;
mod opcode;
pub mod piece;
mod thread;
mod values;
pub mod vm;

pub use clips::{ClipConfig, ClipSet};

pub const TICKS_PER_SECOND: i32 = 30;
/// One second, as a count of ticks.
const SECOND: usize = TICKS_PER_SECOND as usize;
/// The angle of one full turn.
pub const FULL_TURN: i32 = 1 << 16;
