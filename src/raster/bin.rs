//! The front end: culls a draw list's triangles and lists those that are left by tile, in order.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i32x8};
use fearless_simd_macros::simd;
use glam::Mat4;

use super::Target;
use super::clip::{Clipper, Piece};
use super::grid::{SUBPIXELS, SampleLines, TILE};
use super::project::{self, Corners, NEEDS_CLIPPING, Vertices, Viewport};
use super::setup::{Triangles, sample_span};
use crate::scene::{Cull, Draw, DrawList, Mesh, View};

/// Marks an entry of a bin that counts [`Geometry::pieces`], not the triangles of a shape.
pub const PIECE: u32 = 1 << 31;

/// Triangles whose corners are fetched before any is tested, so that the fetches overlap.
const CHUNK: usize = 64;

/// What one tile must draw.
#[derive(Debug, Default)]
pub struct Bin {
    entries: Vec<u32>,
    /// A draw, and where its entries start.
    runs: Vec<(u32, usize)>,
}

impl Bin {
    /// Each draw that reaches the tile, with its entries.
    pub fn runs(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let ends = self.runs.iter().skip(1).map(|&(_, start)| start).chain([self.entries.len()]);
        self.runs.iter().zip(ends).map(|(&(draw, start), end)| (draw as usize, &self.entries[start..end]))
    }

    #[inline(always)]
    fn push(&mut self, draw: u32, entry: u32) {
        if self.runs.last().is_none_or(|&(last, _)| last != draw) {
            self.runs.push((draw, self.entries.len()));
        }
        self.entries.push(entry);
    }
}

/// A frame's projected vertices and binned triangles.
#[derive(Debug, Default)]
pub struct Geometry {
    vertices: Vertices,
    /// Where each shape's vertices start, once a draw has used it.
    first_vertex: Vec<Option<usize>>,
    pub pieces: Vec<Piece>,
    bins: Vec<Bin>,
    tiles_across: usize,
    clipper: Clipper,
}

impl Geometry {
    pub fn bin(&self, [x, y]: [usize; 2]) -> &Bin {
        &self.bins[y * self.tiles_across + x]
    }

    pub fn corners(&self, list: &DrawList, shape: usize) -> Corners<'_> {
        self.vertices.corners(self.first_vertex[shape].unwrap_or(0), list.meshes[shape].positions.len())
    }

    pub fn build(&mut self, list: &DrawList, view: &View, target: &Target) {
        self.vertices.clear();
        self.pieces.clear();
        self.first_vertex.clear();
        self.first_vertex.resize(list.meshes.len(), None);
        self.tiles_across = target.size.width().div_ceil(TILE);
        self.bins.resize_with(self.tiles_across * target.size.height().div_ceil(TILE), Bin::default);
        for bin in &mut self.bins {
            bin.entries.clear();
            bin.runs.clear();
        }
        let viewport = Viewport::new(view, target.size);
        for (number, draw) in list.draws.iter().enumerate() {
            let shape = &list.meshes[draw.mesh];
            let guard_from_shape = viewport.guard_from_world * shape.world_from_mesh;
            let first = *self.first_vertex[draw.mesh].get_or_insert_with(
                || dispatch!(target.level, simd => self.vertices.append(simd, &viewport, &guard_from_shape, &shape.positions)),
            );
            let mut binner = Binner {
                draw,
                number: number as u32,
                shape,
                corners: self.vertices.corners(first, shape.positions.len()),
                viewport: &viewport,
                guard_from_shape,
                target,
                tiles_across: self.tiles_across,
                bins: &mut self.bins,
                pieces: &mut self.pieces,
            };
            dispatch!(target.level, simd => bin_draw(simd, &mut binner, &mut self.clipper));
        }
    }
}

/// All that is needed to bin one draw.
struct Binner<'a> {
    draw: &'a Draw,
    number: u32,
    shape: &'a Mesh,
    corners: Corners<'a>,
    viewport: &'a Viewport,
    guard_from_shape: Mat4,
    target: &'a Target,
    tiles_across: usize,
    bins: &'a mut [Bin],
    pieces: &'a mut Vec<Piece>,
}

/// The verdicts on eight triangles, a bit or a lane for each.
struct Verdicts {
    visible: u32,
    need_clipping: u32,
    /// First and last tile, across and down.
    tiles: [[i32; 8]; 4],
}

#[simd]
fn bin_draw<S: Simd>(simd: S, binner: &mut Binner<'_>, clipper: &mut Clipper) {
    let range = binner.draw.triangles.clone();
    let known = binner.corners.places;
    let mut places = [[[0; 2]; CHUNK]; 3];
    for (chunk, start) in binner.shape.triangles[range.clone()].chunks(CHUNK).zip(range.step_by(CHUNK)) {
        for (i, indices) in chunk.iter().enumerate() {
            for corner in 0..3 {
                places[corner][i] = known.get(indices[corner] as usize).copied().unwrap_or([NEEDS_CLIPPING; 2]);
            }
        }
        for group in (0..chunk.len()).step_by(8) {
            let [a, b, c] = &places;
            let verdicts = judge(simd, binner, [&a[group..group + 8], &b[group..group + 8], &c[group..group + 8]]);
            let present = (1 << (chunk.len() - group).min(8)) - 1;
            let mut pending = (verdicts.visible | verdicts.need_clipping) & present;
            while pending != 0 {
                let lane = pending.trailing_zeros() as usize % 8;
                pending &= pending - 1;
                let triangle = (start + group + lane) as u32;
                if verdicts.need_clipping >> lane & 1 == 0 {
                    binner.place(triangle, &verdicts, lane, || [a[group + lane], b[group + lane], c[group + lane]]);
                } else {
                    bin_clipped(simd, binner, clipper, triangle);
                }
            }
        }
    }
}

