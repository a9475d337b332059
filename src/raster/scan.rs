//! Coarse rasterization: lists the blocks that each triangle may touch, testing eight blocks of a column at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, mask32x8};
use fearless_simd_macros::simd;

use super::batch::{BATCH_TRIANGLES, BlockRef, Edges, Equations};
use super::grid::{BLOCK_COLUMNS, BLOCK_HEIGHT, BLOCK_ROWS, BLOCK_WIDTH, BoundingBox, SUBPIXELS};
use super::lanes::LANE_INDICES;

/// Once this many blocks are listed, [`scan`] returns, so that they are tested before more triangles are scanned.
const PAUSE_AT: usize = 256;
/// The room that the blocks of one triangle may need, since the last store is a whole vector.
const MAX_PER_TRIANGLE: usize = BLOCK_ROWS * BLOCK_COLUMNS + 8;
/// The room that [`scan`] needs. It keeps a triangle's inner blocks at the end until its others are listed.
pub const MAX_CANDIDATES: usize = PAUSE_AT + 2 * MAX_PER_TRIANGLE;

/// A rectangle of blocks in a tile.
pub type BlockRange = BoundingBox<usize>;

impl BlockRange {
    pub const EMPTY: Self = Self { left: BLOCK_COLUMNS, right: 0, top: BLOCK_ROWS, bottom: 0 };

    /// Grows the range to include the first `count` triangles of a batch.
    #[inline(always)]
    pub fn include(&mut self, equations: &Equations, count: usize) {
        let BoundingBox { left, right, top, bottom } = &equations.bounds;
        self.left = left[..count].iter().copied().fold(self.left as i32, i32::min) as usize;
        self.right = right[..count].iter().copied().fold(self.right as i32, i32::max) as usize;
        self.top = top[..count].iter().copied().fold(self.top as i32, i32::min) as usize;
        self.bottom = bottom[..count].iter().copied().fold(self.bottom as i32, i32::max) as usize;
    }

    /// Returns the row and column of each block.
    pub fn blocks(self) -> impl Iterator<Item = (usize, usize)> {
        (self.top..self.bottom + 1).flat_map(move |row| (self.left..self.right + 1).map(move |column| (row, column)))
    }
}

/// Takes triangles from the front of `slots` until enough blocks are listed in `out`, and returns their number.
#[simd]
pub fn scan<S: Simd, const N: usize>(
    simd: S,
    equations: &Equations,
    slots: &mut Range<usize>,
    out: &mut [u32],
) -> usize {
    let (out, inner) = out[..MAX_CANDIDATES].split_at_mut(PAUSE_AT + MAX_PER_TRIANGLE);
    let mut list = BlockList { block_refs: out, len: 0 };
    let mut slot = slots.start;
    while slot < slots.end.min(BATCH_TRIANGLES) && list.len < PAUSE_AT {
        let BoundingBox { left, right, top, bottom } = &equations.bounds;
        let bounds = BoundingBox { left: left[slot], right: right[slot], top: top[slot], bottom: bottom[slot] };
        if has_many_inner_blocks(equations, slot, bounds) {
            scan_with_trivial_accept::<S, N>(simd, equations, slot, bounds, &mut list, inner);
        } else {
            scan_by_edge_tests(simd, equations, slot, bounds, &mut list);
        }
        slot += 1;
    }
    slots.start = slot;
    list.len
}

/// Estimates whether enough blocks lie wholly inside a triangle to repay finding them.
#[inline(always)]
fn has_many_inner_blocks(equations: &Equations, slot: usize, bounds: BoundingBox<i32>) -> bool {
    const MIN_BLOCKS: i32 = 64;
    const MIN_INRADIUS: i64 = 6 * SUBPIXELS as i64;
    if (bounds.right - bounds.left + 1) * (bounds.bottom - bounds.top + 1) < MIN_BLOCKS {
        return false;
    }
    let a = equations.edges.each_ref().map(|edges| i64::from(edges.a[slot]));
    let b = equations.edges.each_ref().map(|edges| i64::from(edges.b[slot]));
    let perimeter: i64 = a.iter().chain(&b).map(|length| length.abs()).sum();
    (a[0] * b[1] - a[1] * b[0]).abs() >= MIN_INRADIUS * perimeter
}

#[inline(always)]
fn scan_by_edge_tests<S: Simd>(
    simd: S,
    equations: &Equations,
    slot: usize,
    bounds: BoundingBox<i32>,
    out: &mut BlockList<'_>,
) {
    let thresholds = equations.edges.each_ref().map(|edges| edges.block_threshold[slot]);
    let mut row = bounds.top;
    while row <= bounds.bottom {
        let mut column = BlockColumn::new(simd, equations, slot, bounds, row);
        for _ in bounds.left..bounds.right + 1 {
            out.push_run(simd, column.top_block, column.passing_rows(thresholds));
            column.step();
        }
        row += 8;
    }
}

