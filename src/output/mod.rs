//! Frames as files. It knows no model format.

mod animation;
pub mod contact;
mod difference;
mod drawing;
mod file;
mod guard;
pub mod pages;
mod picture;
mod png_rows;
mod quantise;
pub mod sheet;

pub use animation::{AnimationFormat, write_animation};
pub use difference::difference_picture;
pub use drawing::finished;
pub use file::{Content, in_memory, remove_file, stream_file, write_failed, write_file};
pub use guard::{refuse_foreign, refuse_other_than_a_picture};
pub use picture::{ImageFormat, encode, names_a_picture};
pub use png_rows::PngRows;
