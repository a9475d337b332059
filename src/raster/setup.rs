//! Edge and plane equations for the triangles of one tile, eight at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8};
use fearless_simd_macros::simd;

use super::batch::{Edges, Equations, PerTriangle, Planes, TRIANGLES};
use super::bin::PIECE;
use super::clip::Piece;
use super::grid::{BLOCK_HEIGHT, BLOCK_WIDTH, SUBPIXEL_BITS, SUBPIXELS, SampleLines, TILE, pattern};
use super::project::{Corner, Corners};

/// An edge function beyond this has one sign all over a tile, and stepping from it cannot overflow.
const FAR_EDGE: i32 = 1_060_000_000;

/// The snapped corners of eight triangles.
#[derive(Clone, Copy)]
pub struct Triangles<S: Simd> {
    pub x: [i32x8<S>; 3],
    pub y: [i32x8<S>; 3],
}

impl<S: Simd> Triangles<S> {
    /// Positive for clockwise corners. Its sign, and whether it is zero, are exact.
    #[inline(always)]
    pub fn doubled_area(&self) -> f32x8<S> {
        let x = self.x;
        let y = self.y;
        let (wrapped, estimate) = dot([x[1] - x[0], x[0] - x[2]], [y[2] - y[0], y[1] - y[0]]);
        estimate.abs().simd_lt(FAR_EDGE as f32).select(wrapped.to_float(), estimate)
    }
}

/// A dot product that may need 47 bits, without 64-bit lanes. The wrapped integer is exact whenever
/// the float estimate shows that the result fits, and otherwise the estimate's sign is right.
#[inline(always)]
fn dot<S: Simd>(a: [i32x8<S>; 2], b: [i32x8<S>; 2]) -> (i32x8<S>, f32x8<S>) {
    (a[0] * b[0] + a[1] * b[1], float(a[0]) * float(b[0]) + float(a[1]) * float(b[1]))
}

#[inline(always)]
fn float<S: Simd>(value: i32x8<S>) -> f32x8<S> {
    value.to_float()
}

/// Along one axis: the first and last of `pixels` in which the triangles may cover a sample, and
/// whether there is any.
#[inline(always)]
pub fn sample_span<S: Simd>(
    [a, b, c]: [i32x8<S>; 3],
    lines: SampleLines,
    pixels: usize,
) -> (i32x8<S>, i32x8<S>, mask32x8<S>) {
    let spacing = SUBPIXEL_BITS - lines.density;
    let first = ((a.min(b).min(c) + ((1 << spacing) - 1 - lines.phase)) >> spacing).max(0);
    // The top-left rule never covers a sample on the far side of the box.
    let last = ((a.max(b).max(c) - (lines.phase + 1)) >> spacing).min(((pixels as i32) << lines.density) - 1);
    (first >> lines.density, last >> lines.density, first.simd_le(last))
}

/// The corners of a batch, turned so that each vector holds one value of eight triangles.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Gathered {
    x: [PerTriangle<i32>; 3],
    y: [PerTriangle<i32>; 3],
    depth: [PerTriangle<f32>; 3],
    reciprocal: [PerTriangle<f32>; 3],
    /// For the whole triangle's second and third vertex, its weight at each corner.
    weights: [[PerTriangle<f32>; 3]; 2],
    /// Only a clipped piece changes the weights, so they are seldom written.
    held_a_piece: bool,
}

const WHOLE_TRIANGLES: [[PerTriangle<f32>; 3]; 2] =
    [[[0.0; TRIANGLES], [1.0; TRIANGLES], [0.0; TRIANGLES]], [[0.0; TRIANGLES], [0.0; TRIANGLES], [1.0; TRIANGLES]]];

impl Default for Gathered {
    fn default() -> Self {
        let whole = [[0; TRIANGLES]; 3];
        let float = [[0.0; TRIANGLES]; 3];
        Self { x: whole, y: whole, depth: float, reciprocal: float, weights: WHOLE_TRIANGLES, held_a_piece: false }
    }
}

impl Gathered {
    /// Fetches the corners of a bin's entries, and notes in `equations` which triangles they are.
    pub fn fill(
        &mut self,
        entries: &[u32],
        triangles: &[[u32; 3]],
        corners: Corners<'_>,
        pieces: &[Piece],
        equations: &mut Equations,
    ) {
        if std::mem::take(&mut self.held_a_piece) {
            self.weights = WHOLE_TRIANGLES;
        }
        let corners = Corners { depths: &corners.depths[..corners.places.len()], ..corners };
        for (slot, &entry) in entries.iter().enumerate().take(TRIANGLES) {
            let triangle = if entry & PIECE == 0 {
                for (corner, &index) in triangles[entry as usize].iter().enumerate() {
                    self.set(slot, corner, corners.get(index));
                }
                entry
            } else {
                self.set_piece(slot, &pieces[(entry & !PIECE) as usize])
            };
            equations.triangle[slot] = triangle;
            equations.vertices[slot] = triangles[triangle as usize];
        }
    }