/// Lists the blocks on a triangle's edges, and then those inside it, so that a branch on their kind is predictable.
#[inline(always)]
fn scan_with_trivial_accept<S: Simd, const N: usize>(
    simd: S,
    equations: &Equations,
    slot: usize,
    bounds: BoundingBox<i32>,
    out: &mut BlockList<'_>,
    scratch: &mut [u32],
) {
    let thresholds = equations.edges.each_ref().map(|edges| edges.block_threshold[slot]);
    let accept_thresholds = equations.edges.each_ref().map(|edges| accept_threshold::<N>(edges, slot));
    let mut inner = BlockList { block_refs: scratch, len: 0 };
    let mut row = bounds.top;
    while row <= bounds.bottom {
        let mut column = BlockColumn::new(simd, equations, slot, bounds, row);
        for _ in bounds.left..bounds.right + 1 {
            let inside = column.passing_rows(accept_thresholds);
            let on_edges = column.passing_rows(thresholds) & !inside;
            let above_inside = on_edges & inside.wrapping_sub(1);
            out.push_run(simd, column.top_block, above_inside);
            out.push_run(simd, column.top_block, on_edges & !above_inside);
            inner.push_run(simd, column.top_block | BlockRef::INSIDE, inside);
            column.step();
        }
        row += 8;
    }
    out.block_refs[out.len..][..inner.len].copy_from_slice(&inner.block_refs[..inner.len]);
    out.len += inner.len;
}

/// Returns the threshold for a block's first pixel that passes only if all samples of the block are inside an edge.
#[inline(always)]
fn accept_threshold<const N: usize>(edges: &Edges, slot: usize) -> i32 {
    let greatest = edges.thresholds[..N].iter().fold(i32::MIN, |greatest, thresholds| greatest.max(thresholds[slot]));
    greatest - edges.a[slot].min(0) * (BLOCK_WIDTH as i32 - 1) - edges.b[slot].min(0) * (BLOCK_HEIGHT as i32 - 1)
}

/// A list of packed [`BlockRef`]s.
struct BlockList<'a> {
    block_refs: &'a mut [u32],
    len: usize,
}

impl BlockList<'_> {
    /// Appends consecutive blocks of a column, given as a bit mask of the rows from `top_block` down.
    #[inline(always)]
    fn push_run<S: Simd>(&mut self, simd: S, top_block: u32, rows: u32) {
        let first = top_block + rows.trailing_zeros() * BlockRef::ROW_STEP;
        let block_refs = LANE_INDICES.load(simd).cast_unsigned() * BlockRef::ROW_STEP + first;
        block_refs.store_slice(&mut self.block_refs[self.len..self.len + 8]);
        self.len += rows.count_ones() as usize;
    }
}

/// Eight blocks of a column, at whose first pixels a triangle's edge functions are evaluated incrementally.
struct BlockColumn<S: Simd> {
    /// A packed [`BlockRef`].
    top_block: u32,
    in_bounds: mask32x8<S>,
    values: [i32x8<S>; 3],
    per_column: [i32x8<S>; 3],
}

impl<S: Simd> BlockColumn<S> {
    /// Starts at the left of the bounding box, with the eight rows from `top_row` down.
    #[inline(always)]
    fn new(simd: S, equations: &Equations, slot: usize, bounds: BoundingBox<i32>, top_row: i32) -> Self {
        let rows = LANE_INDICES.load(simd) + top_row;
        let x = bounds.left * BLOCK_WIDTH as i32;
        let y = rows * BLOCK_HEIGHT as i32;
        let [e0, e1, e2] = &equations.edges;
        let a = [i32x8::splat(simd, e0.a[slot]), i32x8::splat(simd, e1.a[slot]), i32x8::splat(simd, e2.a[slot])];
        let width = BLOCK_WIDTH as i32;
        Self {
            top_block: BlockRef::new(slot, top_row as usize, bounds.left as usize).0,
            in_bounds: rows.simd_le(bounds.bottom),
            values: [a[0] * x + y * e0.b[slot], a[1] * x + y * e1.b[slot], a[2] * x + y * e2.b[slot]],
            per_column: [a[0] * width, a[1] * width, a[2] * width],
        }
    }

    /// Returns the bit mask of the rows in which each edge function exceeds its threshold.
    ///
    /// A triangle is convex, so these rows are consecutive.
    #[inline(always)]
    fn passing_rows(&self, thresholds: [i32; 3]) -> u32 {
        let [a, b, c] = self.values;
        (self.in_bounds & a.simd_gt(thresholds[0]) & b.simd_gt(thresholds[1]) & c.simd_gt(thresholds[2])).to_bitmask()
            as u32
    }

    #[inline(always)]
    fn step(&mut self) {
        self.top_block += 1;
        for (value, per_column) in self.values.iter_mut().zip(self.per_column) {
            *value += per_column;
        }
    }
}
