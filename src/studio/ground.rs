//! A ground that fades into the backdrop.

use std::sync::Arc;

use glam::{FloatExt, Vec2, Vec3};

use super::quad::{add_quad, texture_stage};
use super::{Stage, Terrain};
use crate::common::placeholder::radial_texture;
use crate::scene::{Combiner, DrawList, Result, Shading, Texture, Wrap, rgba};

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

    /// Makes a ground that is large enough to fill the picture.
    pub fn terrain(terrain: Terrain) -> Result<Self> {
        Ok(Self { tile: Arc::new(terrain.tile()?), tile_width: 1.5, radius: 24.0 })
    }

    pub(super) fn add_to(&self, list: &mut DrawList, stage: &Stage) -> Result<()> {
        /// The share of the radius at which the fade starts.
        const SOLID: f32 = 1.0 / 3.0;
        let fade = radial_texture(|distance_squared| {
            let faded = f32::inverse_lerp(SOLID, 1.0, distance_squared.sqrt()).clamp(0.0, 1.0);
            rgba(Vec3::ONE, 1.0 - smoothstep(faded))
        })?;
        let radius = self.radius * stage.extent;
        let tile = self.tile.base();
        let tiles = Vec2::new(1.0, tile.width() as f32 / tile.height() as f32) * 2.0 * radius / self.tile_width;
        let stages = vec![
            texture_stage(Arc::clone(&self.tile), tiles, Wrap::Repeat),
            texture_stage(fade, Vec2::ONE, Wrap::Clamp),
        ];
        let shading = Shading { stages, combiner: Combiner::Multiply, ..Shading::default() };
        add_quad(list, stage.world_from_square(Vec2::splat(-radius), Vec2::splat(2.0 * radius)), shading);
        Ok(())
    }
}

pub(super) fn smoothstep(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}
