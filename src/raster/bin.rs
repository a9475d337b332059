//! The front end: culls the triangles of a draw list, and sorts the rest into tiles in draw order.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i32x8};
use fearless_simd_macros::simd;
use glam::Mat4;

use super::Target;
use super::clip::{ClippedTriangle, Clipper};
use super::grid::{BoundingBox, SUBPIXELS, SampleGrid, TILE_SIZE};
use super::lanes::deinterleave;
use super::project::{self, NEEDS_CLIPPING, ScreenVertices, VertexBuffer, Viewport};
use super::setup::{Triangles, sample_span};
use crate::scene::{Cull, Draw, DrawList, Mesh, View};

/// The bit that marks a bin entry as a clipped triangle.
///
/// With it, the entry's other bits are an index into [`Geometry::clipped`]. Without it, the entry is an index into the
/// triangles of the draw's mesh.
pub const CLIPPED: u32 = 1 << 31;

/// The number of triangles whose vertices are fetched before any is tested, so that the fetches overlap.
const CHUNK: usize = 64;

/// The triangles that one tile must draw.
#[derive(Debug, Default)]
pub struct Bin {
    entries: Vec<u32>,
    runs: Vec<Run>,
    /// The draw of the last run. This copy saves binning a cache miss.
    last_draw: Option<u32>,
}

/// The consecutive entries of a bin that belong to one draw.
#[derive(Debug)]
struct Run {
    draw: u32,
    /// The index of the first entry.
    start: usize,
}

/// The triangles of one draw that reach a tile.
pub struct BinnedDraw<'a> {
    /// The index of the draw in the draw list.
    pub draw_index: usize,
    /// An entry for each triangle. See [`CLIPPED`].
    pub entries: &'a [u32],
}

impl Bin {
    /// Returns the draws that reach the tile, in draw order.
    pub fn draws(&self) -> impl Iterator<Item = BinnedDraw<'_>> {
        let ends = self.runs.iter().skip(1).map(|run| run.start).chain([self.entries.len()]);
        self.runs
            .iter()
            .zip(ends)
            .map(|(run, end)| BinnedDraw { draw_index: run.draw as usize, entries: &self.entries[run.start..end] })
    }

    #[inline(always)]
    fn push(&mut self, draw: u32, entry: u32) {
        if self.last_draw != Some(draw) {
            self.last_draw = Some(draw);
            self.runs.push(Run { draw, start: self.entries.len() });
        }
        self.entries.push(entry);
    }
}

/// A frame's projected vertices and binned triangles.
#[derive(Debug, Default)]
pub struct Geometry {
    vertices: VertexBuffer,
    /// The index of each mesh's first vertex. A mesh is projected when a draw first uses it.
    first_vertex: Vec<Option<usize>>,
    pub clipped: Vec<ClippedTriangle>,
    bins: Vec<Bin>,
    tiles_across: usize,
    clipper: Clipper,
}

impl Geometry {
    pub fn bin(&self, [x, y]: [usize; 2]) -> &Bin {
        &self.bins[y * self.tiles_across + x]
    }

    pub fn screen_vertices(&self, list: &DrawList, mesh: usize) -> ScreenVertices<'_> {
        self.vertices.slice(self.first_vertex[mesh].unwrap_or(0), list.meshes[mesh].positions.len())
    }

    /// Projects, culls, clips and bins a draw list, replacing the previous frame's geometry.
    pub fn build(&mut self, list: &DrawList, view: &View, target: &Target) {
        self.vertices.clear();
        self.clipped.clear();
        self.first_vertex.clear();
        self.first_vertex.resize(list.meshes.len(), None);
        self.tiles_across = target.size.width().div_ceil(TILE_SIZE);
        self.bins.resize_with(self.tiles_across * target.size.height().div_ceil(TILE_SIZE), Bin::default);
        for bin in &mut self.bins {
            bin.entries.clear();
            bin.runs.clear();
            bin.last_draw = None;
        }
        let viewport = Viewport::new(view, target.size);
        for (draw_index, draw) in list.draws.iter().enumerate() {
            let mesh = &list.meshes[draw.mesh];
            let guard_from_mesh = viewport.guard_from_world * mesh.world_from_mesh;
            let project = || {
                let vertices = &mut self.vertices;
                dispatch!(target.simd_level, simd => vertices.append(simd, &viewport, &guard_from_mesh, &mesh.positions))
            };
            let first = *self.first_vertex[draw.mesh].get_or_insert_with(project);
            let mut binner = Binner {
                draw,
                draw_index: draw_index as u32,
                mesh,
                vertices: self.vertices.slice(first, mesh.positions.len()),
                viewport: &viewport,
                guard_from_mesh,
                target,
                tiles_across: self.tiles_across,
                bins: &mut self.bins,
                clipped: &mut self.clipped,
            };
            dispatch!(target.simd_level, simd => bin_draw(simd, &mut binner, &mut self.clipper));
        }
    }
}

