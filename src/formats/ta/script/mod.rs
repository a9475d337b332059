//! Unit scripts: the file, the machine that runs it, and the clips that are made from it.

mod binding;
mod clips;
pub mod cob;
mod cycle;
mod instructions;
pub mod joint;
pub mod machine;
mod values;

pub use binding::Binding;
pub use clips::{Repertoire, Setup};

pub const TICKS_PER_SECOND: i32 = 30;
/// Angles are in this many to the turn.
pub const FULL_TURN: i32 = 1 << 16;
