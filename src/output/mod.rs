//! Encodes frames as files, and defines what a product is. It never renders, and never touches the disk.

pub mod animation;
pub mod drawing;
pub mod games;
mod mark;
mod picture;
pub mod png;
mod png_bands;
pub mod product;
pub mod quantise;
mod stream;
pub mod text;
mod webp;

pub use mark::is_own_picture;
pub use picture::{Encoding, ImageFormat, encode};
use stream::encoding_error;
pub use stream::{Content, WriteSeek, collect_bytes, write_error};