/// The state for binning one draw.
struct Binner<'a> {
    draw: &'a Draw,
    draw_index: u32,
    mesh: &'a Mesh,
    vertices: ScreenVertices<'a>,
    viewport: &'a Viewport,
    /// The transform to guard space, which is clip space scaled to the guard band. See [`Viewport`].
    guard_from_mesh: Mat4,
    target: &'a Target,
    tiles_across: usize,
    bins: &'a mut [Bin],
    clipped: &'a mut Vec<ClippedTriangle>,
}

/// The result of culling eight triangles at once, one in each SIMD lane.
struct CullResult {
    /// The bit mask of the lanes whose triangles were not culled.
    visible: u32,
    /// The bit mask of the lanes whose triangles have a vertex that is marked [`NEEDS_CLIPPING`].
    need_clipping: u32,
    /// The bounding box of each triangle, in tiles.
    tiles: BoundingBox<[i32; 8]>,
}

/// Culls the triangles of one draw, eight at a time, and bins those that remain.
#[simd]
fn bin_draw<S: Simd>(simd: S, binner: &mut Binner<'_>, clipper: &mut Clipper) {
    let range = binner.draw.triangles.clone();
    let projected = binner.vertices.positions;
    // This is indexed by a triangle's vertex (0 to 2), and then by the triangle's index in the chunk.
    let mut positions = [[[0; 2]; CHUNK]; 3];
    for (chunk, start) in binner.mesh.triangles[range.clone()].chunks(CHUNK).zip(range.step_by(CHUNK)) {
        for (i, indices) in chunk.iter().enumerate().take(CHUNK) {
            let [a, b, c] = indices.map(|index| index as usize);
            [positions[0][i], positions[1][i], positions[2][i]] =
                match [projected.get(a), projected.get(b), projected.get(c)] {
                    [Some(a), Some(b), Some(c)] => [*a, *b, *c],
                    _ => [[NEEDS_CLIPPING; 2]; 3],
                };
        }
        for first in (0..chunk.len()).step_by(8) {
            let [a, b, c] = &positions;
            let result =
                cull_triangles(simd, binner, [&a[first..first + 8], &b[first..first + 8], &c[first..first + 8]]);
            let valid_lanes = (1 << (chunk.len() - first).min(8)) - 1;
            let mut pending = (result.visible | result.need_clipping) & valid_lanes;
            while pending != 0 {
                let lane = pending.trailing_zeros() as usize % 8;
                pending &= pending - 1;
                let triangle = (start + first + lane) as u32;
                if result.need_clipping >> lane & 1 == 0 {
                    binner.insert(triangle, &result, lane, || [a[first + lane], b[first + lane], c[first + lane]]);
                } else {
                    bin_clipped(simd, binner, clipper, triangle);
                }
            }
        }
    }
}

/// Clips a triangle and bins its parts. A triangle with an index out of range is dropped.
#[simd]
#[cold]
fn bin_clipped<S: Simd>(simd: S, binner: &mut Binner<'_>, clipper: &mut Clipper, triangle: u32) {
    let indices = binner.mesh.triangles[triangle as usize];
    if indices.iter().any(|&index| index as usize >= binner.mesh.positions.len()) {
        return;
    }
    let points =
        indices.map(|index| project::transform(&binner.guard_from_mesh, binner.mesh.positions[index as usize]));
    let projected = indices.map(|index| binner.vertices.get(index));
    for clipped_triangle in clipper.clip(binner.viewport, triangle, points, projected) {
        let positions = clipped_triangle.vertices.map(|vertex| vertex.position);
        let result = cull_triangles(simd, binner, [&[positions[0]; 8], &[positions[1]; 8], &[positions[2]; 8]]);
        if result.visible != 0 {
            binner.insert(CLIPPED | binner.clipped.len() as u32, &result, 0, || positions);
            binner.clipped.push(clipped_triangle);
        }
    }
}

