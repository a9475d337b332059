//! Linear fog, computed per vertex.

use glam::{Mat4, Vec3};

use super::blend::BlendMode;
use crate::scene::{Fog, FogFactors, rgba};

/// The range and colour of linear fog.
#[derive(Clone, Copy, Debug)]
pub struct FogParams {
    /// The view-space depth at which the fog becomes opaque.
    pub end: f32,
    /// The depth at which the fog starts, as a fraction of `end`.
    pub start_fraction: f32,
    pub colour: Vec3,
}

impl FogParams {
    pub fn lerp(self, other: Self, t: f32) -> Self {
        let lerp = |a: f32, b: f32| a + (b - a) * t;
        Self {
            end: lerp(self.end, other.end),
            start_fraction: lerp(self.start_fraction, other.start_fraction),
            colour: self.colour.lerp(other.colour, t),
        }
    }

    /// Returns the fog of a draw. Additive and modulating draws fade to the colour at which they have no effect.
    pub fn for_vertices(self, positions: &[Vec3], view_from_mesh: &Mat4, mode: BlendMode) -> Fog {
        let colour = match mode {
            BlendMode::Modulate => Vec3::ONE,
            BlendMode::Modulate2x => Vec3::splat(0.5),
            _ if mode.is_additive() => Vec3::ZERO,
            _ => self.colour,
        };
        let range = (self.end * (1.0 - self.start_fraction)).max(1e-3);
        let factor =
            |&position: &Vec3| ((self.end + view_from_mesh.transform_point3(position).z) / range).clamp(0.0, 1.0);
        Fog { colour: rgba(colour, 1.0), factors: FogFactors::PerVertex(positions.iter().map(factor).collect()) }
    }
}
