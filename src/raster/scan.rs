//! Coarse rasterization: lists the blocks that each triangle may touch, testing eight blocks of a column at a time.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, mask32x8, u32x8};
use fearless_simd_macros::simd;

use super::batch::{BATCH_TRIANGLES, BlockRef, Edges, Equations};
use super::grid::{BLOCK_COLUMNS, BLOCK_HEIGHT, BLOCK_ROWS, BLOCK_WIDTH, BoundingBox};
use super::lanes::LANE_INDICES;

/// Once this many blocks are listed, [`scan`] returns, so that they are drawn before more triangles are scanned.
const PAUSE_AT: usize = 512;

/// The blocks that passed the coarse test, as packed [`BlockRef`]s.
pub struct Candidates {
    count: usize,
    /// The list has room for one more triangle that fills the tile, and for a last full vector store.
    block_refs: [u32; PAUSE_AT + BLOCK_ROWS * BLOCK_COLUMNS + 8],
}

impl Default for Candidates {
    fn default() -> Self {
        Self { count: 0, block_refs: [0; _] }
    }
}

impl Candidates {
    pub fn block_refs(&self) -> &[u32] {
        &self.block_refs[..self.count]
    }
}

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

/// Scans the triangles in `slots` until enough blocks are listed, and returns the first slot that was not scanned.
#[simd]
pub fn scan<S: Simd>(simd: S, equations: &Equations, slots: std::ops::Range<usize>, out: &mut Candidates) -> usize {
    let lane_indices = LANE_INDICES.load(simd);
    let row_offsets = lane_indices.cast_unsigned() * BlockRef::ROW_STEP;
    let mut slot = slots.start;
    let mut count = 0;
    while slot < slots.end.min(BATCH_TRIANGLES) && count < PAUSE_AT {
        let left = equations.bounds.left[slot];
        let right = equations.bounds.right[slot];
        let top = equations.bounds.top[slot];
        let bottom = equations.bounds.bottom[slot];
        let mut row = top;
        while row <= bottom {
            let rows = lane_indices + row;
            let in_box = rows.simd_le(bottom);
            let x = left * BLOCK_WIDTH as i32;
            let y = rows * BLOCK_HEIGHT as i32;
            let [e0, e1, e2] = &equations.edges;
            let mut steppers =
                [EdgeStepper::new(e0, slot, x, y), EdgeStepper::new(e1, slot, x, y), EdgeStepper::new(e2, slot, x, y)];
            let first_ref = BlockRef::new(slot, row as usize, 0).0;
            for column in left..right + 1 {
                let touched = in_box & steppers[0].step() & steppers[1].step() & steppers[2].step();
                // A triangle is convex, so the blocks that it touches in a column are consecutive.
                let touched = touched.to_bitmask() as u32;
                let first = first_ref + touched.trailing_zeros() * BlockRef::ROW_STEP + column as u32;
                (row_offsets + u32x8::splat(simd, first)).store_slice(&mut out.block_refs[count..count + 8]);
                count += touched.count_ones() as usize;
            }
            row += 8;
        }
        slot += 1;
    }
    out.count = count;
    slot
}

/// An edge function that is evaluated incrementally, column by column, for eight rows of blocks.
struct EdgeStepper<S: Simd> {
    value: i32x8<S>,
    per_column: i32x8<S>,
    threshold: i32x8<S>,
}

impl<S: Simd> EdgeStepper<S> {
    #[inline(always)]
    fn new(edges: &Edges, slot: usize, x: i32, y: i32x8<S>) -> Self {
        let a = i32x8::splat(y.simd, edges.a[slot]);
        Self {
            value: a * x + y * edges.b[slot],
            per_column: a * BLOCK_WIDTH as i32,
            threshold: i32x8::splat(y.simd, edges.block_threshold[slot]),
        }
    }

    /// Returns which blocks of the current column may be inside the edge, and advances to the next column.
    #[inline(always)]
    fn step(&mut self) -> mask32x8<S> {
        let inside = self.value.simd_gt(self.threshold);
        self.value += self.per_column;
        inside
    }
}