/// Rejects triangles that face away, have no area, or whose bounding box holds no sample of the picture.
#[inline(always)]
fn cull_triangles<S: Simd>(simd: S, binner: &Binner<'_>, [a, b, c]: [&[[i32; 2]]; 3]) -> CullResult {
    let [x0, y0] = deinterleave::<S, i32x8<S>>(simd, a);
    let [x1, y1] = deinterleave(simd, b);
    let [x2, y2] = deinterleave(simd, c);
    let triangles = Triangles { x: [x0, x1, x2], y: [y0, y1, y2] };
    let area = triangles.doubled_area();
    let passes_face_culling = match binner.draw.state.cull {
        Cull::None => area.simd_ne(0.0),
        Cull::Clockwise => area.simd_lt(0.0),
        Cull::CounterClockwise => area.simd_gt(0.0),
    };
    let grid = SampleGrid::new(binner.target.samples as usize);
    let columns = sample_span(triangles.x, grid, binner.target.size.width());
    let rows = sample_span(triangles.y, grid, binner.target.size.height());
    let tile_bits = TILE_SIZE.trailing_zeros();
    CullResult {
        visible: (passes_face_culling & columns.has_samples & rows.has_samples).to_bitmask() as u32,
        need_clipping: x0.min(x1).min(x2).simd_eq(NEEDS_CLIPPING).to_bitmask() as u32,
        tiles: BoundingBox {
            left: (columns.first >> tile_bits).to_array(),
            right: (columns.last >> tile_bits).to_array(),
            top: (rows.first >> tile_bits).to_array(),
            bottom: (rows.last >> tile_bits).to_array(),
        },
    }
}

impl Binner<'_> {
    /// Adds the triangle in `lane` to the bin of each tile that it may touch.
    #[inline(always)]
    fn insert(&mut self, entry: u32, result: &CullResult, lane: usize, positions: impl FnOnce() -> [[i32; 2]; 3]) {
        let left = result.tiles.left[lane] as usize;
        let right = result.tiles.right[lane] as usize;
        let top = result.tiles.top[lane] as usize;
        let bottom = result.tiles.bottom[lane] as usize;
        if left == right && top == bottom {
            self.bins[top * self.tiles_across + left].push(self.draw_index, entry);
        } else {
            self.insert_in_many(entry, BoundingBox { left, right, top, bottom }, positions());
        }
    }

    /// Bins a triangle that spans several tiles.
    ///
    /// A long, slanted triangle misses most tiles of its bounding box, so each tile is tested against its edges.
    #[inline(never)]
    fn insert_in_many(&mut self, entry: u32, tiles: BoundingBox<usize>, positions: [[i32; 2]; 3]) {
        let BoundingBox { left, right, top, bottom } = tiles;
        let is_one_row_or_column = left == right || top == bottom;
        for y in top..=bottom {
            for x in left..=right {
                if is_one_row_or_column || overlaps_tile(positions, [x, y]) {
                    self.bins[y * self.tiles_across + x].push(self.draw_index, entry);
                }
            }
        }
    }
}

/// Returns whether some part of the tile lies inside each of the triangle's edges.
fn overlaps_tile(positions: [[i32; 2]; 3], tile: [usize; 2]) -> bool {
    const SIDE: i64 = TILE_SIZE as i64 * SUBPIXELS as i64;
    let [p0, p1, p2] = positions.map(|position| position.map(i64::from));
    let sign = ((p1[0] - p0[0]) * (p2[1] - p0[1]) - (p2[0] - p0[0]) * (p1[1] - p0[1])).signum();
    [(p0, p1), (p1, p2), (p2, p0)].into_iter().all(|(from, to)| {
        // The edge function is `a * x + b * y + c`, which is positive inside the triangle.
        let a = sign * (from[1] - to[1]);
        let b = sign * (to[0] - from[0]);
        let at_tile_origin = a * (tile[0] as i64 * SIDE - from[0]) + b * (tile[1] as i64 * SIDE - from[1]);
        // The trivial-reject corner is the tile's corner at which the edge function is greatest.
        let at_reject_corner = at_tile_origin + (a.max(0) + b.max(0)) * SIDE;
        at_reject_corner >= 0
    })
}
