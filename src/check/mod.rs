//! Compares pictures with goldens, says why they differ, accepts new ones, and writes the reports.

mod accept;
mod align;
mod atlas;
mod case;
mod cause;
mod comparer;
mod diff;
mod difference;
mod goldens;
mod manifest;
mod origin;
mod pictures;
pub mod report;
mod single;
mod stored;
mod task;

pub use accept::{Acceptance, Accepted};
pub use case::{Case, Verdict};
pub use diff::{Diff, Pairing};
pub use goldens::Goldens;
pub use pictures::pictures_in;
pub use single::{Recipe, SingleGolden};

/// The version of polykiln, which the manifest records for each golden that this build makes.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
