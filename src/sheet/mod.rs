//! Sprite sheets: a model's clips from several directions, packed into pages with atlas files.
//!
//! | Step | Modules |
//! |---|---|
//! | Choose the clips, times and directions | [`clips`], [`facing`], [`plan`] |
//! | Measure every frame, and choose one cell for all | [`bounds`], [`cell`] |
//! | Render each frame's passes | [`camera`], [`pass_renderer`], [`pixel_art`], [`sprite`] |
//! | Pack the frames into pages | [`pack`], [`page_fit`], [`packed`] |
//! | Encode the pages and describe them | [`page`], [`files`], [`atlas`] |

mod atlas;
mod bounds;
mod camera;
mod cell;
mod clips;
mod facing;
mod files;
mod options;
mod pack;
mod packed;
mod page;
mod page_fit;
mod palette;
mod pass;
mod pass_renderer;
mod pixel_art;
mod plan;
mod product;
mod sprite;

pub use atlas::AtlasFormat;
pub use files::parse_page_format;
pub use options::{Pivot, SheetOptions, Turn};
pub use pack::Layout;
pub use packed::PackedSheet;
pub use pass::Pass;
pub use product::PRODUCT;
