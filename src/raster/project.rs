//! Vertices from a shape's space to the subpixel grid.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use fearless_simd_macros::simd;
use glam::{DVec4, Mat4, Vec3};

use super::grid::{GUARD_PIXELS, SUBPIXELS};
use crate::common::simd::split_axes;
use crate::scene::{Size, View};

/// The x of a vertex that lies before the near plane or outside the guard band, or is not finite.
pub const NEEDS_CLIPPING: i32 = i32::MIN;

const GUARD_SUBPIXELS: f32 = GUARD_PIXELS * SUBPIXELS as f32;
/// Keeps `1 / w`, and all that is computed from it, finite.
const W_RANGE: [f32; 2] = [1e-15, 1e15];

/// Guard space is clip space, scaled so that the guard band is `|x|, |y| <= w` with y down.
/// That comparison involves no rounding, so the vector code and the clipper always agree on it.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub guard_from_world: Mat4,
    centre: [i32; 2],
}

/// A vertex on screen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Corner {
    /// In subpixels.
    pub place: [i32; 2],
    /// `z / w` and `1 / w`, both linear on screen.
    pub depth: [f32; 2],
}

impl Viewport {
    pub fn new(view: &View, size: Size) -> Self {
        let half = [size.width(), size.height()].map(|side| side as f32 / 2.0);
        let guard_from_clip = Mat4::from_scale(Vec3::new(half[0] / GUARD_PIXELS, -half[1] / GUARD_PIXELS, 1.0));
        Self {
            guard_from_world: guard_from_clip * view.clip_from_world(),
            centre: half.map(|pixels| (pixels * SUBPIXELS as f32) as i32),
        }
    }

    /// Snaps a point that the clipper made.
    pub fn corner(&self, point: DVec4) -> Option<Corner> {
        let snap = |value: f64, centre: i32| {
            ((value / point.w).clamp(-1.0, 1.0) * f64::from(GUARD_SUBPIXELS)).round_ties_even() as i32 + centre
        };
        (W_RANGE[0]..=W_RANGE[1]).contains(&(point.w as f32)).then(|| Corner {
            place: [snap(point.x, self.centre[0]), snap(point.y, self.centre[1])],
            depth: [(point.z / point.w) as f32, (1.0 / point.w) as f32],
        })
    }
}

/// One vertex in guard space, to the bit what [`Vertices::append`] computes.
pub fn transform(guard_from_shape: &Mat4, p: Vec3) -> DVec4 {
    let m = guard_from_shape;
    (m.x_axis * p.x + m.y_axis * p.y + m.z_axis * p.z + m.w_axis).as_dvec4()
}

/// The corners of all shapes of a frame. Culling reads only the places, so they are kept apart.
#[derive(Debug, Default)]
pub struct Vertices {
    places: Vec<[i32; 2]>,
    depths: Vec<[f32; 2]>,
    /// The lists keep their length between frames, which saves clearing them.
    used: usize,
}

/// The corners of one shape.
#[derive(Clone, Copy)]
pub struct Corners<'a> {
    pub places: &'a [[i32; 2]],
    pub depths: &'a [[f32; 2]],
}

impl Corners<'_> {
    #[inline(always)]
    pub fn get(&self, index: u32) -> Corner {
        Corner { place: self.places[index as usize], depth: self.depths[index as usize] }
    }
}

impl Vertices {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    pub fn corners(&self, first: usize, count: usize) -> Corners<'_> {
        Corners { places: &self.places[first..][..count], depths: &self.depths[first..][..count] }
    }

    /// Projects a shape's positions, and returns the index of the first.
    #[inline(always)]
    pub fn append<S: Simd>(
        &mut self,
        simd: S,
        viewport: &Viewport,
        guard_from_shape: &Mat4,
        positions: &[Vec3],
    ) -> usize {
        let first = self.used;
        self.used += positions.len().next_multiple_of(8);
        if self.places.len() < self.used {
            self.places.resize(self.used, [0; 2]);
            self.depths.resize(self.used, [0.0; 2]);
        }
        let places = self.places[first..self.used].as_chunks_mut().0;
        let depths = self.depths[first..self.used].as_chunks_mut().0;
        let (groups, rest) = positions.as_chunks();
        project(simd, viewport, guard_from_shape, groups, places, depths);
        if !rest.is_empty() {
            let mut last = [Vec3::ZERO; 8];
            last[..rest.len()].copy_from_slice(rest);
            project(
                simd,
                viewport,
                guard_from_shape,
                &[last],
                &mut places[groups.len()..],
                &mut depths[groups.len()..],
            );
        }
        first
    }
}

#[simd]
fn project<S: Simd>(
    simd: S,
    viewport: &Viewport,
    guard_from_shape: &Mat4,
    positions: &[[Vec3; 8]],
    places: &mut [[[i32; 2]; 8]],
    depths: &mut [[[f32; 2]; 8]],
) {
    let rows = guard_from_shape.transpose().to_cols_array_2d();
    for ((group, places), depths) in positions.iter().zip(places).zip(depths) {
        let point = split_axes(simd, group);
        let x = dot(rows[0], point);
        let y = dot(rows[1], point);
        let z = dot(rows[2], point);
        let w = dot(rows[3], point);
        // Every comparison is false for NaN.
        let inside =
            x.abs().simd_le(w) & y.abs().simd_le(w) & z.simd_le(w) & w.simd_ge(W_RANGE[0]) & w.simd_le(W_RANGE[1]);
        let reciprocal = f32x8::splat(simd, 1.0) / w;
        let scale = reciprocal * GUARD_SUBPIXELS;
        let column = (x * scale).round_ties_even().to_int::<i32x8<S>>() + viewport.centre[0];
        let row = (y * scale).round_ties_even().to_int::<i32x8<S>>() + viewport.centre[1];

        let (low, high) = inside.select(column, i32x8::splat(simd, NEEDS_CLIPPING)).interleave(row);
        low.store_slice(places[..4].as_flattened_mut());
        high.store_slice(places[4..].as_flattened_mut());
        let (low, high) = (z * reciprocal).interleave(reciprocal);
        low.store_slice(depths[..4].as_flattened_mut());
        high.store_slice(depths[4..].as_flattened_mut());
    }
}

#[inline(always)]
fn dot<S: Simd>(row: [f32; 4], [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    x * row[0] + y * row[1] + z * row[2] + row[3]
}
