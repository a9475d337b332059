//! The kinds of file that hold a static object.

pub mod b3d;
mod fields;
pub mod obj;
pub mod x;

use crate::scene::Rgba;

/// As the program does it, rounding down.
fn colour_of(channels: [f32; 4]) -> Rgba {
    channels.map(|channel| (channel * 255.0) as u8)
}
