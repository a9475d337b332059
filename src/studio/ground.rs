//! A ground that fades into the backdrop.

use std::sync::Arc;

use glam::{FloatExt, Vec2, Vec3};

use super::Stage;
use super::quad::{add_quad, texture_stage};
use crate::common::placeholder::radial_texture;
use crate::common::random::Random;
use crate::scene::{Combiner, DrawList, Result, Rgba, Shading, Texture, Wrap, rgba};

// These are in ground space.
const SOLID_RADIUS: f32 = 0.5;
const RADIUS: f32 = 1.5;
const TILE_SIDE: f32 = 0.75;

/// A disc under the model.
#[derive(Clone, Debug)]
pub struct Ground {
    /// The tile that it is covered with. A plain ground has a tile of one texel.
    pub tile: Arc<Texture>,
}

impl Ground {
    pub(super) fn add_to(&self, list: &mut DrawList, stage: &Stage) -> Result<()> {
        let fade = radial_texture(|distance_squared| {
            let faded = f32::inverse_lerp(SOLID_RADIUS, RADIUS, distance_squared.sqrt() * RADIUS).clamp(0.0, 1.0);
            rgba(Vec3::ONE, 1.0 - smoothstep(faded))
        })?;
        let tile = self.tile.base();
        let tiles = Vec2::new(1.0, tile.width() as f32 / tile.height() as f32) * 2.0 * RADIUS / TILE_SIDE;
        let stages = vec![
            texture_stage(Arc::clone(&self.tile), tiles, Wrap::Repeat),
            texture_stage(fade, Vec2::ONE, Wrap::Clamp),
        ];
        let shading = Shading { stages, combiner: Combiner::Multiply, ..Shading::default() };
        add_quad(list, stage.world_from_square(Vec2::splat(-RADIUS), Vec2::splat(2.0 * RADIUS)), shading);
        Ok(())
    }
}

/// Makes a tile of dry earth, like the ground in a strategy game's unit pictures.
pub fn terrain() -> Result<Arc<Texture>> {
    const SIDE: usize = 64;
    const DARK: Vec3 = Vec3::new(0.40, 0.35, 0.25);
    const LIGHT: Vec3 = Vec3::new(0.72, 0.62, 0.45);
    const OCTAVES: [usize; 4] = [4, 8, 16, 32];
    let fill_row = |y: usize, row: &mut [Rgba]| {
        for (x, texel) in row.iter_mut().enumerate() {
            let uv = Vec2::new(x as f32, y as f32) / SIDE as f32;
            let noise: f32 = OCTAVES.iter().map(|&cells| value_noise(uv, cells)).sum();
            *texel = rgba(DARK.lerp(LIGHT, 0.5 + 0.5 * noise / OCTAVES.len() as f32), 1.0);
        }
    };
    Texture::from_rows(SIDE, SIDE, fill_row).map(Arc::new)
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
