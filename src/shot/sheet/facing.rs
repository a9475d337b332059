//! Where a sprite faces on the screen. South is towards the viewer, and degrees run clockwise from there.

use super::Sampling;
use crate::scene::{Error, Result};
use crate::shot::parse;

const COMPASS: [&str; 16] =
    ["s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw", "n", "nne", "ne", "ene", "e", "ese", "se", "sse"];
const POINT: f32 = 22.5;

pub fn parse_facing(text: &str) -> Result<f32> {
    let point = COMPASS.iter().position(|name| name.eq_ignore_ascii_case(text.trim()));
    let degrees = point.map_or_else(|| parse::number(text), |point| Ok(point as f32 * POINT));
    degrees.map_err(|_| Error::invalid_option("expected a compass point, such as s or ne, or degrees clockwise from s"))
}

/// A model that faces so many degrees clockwise is one that is seen from as many round its left.
pub fn yaws(sampling: &Sampling, shots_yaw: f32) -> Vec<f32> {
    let first = sampling.first_facing.unwrap_or(shots_yaw);
    let turn = if sampling.is_clockwise { 360.0 } else { -360.0 };
    let yaw = |number: usize| (first + turn * number as f32 / sampling.directions as f32).rem_euclid(360.0);
    (0..sampling.directions).map(yaw).collect()
}

/// Compass points if all have one, and otherwise whole degrees.
pub fn names(yaws: &[f32]) -> Vec<String> {
    let has_points = yaws.iter().all(|yaw| yaw % POINT == 0.0);
    let name = |&yaw: &f32| {
        if has_points {
            COMPASS[(yaw / POINT) as usize % 16].to_owned()
        } else {
            format!("{:03}", (yaw + 0.25) as u32 % 360)
        }
    };
    yaws.iter().map(name).collect()
}
