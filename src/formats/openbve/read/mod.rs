//! The parsers for each type of object file.

pub mod animated;
pub mod b3d;
mod fields;
pub mod ini;
mod mesh_builder;
pub mod obj;
pub mod x;

use glam::{Vec3, Vec4};

use super::mesh::Rgb;
use crate::scene::Rgba;

const BAD_FACE_WARNING: &str = "a face has too few vertices or names one that does not exist, and was left out";

/// Converts a colour channel to a byte as OpenBVE does, rounding down.
fn to_byte(channel: f32) -> u8 {
    (channel * 255.0) as u8
}

fn to_rgb(colour: Vec3) -> Rgb {
    colour.to_array().map(to_byte)
}

fn to_rgba(colour: Vec4) -> Rgba {
    colour.to_array().map(to_byte)
}
