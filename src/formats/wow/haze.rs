//! Linear fog, worked out for each vertex.

use glam::{Mat4, Vec3};

use super::blend::Mode;
use crate::scene::{Fog, rgba};

#[derive(Clone, Copy, Debug)]
pub struct Haze {
    /// Nothing shows from this depth on.
    pub end: f32,
    /// The share of that at which it begins.
    pub start: f32,
    pub colour: Vec3,
}

impl Haze {
    pub fn towards(self, other: Self, share: f32) -> Self {
        let mix = |a: f32, b: f32| a + (b - a) * share;
        Self {
            end: mix(self.end, other.end),
            start: mix(self.start, other.start),
            colour: self.colour.lerp(other.colour, share),
        }
    }

    /// What adds or multiplies fades to the colour that changes nothing.
    pub fn on(self, positions: &[Vec3], view_from_shape: &Mat4, mode: Mode) -> Fog {
        let colour = match mode {
            _ if mode.adds_light() => Vec3::ZERO,
            Mode::Modulate => Vec3::ONE,
            Mode::ModulateTwice => Vec3::splat(0.5),
            _ => self.colour,
        };
        let depth = (self.end * (1.0 - self.start)).max(1e-3);
        let clearness =
            |&point: &Vec3| ((self.end + view_from_shape.transform_point3(point).z) / depth).clamp(0.0, 1.0);
        Fog { colour: rgba(colour, 1.0), factors: positions.iter().map(clearness).collect() }
    }
}
