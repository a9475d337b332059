//! The cell: the one size, scale and pivot position that all the frames of a sheet share.

use glam::{IVec2, Vec2, Vec3};

use super::bounds::SpriteBounds;
use super::camera::SpriteCamera;
use crate::scene::{Bounds, Error, IRect, Result, Size};

const DEFAULT_SIDE: usize = 128;
/// The transparent pixels around the model, which leave room for an outline.
const MARGIN: f32 = 1.0;
/// A length below which a model counts as flat, to avoid dividing by zero.
const MIN_LENGTH: f32 = 1e-9;

/// The untrimmed rectangle of every frame.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub size: Size,
    /// The pivot's position from the top left corner. It lies on the corner of a pixel.
    pub anchor: IVec2,
    /// The number of pixels per unit.
    pub scale: f32,
    /// The greatest distance of anything in front of or behind the pivot, in pixels.
    pub depth_range: f32,
    /// Whether the size and the anchor were chosen to hold the sprites at a given scale.
    pub has_grown_to_fit: bool,
}

/// The two options that can make a cell smaller.
#[derive(Clone, Copy)]
pub struct CellRequest {
    pub size: Option<Size>,
    pub pixels_per_unit: Option<f32>,
}

impl Cell {
    /// The cell of a sheet that has nothing to draw.
    const EMPTY: Self =
        Self { size: Size::DEFAULT, anchor: IVec2::ZERO, scale: 1.0, depth_range: 1.0, has_grown_to_fit: false };

    /// Returns the cell that holds all the sprites. `camera` is that of the sheet's first model.
    pub fn around(sprites: &[SpriteBounds], camera: &SpriteCamera<'_>, request: CellRequest) -> Result<Self> {
        // In a cell of fixed size, making room for effects shrinks the model, so the effects get less room there.
        let effect_room = if request.pixels_per_unit.is_some() && request.size.is_none() { 2.0 } else { 0.4 };
        let Some(bounds) = content_bounds(sprites, effect_room) else { return Ok(Self::EMPTY) };
        // From here on y runs down, as in the picture.
        let min = Vec2::new(bounds.min.x, -bounds.max.y);
        let max = Vec2::new(bounds.max.x, -bounds.min.y);

        let shot = &camera.renderer.shot;
        let requested_size = request.size.map_or(Size::new(DEFAULT_SIDE, DEFAULT_SIDE), Ok)?;
        let sides = requested_size.as_vec2();
        let requested_anchor = camera.options.anchor.map(|[x, y]| Vec2::new(x as f32, y as f32));
        let fixed_scale = request.pixels_per_unit.or(camera.is_native_size.then_some(1.0));
        let ortho_scale =
            shot.fixed_half_height().map(|half| sides.y * camera.renderer.model_units_per_shot_unit / (2.0 * half));
        let fill = 1.0 - 2.0 * shot.finish.margin.unwrap_or(0.0);
        let unzoomed_scale =
            fixed_scale.or(ortho_scale).unwrap_or_else(|| fitted_scale(min, max, sides, requested_anchor) * fill);
        let scale = unzoomed_scale * shot.zoom.unwrap_or(1.0);

        let min = min * scale;
        let max = max * scale;
        let grows_to_fit = fixed_scale.is_some() && request.size.is_none();
        let default_anchor = if grows_to_fit { (MARGIN - min).ceil() } else { ((sides - min - max) / 2.0).round() };
        let anchor = requested_anchor.unwrap_or(default_anchor);
        let size = if grows_to_fit {
            let sides = (anchor + max + MARGIN).ceil().max(Vec2::ONE);
            Size::new(sides.x as usize, sides.y as usize)
                .map_err(|error| error.context("give fewer --pixels-per-unit"))?
        } else {
            requested_size
        };
        if camera.options.anchor.is_some_and(|[x, y]| x > size.width() || y > size.height()) {
            return Err(Error::invalid_option(format!("--anchor lies outside the cell of {size}")));
        }
        let anchor = anchor.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2();
        let depth_range = (bounds.max.z.max(-bounds.min.z) * scale).ceil().max(1.0);
        Ok(Self { size, anchor, scale, depth_range, has_grown_to_fit: grows_to_fit && requested_anchor.is_none() })
    }

    /// Returns the cell's pixels, measured from the pivot.
    pub fn rect(&self) -> IRect {
        IRect { min: -self.anchor, max: self.size.as_vec2().as_ivec2() - self.anchor }
    }
}

/// Returns the box of all bodies, grown on each side by at most `effect_room` times its size to hold the effects.
fn content_bounds(sprites: &[SpriteBounds], effect_room: f32) -> Option<Bounds> {
    let body = sprites.iter().filter_map(|sprite| sprite.body).reduce(Bounds::union)?;
    let room = Vec3::splat((body.max - body.min).max_element() * effect_room);
    let with_effects = sprites.iter().filter_map(|sprite| sprite.effects).fold(body, Bounds::union);
    Some(Bounds { min: with_effects.min.max(body.min - room), max: with_effects.max.min(body.max + room) })
}

/// Returns the largest scale at which the content from `min` to `max` fits a cell with these sides.
fn fitted_scale(min: Vec2, max: Vec2, sides: Vec2, anchor: Option<Vec2>) -> f32 {
    let Some(anchor) = anchor else {
        // One more pixel is lost to rounding the pivot to a pixel's corner.
        let usable = (sides - 2.0 * MARGIN - 1.0).max(Vec2::ONE);
        return (usable / (max - min).max(Vec2::splat(MIN_LENGTH))).min_element();
    };
    // With the pivot on an edge of the cell, no scale makes that side fit, so it is ignored and gets cut off.
    let scale_to_fit = |room: Vec2, extent: Vec2| {
        let usable = Vec2::select(room.cmpgt(Vec2::splat(2.0 * MARGIN)), room - MARGIN, Vec2::MAX);
        usable / extent.max(Vec2::splat(MIN_LENGTH))
    };
    let per_side = scale_to_fit(anchor, -min).min(scale_to_fit(sides - anchor, max)).min_element();
    per_side.min(sides.max_element() / (max - min).max_element().max(MIN_LENGTH))
}
