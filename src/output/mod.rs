//! Frames as files. It knows no model format.

mod difference;
mod drawing;
mod file;
mod picture;

pub use difference::difference_picture;
pub use drawing::finished;
pub use file::write_file;
pub use picture::{ImageFormat, encode};
