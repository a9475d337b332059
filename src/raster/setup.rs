//! Triangle setup: computes the edge and plane equations for one tile, eight triangles at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};
use fearless_simd_macros::simd;

use super::batch::{BATCH_TRIANGLES, Edges, Equations, Interpolants, PerTriangle, Planes};
use super::gather::VertexBatch;
use super::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, SUBPIXEL_BITS, SUBPIXELS, SampleGrid, sample_pattern};
use super::lanes::deinterleave;
use crate::scene::Rect;

/// The magnitude to which edge functions are clamped.
///
/// A function of greater magnitude keeps one sign over the whole tile. Stepping from this value cannot overflow.
const EDGE_LIMIT: i32 = 1_060_000_000;

/// The snapped vertices of eight triangles, in subpixels.
#[derive(Clone, Copy)]
pub struct Triangles<S: Simd> {
    pub x: [i32x8<S>; 3],
    pub y: [i32x8<S>; 3],
}

impl<S: Simd> Triangles<S> {
    /// Returns twice the signed area, which is positive for clockwise winding. The sign, including zero, is exact.
    #[inline(always)]
    pub fn doubled_area(&self) -> f32x8<S> {
        let Self { x, y } = *self;
        let (wrapped, estimate) = wide_dot([x[1] - x[0], x[0] - x[2]], [y[2] - y[0], y[1] - y[0]]);
        estimate.abs().simd_lt(EDGE_LIMIT as f32).select(wrapped.to_float(), estimate)
    }
}

/// Computes a dot product that may need 47 bits, without 64-bit lanes.
///
/// Returns it as a wrapped integer and as a float estimate. The integer is exact whenever the estimate shows that the
/// result fits. Otherwise the estimate has the right sign.
#[inline(always)]
fn wide_dot<S: Simd>(a: [i32x8<S>; 2], b: [i32x8<S>; 2]) -> (i32x8<S>, f32x8<S>) {
    (a[0] * b[0] + a[1] * b[1], to_float(a[0]) * to_float(b[0]) + to_float(a[1]) * to_float(b[1]))
}

#[inline(always)]
fn to_float<S: Simd>(value: i32x8<S>) -> f32x8<S> {
    value.to_float()
}

/// The range of pixels, along one axis, in which each of eight triangles may cover a sample.
pub struct SampleSpan<S: Simd> {
    pub first: i32x8<S>,
    pub last: i32x8<S>,
    /// The lanes whose range is not empty.
    pub has_samples: mask32x8<S>,
}

/// Returns the span of eight triangles along an axis that is `pixels` long.
#[inline(always)]
pub fn sample_span<S: Simd>([a, b, c]: [i32x8<S>; 3], grid: SampleGrid, pixels: usize) -> SampleSpan<S> {
    let log2_spacing = SUBPIXEL_BITS - grid.log2_density;
    let first = ((a.min(b).min(c) + ((1 << log2_spacing) - 1 - grid.first_sample_offset)) >> log2_spacing).max(0);
    // By the top-left rule, a sample exactly on the right or bottom edge of the bounding box is never covered.
    let last = ((a.max(b).max(c) - (grid.first_sample_offset + 1)) >> log2_spacing)
        .min(((pixels as i32) << grid.log2_density) - 1);
    SampleSpan { first: first >> grid.log2_density, last: last >> grid.log2_density, has_samples: first.simd_le(last) }
}

