//! The game's own view: an oblique picture of palette indices, made with integer arithmetic.
//!
//! [`Scene`] is a pose at a heading. [`paint`] makes the picture at the game's own size, and
//! [`scaled`] gives the rasterizer the same light and shadow at any other.

mod fill;
mod image;
mod paint;
mod records;
mod scaled;
mod scene;
mod style;

pub use scene::Scene;
pub use style::Style;
