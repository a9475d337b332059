//! The public library. `lib.rs` exports these types together with the options and results of the modules below.

mod group;
mod lineup;
mod loader;
mod model;
mod picture;
mod sheet;
mod turntable;

use crate::formats;
use crate::output::product::ProductType;
use crate::scene::Rule;
pub use group::Member;
pub use loader::{Loader, Session};
pub use model::Model;
pub use picture::{Difference, Picture, PictureDetails};
pub use sheet::{Sheet, SheetFile};
pub use turntable::Turntable;

/// Every kind of output that the command line and plans offer. The first is a plan's default.
///
/// Adding one takes a folder and an entry here.
pub static PRODUCTS: &[&ProductType] = &[
    &crate::thumbnail::PRODUCT,
    &crate::turntable::PRODUCT,
    &crate::sheet::PRODUCT,
    &crate::lineup::PRODUCT,
    &crate::poses::PRODUCT,
];

/// Returns the draw rules of every format.
///
/// ```
/// assert!(polykiln::rules().iter().any(|rule| rule.id == "wc3.team-colour"));
/// ```
pub fn rules() -> Vec<&'static Rule> {
    formats::rules().collect()
}