/// Sets up the first `count` triangles of a batch for a tile, and scissors their bounds to it.
#[simd]
pub fn set_up<S: Simd, const N: usize>(
    simd: S,
    vertex_batch: &VertexBatch,
    count: usize,
    tile: Rect,
    out: &mut Equations,
    interpolants: &mut Interpolants,
) {
    for group_index in 0..count.min(BATCH_TRIANGLES).div_ceil(8) {
        let group = SlotGroup { simd, first: group_index * 8 % BATCH_TRIANGLES };
        let [x, y] = group.load_pairs(&vertex_batch.positions);
        let triangles = Triangles { x: relative_to(x, tile.x), y: relative_to(y, tile.y) };
        let area = triangles.doubled_area();
        let clockwise = area.simd_gt(0.0);
        for (i, edges) in out.edges.iter_mut().enumerate() {
            set_up_edge::<S, N>(group, &triangles, i, clockwise, edges);
        }

        let columns = sample_span(triangles.x, SampleGrid::new(N), tile.width);
        let rows = sample_span(triangles.y, SampleGrid::new(N), tile.height);
        group.store(&mut out.bounds.left, columns.first >> BLOCK_WIDTH.trailing_zeros());
        group.store(&mut out.bounds.right, columns.last >> BLOCK_WIDTH.trailing_zeros());
        group.store(&mut out.bounds.top, rows.first >> BLOCK_HEIGHT.trailing_zeros());
        group.store(&mut out.bounds.bottom, rows.last >> BLOCK_HEIGHT.trailing_zeros());

        let gradients = Gradients::new(&triangles, area);
        let [depth, inv_w] = group.load_pairs::<f32x8<S>>(&vertex_batch.depth_and_inv_w);
        set_up_depth::<S, N>(group, &gradients, depth, out);
        gradients.store_plane(group, inv_w, &mut interpolants.inv_w);
        group.store(&mut interpolants.min_inv_w, inv_w[0].min(inv_w[1]).min(inv_w[2]) * 0.25);
        for (planes, weights) in interpolants.weights.iter_mut().zip(&vertex_batch.weights) {
            let weights = group.load_floats(weights);
            gradients.store_plane(group, [weights[0] * inv_w[0], weights[1] * inv_w[1], weights[2] * inv_w[2]], planes);
        }
    }
}

/// Eight consecutive slots of a batch.
#[derive(Clone, Copy)]
struct SlotGroup<S> {
    simd: S,
    first: usize,
}

impl<S: Simd> SlotGroup<S> {
    #[inline(always)]
    fn load<V: SimdBase<S>>(self, values: &PerTriangle<V::Element>) -> V {
        V::from_slice(self.simd, &values[self.first..self.first + 8])
    }

    #[inline(always)]
    fn store<V: SimdBase<S>>(self, values: &mut PerTriangle<V::Element>, vector: V) {
        vector.store_slice(&mut values[self.first..self.first + 8]);
    }

    #[inline(always)]
    fn load_floats(self, [a, b, c]: &[PerTriangle<f32>; 3]) -> [f32x8<S>; 3] {
        [self.load(a), self.load(b), self.load(c)]
    }

    /// Loads a pair of values of each vertex, and returns the first of each pair, then the second.
    #[inline(always)]
    fn load_pairs<V: SimdBase<S>>(self, [a, b, c]: &[PerTriangle<[V::Element; 2]>; 3]) -> [[V; 3]; 2] {
        let [a0, a1] = deinterleave(self.simd, &a[self.first..self.first + 8]);
        let [b0, b1] = deinterleave(self.simd, &b[self.first..self.first + 8]);
        let [c0, c1] = deinterleave(self.simd, &c[self.first..self.first + 8]);
        [[a0, b0, c0], [a1, b1, c1]]
    }
}

/// Measures one coordinate of each vertex from the pixel `origin`.
#[inline(always)]
fn relative_to<S: Simd>([a, b, c]: [i32x8<S>; 3], origin: usize) -> [i32x8<S>; 3] {
    let origin = origin as i32 * SUBPIXELS;
    [a - origin, b - origin, c - origin]
}

/// Sets up the edge that starts at vertex `from`.
///
/// The edge function is `a * (x - from.x) + b * (y - from.y)` in subpixels. From pixel to pixel, a sample's value
/// changes by a multiple of 256, so it can be divided by 256, rounding down, without changing the inside test.
#[inline(always)]
fn set_up_edge<S: Simd, const N: usize>(
    group: SlotGroup<S>,
    triangles: &Triangles<S>,
    from: usize,
    clockwise: mask32x8<S>,
    out: &mut Edges,
) {
    let x = triangles.x[from];
    let y = triangles.y[from];
    let to = (from + 1) % 3;
    let a = y - triangles.y[to];
    let b = triangles.x[to] - x;
    let a = clockwise.select(a, -a);
    let b = clockwise.select(b, -b);

    // Split the offset from the vertex to the tile's origin into whole pixels and at most half a pixel.
    let half = i32x8::splat(group.simd, SUBPIXELS / 2);
    let whole_pixels = [(half - x) >> SUBPIXEL_BITS, (half - y) >> SUBPIXEL_BITS];
    let remainder = [-x - (whole_pixels[0] << SUBPIXEL_BITS), -y - (whole_pixels[1] << SUBPIXEL_BITS)];
    // A sample exactly on the edge is inside only for a top or a left edge.
    let top_left = a.simd_gt(0) | (a.simd_eq(0) & b.simd_gt(0));
    let remainder_term = a * remainder[0] + b * remainder[1] + !top_left.to_vector();
    let (wrapped, estimate) = wide_dot([a, b], whole_pixels);
    let limit = i32x8::splat(group.simd, EDGE_LIMIT);
    let whole_pixel_term =
        estimate.abs().simd_lt(EDGE_LIMIT as f32).select(wrapped, estimate.simd_lt(0.0).select(-limit, limit));
    let at_origin = whole_pixel_term + (remainder_term >> SUBPIXEL_BITS);
    let fraction_sixteenths = (remainder_term >> 4) & 15;

    let mut min_threshold = i32x8::splat(group.simd, i32::MAX);
    for (thresholds, [dx, dy]) in out.thresholds.iter_mut().zip(sample_pattern(N)) {
        let threshold = !(at_origin + ((a * *dx + b * *dy + fraction_sixteenths) >> 4));
        group.store(thresholds, threshold);
        min_threshold = min_threshold.min(threshold);
    }
    group.store(&mut out.a, a);
    group.store(&mut out.b, b);
    group.store(
        &mut out.block_threshold,
        min_threshold - a.max(0) * (BLOCK_WIDTH as i32 - 1) - b.max(0) * (BLOCK_HEIGHT as i32 - 1),
    );
}

