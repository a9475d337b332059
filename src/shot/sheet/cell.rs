//! The one scale, size and pivot of all a sheet's frames.

use glam::{IVec2, Vec2, Vec3};

use super::Sampling;
use super::measure::Reach;
use crate::scene::{Bounds, Extent, Result, Size};
use crate::shot::Subject;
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

/// Effects get room too, but no more than keeps the model a useful size.
fn with_effects(body: Bounds, reaches: &[Reach]) -> Bounds {
    let room = Vec3::splat((body.max - body.min).max_element() / 4.0);
    let whole = reaches.iter().filter_map(|reach| reach.effects).fold(body, Bounds::union);
    Bounds { min: whole.min.max(body.min - room), max: whole.max.min(body.max + room) }
}

impl Cell {
    pub(super) fn around(reaches: &[Reach], lead: &Subject, sampling: &Sampling, is_painted: bool) -> Result<Self> {
        let shot = &lead.shot;
        let Some(whole) = bodies(reaches).map(|body| with_effects(body, reaches)) else { return Ok(Self::default()) };
        let ([min, max], asked) = (corners(whole), shot.size.map_or(Size::new(DEFAULT_SIDE, DEFAULT_SIDE), Ok)?);
        let sides = Vec2::new(asked.width() as f32, asked.height() as f32);
        let anchor = sampling.anchor.map(|[x, y]| Vec2::new(x as f32, y as f32));
        let fitting = || match anchor {
            Some(anchor) => {
                let within = |room: Vec2, reach: Vec2| (room - MARGIN).max(Vec2::ONE) / reach.max(Vec2::splat(1e-9));
                within(anchor, -min).min(within(sides - anchor, max)).min_element()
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
        let (min, max) = (min * scale, max * scale);
        let (size, anchor) = if given.is_some() && shot.size.is_none() {
            let anchor = anchor.unwrap_or((MARGIN - min).ceil());
            let sides = (anchor + max + MARGIN).ceil().max(Vec2::ONE);
            let size = Size::new(sides.x as usize, sides.y as usize);
            (size.map_err(|error| error.context("give fewer --pixels-per-unit"))?, anchor)
        } else {
            (asked, anchor.unwrap_or(((sides - min - max) / 2.0).round()))
        };
        let depth = (whole.max.z.max(-whole.min.z) * scale).ceil().max(1.0);
        Ok(Self { size, anchor: anchor.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).as_ivec2(), scale, depth })
    }

    pub(super) fn extent(&self) -> Extent {
        Extent { min: -self.anchor, max: IVec2::new(self.size.width() as i32, self.size.height() as i32) - self.anchor }
    }

    pub(super) fn cuts(&self, reaches: &[Reach]) -> bool {
        let Extent { min, max } = self.extent();
        bodies(reaches).map(corners).is_some_and(|[low, high]| {
            (low * self.scale + 0.5).cmplt(min.as_vec2()).any() || (high * self.scale - 0.5).cmpgt(max.as_vec2()).any()
        })
    }
}
