//! Compares pictures with goldens, says why they differ, accepts new ones, and writes the reports.

mod accept;
mod align;
mod case;
mod compare;
mod diff;
mod explain;
mod goldens;
mod manifest;
mod reel;
pub mod report;
mod why;

pub use accept::Accepted;
pub use case::{Case, Verdict};
pub use compare::compare;
pub use diff::{Pairing, diff};
pub use explain::{Explanation, FaceFate, Question, Visit, explain};
pub use goldens::Goldens;
pub use reel::Reel;
pub use why::{Cause, Why};

/// The version that is recorded beside the goldens that it makes.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
