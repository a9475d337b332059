//! Compares pictures with goldens, says why they differ, accepts new ones, and writes the reports.

mod accept;
mod align;
mod case;
mod comparer;
mod diff;
mod difference;
mod goldens;
mod manifest;
mod pictures;
pub mod report;
mod stored;

pub use accept::{Acceptance, Accepted};
pub use case::{Case, Verdict};
pub use diff::{Pairing, diff};
pub use goldens::Goldens;
pub use pictures::pictures_in;

/// The version of polykiln, which the manifest records for each golden that this build makes.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