#[simd]
#[cold]
fn bin_clipped<S: Simd>(simd: S, binner: &mut Binner<'_>, clipper: &mut Clipper, triangle: u32) {
    let indices = binner.shape.triangles[triangle as usize];
    if indices.iter().any(|&index| index as usize >= binner.shape.positions.len()) {
        return;
    }
    let points =
        indices.map(|index| project::transform(&binner.guard_from_shape, binner.shape.positions[index as usize]));
    let corners = indices.map(|index| binner.corners.get(index));
    for piece in clipper.clip(binner.viewport, triangle, points, corners) {
        let places = piece.corners.map(|corner| corner.place);
        let verdicts = judge(simd, binner, [&[places[0]; 8], &[places[1]; 8], &[places[2]; 8]]);
        if verdicts.visible != 0 {
            binner.place(PIECE | binner.pieces.len() as u32, &verdicts, 0, || places);
            binner.pieces.push(piece);
        }
    }
}

/// Rejects triangles that face away, have no area, or whose box holds no sample of the picture.
#[inline(always)]
fn judge<S: Simd>(simd: S, binner: &Binner<'_>, [a, b, c]: [&[[i32; 2]]; 3]) -> Verdicts {
    let (x0, y0) = split(simd, a);
    let (x1, y1) = split(simd, b);
    let (x2, y2) = split(simd, c);
    let triangles = Triangles { x: [x0, x1, x2], y: [y0, y1, y2] };
    let area = triangles.doubled_area();
    let facing = match binner.draw.state.cull {
        Cull::None => area.simd_ne(0.0),
        Cull::Clockwise => area.simd_lt(0.0),
        Cull::CounterClockwise => area.simd_gt(0.0),
    };
    let lines = SampleLines::of(binner.target.samples as usize);
    let (left, right, any_column) = sample_span(triangles.x, lines, binner.target.size.width());
    let (top, bottom, any_row) = sample_span(triangles.y, lines, binner.target.size.height());
    let tile_bits = TILE.trailing_zeros();
    Verdicts {
        visible: (facing & any_column & any_row).to_bitmask() as u32,
        need_clipping: x0.min(x1).min(x2).simd_eq(NEEDS_CLIPPING).to_bitmask() as u32,
        tiles: [
            (left >> tile_bits).to_array(),
            (right >> tile_bits).to_array(),
            (top >> tile_bits).to_array(),
            (bottom >> tile_bits).to_array(),
        ],
    }
}

#[inline(always)]
fn split<S: Simd>(simd: S, places: &[[i32; 2]]) -> (i32x8<S>, i32x8<S>) {
    i32x8::from_slice(simd, places[..4].as_flattened())
        .deinterleave(i32x8::from_slice(simd, places[4..8].as_flattened()))
}

impl Binner<'_> {
    #[inline(always)]
    fn place(&mut self, entry: u32, verdicts: &Verdicts, lane: usize, places: impl FnOnce() -> [[i32; 2]; 3]) {
        let [left, right, top, bottom] = [0, 1, 2, 3].map(|side| verdicts.tiles[side][lane] as usize);
        if left == right && top == bottom {
            self.bins[top * self.tiles_across + left].push(self.number, entry);
        } else {
            self.spread(entry, [left, right, top, bottom], places());
        }
    }

    /// A long, slanted triangle misses most tiles of its box, so each is tested against its edges.
    #[inline(never)]
    fn spread(&mut self, entry: u32, [left, right, top, bottom]: [usize; 4], places: [[i32; 2]; 3]) {
        let in_one_line = left == right || top == bottom;
        for y in top..=bottom {
            for x in left..=right {
                if in_one_line || reaches_tile(places, [x, y]) {
                    self.bins[y * self.tiles_across + x].push(self.number, entry);
                }
            }
        }
    }
}

fn reaches_tile(places: [[i32; 2]; 3], tile: [usize; 2]) -> bool {
    const SIDE: i64 = TILE as i64 * SUBPIXELS as i64;
    let [p0, p1, p2] = places.map(|place| place.map(i64::from));
    let sign = ((p1[0] - p0[0]) * (p2[1] - p0[1]) - (p2[0] - p0[0]) * (p1[1] - p0[1])).signum();
    [(p0, p1), (p1, p2), (p2, p0)].into_iter().all(|(from, to)| {
        let a = sign * (from[1] - to[1]);
        let b = sign * (to[0] - from[0]);
        let at_corner = a * (tile[0] as i64 * SIDE - from[0]) + b * (tile[1] as i64 * SIDE - from[1]);
        at_corner + (a.max(0) + b.max(0)) * SIDE >= 0
    })
}
