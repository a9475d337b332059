//! Projects vertices from mesh space to the subpixel grid.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use fearless_simd_macros::simd;
use glam::{DVec4, Mat4, Vec3};

use super::grid::{GUARD_PIXELS, SUBPIXELS};
use crate::common::simd::split_axes;
use crate::scene::{Size, View};

/// The x coordinate that marks a vertex as nearer than the near plane, outside the guard band, or not finite.
pub const NEEDS_CLIPPING: i32 = i32::MIN;

const GUARD_SUBPIXELS: f32 = GUARD_PIXELS * SUBPIXELS as f32;
/// The bounds on w keep `1 / w`, and everything that is computed from it, finite.
const MIN_W: f32 = 1e-15;
const MAX_W: f32 = 1e15;

/// The mapping from world space to the screen, by way of guard space.
///
/// Guard space is clip space, scaled so that the guard band is `|x|, |y| <= w` with y down. That comparison involves no
/// rounding, so the SIMD code and the clipper always agree on it.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub guard_from_world: Mat4,
    /// The centre of the picture, in subpixels.
    centre: [i32; 2],
}

/// A projected vertex.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScreenVertex {
    /// The position in subpixels.
    pub position: [i32; 2],
    /// The depth `z / w`. Like `1 / w`, it is linear in screen space.
    pub depth: f32,
    pub inv_w: f32,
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

    /// Projects a point that the clipper made. Returns `None` if its w is out of range.
    pub fn snap(&self, point: DVec4) -> Option<ScreenVertex> {
        let snap_axis = |value: f64, centre: i32| {
            ((value / point.w).clamp(-1.0, 1.0) * f64::from(GUARD_SUBPIXELS)).round_ties_even() as i32 + centre
        };
        (MIN_W..=MAX_W).contains(&(point.w as f32)).then(|| ScreenVertex {
            position: [snap_axis(point.x, self.centre[0]), snap_axis(point.y, self.centre[1])],
            depth: (point.z / point.w) as f32,
            inv_w: (1.0 / point.w) as f32,
        })
    }
}

/// Transforms one vertex to guard space, with a result bit-identical to that of [`VertexBuffer::append`].
pub fn transform(guard_from_mesh: &Mat4, p: Vec3) -> DVec4 {
    let m = guard_from_mesh;
    (m.x_axis * p.x + m.y_axis * p.y + m.z_axis * p.z + m.w_axis).as_dvec4()
}

/// The projected vertices of all meshes of a frame. Positions are stored separately because culling reads nothing else.
#[derive(Debug, Default)]
pub struct VertexBuffer {
    positions: Vec<[i32; 2]>,
    /// The depth and `1 / w` of each vertex.
    depth_and_inv_w: Vec<[f32; 2]>,
    /// The number of vertices in use. The lists keep their length between frames, which saves clearing them.
    used: usize,
}

/// The projected vertices of one mesh.
#[derive(Clone, Copy)]
pub struct ScreenVertices<'a> {
    pub positions: &'a [[i32; 2]],
    pub depth_and_inv_w: &'a [[f32; 2]],
}

impl ScreenVertices<'_> {
    #[inline(always)]
    pub fn get(&self, index: u32) -> ScreenVertex {
        let position = self.positions[index as usize];
        let [depth, inv_w] = self.depth_and_inv_w[index as usize];
        ScreenVertex { position, depth, inv_w }
    }
}

impl VertexBuffer {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    pub fn slice(&self, first: usize, count: usize) -> ScreenVertices<'_> {
        ScreenVertices {
            positions: &self.positions[first..][..count],
            depth_and_inv_w: &self.depth_and_inv_w[first..][..count],
        }
    }

    /// Projects the vertices of a mesh, and returns the index of the first.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, simd: S, viewport: &Viewport, guard_from_mesh: &Mat4, points: &[Vec3]) -> usize {
        let first = self.used;
        self.used += points.len().next_multiple_of(8);
        if self.positions.len() < self.used {
            self.positions.resize(self.used, [0; 2]);
            self.depth_and_inv_w.resize(self.used, [0.0; 2]);
        }
        let positions = self.positions[first..self.used].as_chunks_mut().0;
        let depth_and_inv_w = self.depth_and_inv_w[first..self.used].as_chunks_mut().0;
        let (groups, rest) = points.as_chunks();
        project(simd, viewport, guard_from_mesh, groups, positions, depth_and_inv_w);
        if !rest.is_empty() {
            let mut padded = [Vec3::ZERO; 8];
            padded[..rest.len()].copy_from_slice(rest);
            project(
                simd,
                viewport,
                guard_from_mesh,
                &[padded],
                &mut positions[groups.len()..],
                &mut depth_and_inv_w[groups.len()..],
            );
        }
        first
    }
}

#[simd]
fn project<S: Simd>(
    simd: S,
    viewport: &Viewport,
    guard_from_mesh: &Mat4,
    points: &[[Vec3; 8]],
    positions: &mut [[[i32; 2]; 8]],
    depth_and_inv_w: &mut [[[f32; 2]; 8]],
) {
    let rows = guard_from_mesh.transpose().to_cols_array_2d();
    for ((group, positions), depth_and_inv_w) in points.iter().zip(positions).zip(depth_and_inv_w) {
        let point = split_axes(simd, group);
        let x = dot(rows[0], point);
        let y = dot(rows[1], point);
        let z = dot(rows[2], point);
        let w = dot(rows[3], point);
        // Every comparison is false for NaN.
        let inside = x.abs().simd_le(w) & y.abs().simd_le(w) & z.simd_le(w) & w.simd_ge(MIN_W) & w.simd_le(MAX_W);
        let inv_w = f32x8::splat(simd, 1.0) / w;
        let scale = inv_w * GUARD_SUBPIXELS;
        let screen_x = (x * scale).round_ties_even().to_int::<i32x8<S>>() + viewport.centre[0];
        let screen_y = (y * scale).round_ties_even().to_int::<i32x8<S>>() + viewport.centre[1];

        let (low, high) = inside.select(screen_x, i32x8::splat(simd, NEEDS_CLIPPING)).interleave(screen_y);
        low.store_slice(positions[..4].as_flattened_mut());
        high.store_slice(positions[4..].as_flattened_mut());
        let (low, high) = (z * inv_w).interleave(inv_w);
        low.store_slice(depth_and_inv_w[..4].as_flattened_mut());
        high.store_slice(depth_and_inv_w[4..].as_flattened_mut());
    }
}

#[inline(always)]
fn dot<S: Simd>(row: [f32; 4], [x, y, z]: [f32x8<S>; 3]) -> f32x8<S> {
    x * row[0] + y * row[1] + z * row[2] + row[3]
}
