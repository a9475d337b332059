//! The directions that a sprite faces on screen. South is towards the viewer, and degrees run clockwise from there.

use super::{SheetOptions, Turn};
use crate::scene::{Error, Result};
use crate::shot::parse::number;

const COMPASS_POINTS: [&str; 16] =
    ["s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw", "n", "nne", "ne", "ene", "e", "ese", "se", "sse"];
const DEGREES_PER_POINT: f32 = 22.5;

/// Parses a compass point or a number of degrees.
pub fn parse(text: &str) -> Result<f32> {
    match COMPASS_POINTS.iter().position(|name| name.eq_ignore_ascii_case(text.trim())) {
        Some(point) => Ok(point as f32 * DEGREES_PER_POINT),
        None => number(text).map_err(|_| {
            Error::invalid_option("expected a compass point, such as s or ne, or degrees clockwise from s")
        }),
    }
}

/// Returns the camera's yaw for each direction. A model that faces N degrees clockwise is seen from a yaw of N.
pub fn yaws(options: &SheetOptions, shot_yaw: f32) -> Vec<f32> {
    let first = options.first_facing.unwrap_or(shot_yaw);
    let full_turn = if options.turn == Turn::Clockwise { 360.0 } else { -360.0 };
    let yaw = |index: usize| (first + full_turn * index as f32 / options.directions as f32).rem_euclid(360.0);
    (0..options.directions).map(yaw).collect()
}

/// Names each direction by its compass point if all have one, and otherwise in whole degrees.
pub fn names(yaws: &[f32]) -> Vec<String> {
    if yaws.iter().all(|yaw| yaw % DEGREES_PER_POINT == 0.0) {
        yaws.iter().map(|yaw| COMPASS_POINTS[(yaw / DEGREES_PER_POINT) as usize % 16].to_owned()).collect()
    } else {
        yaws.iter().map(|yaw| format!("{:03}", (yaw + 0.25) as u32 % 360)).collect()
    }
}
