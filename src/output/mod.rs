//! Frames as files. It knows no model format.

mod file;
mod picture;

pub use file::write_file;
pub use picture::{ImageFormat, encode};
