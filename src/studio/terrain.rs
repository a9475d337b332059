//! The tiles of ground and water behind a strategy game's units.

use glam::{FloatExt, Vec2, Vec3};

use super::ground::smoothstep;
use crate::common::random::Random;
use crate::scene::{Result, Rgba, Texture, rgba};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Terrain {
    Grass,
    Water,
}

impl Terrain {
    /// Returns the darkest and the lightest colour. Total Annihilation's palette has a ramp between them.
    fn colours(self) -> [Vec3; 2] {
        match self {
            Self::Grass => [Vec3::new(0.15, 0.33, 0.07), Vec3::new(0.29, 0.52, 0.18)],
            Self::Water => [Vec3::new(0.14, 0.36, 0.53), Vec3::new(0.33, 0.56, 0.70)],
        }
    }

    /// Returns the cells on a side of each octave of noise. The finest hides the steps of a palette.
    fn octaves(self) -> &'static [usize] {
        match self {
            Self::Grass => &[8, 16, 32, 64, 128],
            Self::Water => &[8, 16, 32, 64],
        }
    }

    pub(super) fn tile(self) -> Result<Texture> {
        const SIDE: usize = 128;
        let [dark, light] = self.colours();
        let fill_row = |y: usize, row: &mut [Rgba]| {
            for (x, texel) in row.iter_mut().enumerate() {
                let uv = Vec2::new(x as f32, y as f32) / SIDE as f32;
                let octave = |&cells: &usize| value_noise(uv, cells) * (cells as f32 / SIDE as f32).sqrt();
                let noise: f32 = self.octaves().iter().map(octave).sum();
                *texel = rgba(dark.lerp(light, 0.5 + 0.4 * noise), 1.0);
            }
        };
        Texture::from_rows(SIDE, SIDE, fill_row)
    }
}

/// Returns noise in `-1..=1` that repeats with the unit square, which has this many cells on a side.
fn value_noise(uv: Vec2, cells: usize) -> f32 {
    let point = uv * cells as f32;
    let corner = |right: usize, down: usize| {
        let index = (point.y as usize + down) % cells * cells + (point.x as usize + right) % cells;
        Random((cells << 16 | index) as u64).next_signed()
    };
    let along_row = |down| corner(0, down).lerp(corner(1, down), smoothstep(point.x.fract()));
    along_row(0).lerp(along_row(1), smoothstep(point.y.fract()))
}
