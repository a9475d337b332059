//! A ground that fades into the backdrop.

use std::sync::Arc;

use glam::{FloatExt, Vec2, Vec3};

use super::Stage;
use super::quad::{add_quad, texture_stage};
use crate::common::placeholder::radial_texture;
use crate::common::random::Random;
use crate::scene::{Combiner, DrawList, Result, Rgba, Shading, Texture, Wrap, rgba};

/// A disc under the model. Its lengths are in ground space.
#[derive(Clone, Debug)]
pub struct Ground {
    tile: Arc<Texture>,
    tile_width: f32,
    radius: f32,
}

impl Ground {
    /// Makes a disc that fades out near the model. A plain ground has a tile of one texel.
    pub fn tiled(tile: Arc<Texture>) -> Self {
        Self { tile, tile_width: 0.75, radius: 1.5 }
    }

    /// Makes grass that fills the picture, like the ground in a strategy game's unit pictures.
    pub fn terrain() -> Result<Self> {
        Ok(Self { tile: Arc::new(grass_tile()?), tile_width: 1.5, radius: 24.0 })
    }

    pub(super) fn add_to(&self, list: &mut DrawList, stage: &Stage) -> Result<()> {
        /// The share of the radius at which the fade starts.
        const SOLID: f32 = 1.0 / 3.0;
        let fade = radial_texture(|distance_squared| {
            let faded = f32::inverse_lerp(SOLID, 1.0, distance_squared.sqrt()).clamp(0.0, 1.0);
            rgba(Vec3::ONE, 1.0 - smoothstep(faded))
        })?;
        let tile = self.tile.base();
        let tiles = Vec2::new(1.0, tile.width() as f32 / tile.height() as f32) * 2.0 * self.radius / self.tile_width;
        let stages = vec![
            texture_stage(Arc::clone(&self.tile), tiles, Wrap::Repeat),
            texture_stage(fade, Vec2::ONE, Wrap::Clamp),
        ];
        let shading = Shading { stages, combiner: Combiner::Multiply, ..Shading::default() };
        add_quad(list, stage.world_from_square(Vec2::splat(-self.radius), Vec2::splat(2.0 * self.radius)), shading);
        Ok(())
    }
}

fn grass_tile() -> Result<Texture> {
    const SIDE: usize = 128;
    // Total Annihilation's palette has a ramp between these, so they survive being mapped to it.
    const DARK: Vec3 = Vec3::new(0.15, 0.33, 0.07);
    const LIGHT: Vec3 = Vec3::new(0.29, 0.52, 0.18);
    /// The cells on a side of each octave of noise. The finest is a grain, which hides the steps of a palette.
    const OCTAVES: [usize; 5] = [8, 16, 32, 64, 128];
    let fill_row = |y: usize, row: &mut [Rgba]| {
        for (x, texel) in row.iter_mut().enumerate() {
            let uv = Vec2::new(x as f32, y as f32) / SIDE as f32;
            let noise: f32 = OCTAVES.iter().map(|&cells| value_noise(uv, cells) * (cells as f32).sqrt()).sum();
            *texel = rgba(DARK.lerp(LIGHT, 0.5 + 0.4 * noise / (SIDE as f32).sqrt()), 1.0);
        }
    };
    Texture::from_rows(SIDE, SIDE, fill_row)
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

fn smoothstep(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}