#[inline(always)]
fn set_up_depth<S: Simd, const N: usize>(
    group: SlotGroup<S>,
    gradients: &Gradients<S>,
    z: [f32x8<S>; 3],
    out: &mut Equations,
) {
    let [ddx, ddy] = gradients.store_plane(group, z, &mut out.depth);
    // Snapping moves each of two coplanar triangles by up to half a subpixel. A tolerance for that, and for rounding,
    // makes the later one win cleanly. The cap keeps an edge-on sliver from showing through.
    let nearest = z[0].max(z[1]).max(z[2]);
    let furthest = z[0].min(z[1]).min(z[2]);
    let snap_error = ((ddx.abs() + ddy.abs()) * (1.0 / SUBPIXELS as f32)).min((nearest - furthest) * (1.0 / 32.0));
    group.store(&mut out.depth_tolerance, snap_error + nearest.abs() * (4.0 * f32::EPSILON));
    if N > 1 {
        for (offsets, [dx, dy]) in out.depth_offsets.iter_mut().zip(sample_pattern(N)) {
            group.store(offsets, ddx * ((dx - 8) as f32 / 16.0) + ddy * ((dy - 8) as f32 / 16.0));
        }
    }
}

/// The screen-space derivatives of the barycentric weights of the second and third vertex.
struct Gradients<S: Simd> {
    ddx: [f32x8<S>; 2],
    ddy: [f32x8<S>; 2],
    /// The offset from the first vertex to the centre of the tile's first pixel, in pixels.
    to_origin: [f32x8<S>; 2],
}

impl<S: Simd> Gradients<S> {
    #[inline(always)]
    fn new(&Triangles { x, y }: &Triangles<S>, doubled_area: f32x8<S>) -> Self {
        let scale = f32x8::splat(doubled_area.simd, SUBPIXELS as f32) / doubled_area;
        let subpixel_size = 1.0 / SUBPIXELS as f32;
        Self {
            ddx: [to_float(y[2] - y[0]) * scale, to_float(y[0] - y[1]) * scale],
            ddy: [to_float(x[0] - x[2]) * scale, to_float(x[1] - x[0]) * scale],
            to_origin: [
                to_float(-x[0] + SUBPIXELS / 2) * subpixel_size,
                to_float(-y[0] + SUBPIXELS / 2) * subpixel_size,
            ],
        }
    }

    /// Stores the plane through one value per vertex, and returns its derivatives in x and y.
    #[inline(always)]
    fn store_plane(&self, group: SlotGroup<S>, values: [f32x8<S>; 3], out: &mut Planes) -> [f32x8<S>; 2] {
        let delta_1 = values[1] - values[0];
        let delta_2 = values[2] - values[0];
        let ddx = delta_1 * self.ddx[0] + delta_2 * self.ddx[1];
        let ddy = delta_1 * self.ddy[0] + delta_2 * self.ddy[1];
        group.store(&mut out.origin, values[0] + (ddx * self.to_origin[0] + ddy * self.to_origin[1]));
        group.store(&mut out.ddx, ddx);
        group.store(&mut out.ddy, ddy);
        [ddx, ddy]
    }
}