    #[inline(always)]
    fn set(&mut self, slot: usize, corner: usize, value: Corner) {
        [self.x[corner][slot], self.y[corner][slot]] = value.place;
        [self.depth[corner][slot], self.reciprocal[corner][slot]] = value.depth;
    }

    #[cold]
    fn set_piece(&mut self, slot: usize, piece: &Piece) -> u32 {
        self.held_a_piece = true;
        for corner in 0..3 {
            self.set(slot, corner, piece.corners[corner]);
            [self.weights[0][corner][slot], self.weights[1][corner][slot]] = piece.weights[corner].to_array();
        }
        piece.triangle
    }
}

/// Sets up the first `count` gathered triangles for the tile whose corner is at `origin` pixels.
#[simd]
pub fn set_up<S: Simd, const N: usize>(
    simd: S,
    gathered: &Gathered,
    count: usize,
    origin: [usize; 2],
    out: &mut Equations,
) {
    for group in 0..count.min(TRIANGLES).div_ceil(8) {
        let at = Group { simd, first: group * 8 % TRIANGLES };
        let triangles = Triangles { x: at.places(&gathered.x, origin[0]), y: at.places(&gathered.y, origin[1]) };
        let area = triangles.doubled_area();
        let clockwise = area.simd_gt(0.0);
        for (i, edges) in out.edges.iter_mut().enumerate() {
            set_up_edge::<S, N>(at, &triangles, i, clockwise, edges);
        }

        let (left, right, _) = sample_span(triangles.x, SampleLines::of(N), TILE);
        let (top, bottom, _) = sample_span(triangles.y, SampleLines::of(N), TILE);
        at.put(&mut out.extent[0], left >> BLOCK_WIDTH.trailing_zeros());
        at.put(&mut out.extent[1], right >> BLOCK_WIDTH.trailing_zeros());
        at.put(&mut out.extent[2], top >> BLOCK_HEIGHT.trailing_zeros());
        at.put(&mut out.extent[3], bottom >> BLOCK_HEIGHT.trailing_zeros());

        let gradients = Gradients::new(&triangles, area);
        set_up_depth::<S, N>(at, &gradients, at.floats(&gathered.depth), out);
        let q = at.floats(&gathered.reciprocal);
        gradients.put(at, q, &mut out.reciprocal);
        at.put(&mut out.least_reciprocal, q[0].min(q[1]).min(q[2]) * 0.25);
        for (planes, weights) in out.weights.iter_mut().zip(&gathered.weights) {
            let w = at.floats(weights);
            gradients.put(at, [w[0] * q[0], w[1] * q[1], w[2] * q[2]], planes);
        }
    }
}

/// Eight neighbouring slots of a batch.
#[derive(Clone, Copy)]
struct Group<S> {
    simd: S,
    first: usize,
}

impl<S: Simd> Group<S> {
    #[inline(always)]
    fn get<V: SimdBase<S>>(self, values: &PerTriangle<V::Element>) -> V {
        V::from_slice(self.simd, &values[self.first..self.first + 8])
    }

    #[inline(always)]
    fn put<V: SimdBase<S>>(self, values: &mut PerTriangle<V::Element>, vector: V) {
        vector.store_slice(&mut values[self.first..self.first + 8]);
    }

    #[inline(always)]
    fn floats(self, [a, b, c]: &[PerTriangle<f32>; 3]) -> [f32x8<S>; 3] {
        [self.get(a), self.get(b), self.get(c)]
    }

    /// Coordinates from the tile's corner.
    #[inline(always)]
    fn places(self, [a, b, c]: &[PerTriangle<i32>; 3], origin: usize) -> [i32x8<S>; 3] {
        let origin = origin as i32 * SUBPIXELS;
        [self.get::<i32x8<S>>(a) - origin, self.get::<i32x8<S>>(b) - origin, self.get::<i32x8<S>>(c) - origin]
    }
}

