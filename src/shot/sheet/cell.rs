//! The one scale, size and pivot of all a sheet's frames.

use glam::{IVec2, Vec2, Vec3};

use super::Sampling;
use super::measure::Reach;
use crate::scene::{Bounds, Error, IRect, Result, Size};
use crate::shot::Renderer;
use crate::shot::options::Lens;

const DEFAULT_SIDE: usize = 128;
/// Clear pixels round the model, which hold an outline.
const MARGIN: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub size: Size,
    /// The pivot, from the top left corner. It is on the corner of a pixel.
    pub anchor: IVec2,
    /// Pixels to the unit.
    pub scale: f32,
    /// The furthest that anything is before or behind the pivot, in pixels.
    pub depth: f32,
}

impl Default for Cell {
    fn default() -> Self {
        Self { size: Size::DEFAULT, anchor: IVec2::ZERO, scale: 1.0, depth: 1.0 }
    }
}

/// Of the picture, with y running down.
fn corners(bounds: Bounds) -> [Vec2; 2] {
    [Vec2::new(bounds.min.x, -bounds.max.y), Vec2::new(bounds.max.x, -bounds.min.y)]
}

fn bodies(reaches: &[Reach]) -> Option<Bounds> {
    reaches.iter().filter_map(|reach| reach.body).reduce(Bounds::union)
}

/// Effects get room too, to this `share` of the model's size on each side.
fn with_effects(body: Bounds, reaches: &[Reach], share: f32) -> Bounds {
    let room = Vec3::splat((body.max - body.min).max_element() * share);
    let whole = reaches.iter().filter_map(|reach| reach.effects).fold(body, Bounds::union);
    Bounds { min: whole.min.max(body.min - room), max: whole.max.min(body.max + room) }
}

impl Cell {
    /// `size` stands for the shot's own.
    pub(super) fn around(
        reaches: &[Reach],
        lead: &Renderer,
        size: Option<Size>,
        sampling: &Sampling,
        is_painted: bool,
    ) -> Result<Self> {
        let shot = &lead.shot;
        // Where the cell is fixed, their room is taken from the model.
        let share = if sampling.pixels_per_unit.is_some() && size.is_none() { 2.0 } else { 0.4 };
        let Some(whole) = bodies(reaches).map(|body| with_effects(body, reaches, share)) else {
            return Ok(Self::default());
        };
        let [min, max] = corners(whole);
        let asked = size.map_or(Size::new(DEFAULT_SIDE, DEFAULT_SIDE), Ok)?;
        let sides = Vec2::new(asked.width() as f32, asked.height() as f32);
        let anchor = sampling.anchor.map(|[x, y]| Vec2::new(x as f32, y as f32));
        let fitting = || match anchor {
            Some(anchor) => {
                // A pivot on the cell's edge leaves no scale at which that side fits, so it is cut off.
                let within = |room: Vec2, reach: Vec2| {
                    Vec2::select(room.cmpgt(Vec2::splat(2.0 * MARGIN)), room - MARGIN, Vec2::MAX)
                        / reach.max(Vec2::splat(1e-9))
                };
                within(anchor, -min)
                    .min(within(sides - anchor, max))
                    .min_element()
                    .min(sides.max_element() / (max - min).max_element().max(1e-9))
            }
            // One pixel is lost to putting the pivot on a corner.
            None => ((sides - 2.0 * MARGIN - 1.0).max(Vec2::ONE) / (max - min).max(Vec2::splat(1e-9))).min_element(),
        };
        let by_lens = if let Some(Lens::Orthographic(Some(half))) = shot.lens {
            Some(sides.y * lead.unit / (2.0 * half))
        } else {
            None
        };
        let given = sampling.pixels_per_unit.or(is_painted.then_some(1.0));
        let scale = given.or(by_lens).unwrap_or_else(fitting) * shot.zoom.unwrap_or(1.0);
        let min = min * scale;
        let max = max * scale;
        let (size, anchor) = if given.is_some() && size.is_none() {
            let anchor = anchor.unwrap_or((MARGIN - min).ceil());
            let sides = (anchor + max + MARGIN).ceil().max(Vec2::ONE);
            let size = Size::new(sides.x as usize, sides.y as usize);
            (size.map_err(|error| error.context("give fewer --pixels-per-unit"))?, anchor)
        } else {
            (asked, anchor.unwrap_or(((sides - min - max) / 2.0).round()))
        };
        if sampling.anchor.is_some_and(|[x, y]| x > size.width() || y > size.height()) {
            return Err(Error::invalid_option(format!("--anchor lies outside the cell of {size}")));
        }
        let depth = (whole.max.z.max(-whole.min.z) * scale).ceil().max(1.0);
        Ok(Self { size, anchor: anchor.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2(), scale, depth })
    }

    pub(super) fn extent(&self) -> IRect {
        IRect { min: -self.anchor, max: IVec2::new(self.size.width() as i32, self.size.height() as i32) - self.anchor }
    }
}