/// The edge function is `a * (x - from.x) + b * (y - from.y)` in subpixels. Samples of one number
/// are whole pixels apart, so dividing it by 256, rounding down, keeps every sign.
#[inline(always)]
fn set_up_edge<S: Simd, const N: usize>(
    at: Group<S>,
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

    // From the vertex to the tile's corner: whole pixels, and a rest of at most half a pixel.
    let half = i32x8::splat(at.simd, SUBPIXELS / 2);
    let whole = [(half - x) >> SUBPIXEL_BITS, (half - y) >> SUBPIXEL_BITS];
    let rest = [-x - (whole[0] << SUBPIXEL_BITS), -y - (whole[1] << SUBPIXEL_BITS)];
    // A sample exactly on the edge is inside only for a top or a left edge.
    let top_left = a.simd_gt(0) | (a.simd_eq(0) & b.simd_gt(0));
    let fine = a * rest[0] + b * rest[1] + !top_left.to_vector();
    let (wrapped, estimate) = dot([a, b], whole);
    let far = i32x8::splat(at.simd, FAR_EDGE);
    let coarse = estimate.abs().simd_lt(FAR_EDGE as f32).select(wrapped, estimate.simd_lt(0.0).select(-far, far));
    let at_corner = coarse + (fine >> SUBPIXEL_BITS);
    let sixteenths = (fine >> 4) & 15;

    let mut least = i32x8::splat(at.simd, i32::MAX);
    for (thresholds, [dx, dy]) in out.thresholds.iter_mut().zip(pattern(N)) {
        let threshold = !(at_corner + ((a * *dx + b * *dy + sixteenths) >> 4));
        at.put(thresholds, threshold);
        least = least.min(threshold);
    }
    at.put(&mut out.a, a);
    at.put(&mut out.b, b);
    at.put(
        &mut out.block_threshold,
        least - a.max(0) * (BLOCK_WIDTH as i32 - 1) - b.max(0) * (BLOCK_HEIGHT as i32 - 1),
    );
}

#[inline(always)]
fn set_up_depth<S: Simd, const N: usize>(
    at: Group<S>,
    gradients: &Gradients<S>,
    z: [f32x8<S>; 3],
    out: &mut Equations,
) {
    let [per_x, per_y] = gradients.put(at, z, &mut out.depth);
    // Snapping moves each of two coplanar triangles by up to half a subpixel. Allowing for that, and
    // for rounding, makes the later one win cleanly. The cap keeps an edge-on sliver from showing through.
    let nearest = z[0].max(z[1]).max(z[2]);
    let furthest = z[0].min(z[1]).min(z[2]);
    let snapping = ((per_x.abs() + per_y.abs()) * (1.0 / SUBPIXELS as f32)).min((nearest - furthest) * (1.0 / 32.0));
    at.put(&mut out.depth_slack, snapping + nearest.abs() * (4.0 * f32::EPSILON));
    if N > 1 {
        for (offsets, [dx, dy]) in out.depth_offsets.iter_mut().zip(pattern(N)) {
            at.put(offsets, per_x * ((dx - 8) as f32 / 16.0) + per_y * ((dy - 8) as f32 / 16.0));
        }
    }
}

/// How the screen-space weights of the second and third corner change from pixel to pixel.
struct Gradients<S: Simd> {
    per_x: [f32x8<S>; 2],
    per_y: [f32x8<S>; 2],
    /// From the first corner to the centre of the tile's first pixel.
    to_origin: [f32x8<S>; 2],
}

impl<S: Simd> Gradients<S> {
    #[inline(always)]
    fn new(&Triangles { x, y }: &Triangles<S>, doubled_area: f32x8<S>) -> Self {
        let scale = f32x8::splat(doubled_area.simd, SUBPIXELS as f32) / doubled_area;
        let pixel = 1.0 / SUBPIXELS as f32;
        Self {
            per_x: [float(y[2] - y[0]) * scale, float(y[0] - y[1]) * scale],
            per_y: [float(x[0] - x[2]) * scale, float(x[1] - x[0]) * scale],
            to_origin: [float(-x[0] + SUBPIXELS / 2) * pixel, float(-y[0] + SUBPIXELS / 2) * pixel],
        }
    }

    /// Stores the plane through a value at each corner, and returns its slopes.
    #[inline(always)]
    fn put(&self, at: Group<S>, values: [f32x8<S>; 3], out: &mut Planes) -> [f32x8<S>; 2] {
        let second = values[1] - values[0];
        let third = values[2] - values[0];
        let per_x = second * self.per_x[0] + third * self.per_x[1];
        let per_y = second * self.per_y[0] + third * self.per_y[1];
        at.put(&mut out.origin, values[0] + (per_x * self.to_origin[0] + per_y * self.to_origin[1]));
        at.put(&mut out.per_x, per_x);
        at.put(&mut out.per_y, per_y);
        [per_x, per_y]
    }
}

impl Planes {
    #[inline(always)]
    pub fn at<S: Simd>(&self, slot: usize, x: f32x8<S>, y: f32x8<S>) -> f32x8<S> {
        x * self.per_x[slot] + y * self.per_y[slot] + self.origin[slot]
    }
}
